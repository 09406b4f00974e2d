//! Reads a statement's terms into clauses and content words. There is no parser: small words and commas decide.

use once_cell::sync::Lazy;
use regex::Regex;

use super::lexicon::{self, Strength};
use super::statements::{Clause, Joint, Pivot, Polarity, Role, Statement, Text, Word, WordKind};
use crate::prose::terms::{Gap, Term, is_small};
use crate::prose::vocabulary::Class::Auxiliary;
use crate::prose::vocabulary::is;

/// Adds the clauses and words of `statement` to `text`, and returns the polarity at its end.
pub fn read(text: &mut Text, statement: &Statement, inherited: Polarity) -> Polarity {
    let mut reader = Reader { polarity: inherited, inherited, ..Reader::default() };
    reader.open(text, Role::Main, None);
    for (at, term) in statement.terms.iter().enumerate() {
        let next = statement.terms.get(at + 1).map_or("", |next| &next.text);
        reader.read(text, term, next, statement.is_code);
    }
    reader.polarity
}

/// What is known part of the way through a statement.
#[derive(Default)]
struct Reader {
    polarity: Polarity,
    /// What its lead-in imposes.
    inherited: Polarity,
    pivot: Option<Pivot>,
    previous: String,
    /// What to go back to at the end of a bracket.
    outside: Vec<(Polarity, Role)>,
    /// Whether a main clause has begun, so that a condition now trails it.
    has_main: bool,
    /// Whether a "to" would be that of "prefer A to B".
    prefers: bool,
    /// Whether a "with" would be that of "replace A with B".
    replaces: bool,
    /// The first word after the latest "that" or "keep", before which a later negation does not reach back.
    subject: usize,
    /// Whether an "out" would be that of "keep A out of B".
    keeps: bool,
}

impl Reader {
    fn open(&mut self, text: &mut Text, role: Role, joint: Option<Joint>) {
        let (statement, at) = (text.statements.len(), text.words.len());
        match text.clauses.last_mut().filter(|last| last.statement == statement && last.words.is_empty()) {
            Some(last) => (last.role, last.joint) = (role, joint.or(last.joint)),
            None => text.clauses.push(Clause { statement, words: at..at, role, joint, ..Clause::default() }),
        }
    }

    fn read(&mut self, text: &mut Text, term: &Term, next: &str, is_code: bool) {
        if is_code {
            self.small(text, &term.text);
            return self.content(text, &term.text, WordKind::Exact);
        }
        let role = text.clauses[text.clauses.len() - 1].role;
        match term.gap {
            Gap::And => self.conjoin(text, role, Joint::And),
            Gap::Comma if role.is_condition() && !self.has_main => self.restart(text, Role::Main),
            Gap::Comma => {
                self.blur();
                self.open(text, if role == Role::Aside { role } else { Role::Main }, None);
            }
            // "Never:" and "Avoid:" cover what follows.
            Gap::Colon if text.clauses[text.clauses.len() - 1].words.is_empty() => self.open(text, Role::Main, None),
            Gap::Colon if text.statements.last().map_or(0, |last| last.clauses.end) + 1 == text.clauses.len() => {
                let last = text.clauses.len() - 1;
                let label = &mut text.clauses[last];
                label.is_minor =
                    label.words.len() <= 4 && label.strengths.is_empty() && self.polarity == Polarity::Affirmed;
                self.restart(text, Role::Main);
            }
            Gap::Colon | Gap::Stop | Gap::Line if !self.previous.is_empty() => self.restart(text, Role::Main),
            _ => {}
        }
        if let Some(clause) = text.clauses.last_mut().filter(|last| last.words.is_empty() && term.gap != Gap::Space) {
            clause.is_attached = term.gap == Gap::Colon;
        }
        if let Some(force) = term.force {
            self.word(text, force, WordKind::Plain, next);
        }
        if term.is_word && !term.text.contains('-') {
            let kind = if term.is_name && self.previous != "(" { WordKind::Name } else { WordKind::Plain };
            return self.word(text, &term.text, kind, next);
        }
        // "Non-critical" is one word, and "docs-only" limits no rule.
        let joined = term.text.strip_prefix("non-").filter(|_| term.is_word).map(|rest| format!("non{rest}"));
        let pieces = pieces(joined.as_deref().unwrap_or(&term.text).trim_end_matches("-only"));
        for (at, (piece, kind)) in pieces.into_iter().enumerate() {
            let is_name = at == 0 && term.is_name && kind == WordKind::Plain && !lexicon::is_common(&piece);
            self.word(text, &piece, if is_name { WordKind::Name } else { kind }, next);
        }
    }

