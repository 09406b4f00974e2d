//! Cuts text at line ends, keeping the parts that matter most for its kind.

use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem;

use super::{Fitted, notable};
use crate::compress::Kind;
use crate::{Handle, marker};

/// About what a cut mark and its line end take.
const MARK_BYTES: usize = 60;

pub struct Cutter<'a> {
    text: &'a str,
    /// If the text is a rewrite, its kind and its original.
    source: Option<(Kind, &'a str)>,
    handle: Handle,
    /// Of a log, the parts that stay first.
    notable: Vec<Range<usize>>,
}

impl<'a> Cutter<'a> {
    pub fn new(text: &'a str, source: Option<(Kind, &'a str)>, handle: Handle) -> Self {
        let notable = if matches!(source, Some((Kind::Log, _))) { notable::ranked(text) } else { Vec::new() };
        Self { text, source, handle, notable }
    }

    /// About `allowance` bytes of the text.
    pub fn cut(&self, allowance: usize) -> Fitted {
        let text = self.text;
        if text.len() <= allowance {
            return Fitted { text: text.to_owned(), notes: Vec::new() };
        }
        let kind = self.source.map(|(kind, _)| kind);
        let (mut head, tail) = match kind {
            Some(Kind::Log) => (allowance / 8, allowance / 4),
            // The end of these would stand under the wrong heading or parent.
            Some(_) => (allowance, 0),
            None => (allowance - allowance / 4, allowance / 4),
        };
        let tail_start = line_start_after(text, text.len() - tail, tail / 2);
        let (mut kept, spare) = self.notable_parts(line_end_before(text, head)..tail_start, allowance - head - tail);
        head += spare;
        let head_end = line_end_before(text, head.min(tail_start));
        kept.push(tail_start..text.len());

        let mut out = text[..head_end].to_owned();
        let (mut at, mut missing_lines) = (head_end, 0);
        for range in kept.into_iter().filter(|range| range.end >= head_end) {
            // A gap that is smaller than its mark is cheaper to show.
            if range.start > at + MARK_BYTES || range.start > at && kind != Some(Kind::Log) {
                let gap = &text[at..range.start];
                missing_lines += gap.lines().count();
                out.push_str(&marker::cut(gap.chars().count(), self.handle));
                out.push_str(if range.is_empty() { "" } else { "\n" });
                at = range.start;
            }
            out.push_str(&text[at..range.end]);
            at = range.end;
        }
        let Some((kind, original)) = self.source else {
            return Fitted { text: out, notes: vec![exact_note(text, head_end..tail_start)] };
        };
        let from = (kind != Kind::Listing).then(|| line_in_original(&text[..head_end], original)).flatten();
        let lines = from.map(|from| format!(" or lines \"{from}-{}\"", original.lines().count()));
        let way = lines.unwrap_or_else(|| " or offset".into());
        let failures = |text: &str| text.lines().filter(|line| notable::mentions_failure(line)).count();
        let listed = self.notable.iter().filter(|part| notable::mentions_failure(&text[(*part).clone()])).count();
        let warning = if listed > failures(&out) { ", some with failures" } else { "" };
        Fitted {
            text: out,
            notes: vec![format!("{missing_lines} more lines did not fit{warning}, for them use grep{way}")],
        }
    }

    /// The most notable parts `within` the text that fit in `room`, in their order, and the room that is left.
    fn notable_parts(&self, within: Range<usize>, mut room: usize) -> (Vec<Range<usize>>, usize) {
        let mut chosen = BTreeMap::new();
        for part in self.notable.iter().filter(|part| within.start <= part.start && part.end <= within.end) {
            let gap = part.start - chosen.range(..part.start).next_back().map_or(within.start, |(_, &end)| end);
            if let Some(left) = room.checked_sub(part.len() + gap.min(MARK_BYTES)) {
                chosen.insert(part.start, part.end);
                room = left;
            }
        }
        (chosen.into_iter().map(|(start, end)| start..end).collect(), room)
    }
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
pub fn line_end_before(text: &str, limit: usize) -> usize {
    let limit = text.floor_char_boundary(limit);
    text[..limit].rfind('\n').map(|at| at + 1).filter(|end| end * 2 >= limit).unwrap_or(limit)
}

/// The first line start within `reach` bytes of `from`, or else `from` itself.
pub fn line_start_after(text: &str, from: usize, reach: usize) -> usize {
    let from = text.ceil_char_boundary(from);
    text[from..].bytes().take(reach).position(|byte| byte == b'\n').map_or(from, |at| from + at + 1)
}
