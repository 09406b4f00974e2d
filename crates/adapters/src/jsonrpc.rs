//! JSON-RPC messages, read one level deep so that whatever is only passed on keeps its bytes.

use std::borrow::Cow;
use std::fmt;

use derive_more::Display;
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

/// An object whose members stay in order and unparsed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Object(IndexMap<String, Box<RawValue>>);

impl Object {
    pub fn parse(json: &str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    /// The messages on a line: one, or those of a batch.
    pub fn messages(line: &[u8]) -> Vec<Self> {
        let line = String::from_utf8_lossy(line);
        Self::parse(&line).map_or_else(|| serde_json::from_str(&line).unwrap_or_default(), |message| vec![message])
    }

    /// The JSON text under `key`. A null counts as missing.
    pub fn raw(&self, key: &str) -> Option<&RawValue> {
        self.0.get(key).map(|value| &**value).filter(|value| value.get() != "null")
    }

    pub fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)
    }

    /// The object under `key`, or an empty one.
    pub fn object(&self, key: &str) -> Self {
        self.get(key).unwrap_or_default()
    }

    /// The request id or progress token under `key`.
    pub fn id(&self, key: &str) -> Option<Id> {
        self.raw(key).map(Id::new)
    }

    /// Replaces a member in place, or adds it at the end.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.0.insert(key.to_owned(), to_raw_value(&value).expect("only JSON values are stored"));
        self
    }

    pub fn without(mut self, key: &str) -> Self {
        self.0.shift_remove(key);
        self
    }

    /// The members with these keys, in this order.
    pub fn only(&self, keys: &[&str]) -> Self {
        Self(keys.iter().filter_map(|&key| Some((key.into(), self.raw(key)?.to_owned()))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Changes the object under `key`.
    pub fn edit(self, key: &str, change: impl FnOnce(Self) -> Self) -> Self {
        let changed = change(self.object(key));
        self.with(key, changed)
    }
}

impl fmt::Display for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// A JSON-RPC id, as JSON text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub struct Id(String);

impl Id {
    /// A peer may echo a string with other escapes than it was sent with.
    fn new(json: &RawValue) -> Self {
        let text = serde_json::from_str::<String>(json.get());
        Self(text.map_or_else(|_| json.get().to_owned(), |text| serde_json::Value::from(text).to_string()))
    }

    /// Reads what [`Display`](fmt::Display) wrote.
    pub fn parse(json: &str) -> Option<Self> {
        serde_json::from_str(json).ok().map(Self::new)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::from_string(self.0.clone()).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

/// What routing needs of a message. Reading it copies nothing else, and works at any depth of nesting.
pub struct Envelope {
    pub id: Option<Id>,
    pub method: Option<String>,
}

impl Envelope {
    /// The other side reads a line that is not UTF-8 as best it can, so its id still counts.
    pub fn of(line: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Fields<'a> {
            #[serde(borrow)]
            id: Option<&'a RawValue>,
            method: Option<String>,
        }
        let text = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from);
        let Fields { id, method } = serde_json::from_str(&text).ok()?;
        Some(Self { id: id.map(Id::new), method })
    }
}

/// The messages of a batch, or `None` if the line is none.
pub fn split_batch(line: &[u8]) -> Option<Vec<&[u8]>> {
    if !line.trim_ascii_start().starts_with(b"[") {
        return None;
    }
    let messages: Vec<&RawValue> = serde_json::from_slice(line).ok()?;
    // One level only: a batch within a batch is not a message.
    let flat = messages.iter().all(|message| !message.get().starts_with('['));
    flat.then(|| messages.into_iter().map(|message| message.get().as_bytes()).collect())
}

/// A batch of `messages`, or `None` if there are none.
pub fn join_batch(messages: &[Vec<u8>]) -> Option<Vec<u8>> {
    (!messages.is_empty()).then(|| [b"[".as_slice(), &messages.join(&b','), b"]"].concat())
}

pub const PARSE_ERROR: i64 = -32700;
pub const INVALID_REQUEST: i64 = -32600;
pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;
pub const INTERNAL_ERROR: i64 = -32603;

/// The `_meta` key that marks a request of the stateless protocol.
pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

/// An empty JSON-RPC message.
pub fn message() -> Object {
    Object::default().with("jsonrpc", "2.0")
}

/// A notification; with an `id` added, a request.
pub fn call(method: &str, params: impl Serialize) -> Object {
    message().with("method", method).with("params", params)
}

/// The `result` of an answer, or its `error`.
pub type Outcome = Result<Object, Object>;

pub fn outcome(answer: &Object) -> Outcome {
    if answer.has("error") { Err(answer.object("error")) } else { Ok(answer.object("result")) }
}

pub fn answer(id: impl Serialize, outcome: Outcome) -> Object {
    let message = message().with("id", id);
    match outcome {
        Ok(result) => message.with("result", result),
        Err(error) => message.with("error", error),
    }
}

/// An answer that is an error.
pub fn failure(id: impl Serialize, code: i64, text: &str) -> Object {
    answer(id, Err(error(code, text)))
}

/// The `error` member of an answer.
pub fn error(code: i64, text: &str) -> Object {
    Object::default().with("code", code).with("message", text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_that_are_not_touched_keep_their_bytes() {
        let object = Object::parse(r#"{"id":1,"result":{"n": 12345678901234567890123,"cut":"\ud83d"}}"#).unwrap();
        let expected = r#"{"id":"a","result":{"n": 12345678901234567890123,"cut":"\ud83d"}}"#;
        assert_eq!(object.with("id", "a").to_string(), expected);
    }

    #[test]
    fn ids_match_whatever_their_escapes_but_not_across_types() {
        let id = |json| Object::parse(json).unwrap().id("id");
        assert_eq!(id(r#"{"id":"\u00e9"}"#), id(r#"{"id":"é"}"#));
        assert_ne!(id(r#"{"id":"1"}"#), id(r#"{"id":1}"#));
        assert_eq!(id(r#"{"id":null}"#), None);
    }
}
