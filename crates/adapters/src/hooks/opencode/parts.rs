//! What OpenCode's model has, from the messages of its latest request.

use jiff::Timestamp;
use shadowshield_core::json::Value;
use shadowshield_core::tokens;
use shadowshield_engine::{Context, Exchange, Host, Transcript};

use super::read;
use crate::hooks::IMAGE_TOKENS;

/// The latest parts of a session's messages, oldest first.
#[derive(Debug)]
pub(super) struct Parts {
    pub session: String,
    pub parts: Value,
}

impl Transcript for Parts {
    fn name(&self) -> String {
        self.session.clone()
    }

    fn context(&self, _: &dyn Host, _: Option<&str>, now: Timestamp) -> Context {
        let mut context = Context::default();
        for part in self.parts.items() {
            match part.text("tool") {
                _ if part.flag("dropped") => context = Context::default(),
                Some(tool) => context.push(exchange(tool, part)),
                None => context.pass(part.text("text").map_or(0, tokens::estimate)),
            }
            context.pass(if part.flag("hasAttachment") { IMAGE_TOKENS } else { 0 });
        }
        context.as_of = Some(now);
        context
    }
}

/// It has no id, since some providers give every call the same one.
fn exchange(tool: &str, part: &Value) -> Exchange {
    let output = part.text("output").unwrap_or_default();
    Exchange {
        tool: tool.into(),
        arguments: part.get("args").cloned().unwrap_or_default(),
        shown: if tool == "read" { read::with_tabs(output) } else { output.into() },
        failed: part.flag("failed"),
        ..Exchange::default()
    }
}
