//! Turns what was written to a terminal into plain lines.

use std::borrow::Cow;

use super::tone::{self, Tone};
use crate::compress::Level;

const ESCAPE: char = '\x1b';
const BACKSPACE: char = '\x08';

pub struct Screen<'a> {
    pub text: Cow<'a, str>,
    pub had_codes: bool,
    /// How many states of a progress display were drawn over.
    pub redraws: usize,
}

pub fn read(text: &str, level: Level) -> Screen<'_> {
    if memchr::memchr3(ESCAPE as u8, BACKSPACE as u8, b'\r', text.as_bytes()).is_none() {
        return Screen { text: text.into(), had_codes: false, redraws: 0 };
    }
    let (mut plain, mut redraws) = (String::with_capacity(text.len()), 0);
    for line in text.lines() {
        let line = without_codes(line, level);
        let drawn_once = !line.contains('\r');
        let mut states = line.split('\r').filter(|state| drawn_once || !state.trim().is_empty()).peekable();
        if states.peek().is_none() {
            plain.push('\n');
        }
        while let Some(state) = states.next() {
            if level > Level::Lossless && states.peek().is_some_and(|next| is_redrawn(state, next)) {
                redraws += 1;
            } else {
                plain.push_str(state);
                plain.push('\n');
            }
        }
    }
    Screen { text: plain.into(), had_codes: text.contains(ESCAPE), redraws }
}

/// A carriage return may also end a line that matters, so only what looks like a progress display goes.
fn is_redrawn(state: &str, next: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(u8::is_ascii_alphabetic)
    }
    let is_gauge = |sign: char| matches!(sign, '%' | '━' | '█' | '\u{2800}'..='\u{28ff}');
    let counts_on = state.contains(' ') && letters(state).next().is_some() && letters(state).eq(letters(next));
    (state.contains(is_gauge) || state.contains("B/s") || counts_on) && tone::of(state) == Tone::Calm
}

fn without_codes(line: &str, level: Level) -> Cow<'_, str> {
    if memchr::memchr2(ESCAPE as u8, BACKSPACE as u8, line.as_bytes()).is_none() {
        return line.into();
    }
    let (mut plain, mut rest) = (String::with_capacity(line.len()), line);
    while let Some(at) = rest.find([ESCAPE, BACKSPACE]) {
        plain.push_str(&rest[..at]);
        let code = &rest[at + 1..];
        if rest[at..].starts_with(BACKSPACE) {
            if level > Level::Lossless {
                plain.pop();
            }
            rest = code;
        } else {
            let length = code_length(code.as_bytes());
            if matches!(&code[..length], "[G" | "[0G" | "[1G") {
                plain.push('\r');
            }
            rest = &code[length..];
        }
    }
    plain.push_str(rest);
    plain.into()
}

/// The length of the escape sequence that `code` continues. A broken one takes no text with it.
fn code_length(code: &[u8]) -> usize {
    let end_after = |from: usize, inner: fn(&u8) -> bool, last: fn(&u8) -> bool| {
        let end = from + code[from..].iter().take_while(|byte| inner(byte)).count();
        if code.get(end).is_some_and(last) { end + 1 } else { 0 }
    };
    match code.first() {
        Some(b'[') => end_after(1, |byte| (0x20..0x40).contains(byte), |byte| (0x40..0x7f).contains(byte)),
        Some(b'(' | b')') => end_after(1, |_| false, u8::is_ascii_alphanumeric),
        Some(b'7' | b'8' | b'=' | b'>' | b'\\') => 1,
        // A title or link ends at a bell, or at an escape sequence of its own.
        Some(b']') => match code.iter().position(|byte| matches!(byte, 0x07 | 0x1b)) {
            Some(end) if code[end] == 0x07 => end + 1,
            Some(end) if code.get(end + 1) == Some(&b'\\') => end,
            _ => 0,
        },
        _ => 0,
    }
}
