//! Reduces a sentence to what it says.

use super::phrases::{self, Slot};
use super::tokens::{Token, TokenKind, is_banner};
use super::vocabulary::Class::*;
use super::vocabulary::is;

/// What separates a term from the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gap {
    #[default]
    Space,
    /// A new line that starts with a capital, which may or may not be a new sentence.
    Line,
    Comma,
    Colon,
    And,
    Of,
    /// "that is" or "which are".
    Relative,
    Stop,
}

/// A content word or literal, with the small words around it that may be dropped but not exchanged.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Term {
    pub text: String,
    pub is_word: bool,
    pub gap: Gap,
    /// An article or a possessive.
    pub article: Option<&'static str>,
    /// The "must" or "should" of "you must" or "you should".
    pub force: Option<&'static str>,
    /// The "folder" of "the `dist` folder".
    pub classifier: Option<&'static str>,
    pub has_capital: bool,
    /// It has a capital where grammar asks for none.
    pub is_name: bool,
    /// An -ing form that stands for a plain verb: "before committing".
    pub is_gerund: bool,
}

pub fn of(sentence: &[Token], english: bool, is_heading: bool) -> Vec<Term> {
    let mut tokens: Vec<Token> = sentence.iter().filter(|token| !is_banner(token)).cloned().collect();
    if english {
        // One replacement may complete another phrase.
        for _ in 0..3 {
            let Some(simpler) = simplify(&tokens) else { break };
            tokens = simpler;
        }
    }
    let (mut terms, mut pending) = (Vec::<Term>::new(), Term::default());
    for (at, token) in tokens.iter().enumerate() {
        if let Some(last) = terms.last_mut()
            && let Some(noun) = classifier(last, &tokens, at)
        {
            last.classifier = Some(noun);
            continue;
        }
        if absorb(&mut pending, &tokens, at, english) {
            continue;
        }
        let mut term = Term { text: token.text.clone(), is_word: token.kind == TokenKind::Word, ..pending };
        pending = Term::default();
        if english && term.gap == Gap::Space && token.is_word(&["which", "who"]) && !lacks_noun(&terms) {
            term.text = "that".into();
        }
        term.has_capital = token.capitalised.is_some();
        if term.gap == Gap::Space && token.starts_line && term.has_capital {
            term.gap = Gap::Line;
        }
        let titled =
            token.capitalised.as_ref().is_some_and(|word| word.len() == 1 || word.contains(char::is_lowercase));
        let opens = at == 0 || token.starts_line || matches!(term.gap, Gap::Colon | Gap::Stop);
        term.is_name = titled && !opens && !is_heading;
        let previous = terms.last().map_or("", |previous| previous.text.as_str());
        let takes_verb = is(previous, &[Condition]) || (previous == "not" && terms.len() == 2 && terms[0].text == "do");
        term.is_gerund = english && takes_verb && term.article.is_none() && term.text.ends_with("ing");
        terms.push(term);
    }
    // A small word with nothing after it was no small word.
    let joint = matches!(pending.gap, Gap::And | Gap::Of | Gap::Relative).then_some("and");
    let dangling = pending.force.or(pending.article).or(joint);
    terms.extend(dangling.map(|word| Term { text: word.into(), ..Term::default() }));
    if let Some(first) = terms.first_mut() {
        first.gap = Gap::Stop;
    }
    terms
}

fn simplify(tokens: &[Token]) -> Option<Vec<Token>> {
    let found = phrases::find(tokens, false);
    found.first()?;
    let asks = found.iter().any(|(_, phrase)| phrase.slot == Slot::Request);
    let (mut simpler, mut at) = (Vec::with_capacity(tokens.len()), 0);
    for (range, phrase) in found {
        simpler.extend_from_slice(&tokens[at..range.start]);
        simpler.extend(phrase.replacement.split_whitespace().map(|word| Token {
            kind: if word.starts_with(|c: char| c.is_ascii_digit()) { TokenKind::Literal } else { TokenKind::Word },
            text: word.into(),
            capitalised: None,
            ..tokens[range.start].clone()
        }));
        at = range.end;
    }
    simpler.extend_from_slice(&tokens[at..]);
    simpler.pop_if(|last| asks && last.text == "?");
    Some(simpler)
}

