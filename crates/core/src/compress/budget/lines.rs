//! Cuts text at line ends, keeping the parts that matter most for its kind.

use std::ops::Range;

use memchr::memmem;

use super::Fitted;
use crate::compress::Kind;
use crate::{Handle, marker};

/// About what a cut mark and its line end take.
const MARK_BYTES: usize = 60;
const LONGEST_FAILURE: usize = 1200;
const LINES_OF_DETAIL: usize = 6;

/// About `allowance` bytes of `text`. If that is a rewrite, `source` has its kind and its original.
pub fn cut(text: &str, source: Option<(Kind, &str)>, allowance: usize, handle: Handle) -> Fitted {
    if text.len() <= allowance {
        return Fitted { text: text.to_owned(), notes: Vec::new() };
    }
    let kind = source.map(|(kind, _)| kind);
    let (mut head, tail) = match kind {
        Some(Kind::Log) => (allowance / 8, allowance / 4),
        // The end of these would stand under the wrong heading or parent.
        Some(_) => (allowance, 0),
        None => (allowance - allowance / 4, allowance / 4),
    };
    let tail_start = line_start_after(text, text.len() - tail, tail / 2);
    let mut kept = Vec::new();
    if kind == Some(Kind::Log) {
        let room = allowance - head - tail;
        kept = failures(text, line_end_before(text, head)..tail_start, room);
        head += room.saturating_sub(kept.iter().map(|range| range.len() + MARK_BYTES).sum());
    }
    let head_end = line_end_before(text, head.min(tail_start));
    kept.push(tail_start..text.len());

    let mut out = text[..head_end].to_owned();
    let (mut at, mut missing_lines) = (head_end, 0);
    for range in kept.into_iter().filter(|range| range.end >= head_end) {
        if range.start > at {
            let gap = &text[at..range.start];
            missing_lines += gap.lines().count();
            out.push_str(&marker::cut(gap.chars().count(), handle));
            out.push_str(if range.is_empty() { "" } else { "\n" });
        }
        out.push_str(&text[range.start.max(at)..range.end]);
        at = range.end;
    }
    let note = match source {
        None => exact_note(text, head_end..tail_start),
        Some((kind, original)) => {
            let from = (kind != Kind::Listing).then(|| line_in_original(&text[..head_end], original)).flatten();
            let lines = from.map(|from| format!(" or lines \"{from}-{}\"", original.lines().count()));
            let way = lines.unwrap_or_else(|| " or offset".into());
            format!("{missing_lines} more lines did not fit, for them use grep{way}")
        }
    };
    Fitted { text: out, notes: vec![note] }
}

fn exact_note(original: &str, gap: Range<usize>) -> String {
    let (before, missing) = (&original[..gap.start], &original[gap]);
    if !before.is_empty() && !before.ends_with('\n') {
        let (offset, length) = (before.chars().count(), missing.chars().count());
        return format!("{length} characters did not fit, for them use offset {offset} or grep");
    }
    let (first, count) = (before.lines().count() + 1, missing.lines().count());
    format!("{count} lines did not fit, for them use lines \"{first}-{}\" or grep", first + count.max(1) - 1)
}

/// The number of the original's line that `shown` has reached, going by a last line that occurs there only once.
fn line_in_original(shown: &str, original: &str) -> Option<usize> {
    let telling = shown.lines().rev().map(str::trim).filter(|line| line.len() >= 16);
    telling.take(4).find_map(|line| {
        let mut places = memmem::find_iter(original.as_bytes(), line);
        let place = places.next().filter(|_| places.next().is_none())?;
        Some(memchr::memchr_iter(b'\n', &original.as_bytes()[..place]).count() + 1)
    })
}

/// The last line end up to `limit`, or `limit` itself inside a line so long that little would be left.
fn line_end_before(text: &str, limit: usize) -> usize {
    let limit = text.floor_char_boundary(limit);
    text[..limit].rfind('\n').map(|at| at + 1).filter(|end| end * 2 >= limit).unwrap_or(limit)
}

fn line_start_after(text: &str, from: usize, reach: usize) -> usize {
    let from = text.ceil_char_boundary(from);
    text[from..].bytes().take(reach).position(|byte| byte == b'\n').map_or(from, |at| from + at + 1)
}

/// The lines in `within` that report failures: with the lines after each if all then fit in `room`, or else alone.
fn failures(text: &str, within: Range<usize>, room: usize) -> Vec<Range<usize>> {
    let collect = |detail: usize| {
        let (mut ranges, mut spare) = (Vec::<Range<usize>>::new(), room);
        let (mut at, mut wanted) = (within.start, 0);
        for line in text[within.clone()].split_inclusive('\n') {
            let range = at..at + line.floor_char_boundary(LONGEST_FAILURE);
            at += line.len();
            if reports_failure(&text[range.clone()]) {
                wanted = detail + 1;
            }
            if wanted == 0 {
                continue;
            }
            wanted -= 1;
            // A gap that is smaller than its mark is cheaper to show.
            let joins = ranges.last().map(|last| last.end).filter(|end| range.start - end <= MARK_BYTES);
            let Some(left) = spare.checked_sub(joins.map_or(range.len() + MARK_BYTES, |end| range.end - end)) else {
                return Err(ranges);
            };
            spare = left;
            match ranges.last_mut().filter(|_| joins.is_some()) {
                Some(last) => last.end = range.end,
                None => ranges.push(range),
            }
        }
        Ok(ranges)
    };
    collect(LINES_OF_DETAIL).or_else(|_| collect(1)).or_else(|_| collect(0)).unwrap_or_else(|first_ones| first_ones)
}

fn reports_failure(line: &str) -> bool {
    const WORDS: &[&str] = &["error", "fail", "failed", "failure", "fatal", "panic", "panicked", "traceback"];
    let is_failure = |word: &str| {
        WORDS.iter().any(|known| word.eq_ignore_ascii_case(known))
            || word.ends_with("Error")
            || word.ends_with("Exception")
    };
    line.starts_with("E  ")
        || line.trim_start().starts_with(['✕', '✗', '✖', '×', '●'])
        || line.starts_with("not ok")
        || line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(is_failure)
}
