//! Verified edits in groups that an editor can offer one by one.

use std::ops::Range;

use shadowshield_core::tokens;

use crate::edit::{self, Edit};
use crate::{Language, prose};

/// A replacement that has passed the checks, and holds whichever others are taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    /// In bytes.
    pub range: Range<usize>,
    pub text: String,
    /// In tokens, at least one.
    pub saved: usize,
}

/// Joins sorted `edits` that were checked together: those of one paragraph, or of one table, or that touch.
pub fn group(text: &str, language: Language, edits: &[Edit]) -> Vec<Suggestion> {
    let blocks = if language == Language::Prose { prose::editable_spans(text) } else { Vec::new() };
    let share_block = |a: &Edit, b: &Edit| {
        let block = blocks.get(blocks.partition_point(|block| block.end <= a.range.start));
        block.is_some_and(|block| block.start < a.range.end && b.range.start < block.end)
    };
    let suggest = |edits: &[Edit]| {
        let range = edits[0].range.start..edits[edits.len() - 1].range.end;
        let shift = |edit: &Edit| Edit::new(edit.range.start - range.start..edit.range.end - range.start, &edit.text);
        let new = edit::apply(&text[range.clone()], &edits.iter().map(shift).collect::<Vec<_>>());
        // A token can reach over either end of the range.
        let head = &text[text.floor_char_boundary(range.start.saturating_sub(40))..range.start];
        let tail = &text[range.end..text.floor_char_boundary(range.end + 40)];
        let [before, after] = [&text[range.clone()], &new].map(|part| tokens::count(&[head, part, tail].concat()));
        (after < before).then(|| Suggestion { range, text: new, saved: before - after })
    };
    edits.chunk_by(|a, b| a.range.end == b.range.start || share_block(a, b)).filter_map(suggest).collect()
}
