//! A JSON value that keeps the digits of its numbers and the order of its keys.
//!
//! `serde_json` can do that only through a global feature, which would change how rmcp reads numbers.

use std::collections::HashSet;
use std::fmt::{self, Write};

use jiter::{Jiter, JiterError, Peek};

/// Deeper input is refused, which also bounds every recursion over a [`Value`].
pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, derive_more::From)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// The number as it was written.
    Number(String),
    #[from(String, &str)]
    String(String),
    Array(Vec<Value>),
    /// Keys are distinct.
    Object(Vec<(String, Value)>),
}

/// Why a text is not taken as JSON. Lone surrogates are a syntax error.
#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error(transparent)]
    Syntax(#[from] JiterError),
    #[error("JSON is nested deeper than {MAX_DEPTH}")]
    TooDeep,
    #[error("an object has the same key twice")]
    DuplicateKey,
    #[error("JSON has too many values to be held in memory")]
    TooLarge,
}

/// Reads a text that is one JSON value, unless its tree would take more than 8 MiB and ten times the text.
pub fn parse(text: &str) -> Result<Value, ParseError> {
    let mut parser = Parser::new(text);
    let value = parser.root()?;
    parser.reader.finish()?;
    Ok(value)
}

/// Reads the value that `text` starts with, within the bound of [`parse`], and returns it with the text after it.
pub fn parse_prefix(text: &str) -> Result<(Value, &str), ParseError> {
    let mut parser = Parser::new(text);
    let value = parser.root()?;
    Ok((value, &text[parser.reader.current_index()..]))
}

/// Shows `visit` each member or item of the value that `text` starts with, as it is written, and builds no tree.
/// An item has no key. Returns the text after the value.
pub fn children<'a>(text: &'a str, mut visit: impl FnMut(Option<&str>, &'a str)) -> Result<&'a str, ParseError> {
    let mut reader = Jiter::new(text.as_bytes());
    let skip = |reader: &mut Jiter, first| {
        let start = reader.current_index();
        reader.known_skip(first).map(|()| &text[start..reader.current_index()])
    };
    match reader.peek()? {
        Peek::Array => {
            let mut next = reader.known_array()?;
            while let Some(first) = next {
                visit(None, skip(&mut reader, first)?);
                next = reader.array_step()?;
            }
        }
        Peek::Object => {
            let mut next = reader.known_object()?.map(str::to_owned);
            while let Some(key) = next {
                let first = reader.peek()?;
                visit(Some(&key), skip(&mut reader, first)?);
                next = reader.next_key()?.map(str::to_owned);
            }
        }
        scalar => reader.known_skip(scalar)?,
    }
    Ok(&text[reader.current_index()..])
}

struct Parser<'a> {
    reader: Jiter<'a>,
    /// How many more bytes the tree may take.
    room: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self { reader: Jiter::new(text.as_bytes()), room: text.len().saturating_mul(10).saturating_add(8 << 20) }
    }

    fn root(&mut self) -> Result<Value, ParseError> {
        let first = self.reader.peek()?;
        self.value(first, 0)
    }

    fn value(&mut self, first: Peek, depth: usize) -> Result<Value, ParseError> {
        Ok(match first {
            Peek::Null => self.reader.known_null().map(|()| Value::Null)?,
            Peek::True | Peek::False => Value::Bool(self.reader.known_bool(first)?),
            Peek::String => {
                let text = self.reader.known_str()?.to_owned();
                self.allocated(text.len())?;
                Value::String(text)
            }
            Peek::Array | Peek::Object if depth == MAX_DEPTH => return Err(ParseError::TooDeep),
            Peek::Array => {
                let mut items = Vec::new();
                let mut next = self.reader.known_array()?;
                while let Some(first) = next {
                    let item = self.value(first, depth + 1)?;
                    self.push(&mut items, item)?;
                    next = self.reader.array_step()?;
                }
                Value::Array(self.fitted(items))
            }
            Peek::Object => {
                let mut members = Vec::new();
                let mut next = self.reader.known_object()?.map(str::to_owned);
                while let Some(key) = next {
                    self.allocated(key.len())?;
                    let first = self.reader.peek()?;
                    let member = self.value(first, depth + 1)?;
                    self.push(&mut members, (key, member))?;
                    next = self.reader.next_key()?.map(str::to_owned);
                }
                if has_duplicate_key(&members) {
                    return Err(ParseError::DuplicateKey);
                }
                Value::Object(self.fitted(members))
            }
            _ => {
                let digits = String::from_utf8_lossy(self.reader.known_number_bytes(first)?).into_owned();
                self.allocated(digits.len())?;
                Value::Number(digits)
            }
        })
    }

    /// Counts an allocation as common allocators round it.
    fn allocated(&mut self, bytes: usize) -> Result<(), ParseError> {
        self.spend(if bytes == 0 { 0 } else { (bytes + 8).next_multiple_of(16).max(32) })
    }

    fn spend(&mut self, bytes: usize) -> Result<(), ParseError> {
        self.room = self.room.checked_sub(bytes).ok_or(ParseError::TooLarge)?;
        Ok(())
    }

    /// Grows by half rather than by doubling, and only if there is room.
    fn push<T>(&mut self, entries: &mut Vec<T>, entry: T) -> Result<(), ParseError> {
        if entries.len() == entries.capacity() {
            let more = (entries.len() / 2).max(4);
            self.spend(more * size_of::<T>() + if entries.is_empty() { 16 } else { 0 })?;
            entries.reserve_exact(more);
        }
        entries.push(entry);
        Ok(())
    }

    fn fitted<T>(&mut self, mut entries: Vec<T>) -> Vec<T> {
        self.room += (entries.capacity() - entries.len()) * size_of::<T>();
        // The end of a small block that shrinks in place is too small to be used again.
        if entries.len() < 16 {
            let mut exact = Vec::with_capacity(entries.len());
            exact.append(&mut entries);
            return exact;
        }
        entries.shrink_to_fit();
        entries
    }
}

