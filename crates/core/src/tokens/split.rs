//! Splits text into the words that o200k_base merges, as its pattern does. Compiling that would cost a hook more than
//! all else it does.

use super::layout::BLOCK;
use super::layout::class::*;

static BLOCKS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/blocks"));
static CLASSES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/classes"));

/// Where the word that starts at `start` ends.
#[inline]
pub fn word_end(text: &str, start: usize) -> usize {
    let (first, second) = class_at(text, start);
    if first & (UPPER | LOWER | CASELESS | MARK) != 0 {
        return letters_end(text, start);
    }
    let (next, third) = class_at(text, second);
    if first == NUMBER {
        if next != NUMBER {
            return second;
        }
        let (last, end) = class_at(text, third);
        return if last == NUMBER { end } else { third };
    }
    if first != LINE_END && next & (UPPER | LOWER | CASELESS | MARK) != 0 {
        return letters_end(text, second);
    }
    let bytes = text.as_bytes();
    if first == SIGN || bytes[start] == b' ' && next == SIGN {
        let mut end = run_end(text, second, SIGN | MARK);
        while end < bytes.len() && matches!(bytes[end], b'\r' | b'\n' | b'/') {
            end += 1;
        }
        return end;
    }
    blanks_end(text, start)
}

/// The class of the character at `at`, and where the next starts. Past the end there is no class.
#[inline(always)]
fn class_at(text: &str, at: usize) -> (u8, usize) {
    let bytes = text.as_bytes();
    if at >= bytes.len() {
        (0, at)
    } else if bytes[at] < 0x80 {
        (CLASSES[bytes[at] as usize], at + 1)
    } else {
        wide_class_at(text, at)
    }
}

fn wide_class_at(text: &str, at: usize) -> (u8, usize) {
    let character = text[at..].chars().next().unwrap_or_default();
    let block = BLOCKS[character as usize / BLOCK] as usize;
    (CLASSES[block * BLOCK + character as usize % BLOCK], at + character.len_utf8())
}

#[inline]
fn run_end(text: &str, mut at: usize, classes: u8) -> usize {
    loop {
        let (class, next) = class_at(text, at);
        if class & classes == 0 {
            return at;
        }
        at = next;
    }
}

/// Capitals, then small letters, then an ending such as `'ll`. A caseless letter counts as either.
#[inline]
fn letters_end(text: &str, mut at: usize) -> usize {
    let mut last_caseless = None;
    let end = loop {
        match class_at(text, at) {
            (UPPER, next) => at = next,
            (CASELESS | MARK, next) => (at, last_caseless) = (next, Some(next)),
            (LOWER, next) => break run_end(text, next, LOWER | CASELESS | MARK),
            _ => break last_caseless.unwrap_or(at),
        }
    };
    end + match text.as_bytes()[end..] {
        [b'\'', b's' | b'S' | b't' | b'T' | b'm' | b'M' | b'd' | b'D', ..] => 2,
        [b'\'', b'r' | b'R' | b'v' | b'V', b'e' | b'E', ..] | [b'\'', b'l' | b'L', b'l' | b'L', ..] => 3,
        // The long s, whose capital is S.
        [b'\'', 0xc5, 0xbf, ..] => 3,
        _ => 0,
    }
}

/// Blanks up to their last line end. Without one, the last of several belongs to the word after them.
fn blanks_end(text: &str, start: usize) -> usize {
    let (mut last, mut at, mut line_start) = (start, start, None);
    loop {
        match class_at(text, at) {
            (SPACE, next) => (last, at) = (at, next),
            (LINE_END, next) => (at, line_start) = (next, Some(next)),
            _ => return line_start.unwrap_or(if last > start && at < text.len() { last } else { at }),
        }
    }
}
