//! Finds the phrases of `phrases.txt` in a sentence, each only where it is safe to touch.

use std::collections::HashMap;
use std::ops::Range;

use once_cell::sync::Lazy;

use super::terms::is_small;
use super::tokens::{Token, TokenKind};
use super::vocabulary::Class::*;
use super::vocabulary::is;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Slot {
    /// At the start of a clause.
    Opener,
    /// At the start of a clause, before a statement.
    Statement,
    /// At the start of a clause, before a verb.
    Command,
    /// A command put as a question.
    Request,
    /// After a subject or an auxiliary, and out of the reach of a negation.
    Adverb,
    /// Between commas.
    Aside,
    /// At the end of the sentence.
    Tail,
    /// At the start of a sentence that goes on to say "also".
    Connective,
    /// At the start of a sentence, which it marks as said before.
    Reminder,
    /// The whole sentence, alone or with other courtesies and greetings.
    Courtesy,
    /// Like a courtesy, or before a comma at the start.
    Greeting,
    Anywhere,
}

impl Slot {
    pub fn is_courtesy(self) -> bool {
        matches!(self, Self::Courtesy | Self::Greeting)
    }
}

#[derive(Debug)]
pub struct Phrase {
    words: Vec<String>,
    pub replacement: &'static str,
    pub slot: Slot,
    rewrites: bool,
}

/// By first word, the longest first.
static PHRASES: Lazy<HashMap<String, Vec<Phrase>>> = Lazy::new(|| {
    let mut phrases = HashMap::<_, Vec<Phrase>>::new();
    let (mut slot, mut rewrites) = (Slot::Anywhere, false);
    for line in include_str!("phrases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some((name, usage)) = line.strip_prefix("== ").and_then(|header| header.split_once(' ')) {
            slot = name.parse().expect("a known slot");
            rewrites = usage == "rewrite";
            continue;
        }
        let (pattern, replacement) = line.split_once(" > ").unwrap_or((line, ""));
        for spelling in expand(pattern) {
            let words: Vec<String> = spelling.split_whitespace().map(Into::into).collect();
            phrases.entry(words[0].clone()).or_default().push(Phrase { words, replacement, slot, rewrites });
        }
    }
    phrases.values_mut().for_each(|list| list.sort_by_key(|phrase| usize::MAX - phrase.words.len()));
    phrases
});

fn expand(pattern: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once(['(', '[']) else { return vec![pattern.into()] };
    let (choices, tail) = rest.split_once([')', ']']).expect("a closed group");
    let choices = choices.split('|').chain(pattern[head.len()..].starts_with('[').then_some(""));
    let tails = expand(tail);
    choices.flat_map(|choice| tails.iter().map(move |tail| format!("{head}{choice}{tail}"))).collect()
}

/// What has been read of the sentence so far.
#[derive(Clone, Copy, Default)]
struct Reading {
    /// Something that stays has been read.
    has_content: bool,
    mid_clause: bool,
    negated: bool,
    /// Inside an "if" or "when" clause, where "you must" describes and does not command.
    subordinate: bool,
    /// That clause came first, so its negation ends with it.
    fronted: bool,
}

impl Reading {
    fn after(self, token: &Token) -> Self {
        if token.kind == TokenKind::Pause {
            return Self { has_content: true, negated: self.negated && !self.fronted, ..Self::default() };
        }
        let joins = !self.subordinate && !self.negated && token.is_word(&["and", "but", "then"]);
        let leads = !self.mid_clause && token.is_word(&["always", "you", "must", "should", "<must>", "<should>"]);
        Self {
            has_content: true,
            mid_clause: !joins && !leads,
            fronted: self.fronted || (!self.mid_clause && !self.negated && is(&token.text, &[Condition])),
            negated: self.negated || is(&token.text, &[Negation]),
            subordinate: self.subordinate || is(&token.text, &[Condition]) || token.is_word(&["that", "which", "who"]),
        }
    }
}

