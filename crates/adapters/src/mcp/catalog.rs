//! What the server's tool list says, and the list that the client gets.

use std::collections::HashMap;

use shadowshield_core::json::Value;
use shadowshield_core::marker::EXPAND_TOOL;
use shadowshield_core::tools;

/// What is known of a tool. Of one that was never listed: nothing, so it may write.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tool {
    pub read_only: bool,
    /// An MCP App, whose results a page reads.
    pub is_app: bool,
    /// The client got the tool from this process without an `outputSchema`.
    pub schemaless: bool,
    /// Its `outputSchema` restricts strings, so a rewritten one might break it.
    pub restricts_strings: bool,
    /// The tool's own cap in Claude Code.
    pub max_chars: Option<usize>,
}

#[derive(Default)]
pub(super) struct Catalog {
    tools: HashMap<String, Tool>,
    /// The definitions, kept only when the client does not get them.
    pub hidden: Vec<Value>,
    /// The client got a list without `shadowshield_expand`, so no handle may be sent to it.
    pub untouched: bool,
    /// The client shows no App's page, so such a tool is like any other.
    pub without_pages: bool,
}

impl Catalog {
    pub fn get(&self, name: &str) -> Option<Tool> {
        self.tools.get(name).copied()
    }

    /// Whether the tool has an MCP App that this client may show.
    pub fn has_page(&self, definition: &Value) -> bool {
        const POINTERS: [&str; 2] = ["/_meta/ui/resourceUri", "/_meta/ui~1resourceUri"];
        !self.without_pages && POINTERS.iter().any(|pointer| definition.pointer(pointer).is_some())
    }

    /// The server's tools changed, and a read-only one may now write.
    pub fn outdate(&mut self) {
        self.tools.values_mut().for_each(|tool| tool.read_only = false);
        self.hidden.clear();
    }

    /// Notes a tool as the server defines it. `loses_schema` says that the client will not get its `outputSchema`.
    pub fn learn(&mut self, definition: &Value, loses_schema: bool) {
        const STRING_KEYWORDS: &[&str] =
            &["pattern", "format", "enum", "const", "minLength", "maxLength", "contentMediaType"];
        let Some(name) = definition.text("name") else { return };
        let schema = definition.get("outputSchema").map(Value::to_string);
        let max_chars = definition.get("_meta").and_then(|meta| meta.get("anthropic/maxResultSizeChars"));
        let tool = Tool {
            read_only: definition.pointer("/annotations/readOnlyHint") == Some(&Value::Bool(true)),
            is_app: self.has_page(definition),
            schemaless: loses_schema || schema.is_none(),
            restricts_strings: !loses_schema
                && schema
                    .is_some_and(|schema| STRING_KEYWORDS.iter().any(|key| schema.contains(&format!("\"{key}\":")))),
            max_chars: max_chars.and_then(|chars| chars.to_string().parse().ok()),
        };
        self.tools.insert(name.into(), tool);
    }

    /// Notes a tool and makes it what the client gets. Returns whether it changed.
    pub fn offer(&mut self, definition: &mut Value, remove_schema: bool) -> bool {
        let remove_schema = remove_schema && !self.has_page(definition) && !may_be_task(definition);
        self.learn(definition, remove_schema);
        let removed = remove_schema && definition.remove("outputSchema").is_some();
        (!is_expand(definition) && tools::slim(definition)) || removed
    }
}

pub(super) fn is_expand(definition: &Value) -> bool {
    definition.text("name") == Some(EXPAND_TOOL)
}

/// An MCP App can have tools that only its page may call.
pub(super) fn is_for_model(definition: &Value) -> bool {
    definition.pointer("/_meta/ui/visibility").is_none_or(|audiences| audiences.items().contains(&"model".into()))
}

/// A task's result comes back by another method, untouched.
pub(super) fn may_be_task(definition: &Value) -> bool {
    definition.pointer("/execution/taskSupport").and_then(Value::as_str) == Some("required")
}
