//! A tool result as the model sees it, and how a shorter form goes back into it.

use shadowshield_core::json::{self, Value};
use shadowshield_core::{digest, fingerprint};
use shadowshield_engine::{Profile, Reader, Rewritten, SkipReason, Text, ToolOutput};

use super::catalog::Tool;
use super::message::text_block;

/// The result of `tools/call`, whether it came by proxy or by hook.
pub(crate) struct ToolResult {
    result: Value,
    /// The text blocks, and after them what only the structured part holds, if that is to go.
    text: Text,
    /// The client would show this JSON in place of the text.
    shown_structured: Option<String>,
    /// The structured part may go, since `text` carries all of it.
    unwraps: bool,
    /// A string in the structured part that equals the text may be rewritten along with it.
    may_mirror: bool,
}

impl ToolResult {
    pub fn new(result: Value, profile: Profile, tool: Tool) -> Self {
        let structured = result.get("structuredContent").filter(|structured| **structured != Value::Null);
        let structured = structured.filter(|_| profile.reader == Reader::Structured && !result.flag("isError"));
        let unwraps = structured.is_some() && is_only_text(&result) && tool.schemaless;
        let texts: Vec<_> = blocks(&result).iter().filter_map(text_of).collect();
        let rest = structured.filter(|_| unwraps).and_then(|structured| not_in_texts(structured, &texts));
        Self {
            text: Text::new(texts.into_iter().chain(rest.as_deref())),
            shown_structured: structured.map(Value::to_string),
            unwraps,
            may_mirror: profile.reader != Reader::Script && !tool.restricts_strings,
            result,
        }
    }

    /// The result with `texts` in its text blocks, in order. Other blocks keep their places.
    fn with_texts(&self, texts: impl IntoIterator<Item = String>) -> Value {
        let mut texts = texts.into_iter();
        let refill = |block: &Value| match text_of(block) {
            Some(_) => Some(with_member(block, "text", texts.next()?.into())),
            None => Some(block.clone()),
        };
        let mut content: Vec<_> = blocks(&self.result).iter().filter_map(refill).collect();
        content.extend(texts.map(text_block));
        let others = self.result.members().iter().filter(|(key, _)| !(self.unwraps && key == "structuredContent"));
        let mut result =
            Value::object(others.map(|(key, old)| (&**key, if key == "content" { Value::Null } else { old.clone() })));
        result.set("content", Value::Array(content));
        result
    }
}

impl ToolOutput for ToolResult {
    type Replacement = Value;

    fn text(&self) -> &Text {
        &self.text
    }

    fn replace(&self, rewritten: Rewritten) -> Option<(Value, String)> {
        let texts = rewritten.marked_blocks();
        let mut shown = texts.join("\n");
        let mut result = self.with_texts(texts);
        if let Some(structured) = result.get_mut("structuredContent") {
            // A marker apart would not be in the string, so a reader of that alone would miss it.
            let may_mirror = self.may_mirror && !(rewritten.marker_apart && rewritten.marker.is_some());
            let mirrored = may_mirror && replace_strings(structured, self.text.original(), &shown);
            if self.shown_structured.is_some() {
                shown = mirrored.then(|| structured.to_string())?;
            }
        }
        Some((result, shown))
    }

    fn shown(&self) -> &str {
        self.shown_structured.as_deref().unwrap_or(self.text.original())
    }

    fn attachments(&self) -> String {
        blocks(&self.result).iter().filter_map(|block| block.get("resource")?.text("text")).collect()
    }

    fn skip(&self) -> Option<SkipReason> {
        let texts = blocks(&self.result).iter().filter(|block| text_of(block).is_some());
        let mut audiences = texts.map(|block| block.pointer("/annotations/audience"));
        if self.result.text("resultType").is_some_and(|kind| kind != "complete") || self.result.get("task").is_some() {
            Some(SkipReason::NotFinished)
        } else if audiences.next().is_some_and(|first| audiences.any(|other| other != first)) {
            Some(SkipReason::MixedAudiences)
        } else {
            None
        }
    }

