//! The source that test runners quote.

use std::collections::HashSet;

use super::line::{Line, Omission, Role, Treatment, after_number, starts_with_any};
use super::notes::Notes;
use super::runners;
use super::severity::Severity;

const FEWEST_LINES: usize = 4;

/// pytest prints a test's source again for each of its failing cases. The first copy stays exact; later ones keep
/// their `def` line and the statement that failed.
pub fn fold(lines: &mut [Line]) {
    let mut seen = HashSet::new();
    let is_shown = |line: &Line| matches!(line.role, Role::Detail | Role::Blank) && line.is_kept();
    let is_source = |line: &Line| is_shown(line) && line.text.starts_with("    ");
    let is_marked = |line: &Line| is_shown(line) && line.text.starts_with(">   ");
    for excerpt in lines.chunk_by_mut(|a, b| is_source(a) && (is_source(b) || is_marked(b))) {
        let [source @ .., marked] = excerpt else { continue };
        if source.len() < FEWEST_LINES || !is_marked(marked) {
            continue;
        }
        if !seen.insert(source.iter().map(|line| line.text).collect::<Vec<_>>()) {
            let name = source.iter().position(|line| starts_with_any(line.text.trim_start(), &["def ", "async def "]));
            for (at, line) in source.iter_mut().enumerate() {
                if at != name.unwrap_or(0) && line.severity != Severity::Alarming {
                    line.treatment = Treatment::Omit(Omission::SeenSource);
                }
            }
        }
    }
}

/// Bun and Jest quote the source round each error that a test logs. If all tests then pass, the marked line will do.
pub fn trim_passing(lines: &mut [Line], notes: &mut Notes) {
    let Some(verdict) = lines.iter().rposition(|line| line.role == Role::Summary) else { return };
    let has_failed = |line: &Line| {
        let text = line.text.trim();
        runners::opens_failure(text) || (line.role == Role::Summary && runners::reports_failure(text))
    };
    if lines.iter().any(has_failed) {
        return;
    }
    let is_numbered =
        |line: &Line| after_number(line.text.trim_start_matches([' ', '>'])).is_some_and(|rest| rest.starts_with(" |"));
    let is_caret = |line: &Line| line.text.trim_start_matches([' ', '|']) == "^";
    let is_quoted = |line: &Line| line.role == Role::Unknown && line.is_kept() && (is_numbered(line) || is_caret(line));
    for excerpt in lines[..verdict].chunk_by_mut(|a, b| is_quoted(a) && is_quoted(b)) {
        let carets: Vec<_> = (0..excerpt.len()).filter(|&at| is_caret(&excerpt[at])).collect();
        let [caret @ (1..)] = carets[..] else { continue };
        for at in (0..caret - 1).chain(caret + 1..excerpt.len()) {
            excerpt[at].treatment = Treatment::Merged;
            notes.left_out("unmarked source lines");
        }
    }
}
