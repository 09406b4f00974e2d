//! The responses of Claude Code's own tools. A replacement that has another shape is ignored.

use shadowshield_core::json::Value;
use shadowshield_engine::{Rewritten, Text, ToolOutput};

/// A response whose texts are some of its members.
pub(super) struct Fields<'a> {
    response: &'a Value,
    keys: &'static [&'static str],
    text: Text,
}

impl<'a> Fields<'a> {
    /// `texts` are those under the first of the `keys`.
    pub fn new<'t>(
        response: &'a Value,
        keys: &'static [&'static str],
        texts: impl IntoIterator<Item = &'t str>,
    ) -> Self {
        Self { response, keys, text: Text::new(texts) }
    }
}

impl ToolOutput for Fields<'_> {
    type Replacement = Value;

    fn text(&self) -> &Text {
        &self.text
    }

    fn replace(&self, rewritten: Rewritten) -> Option<(Value, String)> {
        let marker_apart = rewritten.marker_apart && rewritten.blocks.len() < self.keys.len();
        let blocks = Rewritten { marker_apart, ..rewritten }.marked_blocks();
        // With these, the client would show its preview of the original.
        let members = self.response.members().iter().filter(|(key, _)| !key.starts_with("persisted"));
        let mut replacement = Value::Object(members.cloned().collect());
        for (at, key) in self.keys.iter().enumerate() {
            replacement.set(key, blocks.get(at).map_or("", String::as_str).into());
        }
        Some((replacement, blocks.join("\n")))
    }
}