/// The phrases in a sentence, in order. With `for_rules`, only those that the rules apply.
pub fn find(sentence: &[Token], for_rules: bool) -> Vec<(Range<usize>, &'static Phrase)> {
    let (mut found, mut reading, mut at) = (Vec::new(), Reading::default(), 0);
    while let Some(token) = sentence.get(at) {
        let options = PHRASES.get(&token.text).into_iter().flatten();
        let mut options = options.filter(|phrase| phrase.rewrites || !for_rules);
        let Some(phrase) = options.find(|phrase| fits(phrase, sentence, at, reading, for_rules)) else {
            reading = reading.after(token);
            at += 1;
            continue;
        };
        let end = at + phrase.words.len();
        let range = at..end + if phrase.slot.is_courtesy() { joint(&sentence[end..]) } else { 0 };
        let negates = phrase.replacement.split(' ').any(|word| is(word, &[Negation]));
        reading.negated |= negates;
        if phrase.slot == Slot::Anywhere || negates {
            reading = sentence[range.clone()].iter().fold(reading, Reading::after);
        }
        at = range.end;
        found.push((range, phrase));
    }
    found
}

fn fits(phrase: &Phrase, sentence: &[Token], at: usize, reading: Reading, for_rules: bool) -> bool {
    let Some(tokens) = sentence.get(at..at + phrase.words.len()) else { return false };
    let spelled = tokens.iter().zip(&phrase.words).enumerate().all(|(index, (token, word))| {
        // A capital in mid-sentence marks a name, and "MUST" and "SHOULD" are meant to be seen.
        let is_name = token.capitalised.as_ref().is_some_and(|spelling| {
            let shouted = word.len() > 1 && !spelling.contains(char::is_lowercase);
            if shouted { is(word, &[Modal]) } else { (index > 0 || reading.mid_clause) && !word.starts_with('i') }
        });
        token.text == *word
            && token.kind != TokenKind::Literal
            && (!is_name || token.starts_line || phrase.slot == Slot::Greeting)
    });
    if !spelled {
        return false;
    }
    let rest = &sentence[at + tokens.len()..];
    let previous = at.checked_sub(1).map_or("", |previous| sentence[previous].text.as_str());
    let next = rest.first().map_or("", |next| next.text.as_str());
    let word_follows = rest.first().is_some_and(|next| next.kind == TokenKind::Word);
    let is_last = rest.iter().all(|token| token.kind == TokenKind::Pause);
    let opens = !reading.mid_clause && !is_last;
    let first = phrase.words[0].as_str();
    let starts = !reading.has_content;
    // In a list of words, as in "simply, clearly and well", an adverb is content.
    let is_listed = previous == "," && tokens[tokens.len() - 1].is_pause(",") && reading.negated;
    match phrase.slot {
        Slot::Opener if phrase.words.len() == 1 => opens && is_filler(first, previous, rest, reading),
        Slot::Opener => opens && !is_listed && (at == 0 || !matches!(first, "well" | "clearly" | "so")),
        Slot::Statement => {
            let has_verb = rest.iter().take(12).any(|token| is(&token.text, &[Auxiliary]));
            opens && previous != "you" && (has_verb || !word_follows || is(next, &[Determiner, Pronoun, Condition]))
        }
        Slot::Command => opens && previous != "you" && rest.first().is_some_and(may_be_command),
        Slot::Request => starts && rest.first().is_some_and(may_be_command) && !is(next, &[Negation]),
        Slot::Adverb => {
            let has_subject = is(previous, &[Pronoun, Auxiliary]) && !matches!(previous, "me" | "us" | "them" | "it");
            let before_verb = previous == "to" || (next.ends_with('s') && !is_small(next));
            let is_free = matches!(first, "basically" | "actually" | "really") || (first == "simply" && before_verb);
            let placed = has_subject || is_free || (first == "please" && is(previous, &[Conjunction]));
            // "A really odd case" would need "an".
            let breaks_article = for_rules && matches!(previous, "a" | "an");
            placed && !breaks_article && !reading.negated && is_filler(first, previous, rest, reading)
        }
        Slot::Aside => !reading.negated && !reading.subordinate,
        Slot::Tail if first == "the" => at > 0 && is_last && next == ":",
        Slot::Tail => at > 0 && is_last && (first == "," || (previous != "to" && !reading.negated)),
        Slot::Connective => {
            starts && opens && (!for_rules || rest.iter().take(12).any(|token| token.is_word(&["also"])))
        }
        Slot::Reminder => opens && !is_listed && (starts || first != "again"),
        Slot::Courtesy => starts && (is_last || only_courtesies(rest, for_rules)),
        Slot::Greeting => starts && (is_last || next == "," || only_courtesies(rest, for_rules)),
        Slot::Anywhere => match (first, phrase.words.get(1).map(String::as_str)) {
            // "Run them in order to be safe" may be about the order.
            ("in", Some("order")) => !ORDERED.split(' ').any(|word| word == previous),
            ("has" | "have" | "need" | "needs", _) => {
                !reading.negated && !is(previous, &[Modal, Determiner, Auxiliary]) && previous != "to"
            }
            // In "do not edit A and also B", the "also" may carry the negation over.
            ("and", _) => !reading.negated,
            ("due", _) => !is(previous, &[Auxiliary]) || phrase.words.len() > 2,
            ("is" | "are", _) => at > 0 && !is(next, &[Determiner]),
            ("prior", _) | (_, Some("of" | "more" | "less" | "fewer")) => !is(previous, &[Determiner]),
            _ => true,
        },
    }
}

