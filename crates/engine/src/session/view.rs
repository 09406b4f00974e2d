//! A tool result as the model sees it, and how a shorter form goes back into it.

use shadowshield_core::json::{self, Value};
use shadowshield_core::{digest, fingerprint, marker};

use super::call::Call;
use super::message::text_block;
use crate::profile::Reader;
use crate::shorten::Text;

pub(super) struct View {
    /// With a last block added for what only the structured part holds, if that is to go.
    result: Value,
    server_blocks: usize,
    pub text: Text,
    pub is_error: bool,
    pub only_text: bool,
    /// The client would show this JSON in place of the text.
    shown_structured: Option<String>,
    /// The structured part may go, since `text` carries all of it.
    pub unwraps: bool,
}

impl View {
    pub fn new(mut result: Value, call: &Call) -> Self {
        let (is_error, server_blocks) = (result.flag("isError"), blocks(&result).len());
        let only_text = blocks(&result).iter().all(|block| text_of(block).is_some());
        let structured = result.get("structuredContent").filter(|structured| **structured != Value::Null);
        let structured = structured.filter(|_| call.profile.reader == Reader::Structured && !is_error);
        let unwraps = structured.is_some() && only_text && call.tool.schemaless && call.rules.is_ok();
        let shown_structured = structured.map(Value::to_string);

        let texts: Vec<_> = blocks(&result).iter().filter_map(text_of).collect();
        if let Some(rest) = structured.filter(|_| unwraps).and_then(|structured| not_in_texts(structured, &texts)) {
            let content = blocks(&result).iter().cloned().chain([text_block(rest.to_string())]).collect();
            result.set("content", Value::Array(content));
        }
        let text = Text::new(blocks(&result).iter().filter_map(text_of));
        Self { result, server_blocks, text, is_error, only_text, shown_structured, unwraps }
    }

    /// The result as the server gave it.
    pub fn server_result(&self) -> Value {
        let mut result = self.result.clone();
        if let Some(Value::Array(content)) = result.get_mut("content") {
            content.truncate(self.server_blocks);
        }
        result
    }

    /// Whether this is a finished result, and not a request for input or a task's handle.
    pub fn is_complete(&self) -> bool {
        self.result.text("resultType").is_none_or(|kind| kind == "complete") && self.result.get("task").is_none()
    }

    /// Whether its texts are meant for different readers, so that no one block can stand for them.
    pub fn has_mixed_audiences(&self) -> bool {
        let texts = blocks(&self.result).iter().filter(|block| text_of(block).is_some());
        let mut audiences = texts.map(|block| block.pointer("/annotations/audience"));
        audiences.next().is_some_and(|first| audiences.any(|other| other != first))
    }

    /// What the model would get without ShadowShield, embedded resources aside.
    pub fn before(&self) -> &str {
        self.shown_structured.as_deref().unwrap_or(&self.text.original)
    }

    /// What a rewritten text has to beat.
    pub fn baseline(&self) -> &str {
        if self.unwraps { self.before() } else { &self.text.original }
    }

    /// The text of embedded resources, which is never rewritten but counts.
    pub fn resources(&self) -> String {
        blocks(&self.result).iter().filter_map(|block| block.get("resource")?.text("text")).collect()
    }

    /// Equal only for results that are equal in text and structure.
    pub fn digest(&self) -> u128 {
        let structured = self.result.get("structuredContent").map(Value::to_string).unwrap_or_default();
        digest(self.text.original.as_bytes()) ^ digest(structured.as_bytes()).rotate_left(1)
    }

    /// The result as text alone.
    pub fn unwrapped(&self) -> Value {
        let members = self.result.members().iter().filter(|(key, _)| key != "structuredContent");
        Value::Object(members.cloned().collect())
    }

    /// The result with `texts` in place of its own, and what the model then gets.
    /// `None` if that would not reach the model.
    pub fn rewritten(
        &self,
        texts: &[String],
        marker: Option<&str>,
        apart: bool,
        call: &Call,
    ) -> Option<(Value, String)> {
        let mut texts = texts.to_vec();
        match (marker, texts.pop()) {
            (Some(marker), Some(last)) if apart && !last.is_empty() => texts.extend([last, marker.into()]),
            (Some(marker), Some(last)) => texts.push(marker::append(last, marker)),
            (_, last) => texts.extend(last),
        }
        let mut shown = texts.join("\n");

        let mut texts = texts.into_iter();
        let mut content: Vec<_> = blocks(&self.result)
            .iter()
            .filter_map(|block| {
                let Some(_) = text_of(block) else { return Some(block.clone()) };
                let mut text = Some(texts.next()?.into());
                Some(with_member(block, "text", &mut text))
            })
            .collect();
        content.extend(texts.map(text_block));
        let mut result = with_member(&self.result, "content", &mut Some(Value::Array(content)));

        if self.unwraps {
            result.remove("structuredContent");
        } else if let Some(structured) = result.get_mut("structuredContent") {
            // A marker apart would not be in the string, so a reader of that alone would miss it.
            let may_mirror =
                call.profile.reader != Reader::Script && !call.tool.restricts_strings && !(apart && marker.is_some());
            let mirrored = may_mirror && replace_strings(structured, &self.text.original, &shown);
            if self.shown_structured.is_some() {
                shown = mirrored.then(|| structured.to_string())?;
            }
        }
        Some((result, shown))
    }
}

fn blocks(result: &Value) -> &[Value] {
    result.get("content").map(Value::items).unwrap_or_default()
}

fn text_of(block: &Value) -> Option<&str> {
    block.text("text").filter(|_| block.text("type") == Some("text"))
}

/// A copy of `object` with another value under `key`, which spares copying the old one.
fn with_member(object: &Value, key: &str, value: &mut Option<Value>) -> Value {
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

/// What only the structured part holds.
fn not_in_texts(structured: &Value, texts: &[&str]) -> Option<Value> {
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
        ([], _) => Some(structured.clone()),
        (_, rest) => (!rest.is_empty()).then_some(Value::Object(rest)),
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
