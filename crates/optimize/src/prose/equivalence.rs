//! Decides whether two runs of terms say the same, and words the reason when they do not.

use std::collections::HashMap;

use super::terms::{Gap, Term};
use super::vocabulary::Class::*;
use super::vocabulary::is;
use crate::edit::excerpt;

pub fn equivalent(original: &[Term], candidate: &[Term]) -> bool {
    in_step(original, candidate)
        || reordered(original).is_some_and(|original| in_step(&original, candidate))
        || reordered(candidate).is_some_and(|candidate| in_step(original, &candidate))
}

fn in_step(original: &[Term], candidate: &[Term]) -> bool {
    if original.len() != candidate.len() || !original.iter().zip(candidate).all(|(a, b)| same_term(a, b)) {
        return false;
    }
    // Joining or splitting clauses changes what a "not", "if" or "or" covers.
    let loose = !has_reach(original) && !has_reach(candidate);
    original.iter().zip(candidate).all(|(a, b)| same_gap(a, b, loose))
}

fn same_term(a: &Term, b: &Term) -> bool {
    let same_word = a.text == b.text
        || (a.is_gerund && b.article.is_none() && is_gerund_of(&a.text, &b.text))
        || (b.is_gerund && a.article.is_none() && is_gerund_of(&b.text, &a.text));
    let same_case = a.has_capital == b.has_capital || !(a.is_name || b.is_name) || a.gap != b.gap;
    let same_article = match (a.article, b.article) {
        (Some(a), Some(b)) => a == b || (a, b) == ("your", "the"),
        (_, added) => added != Some("your"),
    };
    same_word && same_case && same_article && (b.force.is_none() || a.force == b.force)
}

fn is_gerund_of(gerund: &str, verb: &str) -> bool {
    let stem = gerund.strip_suffix("ing").unwrap_or(gerund);
    let doubled = stem.strip_prefix(verb).is_some_and(|extra| extra.len() == 1 && verb.ends_with(extra));
    stem == verb || verb.strip_suffix('e') == Some(stem) || doubled
}

fn has_reach(terms: &[Term]) -> bool {
    terms.iter().enumerate().any(|(at, term)| {
        is(&term.text, &[Negation, Modal, Condition])
            || matches!(term.text.as_str(), "or" | "only" | "either" | "that" | "which" | "who")
            || term.force == Some("should")
            || (term.gap == Gap::Stop && is(&term.text, &[Preposition]))
            || (term.gap == Gap::Colon && at > 0)
    })
}

fn same_gap(a: &Term, b: &Term, loose: bool) -> bool {
    use Gap::*;
    match (a.gap, b.gap) {
        (a, b) if a == b => true,
        (Line, Space | Stop) | (Space | Stop, Line) | (Comma, Colon) | (Colon, Comma) => true,
        (Space, Comma) | (Comma, Space) => is(&a.text, &[Conjunction, Condition]) || a.text == "e.g.",
        (Space | Comma | And, Space | Comma | And) if a.text == "then" => true,
        (Comma | And | Stop, Comma | And | Stop) => loose,
        _ => false,
    }
}

/// "Before X, do Y" as "do Y before X", and "do Y always" as "always do Y", where that cannot change what covers what.
fn reordered(terms: &[Term]) -> Option<Vec<Term>> {
    let (first, last) = (terms.first()?, terms.last()?);
    let mut pauses = (1..terms.len()).filter(|&at| matches!(terms[at].gap, Gap::Comma | Gap::Colon | Gap::Stop));
    let cut = match (pauses.next(), pauses.next()) {
        (None, _) if last.text == "always" && !has_reach(terms) => terms.len() - 1,
        (Some(cut), None) if terms[cut].gap == Gap::Comma && is(&first.text, &[Condition, Preposition]) => {
            let main = &terms[cut..];
            let compound = main
                .iter()
                .any(|term| term.gap == Gap::And || is(&term.text, &[Condition, Conjunction]) || term.text == "only");
            // "To save time, do not test" is not "do not test to save time".
            let gives_reason = matches!(first.text.as_str(), "to" | "because" | "since" | "for" | "without");
            if compound || (gives_reason && main.iter().any(|term| is(&term.text, &[Negation]))) {
                return None;
            }
            cut
        }
        _ => return None,
    };
    let mut turned = [&terms[cut..], &terms[..cut]].concat();
    turned[0].gap = Gap::Stop;
    turned[terms.len() - cut].gap = Gap::Space;
    Some(turned)
}

/// What a reader would say has changed.
pub fn explain(original: &[Term], candidate: &[Term]) -> String {
    match (surplus(original, candidate), surplus(candidate, original)) {
        (Some(lost), Some(gained)) => format!("{lost} was replaced by {gained}"),
        (Some(lost), None) => format!("{lost} was removed"),
        (None, Some(gained)) => format!("{gained} was added"),
        (None, None) => match original.iter().zip(candidate).find(|(a, b)| !same_term(a, b)) {
            Some((a, b)) if a.text != b.text => format!("{} and {} changed places", describe(a, 1), describe(b, 1)),
            Some((a, b)) if b.force.is_some() && a.force != b.force => {
                format!("the modal verb before \"{}\" changed", a.text)
            }
            Some((a, _)) => format!("the article or capital of \"{}\" changed", a.text),
            None => "clauses were joined, split or nested differently, which can change what applies to what".into(),
        },
    }
}

/// The most telling of the terms that `terms` has and `others` lacks.
fn surplus<'a>(terms: &'a [Term], others: &'a [Term]) -> Option<String> {
    let mut stock = HashMap::<&str, isize>::new();
    others.iter().for_each(|term| *stock.entry(&term.text).or_default() += 1);
    let is_extra = |term: &&'a Term| {
        let left = stock.entry(&term.text).or_default();
        *left -= 1;
        *left < 0
    };
    let extra: Vec<_> = terms.iter().filter(is_extra).collect();
    let telling = extra.iter().find(|term| !term.is_word || is(&term.text, &[Negation, Modal, Quantifier, Condition]));
    telling.or(extra.first()).map(|term| describe(term, extra.len()))
}

fn describe(term: &Term, among: usize) -> String {
    let classes = [(Negation, "negation"), (Modal, "modal verb"), (Quantifier, "quantifier"), (Condition, "condition")];
    let kind = match classes.iter().find(|(class, _)| is(&term.text, &[*class])) {
        Some((_, name)) => name,
        None if term.text.starts_with(|c: char| c.is_ascii_digit()) => "number",
        None if term.is_name => "name",
        None if term.is_word => "word",
        None => "exact text",
    };
    let more = if among > 1 { format!(" (with {} more)", among - 1) } else { String::new() };
    format!("the {kind} \"{}\"{more}", excerpt(&term.text, 60))
}
