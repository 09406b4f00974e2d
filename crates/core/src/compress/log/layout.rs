//! Regroups the tables and lists of paths among the lines that stay. Those in a failure's report stay exact.

use super::line::{Line, Role, Treatment};
use super::notes::Notes;
use crate::compress::listing::{self, Content};

/// Runners indent a test's own output by this much at least.
const OUTPUT_INDENT: usize = 4;

pub fn regroup(lines: &mut [Line], notes: &mut Notes) {
    let is_free = |line: &Line| {
        let is_plain = matches!(line.role, Role::Unknown | Role::Blank | Role::Skipped | Role::Summary);
        line.is_kept()
            && line.stamp.is_empty()
            && (line.role == Role::Table || (is_plain && line.indent() < OUTPUT_INDENT))
    };
    // Only a table's rows are moved past another job's lines.
    let adjoin = |a: &Line, b: &Line| a.number + 1 == b.number || b.role == Role::Table;
    for run in lines.chunk_by_mut(|a, b| is_free(a) && is_free(b) && adjoin(a, b)).filter(|run| run.len() > 2) {
        let texts: Vec<_> = run.iter().map(|line| line.text).collect();
        for block in listing::blocks(&texts, Content::Output) {
            let Some(text) = block.text else { continue };
            run[block.lines.clone()].iter_mut().for_each(|line| line.treatment = Treatment::Merged);
            run[block.lines.start].treatment = Treatment::Replace(text.strip_suffix('\n').unwrap_or(&text).into());
            notes.explain(block.note);
        }
    }
}
