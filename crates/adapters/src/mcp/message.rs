//! MCP's messages as trees, and the results that ShadowShield makes up itself.

use shadowshield_core::json::{self, Value};

use crate::jsonrpc::{self, Id, Object, VERSION_KEY};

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

pub(super) fn bytes(message: &Value) -> Vec<u8> {
    let mut line = String::new();
    message.write(&mut line);
    line.into_bytes()
}

pub(super) fn response(id: &Id, result: &Value) -> Vec<u8> {
    jsonrpc::answer(id, Ok(Object::parse(&result.to_string()).unwrap_or_default())).to_string().into_bytes()
}

pub(crate) fn text_block(text: String) -> Value {
    Value::object([("type", "text".into()), ("text", text.into())])
}

/// Whether a request is of the stateless protocol, whose results name their type.
pub(super) fn is_stateless(params: &Value) -> bool {
    params.get("_meta").is_some_and(|meta| meta.get(VERSION_KEY).is_some())
}

pub(super) fn tool_result(texts: Result<Vec<String>, String>, stateless: bool) -> Value {
    let failed = texts.is_err();
    let texts = texts.unwrap_or_else(|error| vec![error]);
    let mut result = Value::object([("content", Value::Array(texts.into_iter().map(text_block).collect()))]);
    if failed {
        result.set("isError", Value::Bool(true));
    }
    if stateless {
        result.set("resultType", "complete".into());
    }
    result
}