/// Takes a token that is no term of its own into the next one.
fn absorb(pending: &mut Term, tokens: &[Token], at: usize, english: bool) -> bool {
    let token = &tokens[at];
    let previous = at.checked_sub(1).map_or("", |previous| tokens[previous].text.as_str());
    if token.kind == TokenKind::Pause {
        let after_adverb = is(previous, &[Link]) || matches!(previous, "first" | "now" | "generally");
        pending.gap = match token.text.as_str() {
            _ if pending.gap == Gap::And => Gap::And,
            "," if english && at == 1 && after_adverb => Gap::Space,
            "," => Gap::Comma,
            ":" => Gap::Colon,
            _ => Gap::Stop,
        };
        return true;
    }
    let next = tokens.get(at + 1).filter(|next| next.kind != TokenKind::Pause);
    let Some(next) = next.filter(|_| english && token.kind == TokenKind::Word) else { return false };
    let is_plain = token.capitalised.is_none() || at == 0 || token.starts_line || previous == ":";
    let takes_article = is_plain && takes_article(next);
    let follows_term = at > 0 && pending.gap == Gap::Space && pending.article.is_none();
    let follows_noun = follows_term && !is_small(previous);
    let continues = tokens.get(at + 2).is_some_and(|after| after.kind != TokenKind::Pause);
    match token.text.as_str() {
        "<must>" => pending.force = Some("must"),
        "<should>" => pending.force = pending.force.or(Some("should")),
        "and" => pending.gap = Gap::And,
        word if pending.gap == Gap::And && previous == "and" && repeats_preposition(word, &tokens[..at]) => {}
        "it" | "they" | "you" | "we" if is_second_subject(tokens, at) => {}
        "is" | "are" if pending.gap == Gap::And && next.text.ends_with("ed") && repeats_verb(tokens, at) => {}
        "of" if follows_noun => pending.gap = Gap::Of,
        "that" | "which" | "who"
            if follows_noun && continues && (next.is_word(&["is", "are"]) || is_past_passive(&tokens[at + 1..])) =>
        {
            pending.gap = Gap::Relative;
        }
        "is" | "are" | "was" | "were"
            if pending.gap == Gap::Relative && matches!(previous, "that" | "which" | "who") => {}
        "that" | "which" if follows_noun && next.is_word(&["you", "we", "i", "they"]) => {}
        "then" if pending.gap == Gap::Comma && tokens[0].is_word(&["if", "when"]) => {
            return is_first_pause(tokens, at - 1);
        }
        "you" if matches!(previous, "before" | "after" | "when" | "while") && !is(&next.text, &[Auxiliary]) => {}
        "very" | "really" | "extremely" | "highly" | "truly" | "quite" if is(&next.text, &[Praise]) => {
            return is_plain && !tokens[at.saturating_sub(4)..at].iter().any(|token| is(&token.text, &[Negation]));
        }
        "an" if takes_article => pending.article = Some("a"),
        word => match ["the", "a", "your", "their", "its"].into_iter().find(|article| *article == word) {
            Some(article) if takes_article => pending.article = Some(article),
            _ => return false,
        },
    }
    true
}

/// The second "for" of "for variables and for functions".
fn repeats_preposition(word: &str, before: &[Token]) -> bool {
    let mut clause = before.iter().rev().take(12).take_while(|token| token.kind != TokenKind::Pause);
    word != "to" && clause.find(|token| is(&token.text, &[Preposition])).is_some_and(|last| last.text == word)
}

/// The "they" of "tests are in one folder and they use Jest".
fn is_second_subject(tokens: &[Token], at: usize) -> bool {
    let before = &tokens[at.saturating_sub(30)..at];
    let is_main = !before.iter().any(|token| is(&token.text, &[Condition, Negation]) || token.text == "that");
    // In "copy the key and it", the pronoun is an object; in "run it and you get X", the subject is new.
    let has_verb = tokens.get(at + 1).is_some_and(|next| is(&next.text, &[Auxiliary]) || !is_small(&next.text));
    let same_subject = match tokens[at].text.as_str() {
        "you" | "we" => tokens[0].text == tokens[at].text,
        _ => is(&tokens[0].text, &[Determiner, Pronoun]) || before.iter().any(|token| token.is_word(&["is", "are"])),
    };
    before.last().is_some_and(|last| last.is_word(&["and", "but"])) && is_main && has_verb && same_subject
}

/// The noun of "the `dist` folder", which only says what kind of thing the name is.
fn classifier(last: &Term, tokens: &[Token], at: usize) -> Option<&'static str> {
    let nouns = ["file", "folder", "command", "flag", "option", "function", "method", "script", "library", "tool"];
    let is_named = tokens[at - 1].kind == TokenKind::Literal && last.text.starts_with('`');
    let ends = tokens.get(at + 1).is_none_or(|next| next.kind == TokenKind::Pause || is_small(&next.text));
    nouns.into_iter().find(|noun| is_named && ends && tokens[at].is_word(&[noun]))
}

/// The second "are" of "logs are kept and are rotated".
fn repeats_verb(tokens: &[Token], at: usize) -> bool {
    let mut verbs = tokens[at.saturating_sub(30)..at].iter().filter(|token| is(&token.text, &[Auxiliary, Negation]));
    verbs.next().is_some_and(|verb| verb.text == tokens[at].text) && verbs.next().is_none()
}

/// "Were written by" loses nothing with its "were"; "were open" would lose its tense.
fn is_past_passive(tokens: &[Token]) -> bool {
    matches!(tokens, [verb, _, by, ..] if verb.is_word(&["was", "were"]) && by.is_word(&["by"]))
}

fn lacks_noun(terms: &[Term]) -> bool {
    terms.len() < 2 || terms.last().is_some_and(|last| is_small(&last.text))
}

fn is_first_pause(tokens: &[Token], at: usize) -> bool {
    tokens.iter().position(|token| token.kind == TokenKind::Pause) == Some(at)
}

/// A word of grammar rather than of content.
pub fn is_small(word: &str) -> bool {
    let classes = [Negation, Modal, Quantifier, Condition, Preposition, Conjunction, Auxiliary, Determiner, Pronoun];
    is(word, &classes) || matches!(word, "and" | "of" | "out" | "that" | "which" | "who" | "ahead" | "regardless")
}

/// Whether an article before `next` is only that. "A few" is not "few", nor "a second" "second".
pub fn takes_article(next: &Token) -> bool {
    next.kind != TokenKind::Pause && !is_small(&next.text) && !next.is_word(&["little", "second", "own", "number"])
}

/// The terms as one string, without the small words.
pub fn key(terms: &[Term]) -> String {
    terms.iter().map(|term| term.text.as_str()).collect::<Vec<_>>().join(" ")
}
