//! Ranks the lines of a log by how much a reader would miss them.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHasher};

/// Of a longer line, the start and the end are notable.
const LONGEST_LINE: usize = 1200;
const LINES_OF_DETAIL: usize = 6;
/// A failure that recurs more often than this has little more to say.
const MOST_REPEATS: u32 = 50;
const MOST_PER_RANK: usize = 20_000;
const MOST_SHAPES: usize = 50_000;

#[derive(Clone, Copy)]
enum Rank {
    NewFailure,
    RepeatedFailure,
    /// No word marks it out, but hardly another line is like it.
    Rare,
    AfterFailure,
    Detail,
    CommonFailure,
}

/// The notable parts of `log`, the most notable first.
pub fn ranked(log: &str) -> Vec<Range<usize>> {
    // How many lines have each shape, and how many failures with it have been met.
    let mut shapes: FxHashMap<u64, (u32, u32)> = FxHashMap::default();
    for line in log.split_inclusive('\n') {
        if shapes.len() < MOST_SHAPES {
            shapes.entry(shape(line)).or_default().0 += 1;
        }
    }
    let lines: usize = shapes.values().map(|&(lines, _)| lines as usize).sum();
    let has_routine = shapes.len() * 4 < lines && shapes.len() < MOST_SHAPES;
    let mut ranks: [Vec<Range<usize>>; 6] = Default::default();
    let (mut at, mut since_failure) = (0, usize::MAX);
    for line in log.split_inclusive('\n') {
        let (start, mut unknown) = (at, (1, 0));
        let (alike, met) = shapes.get_mut(&shape(line)).unwrap_or(&mut unknown);
        let is_failure = mentions_failure(line);
        *met += u32::from(is_failure);
        at += line.len();
        since_failure = if is_failure && *met <= MOST_REPEATS { 0 } else { since_failure.saturating_add(1) };
        let rank = match since_failure {
            0 if *met == 1 => Rank::NewFailure,
            0 => Rank::RepeatedFailure,
            _ if is_failure => Rank::CommonFailure,
            _ if has_routine && (*alike as usize) <= 2 + lines / 1000 => Rank::Rare,
            1 => Rank::AfterFailure,
            2..=LINES_OF_DETAIL => Rank::Detail,
            _ => continue,
        };
        let parts = &mut ranks[rank as usize];
        if parts.len() < MOST_PER_RANK && line.len() <= LONGEST_LINE {
            parts.push(start..at);
        } else if parts.len() < MOST_PER_RANK {
            parts.push(start..log.floor_char_boundary(start + LONGEST_LINE / 2));
            parts.push(log.ceil_char_boundary(at - LONGEST_LINE / 2)..at);
        }
    }
    ranks.concat()
}

/// A hash of the line without its numbers and ids.
fn shape(line: &str) -> u64 {
    let mut hasher = FxHasher::default();
    let words = line.as_bytes().split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty() && !word.iter().any(u8::is_ascii_digit)).for_each(|word| hasher.write(word));
    hasher.finish()
}

pub fn mentions_failure(line: &str) -> bool {
    const WORDS: &[&str] = &["error", "fail", "failed", "failure", "fatal", "panic", "panicked", "traceback"];
    let is_failure = |word: &[u8]| {
        word.len() >= 4
            && (WORDS.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
                || word.ends_with(b"Error")
                || word.ends_with(b"Exception"))
    };
    line.starts_with("E  ")
        || line.trim_start().starts_with(['✕', '✗', '✖', '×', '●'])
        || line.starts_with("not ok")
        || line.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').any(is_failure)
}
