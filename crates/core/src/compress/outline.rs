//! Which lines of an output depend on others, for whoever would leave some of them out.

use std::ops::Range;

use once_cell::sync::Lazy;

use super::listing;
use crate::marker;

// How the formats word each kind of `BackReference`.
pub(super) static AS_ABOVE: Lazy<String> = Lazy::new(|| marker::fold("as above"));
pub(super) const AS_BELOW_FIRST_COPY: &str = " lines as below the first copy of that line";
pub(super) const SAME_AS: &str = " same as ";

/// For each line, whether it is a heading that counts its lines, or one of those. Neither can be read alone.
pub fn counted_lines(lines: &[&str]) -> Vec<bool> {
    let mut below = 0_usize;
    let is_counted = |line: &&str| {
        let is_below = below > 0;
        below = listing::lines_below(line).max(below.saturating_sub(1));
        is_below || below > 0
    };
    lines.iter().map(is_counted).collect()
}

/// A line that stands for earlier ones.
#[derive(Clone, Copy)]
pub enum BackReference<'a> {
    /// The rest of the message that opens so.
    Message(&'a str),
    /// So many lines below the first copy of the line above.
    Copy(usize),
    /// The match with this line number.
    Match(&'a str),
}

impl<'a> BackReference<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let is_numbers = |text: &str| text.bytes().all(|sign| sign.is_ascii_digit() || b", ".contains(&sign));
        if let Some(opening) = line.strip_suffix(AS_ABOVE.as_str()) {
            opening.rsplit([':', ']', '|']).next().map(Self::Message)
        } else if let Some(fold) = line.strip_suffix(']').and_then(|line| line.strip_suffix(AS_BELOW_FIRST_COPY)) {
            fold.rsplit(' ').next()?.parse().ok().map(Self::Copy)
        } else {
            let (own, first) = line.split_once(SAME_AS)?;
            (is_numbers(own) && is_numbers(first)).then_some(Self::Match(first))
        }
    }

    /// Which of the lines before it hold what it stands for.
    pub fn resolve(self, earlier: &[&str]) -> Option<Range<usize>> {
        match self {
            Self::Message(opening) => {
                let is_whole = |line: &&str| line.contains(opening) && !line.ends_with(AS_ABOVE.as_str());
                Some(earlier.iter().position(is_whole)?..earlier.iter().rposition(is_whole)? + 1)
            }
            Self::Copy(count) => {
                let first = earlier.iter().position(|line| Some(line) == earlier.last())?;
                Some(first..earlier.len().min((first + 1).saturating_add(count)))
            }
            Self::Match(number) => {
                let is_first = |line: &&str| line.strip_prefix(number).is_some_and(|rest| rest.starts_with([':', ',']));
                earlier.iter().rposition(is_first).map(|first| first..first + 1)
            }
        }
    }
}

/// The last line of `hidden` that says which file or job the line after them, `next`, belongs to.
pub fn heading_of<'a>(hidden: &[&'a str], next: &str) -> Option<&'a str> {
    let is_heading =
        |line: &str| line.starts_with("diff --git ") || (line.starts_with("==> ") && line.ends_with(" <=="));
    let is_match = |line: &str| {
        let rest = line.trim_start_matches(|sign: char| sign.is_ascii_digit() || sign == ',' || sign == ' ');
        line.starts_with(|first: char| first.is_ascii_digit()) && rest.starts_with([':', '-'])
    };
    let names_file = |line: &str| is_match(next) && !is_match(line) && line.contains(['/', '.']) && !line.contains(' ');
    hidden.iter().copied().rfind(|line| is_heading(line) || names_file(line)).filter(|_| !is_heading(next))
}
