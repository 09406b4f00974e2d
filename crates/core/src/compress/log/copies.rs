//! Lines that follow a line just as they followed its first copy, as when two jobs install the same packages.

use std::collections::HashMap;
use std::ops::Range;

use super::line::{Line, Role, after_gutter};
use super::severity::Severity;
use crate::compress::work;

const FEWEST_LINES: usize = 3;
const FEWEST_BYTES: usize = 100;
/// A shorter line is hard to find again.
const SHORTEST_OPENING: usize = 10;

/// A line as it will be shown.
pub struct Shown<'a> {
    /// What a reader would search for: the label if it stays on the line, and the text.
    pub text: (&'a str, &'a str),
    /// Whether it starts a line as `text` says, directly below the line before it.
    pub follows_on: bool,
    pub may_go: bool,
}

/// Whatever says that something went wrong, or how a run ended, is shown each time.
pub fn may_go(line: &Line) -> bool {
    let is_source = || after_gutter(line.text).starts_with('|');
    let is_numbered = || line.text.trim_start().starts_with(|first: char| first.is_ascii_digit());
    let is_plain = matches!(line.role, Role::Blank | Role::Unknown | Role::Detail | Role::Frame | Role::FrameRest);
    is_plain
        && line.is_kept()
        && !line.text.starts_with(['E', '>'])
        && (line.severity == Severity::Normal || (is_source() && (line.severity == Severity::Suspect || is_numbered())))
}

/// The runs that may go. Each equals what follows the first copy of the line above it, and that stays in view.
pub fn runs(lines: &[Shown]) -> Vec<Range<usize>> {
    let (mut runs, mut first_copies, mut is_gone) = (Vec::new(), HashMap::new(), vec![false; lines.len()]);
    let mut at = 0;
    while at < lines.len() {
        let first = *first_copies.entry(lines[at].text).or_insert(at);
        let is_findable = lines[at].text.1.trim().len() >= SHORTEST_OPENING;
        let is_copy = |&(old, new): &(usize, usize)| {
            work::step();
            let (earlier, line) = (&lines[old], &lines[new]);
            !is_gone[old] && earlier.follows_on && line.follows_on && line.may_go && earlier.text == line.text
        };
        let length = (first + 1..at).zip(at + 1..lines.len()).take_while(|pair| is_findable && is_copy(pair)).count();
        let blanks = lines[at + 1..][..length].iter().rev().take_while(|line| line.text.1.trim().is_empty()).count();
        let run = at + 1..at + 1 + length - blanks;
        let bytes: usize = lines[run.clone()].iter().map(|line| line.text.1.trim().len()).sum();
        if run.len() >= FEWEST_LINES && bytes >= FEWEST_BYTES {
            is_gone[run.clone()].fill(true);
            at = run.end;
            runs.push(run);
        } else {
            // A later line of a run that is too short opens no longer one.
            at += length.max(1);
        }
    }
    runs
}
