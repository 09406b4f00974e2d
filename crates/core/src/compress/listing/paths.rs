//! Lists of paths, and the output of `ls -R`, as one line for each run of names in a folder: `src/: a.rs b.rs`.

use std::ops::Range;

use super::blocks::{Block, runs};
use super::{ROOT_HEADING, Regrouped, folder, is_listing, is_path, shared_root};

pub const HOW_TO_READ: &str = "\"dir/: a b\" means dir/a and dir/b";

pub fn find(lines: &[&str]) -> Vec<Block> {
    let block = |run: Range<usize>| regroup(&lines[run.clone()]).map(|(text, note)| Block::new(run, text, note));
    runs(lines, |line| is_entry(line)).into_iter().filter_map(block).collect()
}

fn is_entry(line: &str) -> bool {
    // `a.ts 2ms (unchanged)` is a path and a remark.
    is_path(line) && !line.contains([',', '=']) && !(line.ends_with(')') && line.contains(" ("))
}

pub fn regroup(lines: &[&str]) -> Option<Regrouped> {
    let paths: Vec<_> = lines.iter().copied().filter(|line| is_entry(line)).collect();
    let is_nested = |path: &str| path.contains(['/', '\\']) && path.contains(char::is_alphabetic);
    if !is_listing(lines, paths.len()) || paths.iter().filter(|path| is_nested(path)).count() * 2 < paths.len() {
        return None;
    }
    if lines.iter().any(|line| line.contains("/: ") || line.contains("\\: ") || line.starts_with(ROOT_HEADING)) {
        return None;
    }
    let runs: Vec<_> = lines.chunk_by(|a, b| parent(a) == parent(b) && is_entry(a) && is_entry(b)).collect();

    // The root stands for the start of every line up to the next blank one, so no other line may come between.
    let first = lines.iter().position(|line| is_entry(line))?;
    let unbroken = lines[first..first + paths.len()] == paths;
    let starts: Vec<_> = runs.iter().map(|run| run[0]).filter(|line| is_entry(line)).collect();
    let root = if unbroken { shared_root(&starts) } else { "" };

    let mut text = String::new();
    let mut at = 0;
    for run in runs {
        if !root.is_empty() && at == first {
            text.extend([ROOT_HEADING, root, "\n"]);
        }
        if !root.is_empty() && at == first + paths.len() {
            text.push('\n');
        }
        at += run.len();
        let skipped = if is_entry(run[0]) { root.len() } else { 0 };
        let shared = &parent(run[0])[skipped..];
        if run.len() > 1 && !shared.is_empty() {
            push_names(&mut text, shared, run.iter().map(|path| &path[skipped + shared.len()..]));
        } else {
            text.extend(run.iter().flat_map(|path| [&path[skipped..], "\n"]));
        }
    }
    Some((text, HOW_TO_READ))
}

/// The folder that holds `path`, which may itself end in a separator.
pub fn parent(path: &str) -> &str {
    folder(path.strip_suffix(['/', '\\']).unwrap_or(path))
}

/// `ls -R`: blocks of a folder and its names, between blank lines.
pub fn regroup_folders(lines: &[&str]) -> Option<Regrouped> {
    // `ls -l` has a mode and a time on each line, and a form of its own.
    let is_name = |name: &&str| is_path(&format!("./{name}")) && !name.starts_with(' ') && !name.starts_with("total ");
    let blocks: Vec<_> = lines.split(|line| line.is_empty()).filter(|block| !block.is_empty()).collect();
    let (mut text, mut root) = (String::new(), None);
    for (at, block) in blocks.iter().enumerate() {
        // A line may come first, such as the command.
        let skipped = usize::from(at == 0 && block.get(1).is_some_and(|line| line.ends_with(':')));
        let (heading, names) = block[skipped..].split_first()?;
        let path = heading.strip_suffix(':').filter(|path| is_path(path))?.trim_end_matches('/');
        let is_below_root = root.is_none_or(|root| path.strip_prefix(root).is_some_and(|rest| rest.starts_with('/')));
        if !is_below_root || !names.iter().all(is_name) {
            return None;
        }
        root.get_or_insert(path);
        text.extend(block[..skipped].iter().flat_map(|line| [line, "\n"]));
        push_names(&mut text, &format!("{path}/"), names.iter().copied());
    }
    let has_subfolders = blocks.len() > 1 || root.is_some_and(|root| root.starts_with(['.', '/']));
    has_subfolders.then_some((text, HOW_TO_READ))
}

pub fn push_names<'a>(text: &mut String, folder: &str, names: impl Iterator<Item = &'a str>) {
    text.extend([folder, ":"]);
    for name in names {
        // Any space would split the name, such as the narrow one that macOS puts in a screenshot's.
        let quote = if name.contains(char::is_whitespace) { "\"" } else { "" };
        text.extend([" ", quote, name, quote]);
    }
    text.push('\n');
}
