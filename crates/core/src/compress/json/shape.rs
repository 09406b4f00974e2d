//! Tells lists of records from single objects, and the kinds of list apart.

use super::conventions::*;
use crate::json::Value;

type Members = [(String, Value)];

pub fn has_key(members: &Members, words: &[&str]) -> bool {
    members.iter().any(|(key, _)| Word::of(key).is(words))
}

/// Whether the object stands for a thing, rather than wrapping a reply.
pub fn has_identity(members: &Members) -> bool {
    let names = |members: &Members| {
        members.iter().any(|(key, value)| {
            let word = Word::of(key);
            matches!(value, Value::String(_) | Value::Number(_)) && (word.is(IDS) || word.is(NAMES))
        })
    };
    let is_rpc_reply = members.iter().any(|(key, _)| key == "jsonrpc");
    !is_rpc_reply && (names(members) || members.iter().any(|(key, value)| key == "metadata" && names(value.members())))
}

pub fn are_records(items: &[Value]) -> bool {
    !items.is_empty() && items.iter().all(|item| matches!(item, Value::Object(_)))
}

/// What an object that is no record says about the values in it.
#[derive(Clone, Copy)]
pub struct Envelope {
    /// It tells of pages or has one member only, so any list in it is the payload.
    wraps_anything: bool,
    pub holds_query_rows: bool,
}

impl Envelope {
    pub fn of(members: &Members) -> Option<Self> {
        (!has_identity(members)).then(|| Self {
            wraps_anything: members.len() == 1 || members.iter().any(|(key, _)| Word::of(key).is_paging()),
            holds_query_rows: has_key(members, QUERY_ENVELOPES),
        })
    }

    pub fn may_wrap(self, key: &str) -> bool {
        self.wraps_anything || Word::of(key).is(PAYLOADS)
    }

    /// Whether a blank member is news: a null cursor marks the last page, and an empty list says that nothing was found.
    pub fn answers_with(self, key: &str, blank: &Value) -> bool {
        Word::of(key).is_paging() || self.may_wrap(key) && matches!(blank, Value::Array(_))
    }

    /// Whether the member is what was asked for, or leads to it.
    pub fn is_payload(self, key: &str, value: &Value) -> bool {
        let inner = || {
            Self::of(value.members())
                .is_some_and(|inner| value.members().iter().any(|(key, value)| inner.is_payload(key, value)))
        };
        self.may_wrap(key)
            && match value {
                Value::Array(items) => items.is_empty() || are_records(items),
                Value::Object(_) => Word::of(key).is(PAYLOADS) || inner(),
                _ => false,
            }
    }
}

/// Whether records look like a query's rows: flat, all with the same columns, and without an API's own links.
pub fn are_query_rows(records: &[Value]) -> bool {
    let columns = records.first().map_or(&[][..], Value::members);
    let is_row = |record: &Value| {
        let cells = record.members();
        cells.len() == columns.len()
            && cells
                .iter()
                .zip(columns)
                .all(|((key, cell), (column, _))| key == column && !matches!(cell, Value::Array(_) | Value::Object(_)))
    };
    let is_from_api =
        has_key(columns, &["htmlurl", "self"]) || has_key(columns, &["nodeid"]) && has_key(columns, &["url"]);
    !is_from_api && records.iter().all(is_row)
}

/// Whether the object is something that someone said: a text and an author, but no title.
pub fn is_message(members: &Members) -> bool {
    has_key(members, MESSAGE_TEXTS) && has_key(members, AUTHORS) && !has_key(members, HEADINGS)
}

/// Whether the text under `key` is code or a file, going by the key and by whether its record describes a file.
pub fn holds_code(key: &str, describes_file: bool) -> bool {
    let word = Word::of(key);
    word.ends_with(CODE_ENDINGS) || describes_file && word.is(CONTENT_KEYS) || is_file_name(key)
}

/// Whether the record has a path or the like, or a name such as `main.rs`.
pub fn describes_file(members: &Members) -> bool {
    has_key(members, FILE_KEYS)
        || members.iter().any(|(key, value)| key == "name" && value.as_str().is_some_and(is_file_name))
}

pub fn is_file_name(key: &str) -> bool {
    key.rsplit_once('.').is_some_and(|(_, extension)| {
        (1..=4).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    })
}
