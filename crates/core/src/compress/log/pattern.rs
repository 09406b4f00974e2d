//! Matches a whole line against a tool's template. Compiling this many regular expressions would cost a hook more than
//! all its other work.
//!
//! In a template, a space stands for any run of blanks, `{a|b|}` for a choice, and these for a part that varies:
//! `<n>` a number, `<d>` a duration, `<size>`, `<version>`, `<package>`, `<hex>`, `<bar>`, `<w>` an ASCII word,
//! `<text>` anything, and `<name>` and `<title>`, which are a word and any text that name a test.

use memchr::{memchr_iter, memchr2_iter};

use crate::compress::work;

/// A longer line matches nothing, which bounds the backtracking.
const LONGEST_BYTES: usize = 1000;

pub struct Pattern {
    pieces: Vec<Piece>,
    /// Its longest literal after a free part. Looking for that is quicker than trying each length of the part.
    landmark: Option<String>,
}

enum Piece {
    Literal(String),
    Blanks,
    /// Takes as many bytes as the function says, and fails at none.
    Scanned(fn(&str) -> usize),
    /// Takes as few of the allowed characters as let the rest match.
    Free {
        /// How many bytes it may take.
        allowed: fn(&str) -> usize,
        is_name: bool,
    },
}

impl Pattern {
    /// One pattern for each combination of the template's choices.
    pub fn all_of(template: &str) -> Vec<Self> {
        let Some((before, rest)) = template.split_once('{') else { return vec![Self::new(template)] };
        let (choices, after) = rest.split_once('}').expect("a choice is closed");
        choices.split('|').flat_map(|choice| Self::all_of(&format!("{before}{choice}{after}"))).collect()
    }

    fn new(mut template: &str) -> Self {
        let mut pieces = Vec::new();
        while !template.is_empty() {
            let length = match template.find([' ', '<']) {
                Some(0) if template.starts_with(' ') => 1,
                Some(0) => template.find('>').expect("a part is closed") + 1,
                next => next.unwrap_or(template.len()),
            };
            pieces.push(match &template[..length] {
                " " => Piece::Blanks,
                "<n>" => Piece::Scanned(number),
                "<d>" => Piece::Scanned(|text| measure(text, &["ms", "µs", "us", "ns", "sec", "s", "m"])),
                "<size>" => Piece::Scanned(size),
                "<version>" => Piece::Scanned(version),
                "<package>" => {
                    Piece::Scanned(|text| span(text, |c| c.is_ascii_alphanumeric() || "._-<>=!~,*[]".contains(c)))
                }
                "<hex>" => Piece::Scanned(|text| span(text, |sign| sign.is_ascii_hexdigit())),
                "<bar>" => Piece::Scanned(|text| span(text, |sign| "━╸╺█▉▊▋▌▍▎▏#=>.".contains(sign))),
                "<w>" => Piece::Free {
                    allowed: |text| text.bytes().take_while(u8::is_ascii_graphic).count(),
                    is_name: false,
                },
                "<text>" => Piece::Free { allowed: str::len, is_name: false },
                "<name>" => Piece::Free { allowed: |text| span(text, |sign| !sign.is_whitespace()), is_name: true },
                "<title>" => Piece::Free { allowed: str::len, is_name: true },
                literal => Piece::Literal(literal.into()),
            });
            template = &template[length..];
        }
        let literals = (pieces.iter().skip_while(|piece| !matches!(piece, Piece::Free { .. })))
            .filter_map(|piece| if let Piece::Literal(literal) = piece { Some(literal) } else { None });
        Self { landmark: literals.max_by_key(|literal| literal.len()).cloned(), pieces }
    }

    /// The byte that every match starts with, if there is one.
    pub fn first_byte(&self) -> Option<u8> {
        if let Some(Piece::Literal(first)) = self.pieces.first() { first.bytes().next() } else { None }
    }

    /// The test's name, or `""` for a template without one, if all of `text` matches.
    pub fn matches<'a>(&self, text: &'a str) -> Option<&'a str> {
        let may_match = text.len() <= LONGEST_BYTES
            && !matches!(self.pieces.last(), Some(Piece::Literal(last)) if !text.ends_with(last))
            && !matches!(self.pieces.first(), Some(Piece::Literal(first)) if !text.starts_with(first))
            && self.landmark.as_ref().is_none_or(|landmark| text.contains(landmark));
        if may_match { matches(&self.pieces, text) } else { None }
    }
}

fn matches<'a>(pieces: &[Piece], text: &'a str) -> Option<&'a str> {
    work::step();
    let Some((piece, rest)) = pieces.split_first() else { return text.is_empty().then_some("") };
    let after = |length: usize| matches(rest, &text[Some(length).filter(|&length| length > 0)?..]);
    match piece {
        Piece::Literal(literal) => matches(rest, text.strip_prefix(literal)?),
        Piece::Blanks => after(text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()),
        Piece::Scanned(scan) => after(scan(text)),
        Piece::Free { allowed, is_name } => {
            let (bytes, most) = (text.as_bytes(), allowed(text));
            let ending_at = |end: usize| {
                // Blanks belong to the gap after it, so that a run of them is scanned once.
                let name = after(Some(end).filter(|&end| end > 0 && bytes[end - 1] != b' ')?)?;
                Some(if *is_name { &text[..end] } else { name })
            };
            let reach = &bytes[..bytes.len().min(most + 1)];
            match rest.first() {
                None => ending_at(most),
                Some(Piece::Blanks) => memchr2_iter(b' ', b'\t', reach).find_map(ending_at),
                Some(Piece::Literal(next)) => memchr_iter(next.as_bytes()[0], reach).find_map(ending_at),
                Some(_) => (1..=most).filter(|&end| text.is_char_boundary(end)).find_map(ending_at),
            }
        }
    }
}

fn span(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|sign| !belongs(sign)).unwrap_or(text.len())
}

fn number(text: &str) -> usize {
    let length = span(text, |sign| matches!(sign, '0'..='9' | '.' | ','));
    text[..length].trim_end_matches(['.', ',']).len()
}

fn measure(text: &str, units: &[&str]) -> usize {
    let digits = number(text);
    let start = digits + usize::from(text[digits..].starts_with(' '));
    let unit = units.iter().find(|unit| digits > 0 && text[start..].starts_with(**unit));
    unit.map_or(0, |unit| start + unit.len())
}

fn size(text: &str) -> usize {
    measure(text, &["bytes", "B", "kB", "KB", "MB", "GB", "KiB", "MiB", "GiB"])
}

/// `1.2.3`, `1.2.3-rc.1` or `1.2.3+build`.
fn version(text: &str) -> usize {
    let digits = number(text);
    let has_suffix = digits > 0 && text[digits..].starts_with(['-', '+']);
    if has_suffix { span(text, |sign| sign.is_ascii_alphanumeric() || ".-+".contains(sign)) } else { digits }
}
