//! Walks an original and its rewrite together, sentence by sentence.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::blocks::BlockKind;
use super::document::{Document, Unit};
use super::equivalence::equivalent;
use super::reasons::explain;
use super::terms::{self, Term};
use super::tokens::is_banner;
use crate::edit::{Change, Comparison, Edit, excerpt};

/// The most sentences that may be joined into one or made of one.
const GROUP: usize = 12;
/// The most sentences that may be folded into one with fewer terms.
const FOLDED: usize = 4;
/// After a failure, how far ahead the two texts are searched for sentences that agree again.
const NEARBY: usize = 4;
/// Changed sentences of one block go to the model together up to this size, which is well inside its window.
const CHUNK_BYTES: usize = 500;

struct Side<'a> {
    text: &'a str,
    document: &'a Document,
    /// The units that say something new.
    units: Vec<&'a Unit>,
    positions: HashMap<String, Vec<usize>>,
}

pub fn compare(original: &str, candidate: &str) -> Comparison {
    let before = Document::parse(original, None);
    let after = Document::parse(candidate, Some(before.english));
    let (a, b) = (Side::new(original, &before), Side::new(candidate, &after));
    let mut found = Comparison::default();
    let (mut i, mut j, mut open_block) = (0, 0, None);
    while i < a.units.len() || j < b.units.len() {
        let agreed = agree(&a.units[i..], &b.units[j..]);
        let (m, n) = agreed.unwrap_or_else(|| distance_to_agreement(&a, &b, i, j));
        let (old, new) = (&a.units[i..i + m], &b.units[j..j + n]);
        let here = a.units.get(i).map_or(original.len(), |unit| unit.range.start);
        let range = span(old).unwrap_or(here..here);
        let failure = agreed.is_none().then(|| failure(&a, old, &b, new));
        let change = Change { range, before: a.wording(old), after: b.wording(new), failure };
        if change.failure.is_some() {
            found.changes.push(change);
            open_block = None;
        } else if change.before != change.after {
            let spliced = a
                .splice(old)
                .zip(b.splice(new))
                .filter(|(old, new)| fits_in(&original[old.clone()], &candidate[new.clone()]));
            found.passing_edits.extend(spliced.map(|(old, new)| Edit::new(old, &candidate[new])));
            let open = found.changes.last_mut().filter(|_| open_block == Some(old[0].block));
            match open.filter(|open| open.before.len() + change.before.len() < CHUNK_BYTES) {
                Some(open) => {
                    open.range.end = change.range.end;
                    open.before = format!("{} {}", open.before, change.before);
                    open.after = format!("{} {}", open.after, change.after);
                }
                None => found.changes.push(change),
            }
            open_block = Some(old[0].block);
        }
        (i, j) = (i + m, j + n);
    }
    found.changes.extend(a.dropped(&b));
    found.changes.sort_by_key(|change| change.range.start);
    found
}

/// Whether `new` starts and ends as `old` does, so that the sentences around it still join up.
fn fits_in(old: &str, new: &str) -> bool {
    let ends =
        |text: &str| text.chars().next_back().filter(|last| ".!?;:".contains(*last)).map(|last| ";:".contains(last));
    old.starts_with(char::is_lowercase) == new.starts_with(char::is_lowercase) && ends(old) == ends(new)
}

/// How many units from the start of each side say the same.
fn agree(a: &[&Unit], b: &[&Unit]) -> Option<(usize, usize)> {
    let (position, _) = (&a.first()?.position, b.first()?);
    let folded = (1..=a.len().min(FOLDED)).map(|m| (m, 1));
    balanced(a, b).into_iter().chain(folded).find(|&(m, n)| {
        let (a, b) = (&a[..m], &b[..n]);
        let in_position = a.iter().chain(b).all(|unit| unit.position == *position);
        in_position && (m + n == 2 || position.kind == BlockKind::Paragraph) && equivalent(&joined(a), &joined(b))
    })
}

/// The fewest units of each side that have the same number of terms.
fn balanced(a: &[&Unit], b: &[&Unit]) -> Option<(usize, usize)> {
    let (mut m, mut n) = (1, 1);
    let (mut left, mut right) = (a[0].terms.len(), b[0].terms.len());
    while left != right && m.max(n) < GROUP {
        if left < right {
            left += a.get(m)?.terms.len();
            m += 1;
        } else {
            right += b.get(n)?.terms.len();
            n += 1;
        }
    }
    (left == right).then_some((m, n))
}

