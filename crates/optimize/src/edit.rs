//! What rules propose, and what a comparison finds. Both point into the original.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }
}

/// Puts edits in order. Of two that overlap, the earlier or else the wider one stays.
pub fn sort_and_dedup(edits: &mut Vec<Edit>) {
    edits.sort_by_key(|edit| (edit.range.start, usize::MAX - edit.range.end));
    edits.dedup_by(|later, earlier| later.range.start < earlier.range.end);
}

/// Applies sorted edits.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let (mut result, mut at) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        result.push_str(&text[at..edit.range.start]);
        result.push_str(&edit.text);
        at = edit.range.end;
    }
    result + &text[at..]
}

/// Whether `range` overlaps any of `others`, which are in order.
pub fn overlaps(range: &Range<usize>, others: &[Range<usize>]) -> bool {
    let next = others.partition_point(|other| other.end <= range.start);
    others.get(next).is_some_and(|other| other.start < range.end)
}

/// Where the line that holds `at` starts.
pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Turns offsets, asked for in order, into line numbers from 1.
pub fn line_counter(text: &str) -> impl FnMut(usize) -> usize {
    let (mut line, mut counted) = (1, 0);
    move |at| {
        line += text[counted..at.max(counted)].matches('\n').count();
        counted = at.max(counted);
        line
    }
}

/// Trailing space and runs of blank lines, in a stretch of `text` that holds no content.
pub fn tidy_lines(text: &str, gap: Range<usize>, edits: &mut Vec<Edit>) {
    let mut at = gap.start;
    for (index, line) in text[gap.clone()].split_inclusive('\n').enumerate() {
        if let Some(body) = line.strip_suffix('\n') {
            let body = body.strip_suffix('\r').unwrap_or(body);
            let kept = body.trim_end_matches([' ', '\t']);
            let above = text[gap.start..at].strip_suffix('\n').and_then(|above| above.rsplit_once('\n'));
            if kept.is_empty() && index > 1 && above.is_some_and(|(_, above)| above.trim().is_empty()) {
                edits.push(Edit::new(at..at + line.len(), ""));
            } else if kept.len() < body.len() {
                edits.push(Edit::new(at + kept.len()..at + body.len(), ""));
            }
        }
        at += line.len();
    }
}

/// A chunk whose wording differs between an original and its rewrite.
#[derive(Clone, Debug)]
pub struct Change {
    pub range: Range<usize>,
    pub before: String,
    pub after: String,
    /// Why an exact check refuses it.
    pub failure: Option<String>,
}

#[derive(Debug, Default)]
pub struct Comparison {
    pub changes: Vec<Change>,
    /// The rewordings that passed the exact checks and can be taken without the rest.
    pub passing_edits: Vec<Edit>,
}

/// The start of `text` on one line, for a message.
pub fn excerpt(text: &str, chars: usize) -> String {
    let start: String = text.trim().chars().take(chars).collect();
    let ellipsis = if start.len() < text.trim().len() { "…" } else { "" };
    start.split_whitespace().collect::<Vec<_>>().join(" ") + ellipsis
}
