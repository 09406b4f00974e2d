//! The stretches of an exchange that a pointer can name.

use shadowshield_core::{digest, marker};

use super::{Exchange, SHORTEST_RUN};
use crate::arguments::strings;
use crate::dedup::pointers;

/// Lines by their digests.
#[derive(Debug)]
pub(crate) struct Lines {
    pub(super) digests: Vec<u128>,
    /// A hash of the shortest run that begins at each line.
    pub(super) windows: Vec<u64>,
}

impl Lines {
    pub fn new<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let digests: Vec<_> = lines.into_iter().map(|line| digest(line.as_bytes())).collect();
        let hash = |window: &[u128]| window.iter().fold(0, |hash: u64, line| hash.rotate_left(7) ^ *line as u64);
        Self { windows: digests.windows(SHORTEST_RUN).map(hash).collect(), digests }
    }

    /// A diff's lines without their sign, if it is one of these. The others match no line of a text.
    pub fn unsigned<'a>(lines: impl IntoIterator<Item = &'a str>, signs: &[char]) -> Self {
        Self::new(lines.into_iter().map(|line| line.strip_prefix(signs).unwrap_or("\n")))
    }

    pub fn len(&self) -> usize {
        self.digests.len()
    }
}

/// Consecutive lines of a result, or of a text that the model wrote.
#[derive(Debug)]
pub(crate) struct Passage {
    pub lines: Lines,
    /// The name of the argument that holds it. `None` in a result.
    pub argument: Option<String>,
    /// The number beside its first line, where the model sees numbers.
    pub first_number: Option<usize>,
    /// It is the added and unchanged lines of a diff, which the model sees with their signs.
    pub is_signed: bool,
}

impl Passage {
    pub(super) fn all_of(exchange: &Exchange) -> Vec<Self> {
        let whole = |text: &str, argument: Option<&str>| Self {
            lines: Lines::new(text.trim_end_matches('\n').split('\n')),
            argument: argument.map(Into::into),
            first_number: None,
            is_signed: false,
        };
        let written =
            strings(&exchange.arguments).into_iter().filter(|(_, text)| text.lines().nth(SHORTEST_RUN - 1).is_some());
        let result = match exchange.shown.rsplit_once('\n') {
            Some((body, last)) if marker::ends(last) => body,
            _ => &exchange.shown,
        };
        let mut passages: Vec<_> = written.map(|(key, text)| whole(text, Some(key))).collect();
        passages.extend(numbered_stretches(result));
        if is_diff(result) {
            let lines = Lines::unsigned(result.split('\n'), &[' ', '+']);
            passages.push(Self { lines, argument: None, first_number: None, is_signed: true });
        }
        passages.push(whole(result, None));
        passages
    }
}

pub(crate) fn is_diff(text: &str) -> bool {
    text.starts_with("@@ -") || text.contains("\n@@ -")
}

/// The lines whose numbers follow each other, without the numbers and without what a pointer left blank.
fn numbered_stretches(text: &str) -> Vec<Passage> {
    let (mut stretches, mut blank_through) = (Vec::<(usize, Vec<&str>)>::new(), 0);
    for (number, line) in text.split('\n').filter_map(numbered) {
        blank_through = pointers::pointer_lines(line).map_or(blank_through, |lines| *lines.end());
        match stretches.last_mut() {
            _ if number <= blank_through => {}
            Some((first, lines)) if number.checked_sub(*first) == Some(lines.len()) => lines.push(line),
            _ => stretches.push((number, vec![line])),
        }
    }
    let passage = |(first, mut lines): (usize, Vec<&str>)| {
        lines.pop_if(|last| last.is_empty());
        Passage { lines: Lines::new(lines), argument: None, first_number: Some(first), is_signed: false }
    };
    stretches.into_iter().filter(|(_, lines)| lines.len() >= SHORTEST_RUN).map(passage).collect()
}

/// A line as Claude Code or `cat -n` numbers it.
fn numbered(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(' ');
    let (number, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    Some((number.parse().ok()?, rest.strip_prefix(['\t', '→'])?))
}
