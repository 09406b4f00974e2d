//! The output of OpenCode's `read`, whose lines it numbers as `12: text`.

use shadowshield_engine::{Rewritten, Text, ToolOutput, pointer_lines};

const CONTENT: &str = "<type>file</type>\n<content>\n";

/// A file's lines, between OpenCode's own words, which stay.
pub(super) struct FileRead<'a> {
    head: &'a str,
    numbered: &'a str,
    tail: &'a str,
    first_number: usize,
    text: Text,
}

impl<'a> FileRead<'a> {
    /// `None` for a folder, an image or an empty file.
    pub fn new(shown: &'a str) -> Option<Self> {
        let (head, rest) = shown.split_at(shown.find(CONTENT)? + CONTENT.len());
        // Even a blank line has its number.
        let (numbered, tail) = rest.split_at(rest.find("\n\n")?);
        let lines = numbered.split('\n').map(split_number).collect::<Option<Vec<_>>>()?;
        let first_number = lines.first()?.0;
        if lines.iter().zip(first_number..).any(|((number, _), expected)| *number != expected) {
            return None;
        }
        let text = Text::new([&*lines.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n")]);
        Some(Self { head, numbered, tail, first_number, text })
    }
}

impl ToolOutput for FileRead<'_> {
    type Replacement = String;

    fn text(&self) -> &Text {
        &self.text
    }

    fn replace(&self, rewritten: Rewritten) -> Option<(String, String)> {
        let padded = rewritten.blocks.join("\n");
        // The blank lines round a pointer keep the numbers true, and need not be shown.
        let omitted: Vec<_> = padded.lines().filter_map(pointer_lines).collect();
        let is_padding = |line: &str, number| line.is_empty() && omitted.iter().any(|range| range.contains(&number));
        let mut lines = Vec::new();
        for (line, number) in padded.split('\n').zip(self.first_number..).filter(|_| !padded.is_empty()) {
            if pointer_lines(line).is_some() {
                lines.push(format!("{number}: {}", line.replacen("blanked here", "omitted", 1)));
            } else if !is_padding(line, number) {
                lines.push(format!("{number}: {line}"));
            }
        }
        lines.extend(rewritten.marker.map(String::from));
        let shown = lines.join("\n");
        Some(([self.head, &shown, self.tail].concat(), shown))
    }

    fn shown(&self) -> &str {
        self.numbered
    }

    fn first_line_number(&self) -> Option<usize> {
        Some(self.first_number)
    }
}

/// What `read` showed, numbered as by `cat -n`, which is how the engine knows a source's numbers.
pub(super) fn with_tabs(shown: &str) -> String {
    let line = |line| split_number(line).map_or_else(|| line.into(), |(number, text)| format!("{number}\t{text}"));
    shown.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

fn split_number(line: &str) -> Option<(usize, &str)> {
    let (number, text) = line.split_once(": ")?;
    Some((number.parse::<u32>().ok()? as usize, text))
}