/// Whether the rest of a sentence is nothing but courtesies, joined by commas or "and".
fn only_courtesies(rest: &[Token], for_rules: bool) -> bool {
    let rest = &rest[joint(rest)..];
    let mut options = rest.first().and_then(|first| PHRASES.get(&first.text)).into_iter().flatten();
    rest.len() <= MAX_COURTESY_TOKENS
        && options.any(|phrase| {
            phrase.slot.is_courtesy()
                && (phrase.rewrites || !for_rules)
                && fits(phrase, rest, 0, Reading::default(), for_rules)
        })
}

fn joint(rest: &[Token]) -> usize {
    rest.iter().take_while(|token| token.is_pause(",") || token.is_word(&["and"])).count()
}

/// Bounds the search through a run of courtesies.
const MAX_COURTESY_TOKENS: usize = 30;

const ORDERED: &str = "them steps be is are listed sorted executed applied processed kept run done";

/// Whether one adverb adds nothing here. "Explain it simply" and "just the tests" need theirs.
fn is_filler(word: &str, previous: &str, rest: &[Token], reading: Reading) -> bool {
    let Some(next) = rest.first().filter(|next| next.kind == TokenKind::Word && !next.is_word(&["and", "or"])) else {
        return false;
    };
    let limits = || {
        let answers = ["return", "output", "reply", "respond", "answer", "print", "give", "say", "list", "show", "one"];
        let contrasts = || reading.negated || rest.iter().take(40).any(|token| is(&token.text, &[Negation]));
        next.is_word(&answers) || is(&next.text, &[Determiner, Condition, Preposition, Auxiliary]) || contrasts()
    };
    match word {
        "just" => !limits() && (!is(previous, &[Auxiliary]) || is(previous, &[Modal])),
        // "Only if it is really needed" sets a higher bar.
        "really" | "absolutely" => !reading.subordinate,
        "basically" | "essentially" => !is(&next.text, &[Quantifier]),
        "please" | "kindly" | "simply" => !is(&next.text, &[Determiner, Auxiliary]),
        _ => true,
    }
}

/// There is no tagger here, so this only rules out what cannot be a bare verb.
fn may_be_command(token: &Token) -> bool {
    let word = token.text.as_str();
    let inflected = (word.ends_with("ed") && !word.ends_with("eed"))
        || (word.ends_with('s') && !word.ends_with("ss") && !matches!(word, "always" | "focus"));
    token.kind == TokenKind::Word
        && !inflected
        && (!is(word, &[Auxiliary, Determiner, Pronoun, Preposition]) && !matches!(word, "need" | "and" | "or"))
}
