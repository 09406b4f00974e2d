//! Lists of files with facts about each: `ls -l`, `[FILE]` lists, `wc`, `du` and `git diff --stat`.

use std::collections::BTreeMap;

use super::blocks::{Block, of_rows};
use super::{folder, is_path, paths};
use crate::marker;

const FEWEST: usize = 4;

/// A line of `ls -l`.
struct LongRow<'a> {
    /// The mode with the number of links, the owner with the group, and the time.
    facts: [String; 3],
    size: &'a str,
    name: &'a str,
}

/// States the usual mode, owner and time once.
pub fn find_long(lines: &[&str]) -> Vec<Block> {
    of_rows(lines, long_row, |rows| {
        let usual = [0, 1, 2].map(|fact| usual(rows.iter().map(|row| &*row.facts[fact]), rows.len()));
        let named = ["mode", "owner", "time"].iter().zip(usual);
        let stated: Vec<_> = named.filter_map(|(name, value)| Some(format!("{name} {}", value?))).collect();
        if rows.len() < FEWEST || stated.is_empty() {
            return None;
        }
        let mut text = marker::fold(format!("rows have size and name; unless stated, {}", stated.join(", "))) + "\n";
        for row in rows {
            let own = |fact: usize| Some(&*row.facts[fact]).filter(|own| Some(*own) != usual[fact]);
            let parts: Vec<_> =
                [own(0), own(1), Some(row.size), own(2), Some(row.name)].into_iter().flatten().collect();
            text.extend([&parts.join(" "), "\n"]);
        }
        Some((text, ""))
    })
}

/// The value that half or more have.
fn usual<'a>(values: impl Iterator<Item = &'a str>, count: usize) -> Option<&'a str> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().find(|(_, times)| times * 2 >= count).map(|(value, _)| value)
}

fn long_row(line: &str) -> Option<LongRow<'_>> {
    let permissions = line.strip_prefix(['-', 'd', 'l'])?.get(..9)?;
    let mut rest = permissions.bytes().all(|byte| b"rwxsStT-".contains(&byte)).then_some(line)?;
    let mut next = || {
        let (word, after) = rest.trim_start_matches(' ').split_once(' ')?;
        rest = after;
        Some(word)
    };
    let (mode, links, owner, group, size) = (next()?, next()?, next()?, next()?, next()?);
    let time = [next()?, next()?, next()?];
    let is_number = |word: &str| word.starts_with(|first: char| first.is_ascii_digit());
    let is_time = is_number(time[2]) && is_number(time[0]) != is_number(time[1]);
    let facts = [format!("{mode} {links}"), format!("{owner} {group}"), time.join(" ")];
    (is_number(links) && is_number(size) && is_time).then_some(LongRow { facts, size, name: rest })
}

/// `[DIR] src` and `[FILE] src/a.rs`, from file servers.
pub fn find_tagged(lines: &[&str]) -> Vec<Block> {
    let path =
        |line: &str| match line.split_once(' ').filter(|(_, name)| !name.ends_with('/') && !name.contains("  "))? {
            ("[DIR]", name) => Some(format!("{name}/")),
            ("[FILE]", name) => Some(name.to_owned()),
            _ => None,
        };
    of_rows(lines, path, |rows| {
        let paths: Vec<_> = rows.iter().map(|path| path.as_str()).collect();
        Some(match paths::regroup(&paths) {
            Some((text, _)) => (text, "a DIR ends in /, a FILE does not; \"dir/: a b\" means dir/a and dir/b"),
            None => (paths.join("\n") + "\n", "a DIR ends in /, a FILE does not"),
        })
    })
}

/// `120 src/a.rs`, from `wc`, `du` and `git diff --numstat`, with one line for each run of files in a folder.
pub fn find_measured(lines: &[&str]) -> Vec<Block> {
    of_rows(lines, measured, |rows| {
        let mut text = String::new();
        for run in rows.chunk_by(|a, b| paths::parent(a.1) == paths::parent(b.1) && !paths::parent(a.1).is_empty()) {
            let folder = if run.len() > 1 { paths::parent(run[0].1) } else { "" };
            let files: Vec<_> =
                run.iter().map(|(figures, path)| format!("{figures} {}", &path[folder.len()..])).collect();
            text.extend([folder, if folder.is_empty() { "" } else { ": " }, &files.join(", "), "\n"]);
        }
        let is_grouped = rows.len() >= FEWEST && text.lines().count() * 2 <= rows.len();
        is_grouped.then_some((text, "\"dir/: 1 a, 2 b\" means 1 dir/a and 2 dir/b"))
    })
}

/// The counts or sizes, and the path.
fn measured(line: &str) -> Option<(String, &str)> {
    let (figures, path) = line.rsplit_once([' ', '\t']).filter(|(_, path)| is_path(path) && !path.contains(','))?;
    let is_figure = |word: &&str| word.trim_end_matches(['K', 'M', 'G', 'T', 'B']).parse::<f64>().is_ok();
    let figures: Vec<_> = figures.split_whitespace().collect();
    let is_file = path.contains(char::is_alphabetic);
    (is_file && (1..=3).contains(&figures.len()) && figures.iter().all(is_figure)).then(|| (figures.join(" "), path))
}

/// ` docs/api.md | 4 ++--`, with one line for each run of files in a folder.
pub fn find_changes(lines: &[&str]) -> Vec<Block> {
    of_rows(lines, change, |rows| {
        let shared = |path| Some(folder(path)).filter(|_| !path.contains([' ', ','])).unwrap_or_default();
        let mut text = String::new();
        for run in rows.chunk_by(|a, b| shared(a.0) == shared(b.0) && !shared(a.0).is_empty()) {
            let folder = if run.len() > 1 { shared(run[0].0) } else { "" };
            let files: Vec<_> =
                run.iter().map(|(path, change)| format!("{} {change}", &path[folder.len()..])).collect();
            text.extend([folder, if folder.is_empty() { "" } else { ": " }, files.join(", ").trim_end(), "\n"]);
        }
        // Without a bar or a total, it may be any table of names and numbers.
        rows.iter()
            .any(|(_, change)| change.is_empty() || change.ends_with(['+', '-']))
            .then_some((text, "changed files are grouped by folder"))
    })
}

/// The path and how it changed. The total below them counts as a path.
fn change(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_prefix(' ').filter(|rest| !rest.starts_with(' '))?;
    let Some((path, change)) = line.split_once(" | ") else {
        let (_, rest) = line.split_once(" file")?;
        return rest.trim_start_matches('s').starts_with(" changed, ").then_some((line, ""));
    };
    let (count, bar) = change.trim().split_once(' ').unwrap_or((change.trim(), ""));
    let is_bar = count.parse::<u32>().is_ok() && bar.bytes().all(|byte| b"+-".contains(&byte));
    (is_bar || count == "Bin").then(|| (path.trim_end(), change.trim()))
}
