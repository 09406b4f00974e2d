//! A long folder that many absolute paths share, wherever they stand. It is written `…/` and named once in the marker.

use std::collections::HashMap;
use std::ops::Range;

use super::blocks::outside_code;
use super::{ROOT_HEADING, drive_length};
use crate::tokens;

const SHORTEST_BYTES: usize = 20;
const LONGEST_BYTES: usize = 300;
const FEWEST: usize = 3;
/// A path that can be copied as it stands is worth this many tokens.
const LEAST_SAVING: usize = 30;

/// `text` with the folder shortened within `ranges`, which hold whole lines, and the clause that names the folder.
pub fn state_once(text: &str, ranges: &[Range<usize>]) -> Option<(String, String)> {
    let paths: Vec<_> = ranges.iter().flat_map(|range| paths(&text[range.clone()])).collect();
    let mut counts = HashMap::<&str, usize>::new();
    for path in &paths {
        // Something must remain of each path.
        let ends = path.trim_end_matches(['/', '\\']).match_indices(['/', '\\']).map(|(at, _)| at + 1);
        for end in ends.filter(|end| (SHORTEST_BYTES..LONGEST_BYTES).contains(end)) {
            *counts.entry(&path[..end]).or_default() += 1;
        }
    }
    let saving = |folder: &str, count: usize| (tokens::estimate(folder) * (count - 1)).saturating_sub(count);
    let shared = counts.into_iter().filter(|(_, count)| *count >= FEWEST);
    let (saving, folder) = shared.map(|(folder, count)| (saving(folder, count), folder)).max()?;
    let stand_in = format!("…{}", &folder[folder.len() - 1..]);
    if saving < LEAST_SAVING || text.contains(&stand_in) {
        return None;
    }
    let (mut shortened, mut copied) = (String::new(), 0);
    for path in paths.iter().filter(|path| path.starts_with(folder)) {
        let start = path.as_ptr().addr() - text.as_ptr().addr();
        shortened.extend([&text[copied..start], &stand_in]);
        copied = start + folder.len();
    }
    Some((shortened + &text[copied..], format!("{stand_in} is {folder}")))
}

/// The absolute paths in `text`. One in quotes may be source code or a value under test, unless Python's trace names it.
fn paths(text: &str) -> Vec<&str> {
    let lines: Vec<_> = text.lines().collect();
    let lines = outside_code(&lines).into_iter().flat_map(|range| &lines[range]);
    let unquoted = lines
        .filter(|line| memchr::memchr2(b'/', b'\\', line.as_bytes()).is_some() && !line.starts_with(ROOT_HEADING))
        .map(|line| line.trim_start())
        .flat_map(|line| line.strip_prefix("File \"").unwrap_or(line).split(['"', '\'', '`']).next());
    let words = unquoted.flat_map(|line| line.split([' ', '\t', '(', ')', '[', ']', ',']));
    let is_absolute = |word: &&str| (word.starts_with('/') && !word.starts_with("//")) || drive_length(word) > 0;
    words.map(|word| word.strip_prefix("file://").unwrap_or(word)).filter(is_absolute).collect()
}
