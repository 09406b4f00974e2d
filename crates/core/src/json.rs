//! A JSON value that keeps the digits of its numbers and the order of its keys.
//!
//! `serde_json` can do that only through a global feature, which would change how rmcp reads numbers.

use std::collections::HashSet;
use std::fmt::{self, Write};

use jiter::{Jiter, JiterError, Peek};

/// Deeper input is refused, which also bounds every recursion over a [`Value`].
pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// The number as it was written.
    Number(String),
    String(String),
    Array(Vec<Value>),
    /// Keys are distinct.
    Object(Vec<(String, Value)>),
}

/// Why a text is not taken as JSON. Lone surrogates are a syntax error.
#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("{0}")]
    Syntax(String),
    #[error("JSON is nested deeper than {MAX_DEPTH}")]
    TooDeep,
    #[error("an object has the same key twice")]
    DuplicateKey,
}

impl From<JiterError> for ParseError {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error.to_string())
    }
}

/// Reads a text that is one JSON value.
pub fn parse(text: &str) -> Result<Value, ParseError> {
    let mut reader = Jiter::new(text.as_bytes());
    let first = reader.peek()?;
    let value = read(&mut reader, first, 0)?;
    reader.finish()?;
    Ok(value)
}

/// Reads the value that `text` starts with, and returns it with the text after it.
pub fn parse_prefix(text: &str) -> Result<(Value, &str), ParseError> {
    let mut reader = Jiter::new(text.as_bytes());
    let first = reader.peek()?;
    let value = read(&mut reader, first, 0)?;
    Ok((value, &text[reader.current_index()..]))
}

fn read(reader: &mut Jiter, first: Peek, depth: usize) -> Result<Value, ParseError> {
    Ok(match first {
        Peek::Null => reader.known_null().map(|()| Value::Null)?,
        Peek::True | Peek::False => Value::Bool(reader.known_bool(first)?),
        Peek::String => Value::String(reader.known_str()?.to_owned()),
        Peek::Array | Peek::Object if depth == MAX_DEPTH => return Err(ParseError::TooDeep),
        Peek::Array => {
            let mut items = Vec::new();
            let mut next = reader.known_array()?;
            while let Some(first) = next {
                items.push(read(reader, first, depth + 1)?);
                next = reader.array_step()?;
            }
            Value::Array(items)
        }
        Peek::Object => {
            let mut members = Vec::new();
            let mut next = reader.known_object()?.map(str::to_owned);
            while let Some(key) = next {
                let first = reader.peek()?;
                members.push((key, read(reader, first, depth + 1)?));
                next = reader.next_key()?.map(str::to_owned);
            }
            if has_duplicate_key(&members) {
                return Err(ParseError::DuplicateKey);
            }
            Value::Object(members)
        }
        _ => Value::Number(String::from_utf8_lossy(reader.known_number_bytes(first)?).into_owned()),
    })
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

/// Appends `text` as a JSON string.
pub fn write_string(out: &mut String, text: &str) {
    out.push('"');
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        out.push_str(&rest[..at]);
        match rest.as_bytes()[at] {
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            byte @ (b'"' | b'\\') => out.extend(['\\', char::from(byte)]),
            control => _ = write!(out, "\\u{control:04x}"),
        }
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    out.push('"');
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
                for (at, item) in items.iter().enumerate() {
                    out.push_str(if at > 0 { "," } else { "" });
                    item.write(out);
                }
                out.push(']');
            }
            Self::Object(members) => {
                out.push('{');
                for (at, (key, member)) in members.iter().enumerate() {
                    out.push_str(if at > 0 { "," } else { "" });
                    write_string(out, key);
                    out.push(':');
                    member.write(out);
                }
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

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}
