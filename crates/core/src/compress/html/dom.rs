//! A page's tree: linked nodes in one vector, so that every move takes constant time and nothing is dropped
//! recursively. Parsing stops at the limits, because the standard's algorithm is quadratic in depth.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};

use html5ever::tendril::TendrilSink;
use html5ever::{LocalName, ParseOpts};

use super::attributes::AttributeCounter;
use super::sink::Sink;

pub const MAX_BYTES: usize = 16 << 20;
pub const MAX_DEPTH: usize = 256;

/// A tree may take this many times the memory of the text read so far, plus [`SPARE_BYTES`].
const MOST_GROWTH: usize = 7;
const SPARE_BYTES: usize = 1 << 20;
/// The limits are checked after each piece of this size.
const PIECE_BYTES: usize = 2048;

#[derive(Default)]
pub struct Dom {
    pub nodes: Vec<NodeData>,
    pub attributes: Vec<(LocalName, Span)>,
    /// Of all text nodes and attributes.
    texts: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Id(NonZeroU32);

#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NodeKind {
    Html,
    Svg,
    Math,
    Text,
    /// `<?php … ?>` and its like, which the parser takes for comments.
    ServerCode,
    #[default]
    Other,
}

#[derive(Default)]
pub struct NodeData {
    pub kind: NodeKind,
    /// Empty but for elements.
    pub name: LocalName,
    /// A text's bytes, or an element's attributes.
    pub span: Span,
    pub has_content: bool,
    pub depth: u16,
    pub parent: Option<Id>,
    pub previous: Option<Id>,
    pub next: Option<Id>,
    pub first: Option<Id>,
    pub last: Option<Id>,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    dom: &'a Dom,
    data: &'a NodeData,
}

pub fn parse(page: &str) -> Option<Dom> {
    if page.len() > MAX_BYTES {
        return None;
    }
    let mut options = ParseOpts::default();
    // What is inside <noscript> is what a reader without scripts gets.
    options.tree_builder.scripting_enabled = false;
    let mut parser = html5ever::parse_document(Sink::new(), options);
    let (mut counter, mut counted) = (AttributeCounter::default(), 0);
    let (mut previous_start, mut start) = (0, 0);
    while start < page.len() {
        let end = page.floor_char_boundary(start + PIECE_BYTES);
        parser.process(page[start..end].into());
        let sink = &parser.tokenizer.sink.sink;
        // Misnested formatting is cloned into every block that follows it.
        let is_too_costly = sink.work.get() > end / 2 + PIECE_BYTES || sink.memory() > end * MOST_GROWTH + SPARE_BYTES;
        if sink.too_deep.get() || is_too_costly {
            return None;
        }
        if !sink.grew.take() {
            if counted < previous_start {
                (counter, counted) = (AttributeCounter::default(), previous_start);
            }
            if counter.overflows(&page[counted..end]) {
                return None;
            }
            counted = end;
        }
        (previous_start, start) = (start, end);
    }
    let mut dom = parser.finish();
    dom.mark_content();
    Some(dom)
}

impl Id {
    pub fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }
}

impl Span {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Index<Id> for Dom {
    type Output = NodeData;

    fn index(&self, id: Id) -> &NodeData {
        &self.nodes[id.0.get() as usize - 1]
    }
}

impl IndexMut<Id> for Dom {
    fn index_mut(&mut self, id: Id) -> &mut NodeData {
        &mut self.nodes[id.0.get() as usize - 1]
    }
}

impl Dom {
    pub fn root(&self) -> Node<'_> {
        self.node(Id::at(0))
    }

    /// The elements with this name, in no certain order.
    pub fn elements(&self, name: LocalName) -> impl Iterator<Item = Node<'_>> {
        self.nodes.iter().filter(move |data| data.name == name).map(|data| Node { dom: self, data })
    }

    pub fn add_text(&mut self, text: &str) -> Span {
        self.texts.push_str(text);
        Span { start: (self.texts.len() - text.len()) as u32, end: self.texts.len() as u32 }
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.attributes[..]) + self.texts.len()
    }

    fn node(&self, id: Id) -> Node<'_> {
        Node { dom: self, data: &self[id] }
    }

    fn mark_content(&mut self) {
        for id in (0..self.nodes.len()).map(Id::at) {
            let mut next = Some(id).filter(|_| self.node(id).is_content());
            while let Some(id) = next.filter(|&id| !self[id].has_content) {
                (self[id].has_content, next) = (true, self[id].parent);
            }
        }
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.data, other.data)
    }
}

