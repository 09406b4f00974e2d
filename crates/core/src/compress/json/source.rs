//! Finds the data in a text: one value, a sequence of them, or values that stand in a little prose.

use super::tree::{Id, Node, Tree};
use super::{prose, python, read};
use crate::compress::{Format, Level, Options};
use crate::json::{self, ParseError};

/// Data that stands in prose is usually a reply's payload; below this size it is more likely an example to copy.
const SMALLEST_PART: usize = 200;
/// More prose than this before unfenced data makes the text a document or a log.
const LONGEST_INTRODUCTION: usize = 600;
const LONGEST_LABEL: usize = 200;
const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Json,
    /// JSON Lines or concatenated values, read as one list.
    Sequence,
    Python,
}

#[derive(Clone, Copy)]
pub struct Part<'a> {
    /// The text before the value.
    pub prose: &'a str,
    /// The value as it was written.
    pub written: &'a str,
    pub notation: Notation,
    pub value: Id,
}

pub struct ParsedText<'a> {
    pub parts: Vec<Part<'a>>,
    /// The text after the last value.
    pub ending: &'a str,
}

impl ParsedText<'_> {
    /// The text without the whitespace in its JSON. `None` if it holds Python.
    pub fn minified(&self) -> Option<String> {
        let mut out = String::new();
        for part in &self.parts {
            if part.notation == Notation::Python {
                return None;
            }
            out.push_str(part.prose);
            json::minify(part.written, &mut out);
        }
        Some(out + self.ending)
    }
}

pub fn find<'a>(tree: &mut Tree, text: &'a str, options: &Options) -> Option<ParsedText<'a>> {
    let body = text.trim_matches(BLANKS);
    if body.starts_with('"') && body.ends_with('"') {
        let value = read::whole(tree, body)?;
        let holds_data = tree.text(value)?.trim_start().starts_with(['[', '{']);
        let part = Part { prose: "", written: body, notation: Notation::Json, value };
        return holds_data.then(|| ParsedText { parts: vec![part], ending: "" });
    }
    if body.starts_with(['[', '{']) {
        match read_data(tree, body, options) {
            Some(part) if part.written.len() == body.len() => {
                return Some(ParsedText { parts: vec![part], ending: "" });
            }
            None if opens_data(body) || tree.is_full() => return None,
            _ => {}
        }
    }
    read_in_prose(tree, text, options)
}

/// Reads the data that `text` starts with.
fn read_data<'a>(tree: &mut Tree, text: &'a str, options: &Options) -> Option<Part<'a>> {
    let part =
        |value, rest: &str, notation| Part { prose: "", written: &text[..text.len() - rest.len()], notation, value };
    let (first, mut rest) = match read::prefix(tree, text) {
        Ok(parsed) => parsed,
        Err(ParseError::Syntax(_)) if options.format == Format::Compact => {
            let (value, rest) = python::prefix(tree, text, options.level <= Level::Lossless)?;
            return Some(part(value, rest, Notation::Python));
        }
        Err(_) => return None,
    };
    let mut values = vec![first];
    loop {
        let next = rest.trim_start_matches(BLANKS);
        match next.starts_with(['[', '{']).then(|| read::prefix(tree, next)) {
            Some(Ok((value, after))) => {
                values.push(value);
                rest = after;
            }
            Some(Err(_)) if opens_data(next) || tree.is_full() => return None,
            _ => break,
        }
    }
    Some(match values.len() {
        1 => part(values.pop()?, rest, Notation::Json),
        _ => part(tree.add(Node::List(&values)), rest, Notation::Sequence),
    })
}

/// Tells `[{"id"` from `[INFO]`, `[12:00]` and `[a link]`.
fn opens_data(text: &str) -> bool {
    let after = |bracket| text.strip_prefix(bracket).map(|rest: &str| rest.trim_start_matches(BLANKS));
    after('{').is_some_and(|rest| rest.starts_with(['"', '\'']))
        || after('[').is_some_and(|rest| rest.starts_with(['{', '[', '(', '"', '\'']))
}

/// Where data may start in a line: at its beginning, or after a label such as `Found 3 rows: `.
fn data_start(line: &str, from_line: &str) -> Option<usize> {
    let at = line.bytes().take(LONGEST_LABEL).position(|byte| byte == b'[' || byte == b'{')?;
    let label = &line[..at];
    let is_label = label.starts_with(char::is_alphabetic) && label.trim_end().ends_with(':');
    ((at == 0 || is_label) && opens_data(&from_line[at..])).then_some(at)
}

fn read_in_prose<'a>(tree: &mut Tree, text: &'a str, options: &Options) -> Option<ParsedText<'a>> {
    let mut parts: Vec<Part> = Vec::new();
    let (mut at, mut prose_start, mut data_bytes) = (0, 0, 0);
    let mut fence: Option<&str> = None;
    let has_fence = memchr::memmem::find(text.as_bytes(), b"```").is_some();
    while let Some(line) = text[at..].split_inclusive('\n').next() {
        let needs_fence = at - prose_start > LONGEST_INTRODUCTION;
        if at - data_bytes > text.len() * 2 / 3 || needs_fence && parts.is_empty() && !has_fence {
            return None;
        }
        if let Some(language) = line.trim().strip_prefix("```") {
            fence = fence.xor(Some(language.trim_start_matches('`')));
        }
        let may_be_data = match fence {
            Some(language) => language.is_empty() || language.to_ascii_lowercase().starts_with("json"),
            None => !needs_fence,
        };
        let Some(start) = may_be_data.then(|| data_start(line, &text[at..])).flatten().map(|start| at + start) else {
            at += line.len();
            continue;
        };
        let part = read_data(tree, &text[start..], options)?;
        at = start + part.written.len();
        let rest_of_line = text[at..].split_inclusive('\n').next().unwrap_or_default();
        if part.written.len() >= SMALLEST_PART && rest_of_line.trim().is_empty() {
            data_bytes += part.written.len();
            parts.push(Part { prose: &text[prose_start..start], ..part });
            prose_start = at;
        }
        at += rest_of_line.len();
    }
    let ending = &text[prose_start..];
    let is_payload = !parts.is_empty() && data_bytes * 3 >= text.len();
    let in_code = || parts.iter().map(|part| part.prose).chain([ending]).any(prose::is_code);
    (is_payload && !in_code()).then_some(ParsedText { parts, ending })
}