    fn is_error(&self) -> bool {
        self.result.flag("isError")
    }

    fn digest(&self) -> Option<u128> {
        let structured = self.result.get("structuredContent").map(Value::to_string).unwrap_or_default();
        let both = digest(self.text.original().as_bytes()) ^ digest(structured.as_bytes()).rotate_left(1);
        is_only_text(&self.result).then_some(both)
    }

    fn text_alone(&self) -> Option<Value> {
        self.unwraps.then(|| self.with_texts(self.text.blocks().map(String::from)))
    }

    fn serialize(&self) -> Option<String> {
        Some(self.result.to_string())
    }
}

fn is_only_text(result: &Value) -> bool {
    blocks(result).iter().all(|block| text_of(block).is_some())
}

fn blocks(result: &Value) -> &[Value] {
    result.get("content").map(Value::items).unwrap_or_default()
}

fn text_of(block: &Value) -> Option<&str> {
    block.text("text").filter(|_| block.text("type") == Some("text"))
}

/// A copy of `object` with another value under `key`, which spares copying the old one.
fn with_member(object: &Value, key: &str, value: Value) -> Value {
    let mut value = Some(value);
    let copy =
        |(name, old): &(String, Value)| (name.clone(), value.take_if(|_| name == key).unwrap_or_else(|| old.clone()));
    Value::Object(object.members().iter().map(copy).collect())
}

/// Returns whether there was such a string.
fn replace_strings(value: &mut Value, old: &str, new: &str) -> bool {
    match value {
        Value::String(text) if text == old => {
            new.clone_into(text);
            true
        }
        Value::Array(items) => items.iter_mut().fold(false, |any, item| replace_strings(item, old, new) | any),
        Value::Object(members) => {
            members.iter_mut().fold(false, |any, (_, member)| replace_strings(member, old, new) | any)
        }
        _ => false,
    }
}

/// What only the structured part holds, as JSON.
fn not_in_texts(structured: &Value, texts: &[&str]) -> Option<String> {
    // In a list, so that key order does not count but `_meta` does.
    let canonical = |value: &Value| fingerprint("", "", &Value::Array(vec![value.clone()]));
    let parsed: Vec<_> = texts.iter().map(|text| std::cell::LazyCell::new(|| json::parse(text).ok())).collect();
    let is_block = |at: usize, value: &Value| match value {
        Value::String(text) => text == texts[at],
        _ => parsed[at].as_ref().is_some_and(|parsed| parsed == value || canonical(parsed) == canonical(value)),
    };
    let is_mirrored = |value: &Value| {
        let items = value.items();
        (texts.len() == 1 && is_block(0, value))
            || (!items.is_empty()
                && items.len() == texts.len()
                && items.iter().enumerate().all(|(at, item)| is_block(at, item)))
            || value.as_str().is_some_and(|text| texts.contains(&text))
    };
    if is_mirrored(structured) {
        return None;
    }
    let rest = structured.members().iter().filter(|(key, value)| needs_key(key, value) || !is_mirrored(value));
    match (structured.members(), rest.cloned().collect::<Vec<_>>()) {
        ([], _) => Some(structured.to_string()),
        (_, rest) => (!rest.is_empty()).then(|| Value::Object(rest).to_string()),
    }
}

/// A number, a flag or a few words mean little without their key, unless that only says "here is the answer".
fn needs_key(key: &str, value: &Value) -> bool {
    const WRAPPERS: &[&str] = &["result", "content", "text", "output"];
    const FEW_WORDS_BYTES: usize = 200;
    !WRAPPERS.contains(&key)
        && match value {
            Value::String(text) => text.len() < FEW_WORDS_BYTES,
            Value::Array(_) | Value::Object(_) => false,
            Value::Null | Value::Bool(_) | Value::Number(_) => true,
        }
}