impl<'a> Node<'a> {
    /// Empty but for elements.
    pub fn tag(self) -> &'a str {
        &self.data.name
    }

    pub fn is_element(self) -> bool {
        matches!(self.data.kind, NodeKind::Html | NodeKind::Svg | NodeKind::Math)
    }

    pub fn text(self) -> Option<&'a str> {
        (self.data.kind == NodeKind::Text).then(|| &self.dom.texts[self.data.span.range()])
    }

    pub fn is_server_code(self) -> bool {
        self.data.kind == NodeKind::ServerCode
    }

    /// Whether it or anything in it has words, a label, a picture or a control. Otherwise only styles can draw it.
    pub fn has_content(self) -> bool {
        self.data.has_content
    }

    fn is_content(self) -> bool {
        if let Some(text) = self.text() {
            let is_shown = |parent: Self| !matches!(parent.tag(), "style" | "script" | "desc" | "metadata");
            return !text.trim_start().is_empty() && self.parent().is_some_and(is_shown);
        }
        // Most elements hold a text, which marks them.
        let first_is_words = self.children().next().is_some_and(|first| first.text().is_some() && first.is_content());
        !first_is_words
            && match self.tag() {
                "" => false,
                "script" => self.is_formula(),
                "img" => {
                    self.first_of(&["alt", "aria-label", "title"]).is_some() || !self.has("alt") && self.is_linked()
                }
                "a" | "br" | "input" | "select" | "textarea" | "progress" | "meter" | "math" | "iframe" | "frame"
                | "embed" | "object" | "video" | "audio" | "source" | "area" | "base" | "meta" => true,
                _ => self.first_of(&["aria-label", "title", "datetime", "aria-checked", "aria-valuenow"]).is_some(),
            }
    }

    /// Whether a script is TeX for MathJax to draw.
    pub fn is_formula(self) -> bool {
        self.attribute("type").is_some_and(|kind| kind.starts_with("math/"))
    }

    fn is_linked(self) -> bool {
        ["data-src", "src"].iter().filter_map(|name| self.attribute(name)).any(|url| !url.starts_with("data:"))
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.own_attributes().iter().map(|(name, value)| (&**name, &self.dom.texts[value.range()]))
    }

    fn own_attributes(self) -> &'a [(LocalName, Span)] {
        if self.is_element() { &self.dom.attributes[self.data.span.range()] } else { &[] }
    }

    #[inline]
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let (_, value) = self.own_attributes().iter().find(|(own, _)| &**own == name)?;
        Some(&self.dom.texts[value.range()])
    }

    /// The first of these attributes that is not empty.
    #[inline]
    pub fn first_of(self, names: &[&str]) -> Option<&'a str> {
        names.iter().filter_map(|name| self.attribute(name)).find(|value| !value.is_empty())
    }

    pub fn has(self, name: &str) -> bool {
        self.attribute(name).is_some()
    }

    /// Its first classes. A wrapper is read again for each thing in it, so their number is bounded.
    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        let names = self.attribute("class").unwrap_or_default();
        names[..names.floor_char_boundary(512)].split_ascii_whitespace()
    }

    pub fn parent(self) -> Option<Self> {
        self.data.parent.map(|id| self.dom.node(id))
    }

    pub fn last_child(self) -> Option<Self> {
        self.data.last.map(|id| self.dom.node(id))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let node = move |id: Option<Id>| id.map(|id| self.dom.node(id));
        std::iter::successors(node(self.data.first), move |child| node(child.data.next))
    }

    /// In document order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let following = move |mut node: Self| {
            let mut id = node.data.first;
            while id.is_none() && node != self {
                (id, node) = (node.data.next, node.parent()?);
            }
            id.map(|id| self.dom.node(id))
        };
        std::iter::successors(following(self), move |node| following(*node))
    }

    /// All text below it, with single spaces.
    pub fn words(self) -> String {
        let text: String = self.descendants().filter_map(Node::text).collect();
        text.split_whitespace().flat_map(|word| [" ", word]).skip(1).collect()
    }
}
