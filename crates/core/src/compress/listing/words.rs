//! A long list with one word on each line, as `ls` and `git branch` print to a pipe.

use super::blocks::{Block, of_rows};
use crate::marker;

const FEWEST: usize = 20;

pub fn find(lines: &[&str]) -> Vec<Block> {
    of_rows(lines, name, |rows| {
        let names: Vec<_> = rows.iter().map(|(_, name)| *name).collect();
        let is_flat = rows.iter().all(|(indent, _)| *indent == rows[0].0);
        let text =
            format!("{}{} {}\n", rows[0].0, marker::fold(format!("{} lines, joined:", rows.len())), names.join(" "));
        (rows.len() >= FEWEST && is_flat).then_some((text, ""))
    })
}

/// The indentation and the name.
fn name(line: &str) -> Option<(&str, &str)> {
    let (indent, name) = line.split_at(line.len() - line.trim_start_matches(' ').len());
    let is_name = name.chars().all(|sign| sign.is_alphanumeric() || "._-/@+".contains(sign));
    (is_name && !name.starts_with(['-', '+']) && name.contains(char::is_alphabetic)).then_some((indent, name))
}
