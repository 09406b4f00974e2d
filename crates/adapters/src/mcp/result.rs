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
    reader: Reader,
    /// What the model gets, where that is not just the text.
    shown: Option<String>,
    is_app: bool,
    /// The structured part may go, since `text` carries all of it.
    unwraps: bool,
    /// A string in the structured part that equals the text may be rewritten along with it.
    may_mirror: bool,
}

impl ToolResult {
    pub fn new(result: Value, profile: Profile, tool: Tool) -> Self {
        let reader = profile.reader;
        let structured = structured_for_model(&result, reader);
        let may_go = (tool.schemaless || reader == Reader::StructuredUnchecked) && !tool.is_app;
        let unwraps = structured.is_some() && is_only_text(&result) && may_go;
        let texts: Vec<_> = blocks(&result).iter().filter_map(text_of).collect();
        let rest = structured.filter(|_| unwraps).and_then(|structured| not_in_texts(structured, &texts));
        Self {
            text: Text::new(texts.into_iter().chain(rest.as_deref())),
            reader,
            shown: beyond_text(&result, reader),
            is_app: tool.is_app,
            unwraps,
            may_mirror: !tool.restricts_strings && !tool.is_app,
            result,
        }
    }

    /// The result with `texts` in its text blocks, in order. Other blocks keep their places.
    fn with_texts(&self, texts: impl IntoIterator<Item = String>) -> Value {
        // The one client that shows both parts puts nothing between blocks.
        let separated = |(at, text): (usize, String)| {
            if at > 0 && self.reader == Reader::Both { format!("\n{text}") } else { text }
        };
        let mut texts = texts.into_iter().enumerate().map(separated);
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
        let joined = texts.join("\n");
        let mut result = self.with_texts(texts);
        if let Some(structured) = result.get_mut("structuredContent") {
            // A string that may be parsed cannot take the marker, and its reader would miss one that stands apart.
            let is_parsed = self.reader != Reader::Script || self.text.original().trim_start().starts_with(['{', '[']);
            let may_mirror = self.may_mirror && !(rewritten.marker_apart && rewritten.marker.is_some() && is_parsed);
            let mirrored = may_mirror && replace_strings(structured, self.text.original(), &joined);
            if !mirrored && self.reader != Reader::Both && structured_for_model(&result, self.reader).is_some() {
                return None;
            }
        }
        let shown = beyond_text(&result, self.reader).unwrap_or(joined);
        Some((result, shown))
    }

    fn shown(&self) -> &str {
        self.shown.as_deref().unwrap_or(self.text.original())
    }

    fn attachments(&self) -> String {
        blocks(&self.result).iter().filter_map(|block| block.get("resource")?.text("text")).collect()
    }

    fn skip(&self) -> Option<SkipReason> {
        let texts = blocks(&self.result).iter().filter(|block| text_of(block).is_some());
        let mut audiences = texts.map(|block| block.pointer("/annotations/audience"));
        if self.result.text("resultType").is_some_and(|kind| kind != "complete") || self.result.get("task").is_some() {
            Some(SkipReason::NotFinished)
        } else if self.is_app && !(self.reader == Reader::Text && structured_part(&self.result).is_some()) {
            // An App's text is for the model alone only where its page has the structured part to read.
            Some(SkipReason::App)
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
        (!self.is_app).then(|| self.result.to_string())
    }
}

fn structured_part(result: &Value) -> Option<&Value> {
    result.get("structuredContent").filter(|structured| **structured != Value::Null)
}

/// The structured part, if the client itself shows it to the model.
fn structured_for_model(result: &Value, reader: Reader) -> Option<&Value> {
    structured_part(result).filter(|_| match reader {
        Reader::Structured => !result.flag("isError"),
        Reader::StructuredUnchecked | Reader::Both => true,
        Reader::Text | Reader::Script | Reader::Pipe | Reader::Unknown => false,
    })
}

/// What the model gets of a result, where that is not just its text.
fn beyond_text(result: &Value, reader: Reader) -> Option<String> {
    if reader == Reader::Script && is_only_text(result) {
        let printed = result.members().iter().filter(|(key, _)| !matches!(key.as_str(), "_meta" | "resultType"));
        return Some(Value::Object(printed.cloned().collect()).to_string());
    }
    let text: String = blocks(result).iter().filter(|_| reader == Reader::Both).filter_map(text_of).collect();
    let Some(structured) = structured_for_model(result, reader).map(Value::to_string) else {
        // The client that shows both parts minifies a text that is JSON and stands alone.
        return json::parse(&text).ok().map(|value| value.to_string());
    };
    Some(if text.is_empty() || text == structured { structured } else { format!("{text}\n\n{structured}") })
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
