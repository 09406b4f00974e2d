//! Ruff's full form shows two lines of source on either side of each finding and each fix. The marked lines stay.

use super::line::{Line, Treatment, after_gutter, after_number};
use super::notes::Notes;

const FEWEST: usize = 4;

/// How many lines the finding at the start of `lines` takes.
pub fn length(lines: &[Line]) -> Option<usize> {
    let is_rule = |word: &str| {
        let digits = word.trim_start_matches(|sign: char| sign.is_ascii_uppercase());
        digits.len() < word.len() && after_number(digits) == Some("")
    };
    let (first, next) = (lines[0].text, lines.get(1)?.text.trim_start());
    let rule = if next == "|" { first.split_once(": ")?.1 } else { next.strip_prefix("--> ").and(Some(first))? };
    if !rule.split(' ').next().is_some_and(is_rule) {
        return None;
    }
    let continues =
        |line: &&Line| after_gutter(line.text).starts_with(['|', '+', '-', '=']) || line.text.starts_with("help: ");
    Some(1 + lines[1..].iter().take_while(continues).count())
}

pub fn fold(lines: &mut [Line], notes: &mut Notes) {
    let findings: Vec<_> = (0..lines.len()).filter_map(|at| Some(at..at + length(&lines[at..])?)).collect();
    if findings.len() < FEWEST {
        return;
    }
    for finding in findings {
        for at in finding.clone() {
            let Some(source) = after_gutter(lines[at].text).strip_prefix('|') else { continue };
            let is_marker =
                |line: &Line| line.text.trim_start().strip_prefix('|').is_some_and(|marks| !marks.is_empty());
            let is_marked = is_marker(&lines[at])
                || (at + 1 < finding.end && is_marker(&lines[at + 1]))
                || [" / ", " | "].iter().any(|span| source.starts_with(span));
            if !is_marked && lines[at].is_kept() {
                lines[at].treatment = Treatment::Merged;
            }
        }
    }
    notes.left_out("unmarked source lines round findings");
}
