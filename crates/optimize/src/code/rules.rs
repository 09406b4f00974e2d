//! Blank runs, trailing space and banners; at `aggressive`, comments too.

use std::ops::Range;

use shadowshield_core::compress::Level;

use super::Source;
use super::comments::{self, Comment};
use crate::edit::{Edit, tidy_lines};

pub fn edits(source: &Source, level: Level) -> Vec<Edit> {
    let text = source.text;
    let mut edits = Vec::new();
    let mut kept: Vec<_> = source.leaves.iter().map(|leaf| leaf.range.clone()).collect();
    for run in source.comments.chunk_by(comments::is_continued) {
        for (at, comment) in run.iter().enumerate() {
            kept.push(comment.range.clone());
            if comment.protected || level < Level::Balanced {
                continue;
            }
            let written = &text[comment.range.clone()];
            // Inside a run, a row of signs may be part of a table or a drawing.
            let frames = (at == 0 || at == run.len() - 1) && written.len() > 5 && comments::words(written).is_empty();
            if level == Level::Aggressive || frames {
                edits.push(remove(text, comment));
            } else if run.len() == 1 {
                edits.extend(unframe(written).map(|plain| Edit::new(comment.range.clone(), plain)));
            }
        }
    }
    kept.sort_by_key(|range| range.start);
    let mut at = 0;
    for range in kept.into_iter().chain(std::iter::once(text.len()..text.len())) {
        tidy_lines(text, at..range.start.max(at), &mut edits);
        at = range.end;
    }
    edits
}

fn remove(text: &str, comment: &Comment) -> Edit {
    let Range { start, end } = comment.range;
    let before = text[..start].trim_end_matches([' ', '\t']).len();
    let rest = text[end..].trim_start_matches([' ', '\t']);
    let after = text.len() - rest.len();
    let line_break = ["\n", "\r\n"].into_iter().find(|mark| rest.starts_with(mark)).or(rest.is_empty().then_some(""));
    match (comment.trails, line_break) {
        (false, Some(line_break)) => Edit::new(before..after + line_break.len(), ""),
        (false, None) => Edit::new(start..after, ""),
        (true, Some(_)) => Edit::new(before..after, ""),
        // A line break inside a comment can end a statement.
        (true, None) => Edit::new(before..after, if comment.rows.len() > 1 { "\n" } else { " " }),
    }
}

/// `// ===== Title =====` as `// Title`.
fn unframe(comment: &str) -> Option<String> {
    let mark = ["//", "#"].into_iter().find(|mark| comment.starts_with(mark))?;
    let parts: Vec<_> = comment[mark.len()..].split_whitespace().collect();
    let (last, inner) = parts.split_last()?;
    let is_framed = comments::is_banner(last) && !inner.iter().skip(1).any(|part| comments::is_banner(part));
    is_framed.then(|| format!("{mark} {}", comments::words(comment)))
}
