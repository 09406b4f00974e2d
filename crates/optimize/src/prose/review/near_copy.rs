//! The exact checks, for a sentence that was hardly reworded.
//!
//! In a bold rewrite small words come and go freely. Where all else stayed, one that changed was changed for its meaning.

use super::DifferenceKind;
use super::lexicon::{self, Relation};
use crate::prose::reasons::explain;
use crate::prose::terms::Term;
use crate::prose::vocabulary::{Class, is};

/// The most terms in a row that may differ.
const MAX_DIFFERING: usize = 2;
const MIN_SHARED: usize = 3;

const TELLING: [(Class, DifferenceKind); 6] = [
    (Class::Negation, DifferenceKind::Negation),
    (Class::Condition, DifferenceKind::Condition),
    (Class::Modal, DifferenceKind::Strength),
    (Class::Quantifier, DifferenceKind::Condition),
    (Class::Conjunction, DifferenceKind::Condition),
    (Class::Preposition, DifferenceKind::Wording),
];

/// What differs between two sentences that are not equivalent, if they are the same but for one spot.
pub fn difference(original: &[Term], candidate: &[Term]) -> Option<(DifferenceKind, String)> {
    let same = |(a, b): &(&Term, &Term)| a.text == b.text;
    let head = original.iter().zip(candidate).take_while(same).count();
    let tail = original[head..].iter().rev().zip(candidate[head..].iter().rev()).take_while(same).count();
    let [old, new] = [original, candidate].map(|terms| &terms[head..terms.len() - tail]);
    if head + tail < MIN_SHARED || old.len().max(new.len()) > MAX_DIFFERING {
        return None;
    }
    let holds = |class: Class| old.iter().chain(new).any(|term| is(&term.text, &[class]));
    let kind = match (TELLING.iter().find(|(class, _)| holds(*class)), old, new) {
        (Some((_, kind)), ..) => *kind,
        (None, [], []) if original.iter().zip(candidate).any(|(a, b)| b.force.is_some() && a.force != b.force) => {
            DifferenceKind::Strength
        }
        (None, [old], [new]) if !are_synonyms(old, new) => DifferenceKind::Wording,
        _ => return None,
    };
    Some((kind, explain(original, candidate)))
}

fn are_synonyms(old: &Term, new: &Term) -> bool {
    let [old, new] = [old, new].map(|term| lexicon::stem(&term.text));
    old == new || lexicon::relation(&old, &new) == Some(Relation::Same)
}
