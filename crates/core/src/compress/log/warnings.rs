//! A warning that is printed word for word by test after test, or for each file that includes a header.

use std::ops::Range;

use super::group::grouped;
use super::line::{Line, Omission, Role, Treatment, contains_any};
use super::severity::Severity;
use crate::marker;

const FEWEST: usize = 3;

pub fn fold(lines: &mut [Line]) {
    let warnings = warnings(lines);
    let text = |warning: &Range<usize>| lines[warning.clone()].iter().map(|line| (line.stamp, line.text)).collect();
    for same in grouped::<_, Vec<_>>(&warnings, text).into_iter().filter(|same| same.len() >= FEWEST) {
        let first = &mut lines[same[0].start];
        let total = marker::fold(format!("{} times in all", same.len()));
        first.treatment = Treatment::Replace(format!("{} {total}", first.text).into());
        for &warning in &same[1..] {
            lines[warning.clone()].iter_mut().for_each(|line| line.treatment = Treatment::Follow);
            lines[warning.start].treatment = Treatment::Omit(Omission::SeenWarning);
        }
    }
}

/// Warnings with their excerpts and traces. One beside an unrecognised line is passed over: that may be its place.
fn warnings(lines: &[Line]) -> Vec<Range<usize>> {
    let is_unknown = |line: Option<&Line>| line.is_some_and(|line| line.role == Role::Unknown && line.is_kept());
    let continues = |line: &&Line| match line.role {
        Role::Detail | Role::Frame | Role::FrameRest => line.treatment != Treatment::Merged,
        Role::Unknown => line.indent() > 0 && line.is_kept(),
        _ => false,
    };
    let mut warnings = Vec::<Range<usize>>::new();
    for (start, _) in lines.iter().enumerate().filter(|(_, line)| is_warning(line)) {
        let end = start + 1 + lines[start + 1..].iter().take_while(continues).count();
        let follows_warning = warnings.last().is_some_and(|last| last.end == start);
        // Identical lines in a row are counted already.
        let is_counted = lines.get(end).is_some_and(|next| next.treatment == Treatment::Omit(Omission::Repeat));
        if !is_counted && (follows_warning || !is_unknown(lines[..start].last())) && !is_unknown(lines.get(end)) {
            warnings.push(start..end);
        }
    }
    warnings
}

fn is_warning(line: &Line) -> bool {
    matches!(line.role, Role::Alert | Role::Diagnostic | Role::Unknown)
        && line.severity == Severity::Alarming
        && line.is_kept()
        && line.indent() == 0
        && contains_any(line.text, &["warning", "Warning", "WARN"])
        && !contains_any(line.text, &["error", "Error", "ERROR", "FAIL"])
}