    fn restart(&mut self, text: &mut Text, role: Role) {
        self.polarity = if self.inherited == Polarity::Negated { Polarity::Unclear } else { Polarity::Affirmed };
        self.open(text, role, None);
    }

    fn blur(&mut self) {
        if self.polarity == Polarity::Negated {
            self.polarity = Polarity::Unclear;
        }
    }

    fn conjoin(&mut self, text: &mut Text, role: Role, joint: Joint) {
        if joint == Joint::And {
            self.blur();
        }
        self.open(text, role, Some(joint));
    }

    fn word(&mut self, text: &mut Text, spelled: &str, kind: WordKind, next: &str) {
        if matches!(kind, WordKind::Exact | WordKind::Number) {
            self.small(text, spelled);
            return self.content(text, spelled, kind);
        }
        // To keep a thing up to date is to update it.
        let spelled = if spelled == "date" && self.previous == "to" { "updated" } else { spelled };
        let word = spelled.to_lowercase();
        let is_structure = self.structure(text, &word, next);
        let last = text.clauses.len() - 1;
        let clause = &mut text.clauses[last];
        let is_hedge =
            clause.role == Role::If && matches!(&*word, "possible" | "practical" | "feasible" | "convenient");
        let strength = if is_hedge { Some(Strength::Optional) } else { lexicon::strength(&word) };
        let is_prohibition = matches!(&*word, "may" | "can" | "could") && next == "not";
        clause.strengths.extend(strength.filter(|_| !is_prohibition).map(|strength| (strength, word.clone())));
        clause.has_only |= word == "only" && self.previous != "not";
        let is_pronoun =
            word == "one" && (matches!(&*self.previous, "this" | "that" | "which" | "no") || next.is_empty());
        let is_amount = lexicon::is_amount(&word) && !is_pronoun;
        let is_bound = next.starts_with(|c: char| c.is_ascii_digit()) && matches!(&*word, "over" | "under");
        let is_content =
            !is_structure && strength.is_none() && (word == "stop" || !is_small(&word)) && !lexicon::is_empty(&word);
        self.small(text, spelled);
        match lexicon::number(&word).filter(|_| !is_structure) {
            Some(number) => self.content(text, &number.to_string(), WordKind::Number),
            None if is_bound => self.content(text, if word == "over" { "above" } else { "below" }, WordKind::Plain),
            None if is_amount || is_content => self.content(text, spelled, kind),
            None => {}
        }
    }

