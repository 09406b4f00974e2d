//! A config file's text with its tree. Each edit splices the text and parses it again, so every other byte stays.

mod insert;
mod remove;
mod syntax;
mod tree;

use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use syntax::Format;
pub use tree::{Kind, Node, Span};

use crate::Error;

const BOM: &str = "\u{feff}";
/// Under this key, Claude Code keeps settings for single folders.
const PROJECTS: &str = "projects";

/// The keys and indexes that lead to a node.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct KeyPath(Vec<String>);

impl KeyPath {
    pub fn top(key: &str) -> Self {
        Self::default().join(key)
    }

    pub fn join(&self, key: impl ToString) -> Self {
        Self([self.0.as_slice(), &[key.to_string()]].concat())
    }

    /// The folder, if this leads into the settings for one.
    pub fn project(&self) -> Option<&str> {
        self.0.get(1).filter(|_| self.0[0] == PROJECTS).map(String::as_str)
    }

    fn split(&self) -> Result<(Self, &str), Error> {
        let (key, parent) = self.0.split_last().ok_or(Error::Layout)?;
        Ok((Self(parent.to_vec()), key))
    }
}

#[derive(Clone)]
pub struct Document {
    pub format: Format,
    bom: bool,
    text: String,
    root: Node,
}

impl Document {
    pub fn parse(content: &str, format: Format) -> Result<Self, Error> {
        let text = content.strip_prefix(BOM).unwrap_or(content);
        let root = match format {
            Format::Json => tree::parse_json(text)?,
            Format::Toml => tree::parse_toml(text)?,
        };
        Ok(Self { format, bom: content.starts_with(BOM), text: text.to_owned(), root })
    }

    /// What goes in the file.
    pub fn content(&self) -> String {
        [if self.bom { BOM } else { "" }, &self.text].concat()
    }

    /// What the spans refer to.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn root(&self) -> &Node {
        &self.root
    }

    pub fn get(&self, path: &KeyPath) -> Option<&Node> {
        path.0.iter().try_fold(&self.root, |node, key| node.get(key))
    }

    pub fn node(&self, path: &KeyPath) -> Result<&Node, Error> {
        self.get(path).ok_or(Error::Layout)
    }

    pub fn items(&self, path: &KeyPath) -> &[Node] {
        self.get(path).map_or(&[], |node| &node.children)
    }

    /// The maps with this key: at the top, and in each project's settings.
    pub fn sections(&self, key: &str) -> Vec<(KeyPath, &Node)> {
        let nested = self.root.items(PROJECTS).iter().map(|it| KeyPath::top(PROJECTS).join(&it.key).join(key));
        let section = |path| self.get(&path).filter(|node| node.is_map()).map(|node| (path, node));
        [KeyPath::top(key)].into_iter().chain(nested).filter_map(section).collect()
    }

    /// The content with other strings for some values, and other comments. `spans` lists every key and scalar.
    pub fn rewritten(&self, mut spans: Vec<(Span, Option<String>)>, comment: impl Fn(&str) -> String) -> String {
        spans.sort_by_key(|(span, _)| span.start);
        let text = &self.text;
        let (mut content, mut done) = (String::from(if self.bom { BOM } else { "" }), 0);
        for (span, replacement) in spans.into_iter().chain([(text.len()..text.len(), None)]) {
            // Between keys and values are only punctuation and comments.
            let mut gap = &text[done.min(span.start)..span.start];
            while let Some(next) = gap.chars().next() {
                let length = self.format.comment(gap);
                match length {
                    Some(length) => content += &comment(&gap[..length]),
                    None => content.push(next),
                }
                gap = &gap[length.unwrap_or(next.len_utf8())..];
            }
            content += &replacement.map_or_else(|| text[span.clone()].to_owned(), |it| Value::from(it).to_string());
            done = span.end;
        }
        content
    }

    /// The value as the file spells it.
    pub fn spelling(&self, path: &KeyPath) -> Result<String, Error> {
        Ok(self.text[self.node(path)?.span.clone()].to_owned())
    }

    pub fn respell(&mut self, path: &KeyPath, spelling: String) -> Result<(), Error> {
        self.splice(vec![(self.node(path)?.span.clone(), spelling)])
    }

    /// Replaces a string, unless it is right already.
    pub fn set(&mut self, path: &KeyPath, text: &str) -> Result<(), Error> {
        if self.node(path)?.text == text { Ok(()) } else { self.respell(path, Value::from(text).to_string()) }
    }

    pub fn rename(&mut self, path: &KeyPath, key: &str) -> Result<(), Error> {
        let span = self.node(path)?.key_span.clone().ok_or(Error::Layout)?;
        // Quotes that TOML does not need stay, so that renaming back gives the same bytes.
        let style = if self.text[span.clone()].starts_with('"') { Format::Json } else { self.format };
        self.splice(vec![(span, style.key(key))])
    }

    /// Fails with the line if the path holds something other than a map.
    pub fn require_map(&self, path: &KeyPath) -> Result<(), Error> {
        self.require(path, Node::is_map, "an object")
    }

    pub fn require_list(&self, path: &KeyPath) -> Result<(), Error> {
        self.require(path, |node| node.kind == Kind::List, "a list")
    }

    fn require(&self, path: &KeyPath, fits: fn(&Node) -> bool, what: &str) -> Result<(), Error> {
        match self.get(path).filter(|node| !fits(node)) {
            Some(node) => Err(Error::at(&self.text, node.start(), format!("\"{}\" is not {what}", node.key))),
            None => Ok(()),
        }
    }

    /// Applies edits that are in the order of the text and do not overlap.
    fn splice(&mut self, edits: Vec<(Span, String)>) -> Result<(), Error> {
        let mut text = self.text.clone();
        for (span, replacement) in edits.into_iter().rev() {
            text.replace_range(span, &replacement);
        }
        *self = Self { bom: self.bom, ..Self::parse(&text, self.format).map_err(|_| Error::Layout)? };
        Ok(())
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find(['\r', '\n']).map_or(self.text.len(), |length| offset + length)
    }

    /// The whitespace that ends at `offset`.
    fn space_before(&self, offset: usize) -> Span {
        self.text[..offset].trim_end().len()..offset
    }

    fn starts_line(&self, offset: usize) -> bool {
        self.text[self.space_before(offset)].contains('\n')
    }
}