fn has_duplicate_key(members: &[(String, Value)]) -> bool {
    const QUICKER_TO_HASH: usize = 48;
    if members.len() < QUICKER_TO_HASH {
        return members
            .iter()
            .enumerate()
            .any(|(at, (key, _))| members[..at].iter().any(|(earlier, _)| earlier == key));
    }
    let mut seen = HashSet::with_capacity(members.len());
    !members.iter().all(|(key, _)| seen.insert(key))
}

/// Appends valid JSON without whitespace, each top-level value on a line.
pub fn minify(json: &str, out: &mut String) {
    let bytes = json.as_bytes();
    let (mut copied, mut at, mut depth) = (0, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'"' => {
                while let Some(found) = memchr::memchr2(b'"', b'\\', &bytes[at..]) {
                    at += found + 1;
                    if bytes[at - 1] == b'"' {
                        break;
                    }
                    at += 1;
                }
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth == 1 && at < bytes.len() => {
                out.push_str(&json[copied..at]);
                out.push('\n');
                (copied, depth) = (at, 0);
            }
            b']' | b'}' => depth -= 1,
            b' ' | b'\t' | b'\r' | b'\n' => {
                out.push_str(&json[copied..at - 1]);
                at += bytes[at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
                copied = at;
            }
            _ => {}
        }
    }
    out.push_str(&json[copied..]);
}

/// Appends `text` as a JSON string.
pub fn write_string(out: &mut String, text: &str) {
    out.push('"');
    out.reserve(text.len() + 1);
    let mut rest = text;
    while let Some(at) = first_to_escape(rest.as_bytes()) {
        out.push_str(&rest[..at]);
        match rest.as_bytes()[at] {
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            control => _ = write!(out, "\\u{control:04x}"),
        }
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    out.push('"');
}

/// Writes each item, with commas between them.
pub(crate) fn separated<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T),
) {
    for (at, item) in items.into_iter().enumerate() {
        if at > 0 {
            out.push(',');
        }
        write(out, item);
    }
}