    /// Acts on a word that opens a clause, negates or orders. False for any other.
    fn structure(&mut self, text: &mut Text, word: &str, next: &str) -> bool {
        let role = text.clauses[text.clauses.len() - 1].role;
        match word {
            "(" => {
                self.outside.push((self.polarity, role));
                self.blur();
                self.open(text, role, None);
                text.clauses.last_mut().into_iter().for_each(|clause| clause.is_attached = true);
            }
            ")" => {
                let (polarity, role) = self.outside.pop().unwrap_or_default();
                self.open(text, role, None);
                self.polarity = polarity;
            }
            "if" | "when" if self.previous == "even" => self.restart(text, Role::Aside),
            "once"
                if !self.has_main
                    || !matches!(
                        next,
                        "" | "per" | "each" | "every" | "day" | ")" | "for" | "at" | "before" | "only"
                    ) =>
            {
                self.restart(text, Role::After)
            }
            "if" | "when" | "while" | "where" => self.restart(text, Role::If),
            "unless" | "except" | "until" => self.restart(text, Role::Unless),
            "exception" if matches!(&*self.previous, "only" | "one") => self.restart(text, Role::Unless),
            "before" => {
                self.restart(text, Role::Before);
                self.pivot = Some(Pivot::Before);
            }
            "after" => {
                self.restart(text, Role::After);
                self.pivot = Some(Pivot::After);
            }
            "because" | "since" => self.restart(text, Role::Aside),
            "so" if self.has_main => {
                // "X, so do Y" has its demand after the "so".
                let follows_comma = text.clauses[text.clauses.len() - 1].words.is_empty();
                self.restart(text, if follows_comma { Role::Main } else { Role::Aside });
            }
            "like" if matches!(&*self.previous, "would" | "i'd" | "we'd" | "you'd" | "i" | "we" | "you" | "not") => {}
            "e.g." | "i.e." | "such" | "like" if word != "such" || next == "as" => {
                self.blur();
                self.open(text, Role::Aside, None);
            }
            "but" | "yet" | "then" | "otherwise" | "else" | "→" => {
                self.restart(text, Role::Main);
                self.pivot = match word {
                    "then" => Some(Pivot::Before),
                    "→" => Some(Pivot::To),
                    _ => None,
                };
            }
            "or" => self.conjoin(text, role, Joint::Or),
            "and" | "plus" | "vs" | "vs." | "versus" => self.conjoin(text, role, Joint::And),
            "to" if self.prefers => (self.pivot, self.polarity) = (Some(Pivot::Over), Polarity::Unclear),
            "prefer" | "prefers" | "favor" | "favour" => {
                self.prefers = next != "to";
                return false;
            }
            // "Side-effect free" is "no side effects".
            "free" if self.has_main && self.previous != "feel" => self.negate_subject(text, Polarity::Unclear),
            "that" | "which" | "who" => {
                self.subject = text.words.len();
                return false;
            }
            "keep" => {
                (self.subject, self.keeps) = (text.words.len() + 1, true);
                return false;
            }
            "out" | "away" if self.keeps && self.polarity == Polarity::Affirmed => {
                self.negate_subject(text, Polarity::Negated);
                self.polarity = Polarity::Unclear;
            }
            // A pull request is a "PR", whose stem is "request".
            "pull" if next.starts_with("request") => {}
            "not" if matches!(next, "just" | "only") => self.conjoin(text, role, Joint::And),
            "replace" | "swap" if !self.has_main => self.replaces = true,
            "with" | "by" if self.replaces => self.pivot = Some(Pivot::To),
            "to" | "into" => self.pivot = Some(Pivot::To),
            "over" | "than" | "beats" | "beat" | "trumps" | "replace" | "replaces"
                if !next.starts_with(|c: char| c.is_ascii_digit()) =>
            {
                (self.pivot, self.polarity) = (Some(Pivot::Over), Polarity::Unclear);
            }
            "forbidden" | "prohibited" | "banned" | "disallowed" => {
                self.negate_subject(text, Polarity::Negated);
                self.polarity = Polarity::Negated;
            }
            "instead" | "rather" if next.is_empty() || self.previous.is_empty() => {}
            "needn't" | "not" | "no" | "never" | "none" | "nor" | "neither" | "nothing" | "without" | "cannot"
            | "avoid" | "avoided" | "don't" | "don'ts" | "instead" | "rather" | "skip" | "skipping" | "prevent"
            | "ignore" => {
                if word == "cannot" || (is(&self.previous, &[Auxiliary]) && self.has_main) {
                    self.negate_subject(text, Polarity::Unclear);
                } else if self.polarity == Polarity::Affirmed && !text.clauses[text.clauses.len() - 1].words.is_empty()
                {
                    self.open(text, role, None);
                }
                let is_double = self.polarity == Polarity::Negated && self.inherited != Polarity::Negated;
                self.polarity = if is_double && word != "nor" { Polarity::Unclear } else { Polarity::Negated };
                self.pivot = Some(Pivot::Over);
            }
            _ => return false,
        }
        true
    }

