//! Tables with bars between their cells (psql, MySQL, Markdown, box drawings), without their padding and rules.

use std::ops::Range;

use super::blocks::{Block, runs};

const HOW_TO_READ: &str = "table cells are separated by |";
const BARS: [char; 2] = ['|', '│'];
const FEWEST_ROWS: usize = 3;

pub fn find(lines: &[&str]) -> Vec<Block> {
    let runs = runs(lines, |line| line.contains(BARS) || is_rule(line));
    runs.into_iter().filter_map(|run| read(lines, run)).collect()
}

/// A line of dashes with a junction for each bar.
fn is_rule(line: &str) -> bool {
    if line.bytes().any(|byte| byte.is_ascii_alphanumeric()) {
        return false;
    }
    let is_part = |part: &str| part.contains(['-', '─', '═']) && part.trim().chars().all(|sign| "-─═:".contains(sign));
    let mut parts = line.trim().split(|sign| "+|┌┬┐├┼┤└┴┘╞╪╡╭╮╰╯".contains(sign)).filter(|part| !part.is_empty());
    parts.clone().all(is_part) && parts.nth(1).is_some()
}

fn read(lines: &[&str], run: Range<usize>) -> Option<Block> {
    let first = run.start + usize::from(is_rule(lines[run.start]));
    let rule = (first + 1..run.end).take(2).find(|&at| is_rule(lines[at]))?;
    let bar = BARS.into_iter().rfind(|bar| lines[first].contains(*bar))?;
    let bars = |line: &str| line.matches(bar).count();
    let is_row =
        |line: &&&str| bars(line) == bars(lines[first]) && !is_rule(line) && (bar == '|' || !line.contains('|'));
    let end = rule + 1 + lines[rule + 1..run.end].iter().take_while(is_row).count();
    let is_closed = end < run.end && is_rule(lines[end]);
    // A rule among the rows, or a cell that holds a bar, says something that the short form cannot.
    if end - rule <= FEWEST_ROWS
        || end + usize::from(is_closed) < run.end
        || !lines[first..rule].iter().all(|l| is_row(&l))
    {
        return None;
    }
    let rows = || lines[first..rule].iter().chain(&lines[rule + 1..end]);
    let is_framed = rows().all(|row| inside(row, bar).is_some());
    let cells = rows().map(|&row| inside(row, bar).filter(|_| is_framed).unwrap_or(row).split(bar).collect());
    Some(Block::new(run, write(&cells.collect::<Vec<_>>(), rule - first), HOW_TO_READ))
}

fn inside(row: &str, bar: char) -> Option<&str> {
    row.trim().strip_prefix(bar)?.strip_suffix(bar)
}

/// Numbers lose the padding before them. Text keeps its indentation, which shows nesting in plans and coverage reports.
fn write(rows: &[Vec<&str>], headings: usize) -> String {
    let indent = |cell: &str| cell.len() - cell.trim_start_matches(' ').len();
    let is_text = |cell: &&str| cell.contains(char::is_alphabetic);
    let margin = |column: usize| rows[headings..].iter().map(|row| row[column]).filter(is_text).map(indent).min();
    let margins: Vec<_> = (0..rows[0].len()).map(margin).collect();
    let mut text = String::new();
    for (at, row) in rows.iter().enumerate() {
        let cells = row.iter().zip(&margins).map(|(cell, margin)| match margin {
            // Only text is padded on the right.
            Some(margin) if at >= headings && (is_text(cell) || cell.ends_with("  ")) => {
                cell[indent(cell).min(*margin)..].trim_end()
            }
            _ => cell.trim(),
        });
        text.extend([&cells.collect::<Vec<_>>().join("|"), "\n"]);
    }
    text
}

/// psql's expanded display, as a table.
pub fn find_records(lines: &[&str]) -> Vec<Block> {
    let is_heading = |line: &&str| line.starts_with("-[ RECORD ") && line.trim_end_matches(['-', '+']).ends_with(" ]");
    let block = |run: Range<usize>| {
        let mut records = lines[run.clone()].split(is_heading);
        records.next().filter(|before| before.is_empty())?;
        let records: Vec<Vec<_>> =
            records.map(|record| record.iter().map(|line| field(line)).collect()).collect::<Option<_>>()?;
        let names: Vec<_> = records.first()?.iter().map(|(name, _)| *name).collect();
        let mut text = names.join("|") + "\n";
        for record in &records {
            if !record.iter().map(|(name, _)| name).eq(&names) {
                return None;
            }
            text.extend([&record.iter().map(|(_, value)| *value).collect::<Vec<_>>().join("|"), "\n"]);
        }
        (records.len() >= FEWEST_ROWS).then(|| Block::new(run, text, "each record is a row, with | between its cells"))
    };
    runs(lines, |line| line.contains(" |") || is_heading(line)).into_iter().filter_map(block).collect()
}

/// `name | value`. A value that goes on over several lines has no name on the later ones.
fn field(line: &str) -> Option<(&str, &str)> {
    let (name, value) =
        line.split_once(" |").filter(|(name, value)| !name.trim().is_empty() && !value.contains('|'))?;
    Some((name.trim_end(), value.strip_prefix(' ').unwrap_or(value)))
}