/// How many units of each side belong to the failure at `i` and `j`. This shapes the report, not what is accepted.
fn distance_to_agreement(a: &Side, b: &Side, i: usize, j: usize) -> (usize, usize) {
    let (left, right) = (a.units.len() - i, b.units.len() - j);
    if left == 0 || right == 0 {
        return (left, right);
    }
    let mut nearby = (1..=2 * NEARBY).flat_map(|sum| (0..=sum).map(move |m| (m, sum - m)));
    let agrees = |&(m, n): &(usize, usize)| {
        m <= left && n <= right && ((m, n) == (left, right) || agree(&a.units[i + m..], &b.units[j + n..]).is_some())
    };
    let far = || {
        let removed = a.distance_to(b.units[j], i).map(|m| (m, 0));
        let added = b.distance_to(a.units[i], j).map(|n| (0, n));
        removed.into_iter().chain(added).min_by_key(|(m, n)| m + n)
    };
    match nearby.find(agrees).or_else(far) {
        Some((m, n)) if m != n => (m, n),
        _ => (1, 1),
    }
}

fn failure(a: &Side, old: &[&Unit], b: &Side, new: &[&Unit]) -> String {
    let quote = |side: &Side, units: &[&Unit]| excerpt(&side.wording(&units[..1]), 60);
    let is_exact = |units: &[&Unit]| units.iter().all(|unit| unit.position.kind == BlockKind::Exact);
    match (old, new) {
        (_, []) => format!("\"{}\" was removed or moved", quote(a, old)),
        ([], _) => format!("\"{}\" was added or moved", quote(b, new)),
        _ if is_exact(old) && is_exact(new) => "code, front matter or quoted material changed".into(),
        _ => explain(&joined(old), &joined(new)),
    }
}

fn says_nothing_new(unit: &Unit) -> bool {
    unit.repeats.is_some() || unit.terms.is_empty()
}

fn joined(units: &[&Unit]) -> Vec<Term> {
    units.iter().flat_map(|unit| unit.terms.iter().cloned()).collect()
}

fn span(units: &[&Unit]) -> Option<Range<usize>> {
    Some(units.first()?.range.start..units.last()?.range.end)
}

impl<'a> Side<'a> {
    fn new(text: &'a str, document: &'a Document) -> Self {
        let units: Vec<_> = document.units.iter().filter(|unit| !says_nothing_new(unit)).collect();
        let positions = (0..units.len()).into_group_map_by(|&at| terms::key(&units[at].terms));
        Self { text, document, units, positions }
    }

    fn distance_to(&self, unit: &Unit, from: usize) -> Option<usize> {
        let positions = self.positions.get(&terms::key(&unit.terms))?;
        positions.get(positions.partition_point(|&at| at <= from)).map(|at| at - from)
    }

    /// The words as written, without Markdown's marks and line breaks.
    fn wording(&self, units: &[&Unit]) -> String {
        let mut wording = String::new();
        for unit in units {
            if unit.tokens.is_empty() {
                wording = wording + " " + &unit.terms[0].text;
            }
            for token in unit.tokens.iter().filter(|token| !is_banner(token)) {
                let source = &self.text[token.range.clone()];
                if !matches!(source, "." | "," | ":" | ";" | "!" | "?" | ")") && !wording.ends_with('(') {
                    wording.push(' ');
                }
                wording.push_str(source);
            }
        }
        wording.trim_start().into()
    }

    /// The range of units that can be lifted out of their block without breaking its markup.
    fn splice(&self, units: &[&Unit]) -> Option<Range<usize>> {
        let range = span(units)?;
        let block = &self.document.blocks[units[0].block];
        (block.kind == BlockKind::Paragraph && range.end <= block.range.end && !block.cuts_markup(&range))
            .then_some(range)
    }

    /// A dropped repeat is compared with the sentence that stays, and a dropped courtesy with the text beside it.
    fn dropped(&self, rewrite: &Side) -> Vec<Change> {
        let kept = rewrite.document.units.iter().filter(|unit| says_nothing_new(unit));
        let mut kept = kept.counts_by(|unit| terms::key(&unit.terms));
        let mut changes = Vec::new();
        for unit in self.document.units.iter().filter(|unit| says_nothing_new(unit)) {
            if let Some(count @ 1..) = kept.get_mut(&terms::key(&unit.terms)) {
                *count -= 1;
                continue;
            }
            let own = self.wording(&[unit]);
            let (before, after) = match unit.repeats.filter(|_| !unit.terms.is_empty()) {
                Some(earlier) => (own, self.wording(&[&self.document.units[earlier]])),
                None => {
                    let next = self.units.partition_point(|other| other.range.start < unit.range.start);
                    let first = next.saturating_sub(2);
                    let beside = &self.units[first..self.units.len().min(first + 3)];
                    let context = excerpt(&self.wording(beside), CHUNK_BYTES);
                    (format!("{context} {own}").trim().into(), context)
                }
            };
            if before != after {
                changes.push(Change { range: unit.range.clone(), before, after, failure: None });
            }
        }
        changes
    }
}
