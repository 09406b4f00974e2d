//! `shadowshield_expand`, which the engine defines and answers.

use serde_json::Value;
use shadowshield_core::{json, marker};
use shadowshield_engine::{Timestamp, expand_tool};

use super::{Blocks, Invocation};

pub const NAME: &str = marker::EXPAND_TOOL;

pub fn definition() -> Value {
    let mut tool: Value = serde_json::from_str(&expand_tool().to_string()).unwrap_or_default();
    // Claude Code would spend a request on finding it. One loaded copy serves for every proxy's handles.
    tool["_meta"] = serde_json::json!({"anthropic/alwaysLoad": true});
    tool
}

pub fn run(call: Invocation) -> Blocks {
    let arguments = json::parse(&Value::Object(call.arguments).to_string())?;
    Ok(call.engine.expand_call(&arguments, &call.origin, Timestamp::now())?)
}
