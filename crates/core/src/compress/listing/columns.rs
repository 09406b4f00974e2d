//! Columns that only spaces align (`ps`, `pip list`, coverage reports). One space will do where no cell is empty.

use std::ops::Range;

use super::Regrouped;
use super::blocks::{Block, scan};
use crate::compress::work;

const FEWEST_ROWS: usize = 4;
/// A wide value pushes those after it aside by about this much.
const SHIFT: usize = 2;

pub fn find(lines: &[&str]) -> Vec<Block> {
    scan(lines, read)
}

/// How many lines were read, and their short form if they are a whole table.
fn read(lines: &[&str]) -> (usize, Option<Regrouped>) {
    let (heading, is_padded) = (lines[0], |line: &str| line.trim().contains("  "));
    let is_marked = lines.get(1).is_some_and(|next| is_rule(next)) || !heading.contains(char::is_lowercase);
    let is_name = |word: &str| word.contains(char::is_alphabetic) && word.is_ascii();
    if !is_marked || !heading.trim().contains(' ') || !heading.split_whitespace().all(is_name) {
        return (0, None);
    }
    let names: Vec<_> = spans(heading).collect();
    let rows = lines.iter().map_while(|line| if is_rule(line) { Some(String::new()) } else { squeezed(line, &names) });
    let rows: Vec<_> = rows.collect();
    // Rows left padded would no longer stand under their headings.
    let is_whole = lines.get(rows.len()).is_none_or(|next| !is_padded(next));
    (rows.len(), (is_whole && rows.len() > FEWEST_ROWS).then(|| (rows.concat(), "")))
}

fn is_rule(line: &str) -> bool {
    work::step();
    line.contains("---") && line.bytes().all(|byte| matches!(byte, b'-' | b' '))
}

fn spans(line: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let spans = line.split(' ').map(move |word| {
        start += word.len() + 1;
        start - word.len() - 1..start - 1
    });
    spans.filter(|span| !span.is_empty())
}

/// The row with single spaces, if a word stands under each name but the last. The last cell may hold anything.
fn squeezed(line: &str, names: &[Range<usize>]) -> Option<String> {
    let (mut words, mut row, mut end) = (spans(line), String::new(), 0);
    for name in &names[..names.len() - 1] {
        let word = words.next().filter(|word| word.start < name.end + SHIFT && word.end + SHIFT > name.start)?;
        // Indentation shows nesting, unless it aligns a number.
        let keeps_indent = end == 0 && name.start == 0 && !line[word.clone()].starts_with(char::is_numeric);
        row.extend([&line[if keeps_indent { 0 } else { word.start }..word.end], " "]);
        end = word.end;
    }
    let last = line[end..].trim();
    let is_line_list = last.replace("exit", "").bytes().all(|byte| b"0123456789->, ".contains(&byte));
    row.push_str(&if is_line_list { last.replace(", ", ",") } else { last.into() });
    Some(format!("{}\n", row.trim_end()))
}
