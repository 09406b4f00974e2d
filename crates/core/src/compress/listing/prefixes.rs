//! Lines in a row that start or end alike. What they share is stated once above them.

use super::blocks::Block;
use crate::compress::{log, work};
use crate::{marker, tokens};

/// About what the heading costs, apart from what it quotes.
const HEADING_TOKENS: usize = 20;
const SHORTEST_TOKENS: usize = 3;
const LONGEST_BYTES: usize = 300;
/// A longer run gets its heading again, so that it is never far away.
const MOST_LINES: usize = 100;

/// The length of a shared start or end, in bytes and in tokens.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Shared(usize, usize);

/// Only folders are taken off, since the lines may be a file's.
pub fn find_folders(lines: &[&str]) -> Vec<Block> {
    find_with(lines, |a, b| [start(a, b, ends_folder), ""])
}

/// Any words are taken off a program's own lines.
pub fn find(lines: &[&str]) -> Vec<Block> {
    find_with(lines, |a, b| {
        if is_source(a) || is_source(b) || a == b {
            return [start(a, b, ends_folder), ""];
        }
        let start = start(a, b, ends_word);
        [start, end(&a[start.len()..], &b[start.len()..])]
    })
}

/// Chooses the runs that save the most. `share` gives the start and the end that two neighbours have in common.
fn find_with<'a>(lines: &[&'a str], share: fn(&'a str, &'a str) -> [&'a str; 2]) -> Vec<Block> {
    let measure = |text: &str| Some(Shared(text.len(), tokens::estimate(text))).filter(|it| it.1 >= SHORTEST_TOKENS);
    let pairs = lines.windows(2).map(|pair| share(pair[0], pair[1]).map(|text| measure(text).unwrap_or_default()));
    let pairs: Vec<_> = pairs.collect();
    // For each line: the most that can be saved from it on, and the length and the shared parts of its run.
    let mut best = vec![(0, 1, [Shared::default(); 2]); lines.len() + 1];
    for at in (0..pairs.len()).rev() {
        best[at].0 = best[at + 1].0;
        let mut shared = pairs[at];
        for (count, pair) in (2..=MOST_LINES).zip(&pairs[at..]) {
            work::step();
            shared = [0, 1].map(|side| shared[side].min(pair[side]));
            let each = shared[0].1 + shared[1].1;
            if each == 0 {
                break;
            }
            let saving = (each * (count - 1) + best[at + count].0).saturating_sub(HEADING_TOKENS);
            // Two sentences read better whole.
            if saving > best[at].0 && (count > 2 || shared[1].0 == 0) {
                best[at] = (saving, count, shared);
            }
        }
    }
    let (mut blocks, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let (_, count, [start, end]) = best[at];
        if count > 1 {
            blocks.push(Block::new(at..at + count, write(&lines[at..at + count], start.0, end.0), ""));
        }
        at += count;
    }
    blocks
}

fn write(lines: &[&str], start: usize, end: usize) -> String {
    let parts = [("start", &lines[0][..start]), ("end", &lines[0][lines[0].len() - end..])];
    let stated: Vec<_> = parts
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(side, text)| format!("{side} with \"{text}\""))
        .collect();
    let mut text = marker::fold(format!("the next {} lines each {}", lines.len(), stated.join(" and "))) + "\n";
    text.extend(lines.iter().flat_map(|line| [" ", &line[start..line.len() - end], "\n"]));
    text
}

/// How many lines `line` is the heading of.
pub fn lines_below(line: &str) -> usize {
    let count = |fold: &str| fold.split_once("the next ")?.1.split_once(" lines each ")?.0.parse().ok();
    marker::folds_in(line).find_map(count).unwrap_or(0)
}

/// The longest shared start that `may_end` where it does. A URL stays whole, and so does a diff's line or a failure.
fn start<'a>(a: &'a str, b: &str, may_end: fn(&str, &str) -> bool) -> &'a str {
    let shared = a.bytes().zip(b.bytes()).take(LONGEST_BYTES).take_while(|(a, b)| a == b).count();
    let shared = &a[..a.floor_char_boundary(shared)];
    let shared = &shared[..shared.find(":/").unwrap_or(shared.len())];
    let fits = |&at: &usize| {
        let ends_there = |line: &str| line[at..].starts_with(|next| next != ' ') && may_end(&line[..at], &line[at..]);
        ends_there(a) && ends_there(b) && log::is_normal(&a[..at])
    };
    let longest = shared.rmatch_indices(['/', '\\', ':', ' ', '\t', '|']).map(|(at, _)| at + 1).find(fits);
    longest.map(|at| &a[..at]).filter(|_| !is_diff(a)).unwrap_or_default()
}

/// At a folder or a test's class, in what does not look like source.
fn ends_folder(start: &str, _: &str) -> bool {
    const SHORTEST_BYTES: usize = 16;
    start.len() >= SHORTEST_BYTES
        && (start.ends_with(['/', '\\']) || start.ends_with("::"))
        && !start.contains(['"', '\'', '`', '(', '{', '=', ';', ',', '<', ']'])
        && (!start.starts_with([' ', '\t']) || start.trim_start().contains([' ', '\t']))
}

/// Between words, but not within a time, a date, a place such as `a.rs:12` or an escape such as `\n`.
fn ends_word(start: &str, rest: &str) -> bool {
    let is_digit = |sign: char| sign.is_ascii_digit();
    let splits_word = match start.split_at(start.len() - 1) {
        (_, ":") => rest.starts_with([':', '/', '\\']) || rest.starts_with(is_digit),
        (before, "/") => before.ends_with(is_digit) && rest.starts_with(is_digit),
        (before, "\\") => before.contains('"'),
        _ => false,
    };
    start.contains(char::is_alphabetic) && !splits_word
}

/// The longest shared end that begins with a gap, and leaves something of each line. A sentence keeps its end.
fn end<'a>(a: &'a str, b: &str) -> &'a str {
    let shared = a.bytes().rev().zip(b.bytes().rev()).take(LONGEST_BYTES).take_while(|(a, b)| a == b).count();
    let shared = &a[a.ceil_char_boundary(a.len() - shared)..];
    let mut ends = shared.match_indices([' ', '\t']).map(|(at, _)| &shared[at..]);
    let longest = ends.find(|end| [a, b].iter().all(|line| !line[..line.len() - end.len()].trim().is_empty()));
    longest.filter(|end| log::is_normal(end) && !end.ends_with('.')).unwrap_or_default()
}

fn is_diff(line: &str) -> bool {
    line.starts_with(['+', '-']) && !line.starts_with("--- ")
}

/// A program may quote source code or a diff, which a model may copy into an edit.
pub fn is_source(line: &str) -> bool {
    const SIGNS: [&str; 3] = [" = ", " := ", " //"];
    let (is_tabbed, line) = (line.starts_with('\t'), line.trim());
    let numbered = line.trim_start_matches(['>', ' ']);
    let after_number = numbered.trim_start_matches(|sign: char| sign.is_ascii_digit());
    let is_excerpt =
        after_number.len() < numbered.len() && after_number.trim_start_matches(' ').starts_with(['|', '│']);
    let is_statement = line.ends_with(['{', '(', '[', ';', ',']) || SIGNS.iter().any(|sign| line.contains(sign));
    is_tabbed || is_diff(line) || is_excerpt || is_statement || log::opens_file(line)
}
