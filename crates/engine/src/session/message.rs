//! JSON-RPC envelopes, and the results that ShadowShield makes up itself.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;
use shadowshield_core::json::{self, Value};

/// What routing needs of a message. Reading it builds nothing, and works at any depth of nesting.
pub(super) struct Envelope {
    pub id: Option<Value>,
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
        Some(Self { id: id.and_then(|id| json::parse(id.get()).ok()), method })
    }
}

/// Whether a line that has no envelope might still be read as a message by the other side.
pub(super) fn may_be_message(line: &[u8]) -> bool {
    memchr::memmem::find(line, b"\"jsonrpc\"").is_some()
}

/// A task may write at any time, and an answer may depend on the roots or on what the user or a model was asked.
pub(super) fn outdates_replays(method: &str) -> bool {
    ["tasks/", "notifications/tasks", "notifications/roots/", "elicitation/", "sampling/"]
        .iter()
        .any(|family| method.starts_with(family))
}

pub(super) fn parse(line: &[u8]) -> Option<Value> {
    json::parse(str::from_utf8(line).ok()?).ok()
}

pub(super) fn split_batch(line: &[u8]) -> Option<Vec<&[u8]>> {
    line.trim_ascii_start().starts_with(b"[").then_some(())?;
    let messages: Vec<&RawValue> = serde_json::from_slice(line).ok()?;
    // One level only: a batch within a batch is not a message.
    let flat = messages.iter().all(|message| !message.get().starts_with('['));
    flat.then(|| messages.into_iter().map(|message| message.get().as_bytes()).collect())
}

pub(super) fn join_batch(messages: &[Vec<u8>]) -> Option<Vec<u8>> {
    (!messages.is_empty()).then(|| [b"[".as_slice(), &messages.join(&b','), b"]"].concat())
}

pub(super) fn bytes(message: &Value) -> Vec<u8> {
    let mut line = String::new();
    message.write(&mut line);
    line.into_bytes()
}

pub(super) fn response(id: &Value, result: Value) -> Vec<u8> {
    bytes(&Value::object([("jsonrpc", "2.0".into()), ("id", id.clone()), ("result", result)]))
}

pub(super) fn error_response(id: &Value, reason: String) -> Vec<u8> {
    const INVALID_PARAMS: &str = "-32602";
    let error = Value::object([("code", Value::Number(INVALID_PARAMS.into())), ("message", reason.into())]);
    bytes(&Value::object([("jsonrpc", "2.0".into()), ("id", id.clone()), ("error", error)]))
}

pub(super) fn text_block(text: String) -> Value {
    Value::object([("type", "text".into()), ("text", text.into())])
}

/// Whether a request is of the stateless protocol, whose results name their type.
pub(super) fn is_stateless(params: &Value) -> bool {
    params.get("_meta").is_some_and(|meta| meta.get("io.modelcontextprotocol/protocolVersion").is_some())
}

pub(super) fn tool_result(outcome: Result<Vec<String>, String>, stateless: bool) -> Value {
    let failed = outcome.is_err();
    let texts = outcome.unwrap_or_else(|error| vec![error]);
    let mut result = Value::object([("content", Value::Array(texts.into_iter().map(text_block).collect()))]);
    if failed {
        result.set("isError", Value::Bool(true));
    }
    if stateless {
        result.set("resultType", "complete".into());
    }
    result
}
