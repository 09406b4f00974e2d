//! Words the reason why two runs of terms differ.

use std::collections::HashMap;

use super::equivalence::same_term;
use super::terms::Term;
use super::vocabulary::Class::*;
use super::vocabulary::is;
use crate::edit::excerpt;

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
            Some((a, _)) => format!("the capital of \"{}\" or a small word beside it changed", a.text),
            None => {
                "the same words are joined, split or nested differently, which can change what applies to what".into()
            }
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
