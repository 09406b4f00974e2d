//! Paths behind a label, as in `git status`: one line for each run that shares the label and the folder.

use super::blocks::{Block, of_rows};
use super::{is_path, paths};
use crate::compress::log;

const LONGEST_LABEL: usize = 24;
const FEWEST: usize = 4;

pub fn find(lines: &[&str]) -> Vec<Block> {
    of_rows(lines, parse, |rows| {
        let mut text = String::new();
        for run in rows.chunk_by(|a, b| a.0 == b.0 && paths::parent(a.1) == paths::parent(b.1)) {
            let (label, folder) = (run[0].0, paths::parent(run[0].1));
            if run.len() > 1 && !folder.is_empty() {
                text.push_str(label);
                paths::push_names(&mut text, folder, run.iter().map(|(_, path)| &path[folder.len()..]));
            } else {
                text.extend(run.iter().flat_map(|(label, path)| [*label, *path, "\n"]));
            }
        }
        (rows.len() >= FEWEST && text.lines().count() < rows.len()).then_some((text, paths::HOW_TO_READ))
    })
}

fn parse(line: &str) -> Option<(&str, &str)> {
    let (label, path) = line.split_at(line.rfind([' ', '\t'])? + 1);
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" \t:?*".contains(&byte);
    let is_label = label.len() <= LONGEST_LABEL && label.bytes().all(is_plain) && log::is_normal(label);
    (is_label && is_path(path) && !path.contains([',', '=', '(', '\''])).then_some((label, path))
}
