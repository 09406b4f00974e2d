//! When strings and keys can go without quotes. Whatever could be read as anything else is a JSON string.

use crate::json::write_string;

const BREAKS_OUT: u8 = 1;
const COLON: u8 = 2;
const EQUALS: u8 = 4;
const DOT: u8 = 8;
const WIDE: u8 = 16;

static SIGNS: [u8; 256] = {
    let (mut signs, mut byte) = ([0; 256], 0);
    while byte < signs.len() {
        signs[byte] = match byte as u8 {
            b',' | b'[' | b']' | b'{' | b'}' | b'"' | b'\\' | ..b' ' | 0x7f => BREAKS_OUT,
            b':' => COLON,
            b'=' => EQUALS,
            b'.' => DOT,
            0x80.. => WIDE,
            _ => 0,
        };
        byte += 1;
    }
    signs
};

/// The signs in `text`, unless it needs quotes wherever it stands.
fn signs_if_plain(text: &str) -> Option<u8> {
    if matches!(text.as_bytes(), [] | [b' ' | b'@' | b'(', ..] | [.., b' ']) {
        return None;
    }
    let mut signs = 0;
    for piece in text.as_bytes().chunks(64) {
        signs = piece.iter().fold(signs, |signs, &byte| signs | SIGNS[usize::from(byte)]);
        if signs & BREAKS_OUT != 0 {
            return None;
        }
    }
    let is_unseen = |c: char| c.is_control() || c.is_whitespace() && c != ' ';
    (signs & WIDE == 0 || !text.contains(is_unseen)).then_some(signs)
}

/// Also true of `True`, `007` and `1e5`, which a reader might write back as a boolean or a number.
fn looks_like_literal(text: &str) -> bool {
    ["true", "false", "null"].iter().any(|literal| text.eq_ignore_ascii_case(literal))
        || text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) && text.parse::<f64>().is_ok()
}

/// Whether `text` starts like the `field=value` that may end a row.
fn looks_like_named_cell(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| !name.contains([':', '?']))
}

fn write(out: &mut String, text: &str, bare: bool) {
    if bare { out.push_str(text) } else { write_string(out, text) }
}

pub fn write_text(out: &mut String, text: &str) {
    let bare = signs_if_plain(text).is_some_and(|signs| {
        let looks_like_member = signs & COLON != 0 && text.contains(": ");
        !(looks_like_literal(text) || looks_like_member || signs & EQUALS != 0 && looks_like_named_cell(text))
    });
    write(out, text, bare);
}

pub fn write_key(out: &mut String, key: &str) {
    write(out, key, signs_if_plain(key).is_some_and(|signs| signs & (COLON | EQUALS) == 0));
}

/// Writes a key as a step in a dotted path.
pub fn write_step(out: &mut String, key: &str) {
    write(out, key, signs_if_plain(key).is_some_and(|signs| signs & (COLON | EQUALS | DOT) == 0));
}
