//! Reduces a sentence to what it says.

use super::phrases::{self, Place};
use super::tokens::{Kind, Token, is_banner};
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
    Stop,
}

/// A content word or literal, with the small words before it that may be dropped but not exchanged.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Term {
    pub text: String,
    pub is_word: bool,
    pub gap: Gap,
    /// "the", "a" or "your".
    pub article: Option<&'static str>,
    /// The "must" or "should" of "you must" or "you should".
    pub force: Option<&'static str>,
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
        if absorb(&mut pending, &tokens, at, english) {
            continue;
        }
        let mut term = Term { text: token.text.clone(), is_word: token.kind == Kind::Word, ..pending };
        pending = Term::default();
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
    let dangling = pending.force.or(pending.article).or((pending.gap == Gap::And).then_some("and"));
    terms.extend(dangling.map(|word| Term { text: word.into(), ..Term::default() }));
    if let Some(first) = terms.first_mut() {
        first.gap = Gap::Stop;
    }
    terms
}

fn simplify(tokens: &[Token]) -> Option<Vec<Token>> {
    let found = phrases::find(tokens, false);
    let asks = found.first()?.1.place == Place::Request;
    let (mut simpler, mut at) = (Vec::with_capacity(tokens.len()), 0);
    for (range, phrase) in found {
        simpler.extend_from_slice(&tokens[at..range.start]);
        simpler.extend(phrase.replacement.split_whitespace().map(|word| Token {
            kind: if word.starts_with(|c: char| c.is_ascii_digit()) { Kind::Literal } else { Kind::Word },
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
    if token.kind == Kind::Pause {
        pending.gap = match token.text.as_str() {
            _ if pending.gap == Gap::And => Gap::And,
            "," => Gap::Comma,
            ":" => Gap::Colon,
            _ => Gap::Stop,
        };
        return true;
    }
    let next = tokens.get(at + 1).filter(|next| next.kind != Kind::Pause);
    let Some(next) = next.filter(|_| english && token.kind == Kind::Word) else { return false };
    let previous = at.checked_sub(1).map_or("", |previous| tokens[previous].text.as_str());
    let before_noun = !is(&next.text, &[Preposition, Conjunction, Auxiliary, Condition]) && next.text != "and";
    let is_plain = token.capitalised.is_none() || at == 0 || token.starts_line || previous == ":";
    // "A few" is not "few", nor "the most" "most", nor "a second" "second".
    let is_idiom = is(&next.text, &[Quantifier]) || next.is_word(&["little", "second"]);
    match token.text.as_str() {
        "<must>" => pending.force = Some("must"),
        "<should>" => pending.force = pending.force.or(Some("should")),
        "and" => pending.gap = Gap::And,
        "the" if is_plain && !is_idiom => pending.article = Some("the"),
        "your" if is_plain && next.text != "own" => pending.article = Some("your"),
        "a" | "an" if is_plain && !is_idiom && before_noun => pending.article = Some("a"),
        "you" if matches!(previous, "before" | "after" | "when" | "while") && !is(&next.text, &[Auxiliary]) => {}
        "very" | "really" | "extremely" | "highly" | "truly" | "quite" if is(&next.text, &[Praise]) => {
            return is_plain && !tokens[at.saturating_sub(4)..at].iter().any(|token| is(&token.text, &[Negation]));
        }
        _ => return false,
    }
    true
}

/// The terms as one string, without the small words.
pub fn key(terms: &[Term]) -> String {
    terms.iter().map(|term| term.text.as_str()).collect::<Vec<_>>().join(" ")
}
