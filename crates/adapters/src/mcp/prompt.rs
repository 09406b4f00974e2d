//! The result of `prompts/get`.

use shadowshield_core::json::Value;
use shadowshield_engine::{Rewritten, Text, ToolOutput};

pub(super) struct Prompt {
    result: Value,
    text: Text,
}

impl Prompt {
    pub fn new(mut result: Value) -> Self {
        Self { text: Text::new(texts(&mut result).map(|text| text.as_str())), result }
    }
}

impl ToolOutput for Prompt {
    type Replacement = Value;

    fn text(&self) -> &Text {
        &self.text
    }

    fn replace(&self, rewritten: Rewritten) -> Option<(Value, String)> {
        let (mut result, blocks) =
            (self.result.clone(), Rewritten { marker_apart: false, ..rewritten }.marked_blocks());
        texts(&mut result).zip(&blocks).for_each(|(text, block)| text.clone_from(block));
        Some((result, blocks.join("\n")))
    }
}

fn texts(result: &mut Value) -> impl Iterator<Item = &mut String> {
    let messages =
        if let Some(Value::Array(messages)) = result.get_mut("messages") { &mut messages[..] } else { &mut [] };
    messages.iter_mut().filter_map(|message| match message.get_mut("content")?.get_mut("text")? {
        Value::String(text) => Some(text),
        _ => None,
    })
}
