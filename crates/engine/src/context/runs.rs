//! Finds the runs of a text's lines that the context holds.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use super::{Context, Indexed, Lines, Passage};

/// Fewer lines are quicker to read than to look up.
pub(crate) const SHORTEST_RUN: usize = 8;
/// A run is tried at this many of the places where a text repeats itself, which keeps the search linear.
const MOST_PLACES: usize = 4;

/// Lines of a text that equal lines of a passage.
#[derive(Clone, Debug)]
pub(crate) struct Run<'a> {
    /// Counted from 0, as is `source_start`.
    pub lines: Range<usize>,
    pub source: &'a Indexed,
    pub passage: &'a Passage,
    pub source_start: usize,
}

impl Run<'_> {
    /// The same with only these of its lines.
    pub fn narrowed(&self, lines: Range<usize>) -> Self {
        Self { source_start: self.source_start + lines.start - self.lines.start, lines, ..*self }
    }

    pub fn source_end(&self) -> usize {
        self.source_start + self.lines.len()
    }
}

impl Context {
    /// The latest exchange whose result is exactly `text`.
    pub(crate) fn result_equal_to(&self, text: &Lines) -> Option<&Indexed> {
        let is_equal = |held: &&Indexed| held.passages().last().is_some_and(|all| all.lines.digests == text.digests);
        self.iter().rev().find(is_equal)
    }

    /// Whether every passage that holds a text's `line` holds the `others` too.
    pub(crate) fn holds_together(&self, text: &Lines, line: usize, others: Range<usize>) -> bool {
        let passages = self.iter().flat_map(Indexed::passages).map(|passage| &passage.lines.digests);
        let (line, others) = (text.digests[line], &text.digests[others]);
        passages
            .filter(|held| held.contains(&line))
            .all(|held| held.windows(others.len().max(1)).any(|it| it == others))
    }

    /// The longest runs that lie apart from each other and from the lines that are `taken`, to which they are added.
    pub(crate) fn runs(&self, text: &Lines, taken: &mut [bool], suits: impl Fn(&Run) -> bool) -> Vec<Run<'_>> {
        let mut found = self.all_runs(text);
        // Numbered lines are easier to find. The sort is stable, so of equal runs the latest wins.
        found.sort_by_key(|run| Reverse(run.lines.len() * if run.passage.first_number.is_some() { 3 } else { 2 }));
        let mut chosen = Vec::new();
        for run in found {
            let mut start = run.lines.start;
            for length in taken[run.lines.clone()].split(|is_taken| *is_taken).map(<[_]>::len).collect::<Vec<_>>() {
                let part = run.narrowed(start..start + length);
                if length >= SHORTEST_RUN && suits(&part) {
                    taken[part.lines.clone()].fill(true);
                    chosen.push(part);
                }
                start += length + 1;
            }
        }
        chosen
    }

    fn all_runs(&self, text: &Lines) -> Vec<Run<'_>> {
        let mut places = HashMap::<u64, Vec<usize>>::new();
        for (at, window) in text.windows.iter().enumerate() {
            let known = places.entry(*window).or_default();
            known.extend((known.len() < MOST_PLACES).then_some(at));
        }
        let mut runs = Vec::new();
        for (source, passage) in self.iter().rev().flat_map(|held| held.passages().iter().map(move |it| (held, it))) {
            let mut source_start = 0;
            while let Some(window) = passage.lines.windows.get(source_start) {
                let mut longest = SHORTEST_RUN;
                for &at in places.get(window).into_iter().flatten() {
                    let pairs = text.digests[at..].iter().zip(&passage.lines.digests[source_start..]);
                    let length = pairs.take_while(|(ours, theirs)| ours == theirs).count();
                    runs.push(Run { lines: at..at + length, source, passage, source_start });
                    longest = longest.max(length);
                }
                source_start += longest - SHORTEST_RUN + 1;
            }
        }
        runs
    }
}
