//! Adds to a document in the style of what is around it.

use serde_json::{Value, json};

use super::syntax::block;
use super::{Document, Format, KeyPath, Kind, Node};
use crate::Error;

impl Document {
    /// Adds a member at the end of its map, and makes the maps above it if they are missing.
    pub fn add(&mut self, path: &KeyPath, value: &Value) -> Result<(), Error> {
        let (parent, key) = path.split()?;
        let nearest = (0..path.0.len()).rev().find_map(|depth| self.get(&KeyPath(path.0[..depth].to_vec())));
        let between_braces = nearest.is_some_and(|node| node.kind == Kind::Braces);
        match (self.get(&parent), self.format) {
            (Some(map), _) if between_braces => self.splice(self.appended(map, Some(key), value)),
            (None, _) if between_braces => self.add(&parent, &json!({ key: value })),
            (_, Format::Json) => {
                self.append_lines(&["{}".to_owned()])?;
                self.add(path, value)
            }
            (_, Format::Toml) if value.is_object() => self.add_section(path, value),
            (map, Format::Toml) => {
                let last = map.and_then(|map| map.children.last()).ok_or(Error::Layout)?;
                self.add_after(&parent.join(&last.key), key, value)
            }
        }
    }

    /// Adds an element at the end of a list, which is made if it is missing.
    pub fn push(&mut self, path: &KeyPath, value: &Value) -> Result<(), Error> {
        match self.get(path) {
            Some(list) => self.splice(self.appended(list, None, value)),
            None => self.add(path, &json!([value])),
        }
    }

    /// Adds a member on one line, right after its sibling.
    pub fn add_after(&mut self, sibling: &KeyPath, key: &str, value: &Value) -> Result<(), Error> {
        let (map, sibling) = (self.node(&sibling.split()?.0)?, self.node(sibling)?);
        let member = self.format.member(key, &self.format.inline(value));
        let (at, text) = if map.kind == Kind::Braces {
            (sibling.span.end, format!("{}{member}", self.separator(sibling)))
        } else {
            // What precedes a TOML key on its line is its indent, and the start of a dotted key.
            let lead = &self.text[self.line_start(sibling.start())..sibling.start()];
            (self.line_end(sibling.span.end), format!("{}{lead}{member}", self.newline()))
        };
        self.splice(vec![(at..at, text)])
    }

    /// Puts elements, already spelled, at the start of a list.
    pub fn prepend(&mut self, path: &KeyPath, spellings: &[String]) -> Result<(), Error> {
        let list = self.node(path)?;
        let (at, separator) = match list.children.first() {
            Some(first) => (first.start(), self.separator(first)),
            None => (list.span.start + 1, String::new()),
        };
        self.splice(vec![(at..at, spellings.join(", ") + &separator)])
    }

    fn appended(&self, container: &Node, key: Option<&str>, value: &Value) -> Vec<(super::Span, String)> {
        let spell = |value: String| key.map_or(value.clone(), |key| self.format.member(key, &value));
        // After any comment that follows the last member, so that the comment stays with it.
        let space = self.space_before(container.span.end - 1);
        let closes_on_own_line = self.starts_line(space.end);
        let (outer, step) = (self.line_break(container.span.start), self.indent_step());
        let last = container.children.last();
        let line = match last {
            Some(last) if self.starts_line(last.start()) => self.line_break(last.start()),
            _ => format!("{outer}{step}"),
        };
        let mut text = match self.format {
            Format::Json if closes_on_own_line || last.is_none() => {
                format!("{line}{}", spell(block(value, &line, step)))
            }
            Format::Toml if closes_on_own_line => format!("{line}{}", spell(self.format.inline(value))),
            _ => format!(" {}", spell(self.format.inline(value))),
        };
        let mut edits = Vec::new();
        match last {
            Some(last) if self.format.comma_after(&self.text, last.span.end).is_some() => text.push(','),
            Some(last) => edits.push((last.span.end..last.span.end, ",".to_owned())),
            None if self.format == Format::Json && !closes_on_own_line => return vec![(space, text + &outer)],
            None => {}
        }
        edits.push((space.start..space.start, text));
        edits
    }

    fn add_section(&mut self, path: &KeyPath, value: &Value) -> Result<(), Error> {
        let toml = Format::Toml;
        let mut lines = if self.text.is_empty() { vec![] } else { vec![String::new()] };
        lines.push(format!("[{}]", path.0.iter().map(|key| toml.key(key)).collect::<Vec<_>>().join(".")));
        lines.extend(value.as_object().into_iter().flatten().map(|(key, value)| toml.member(key, &toml.inline(value))));
        self.append_lines(&lines)
    }

    /// A file without a final newline stays without one.
    fn append_lines(&mut self, lines: &[String]) -> Result<(), Error> {
        let (newline, end) = (self.newline(), self.text.len());
        let lines = lines.join(newline);
        let text = if end == 0 || self.text.ends_with('\n') { lines + newline } else { format!("{newline}{lines}") };
        self.splice(vec![(end..end, text)])
    }

    fn separator(&self, neighbour: &Node) -> String {
        let start = neighbour.start();
        format!(",{}", if self.starts_line(start) { self.line_break(start) } else { " ".to_owned() })
    }

    /// A newline and the indent of the line that holds `offset`.
    fn line_break(&self, offset: usize) -> String {
        format!("{}{}", self.newline(), self.indent(offset))
    }

    fn indent(&self, offset: usize) -> &str {
        let line = &self.text[self.line_start(offset)..offset];
        &line[..line.len() - line.trim_start().len()]
    }

    fn indent_step(&self) -> &str {
        let first = self.root.children.first().map(|first| self.indent(first.start()));
        first.filter(|indent| !indent.is_empty()).unwrap_or("  ")
    }
}
