//! Matches a whole line against a tool's form. Compiling this many regular expressions would cost a hook more than
//! all its other work.
//!
//! In a form, a space stands for any run of blanks, `{a|b|}` for a choice, and these for a part that varies:
//! `<n>` a number, `<d>` a duration, `<size>`, `<version>`, `<package>`, `<hex>`, `<bar>`, `<w>` an ASCII word, `<text>` anything,
//! and `<name>` and `<title>`, which are a word and any text that name a test.

use crate::compress::work;

/// A longer line matches nothing, which bounds the backtracking.
const LONGEST_BYTES: usize = 1000;

pub struct Pattern(Vec<Piece>);

enum Piece {
    Literal(String),
    /// Takes as many bytes as the function says, and fails at none.
    Scanned(fn(&str) -> usize),
    /// Takes as few of the allowed characters as let the rest match.
    Free {
        allows: fn(char) -> bool,
        is_name: bool,
    },
}

impl Pattern {
    /// One pattern for each combination of the form's choices.
    pub fn all_of(form: &str) -> Vec<Self> {
        let Some((before, rest)) = form.split_once('{') else { return vec![Self::new(form)] };
        let (choices, after) = rest.split_once('}').expect("a choice is closed");
        choices.split('|').flat_map(|choice| Self::all_of(&format!("{before}{choice}{after}"))).collect()
    }

    fn new(mut form: &str) -> Self {
        let mut pieces = Vec::new();
        while !form.is_empty() {
            let length = match form.find([' ', '<']) {
                Some(0) if form.starts_with(' ') => 1,
                Some(0) => form.find('>').expect("a part is closed") + 1,
                next => next.unwrap_or(form.len()),
            };
            pieces.push(match &form[..length] {
                " " => Piece::Scanned(|text| span(text, |sign| matches!(sign, ' ' | '\t'))),
                "<n>" => Piece::Scanned(number),
                "<d>" => Piece::Scanned(|text| measure(text, &["ms", "µs", "us", "ns", "sec", "s", "m"])),
                "<size>" => Piece::Scanned(size),
                "<version>" => Piece::Scanned(version),
                "<package>" => {
                    Piece::Scanned(|text| span(text, |c| c.is_ascii_alphanumeric() || "._-<>=!~,*[]".contains(c)))
                }
                "<hex>" => Piece::Scanned(|text| span(text, |sign| sign.is_ascii_hexdigit())),
                "<bar>" => Piece::Scanned(|text| span(text, |sign| "━╸╺█▉▊▋▌▍▎▏#=>.".contains(sign))),
                "<w>" => Piece::Free { allows: |sign| sign.is_ascii_graphic(), is_name: false },
                "<text>" => Piece::Free { allows: |_| true, is_name: false },
                "<name>" => Piece::Free { allows: |sign| !sign.is_whitespace(), is_name: true },
                "<title>" => Piece::Free { allows: |_| true, is_name: true },
                literal => Piece::Literal(literal.into()),
            });
            form = &form[length..];
        }
        Self(pieces)
    }

    /// The test's name, or `""` for a form without one, if all of `text` matches.
    pub fn matches<'a>(&self, text: &'a str) -> Option<&'a str> {
        let may_match = match (self.0.first(), self.0.last()) {
            (Some(Piece::Literal(first)), _) => text.as_bytes().first() == first.as_bytes().first(),
            (_, Some(Piece::Literal(last))) => text.ends_with(last),
            _ => true,
        };
        if may_match && text.len() <= LONGEST_BYTES { matches(&self.0, text) } else { None }
    }
}

fn matches<'a>(pieces: &[Piece], text: &'a str) -> Option<&'a str> {
    work::step();
    let Some((piece, rest)) = pieces.split_first() else { return text.is_empty().then_some("") };
    match piece {
        Piece::Literal(literal) => matches(rest, text.strip_prefix(literal)?),
        Piece::Scanned(scan) => matches(rest, &text[Some(scan(text)).filter(|&length| length > 0)?..]),
        Piece::Free { allows, is_name } => {
            let ends = text.char_indices().take_while(|(_, sign)| allows(*sign));
            // Blanks belong to the gap after it, so that a run of them is scanned once.
            let mut ends = ends.filter(|(_, sign)| *sign != ' ').map(|(at, sign)| at + sign.len_utf8());
            ends.find_map(|end| matches(rest, &text[end..]).map(|name| if *is_name { &text[..end] } else { name }))
        }
    }
}

fn span(text: &str, belongs: fn(char) -> bool) -> usize {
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
