//! pytest prints a test's source again for each of its failing cases. The first copy stays exact; later ones keep
//! their `def` line and the statement that failed.

use std::collections::HashSet;

use super::line::{Line, Omission, Role, Treatment, starts_with_any};
use super::severity::Severity;

const FEWEST_LINES: usize = 4;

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
