//! The review of a bold rewrite: which demands it lost, altered or made up.
//!
//! Both texts are cut into [`statements`], and those into [`clauses`]. The [`alignment`] finds where each one went, in
//! any order, by the model and by shared words, and pairs their words. [`differences`] then compares numbers, names,
//! negations, conditions and strength across each pair, and holds a [`near_copy`] to the exact checks. Unlike those
//! checks the review can be wrong either way, so it accepts nothing: it tells a person or a model where to look.

mod alignment;
mod clauses;
mod differences;
mod lexicon;
mod near_copy;
mod statements;

use std::collections::BTreeSet;

use serde::Serialize;

use crate::Error;
use crate::model::Model;
use alignment::Alignment;
use statements::Text;

/// The most statements of either text that may differ from the other's. Each is compared with each.
pub const MAX_STATEMENTS: usize = 1500;
/// The most content words in a statement. Those too are compared each with each.
pub const MAX_WORDS: usize = 500;

/// How a rewrite's demands differ from its original's.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Review {
    /// The original's sentences whose demand is gone.
    pub missing: Vec<String>,
    /// The original's sentences that are still there but may ask for something else.
    pub changed: Vec<ChangedStatement>,
    /// The rewrite's sentences that say something new.
    pub added: Vec<String>,
}

impl Review {
    pub fn is_empty(&self) -> bool {
        self.missing.is_empty() && self.changed.is_empty() && self.added.is_empty()
    }
}

/// A sentence in both its wordings.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChangedStatement {
    /// The line in the original, from 1.
    pub line: usize,
    pub original: String,
    pub candidate: String,
    /// The first of the differences.
    pub kind: DifferenceKind,
    /// All the differences, in words.
    pub reason: String,
}

/// What differs between two wordings, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DifferenceKind {
    Negation,
    Number,
    Name,
    Condition,
    Strength,
    /// Two things or steps changed places.
    Order,
    /// Other words went or were replaced.
    Wording,
}

impl DifferenceKind {
    pub fn name(self) -> &'static str {
        ["negation", "number", "name", "condition", "strength", "order", "wording"][self as usize]
    }
}

/// `None` if more than [`MAX_STATEMENTS`] differ, or one has more than [`MAX_WORDS`].
pub fn review(original: &str, candidate: &str, model: &Model) -> Result<Option<Review>, Error> {
    let (original, candidate) = (Text::parse(original), Text::parse(candidate));
    let Some(alignment) = Alignment::new(&original, &candidate, model)? else { return Ok(None) };
    let mut review = Review::default();
    // A lead-in is not gone while its list is there.
    let kept = original.statements.iter().enumerate().filter(|(at, _)| !alignment.is_missing(*at));
    let in_use: BTreeSet<_> = kept.filter_map(|(_, statement)| statement.lead_in).collect();
    let mut explained = BTreeSet::new();
    for (at, statement) in original.statements.iter().enumerate().filter(|(_, statement)| statement.makes_demand) {
        if alignment.is_missing(at) && !in_use.contains(&at) {
            review.missing.push(original.wording(at).into());
            continue;
        }
        let mut found = differences::between(&alignment, at, &mut explained);
        found.sort_by_key(|(kind, _)| *kind);
        found.dedup();
        let Some(&(kind, _)) = found.first() else { continue };
        let homes: Vec<_> = alignment.homes(at).into_iter().map(|home| candidate.wording(home)).collect();
        review.changed.push(ChangedStatement {
            line: statement.line,
            original: original.wording(at).into(),
            candidate: homes.join(" "),
            kind,
            reason: found.into_iter().map(|(_, reason)| reason).collect::<Vec<_>>().join("; "),
        });
    }
    let is_new = |&at: &usize| candidate.statements[at].makes_demand && alignment.is_added(at, &explained);
    review.added = (0..candidate.statements.len()).filter(is_new).map(|at| candidate.wording(at).into()).collect();
    Ok(Some(review))
}
