//! The responses of Claude Code's own tools. A replacement that has another shape is ignored.

use shadowshield_core::json::Value;
use shadowshield_engine::{Rewritten, Text, ToolOutput, pointer_lines};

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

/// The response of `Read`, whose lines the client numbers.
pub(super) struct FileRead<'a> {
    response: &'a Value,
    text: Text,
    start_line: usize,
    shown: String,
}

impl<'a> FileRead<'a> {
    /// `None` for an image, a notebook or a PDF.
    pub fn new(response: &'a Value) -> Option<Self> {
        let file = response.get("file").filter(|_| response.text("type") == Some("text"))?;
        let (content, start_line) =
            (file.text("content")?, file.get("startLine")?.to_string().parse::<u32>().ok()? as usize);
        Some(Self { response, text: Text::new([content]), start_line, shown: numbered(content, start_line) })
    }
}

impl ToolOutput for FileRead<'_> {
    type Replacement = Value;

    fn text(&self) -> &Text {
        &self.text
    }

    fn replace(&self, rewritten: Rewritten) -> Option<(Value, String)> {
        let padded = rewritten.marked_blocks().join("\n");
        // The blank lines before a pointer only keep the numbers true, and a later start does that for nothing.
        let points_from_start = |rest: &&str| pointer_lines(rest).is_some_and(|lines| *lines.start() == 1);
        let content = Some(padded.trim_start_matches('\n')).filter(points_from_start).unwrap_or(&padded);
        let start_line = self.start_line + padded.len() - content.len();
        let mut replacement = self.response.clone();
        let file = replacement.get_mut("file")?;
        file.set("content", content.into());
        file.set("startLine", Value::Number(start_line.to_string()));
        file.set("numLines", Value::Number(content.split('\n').count().to_string()));
        Some((replacement, numbered(content, start_line)))
    }

    fn shown(&self) -> &str {
        &self.shown
    }

    fn first_line_number(&self) -> Option<usize> {
        Some(self.start_line)
    }
}

fn numbered(content: &str, start_line: usize) -> String {
    let lines = content.split('\n').zip(start_line..).map(|(line, number)| format!("{number}\t{line}"));
    lines.collect::<Vec<_>>().join("\n")
}