/// Looks at eight bytes at a time, since every large answer passes through here.
fn first_to_escape(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word & (ONES << 7);
    let (words, rest) = bytes.as_chunks();
    for (at, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        let found = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1);
        if found != 0 {
            return Some(at * 8 + found.trailing_zeros() as usize / 8);
        }
    }
    rest.iter().position(|&byte| byte < b' ' || byte == b'"' || byte == b'\\').map(|at| words.len() * 8 + at)
}

impl Value {
    /// An object with these members.
    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Object(members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.members().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let Self::Object(members) = self else { return None };
        members.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The string under `key`.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// Whether `key` holds `true`.
    pub fn flag(&self, key: &str) -> bool {
        self.get(key) == Some(&Self::Bool(true))
    }

    /// Replaces a member in place, or adds it at the end. Does nothing to other values than objects.
    pub fn set(&mut self, key: &str, value: Value) {
        if let Some(member) = self.get_mut(key) {
            *member = value;
        } else if let Self::Object(members) = self {
            members.push((key.to_owned(), value));
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let Self::Object(members) = self else { return None };
        let at = members.iter().position(|(name, _)| name == key)?;
        Some(members.remove(at).1)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// An object's members; none for other values.
    pub fn members(&self) -> &[(String, Value)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    /// An array's items; none for other values.
    pub fn items(&self) -> &[Value] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    /// Follows a JSON Pointer (RFC 6901).
    pub fn pointer(&self, pointer: &str) -> Option<&Value> {
        if pointer.is_empty() {
            return Some(self);
        }
        pointer.strip_prefix('/')?.split('/').try_fold(self, |value, step| match value {
            Self::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => value.get(&step.replace("~1", "/").replace("~0", "~")),
        })
    }

    /// Appends the value as JSON without whitespace.
    pub fn write(&self, out: &mut String) {
        match self {
            Self::Null => out.push_str("null"),
            Self::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
            Self::Number(digits) => out.push_str(digits),
            Self::String(text) => write_string(out, text),
            Self::Array(items) => {
                out.push('[');
                separated(out, items, |out, item| item.write(out));
                out.push(']');
            }
            Self::Object(members) => {
                out.push('{');
                separated(out, members, |out, (key, member)| {
                    write_string(out, key);
                    out.push(':');
                    member.write(out);
                });
                out.push('}');
            }
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = String::new();
        self.write(&mut json);
        formatter.write_str(&json)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_escaped_wherever_the_sign_stands() {
        for (sign, at) in ('\0'..='\u{a1}').flat_map(|sign| (0..18).map(move |at| (sign, at))) {
            let text = format!("{}{sign}é{}", "a".repeat(at), "!".repeat(at % 9));
            let written = Value::from(text.as_str()).to_string();
            assert_eq!(serde_json::from_str::<String>(&written).unwrap(), text);
        }
    }

    #[test]
    fn a_tree_that_would_outgrow_its_room_is_refused() {
        let pairs = |count| format!("[{}[]]", "[1,2],".repeat(count));
        assert_eq!(parse(&pairs(10_000)).unwrap().items().len(), 10_001);
        assert!(matches!(parse(&pairs(100_000)), Err(ParseError::TooLarge)));
        assert!(matches!(Parser { room: 1000, ..Parser::new(&pairs(100)) }.root(), Err(ParseError::TooLarge)));
    }

    #[test]
    fn children_come_as_they_are_written() {
        let mut seen = Vec::new();
        for text in [r#" { "a\n" : [1, 2] , "b":1.50} rest"#, r#"[ {"c": null} , "d" ] rest"#, "7 rest"] {
            assert_eq!(children(text, |key, value| seen.push(format!("{key:?} {value}"))).unwrap(), " rest");
        }
        assert_eq!(seen, [r#"Some("a\n") [1, 2]"#, r#"Some("b") 1.50"#, r#"None {"c": null}"#, r#"None "d""#]);
    }
}