    /// "Secrets must never be logged" forbids something about the words before its "never".
    fn negate_subject(&self, text: &mut Text, polarity: Polarity) {
        let words = text.clauses[text.clauses.len() - 1].words.clone();
        words.filter(|&at| at >= self.subject).for_each(|at| text.words[at].polarity = polarity);
    }

    fn small(&mut self, text: &mut Text, spelled: &str) {
        if let Some(clause) = text.clauses.last_mut().filter(|_| !matches!(spelled, "(" | ")")) {
            clause.text.extend([if clause.text.is_empty() { "" } else { " " }, spelled]);
        }
        self.previous = spelled.to_lowercase();
    }

    fn content(&mut self, text: &mut Text, spelled: &str, kind: WordKind) {
        let clause = text.clauses.len() - 1;
        let lower = spelled.to_lowercase();
        let stem = if lower.chars().all(|c| c.is_alphabetic() || c == '\'') { lexicon::stem(&lower) } else { lower };
        let (polarity, pivot) = (self.polarity, self.pivot.take());
        text.words.push(Word { text: spelled.into(), stem, kind, clause, polarity, pivot, weight: 0.0 });
        text.clauses[clause].words.end = text.words.len();
        text.clauses[clause].is_minor = !self.outside.is_empty();
        self.has_main |= text.clauses[clause].role == Role::Main;
    }
}

/// The words, numbers and exact texts in a term that is not one plain word.
fn pieces(term: &str) -> Vec<(String, WordKind)> {
    static PIECE: Lazy<Regex> = Lazy::new(|| {
        let pattern = r#"(?x)
            `+(?<code>[^`]+)`+ | \]\((?<link>[^)\s]+) | "(?<quote>[^"]+)" | (?<address>\w+://[^\s>)\]]+)
          | (?<number>[0-9]+(?:[.,][0-9]+)*)(?:x\b|st\b|nd\b|rd\b|th\b)?
          | (?<path>[\w./~@$-]*(?:[A-Za-z]\.[A-Za-z]{2}|\w_\w)[\w./*-]*)
          | (?<word>[A-Za-z][0-9][A-Za-z]+ | \p{Alphabetic}+(?:'\p{Alphabetic}+)?)
          | (?<sign>[()→+≤≥] | <= | >= | \A[<>]\z)"#;
        Regex::new(pattern).expect("a pattern")
    });
    let is_flag_or_path = term.starts_with(['-', '/', '.', '~']) && term.contains(char::is_alphabetic);
    if is_flag_or_path && !term.contains(['`', '"', ' ']) && !term.contains(|c: char| c.is_ascii_digit()) {
        return vec![(term.into(), WordKind::Exact)];
    }
    let piece = |found: regex::Captures| {
        let exact = ["code", "link", "quote", "address", "path"].iter().find_map(|name| found.name(name));
        if let Some(exact) = exact {
            let text = exact.as_str().split_whitespace().collect::<Vec<_>>().join(" ");
            let is_code = found.name("code").is_some();
            return (if is_code { text } else { text.trim_end_matches(['.', ',']).into() }, WordKind::Exact);
        }
        if let Some(number) = found.name("number") {
            return (number.as_str().replace(',', ""), WordKind::Number);
        }
        let word = match &found[0] {
            "+" => "and",
            "≤" | "<=" | "<" => "below",
            "≥" | ">=" | ">" => "above",
            word => word,
        };
        // Capitals throughout are an acronym if short, and otherwise emphasis.
        let is_shouted = !word.contains(char::is_lowercase) && word.len() > 4;
        let is_name =
            word.chars().skip(1).any(char::is_uppercase) && !is_shouted && !lexicon::is_common(&word.to_lowercase());
        (word.into(), if is_name { WordKind::Name } else { WordKind::Plain })
    };
    PIECE.captures_iter(term).map(piece).filter(|(text, _)| !text.is_empty()).collect()
}
