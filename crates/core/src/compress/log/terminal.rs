//! Turns what was written to a terminal into plain lines.

use std::borrow::Cow;

use super::colour::Colours;
use super::redraws;
use crate::compress::{Level, work};

const ESCAPE: char = '\x1b';
const BACKSPACE: char = '\x08';

#[derive(Default)]
pub struct Screen<'a> {
    pub text: Cow<'a, str>,
    /// For each line, or empty if there were no codes.
    pub colours: Vec<Colours>,
    pub had_codes: bool,
    /// How many states of a progress display were drawn over.
    pub redraws: usize,
}

pub fn read(text: &str, level: Level) -> Screen<'_> {
    if memchr::memchr3(ESCAPE as u8, BACKSPACE as u8, b'\r', text.as_bytes()).is_none() {
        return Screen { text: text.into(), ..Screen::default() };
    }
    let mut screen = Screen { had_codes: text.contains(ESCAPE), ..Screen::default() };
    let mut pen = Colours::default();
    for line in text.lines() {
        let (line, colours) = without_codes(line, level, &mut pen);
        let drawn_once = !line.contains('\r');
        let mut states: Vec<_> = line.split('\r').filter(|state| drawn_once || !state.trim().is_empty()).collect();
        if states.is_empty() {
            states.push("");
        }
        let drawn_over =
            if states.len() > 1 && level > Level::Lossless { redraws::drawn_over(&states) } else { vec![] };
        for (at, state) in states.into_iter().enumerate() {
            if drawn_over.get(at) == Some(&true) {
                screen.redraws += 1;
            } else {
                screen.text.to_mut().extend([state, "\n"]);
                screen.colours.push(colours);
            }
        }
    }
    screen
}

/// The line's text and its colours. `pen` has the colours in force, which last from line to line.
fn without_codes<'a>(line: &'a str, level: Level, pen: &mut Colours) -> (Cow<'a, str>, Colours) {
    if memchr::memchr2(ESCAPE as u8, BACKSPACE as u8, line.as_bytes()).is_none() {
        return (line.into(), *pen);
    }
    let (mut plain, mut colours, mut rest) = (String::with_capacity(line.len()), Colours::default(), line);
    loop {
        let at = rest.find([ESCAPE, BACKSPACE]).unwrap_or(rest.len());
        plain.push_str(&rest[..at]);
        if !rest[..at].trim().is_empty() {
            colours |= *pen;
        }
        let Some(code) = rest.get(at + 1..) else { return (plain.into(), colours) };
        if rest[at..].starts_with(BACKSPACE) {
            if level > Level::Lossless {
                plain.pop();
            }
            rest = code;
        } else {
            let (sequence, after) = code.split_at(code_length(code.as_bytes()));
            if matches!(sequence, "[G" | "[0G" | "[1G") {
                plain.push('\r');
            } else if let Some(parameters) = sequence.strip_prefix('[').and_then(|rest| rest.strip_suffix('m')) {
                *pen = pen.after(parameters);
            }
            rest = after;
        }
    }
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
        Some(b']') => match code.iter().inspect(|_| work::step()).position(|byte| matches!(byte, 0x07 | 0x1b)) {
            Some(end) if code[end] == 0x07 => end + 1,
            Some(end) if code.get(end + 1) == Some(&b'\\') => end,
            _ => 0,
        },
        _ => 0,
    }
}
