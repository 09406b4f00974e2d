//! The tree that html5ever builds: linked nodes in one vector, so that every move takes constant time and nothing is
//! dropped recursively. Parsing stops at the limits, because the standard's algorithm is quadratic in depth.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::{Attribute, LocalName, Namespace, ParseOpts, QualName};

use super::attributes::AttributeCounter;

pub const MAX_BYTES: usize = 16 << 20;
pub const MAX_DEPTH: usize = 256;

/// The limits are checked after each piece of this size.
const PIECE_BYTES: usize = 2048;

pub struct Dom(Vec<Entry>);

struct Entry {
    /// Empty but for elements.
    name: QualName,
    attributes: Vec<Attribute>,
    text: Option<StrTendril>,
    /// `<?php … ?>` and its like, which the parser takes for comments.
    server_code: bool,
    depth: usize,
    parent: Option<usize>,
    previous: Option<usize>,
    next: Option<usize>,
    first: Option<usize>,
    last: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    dom: &'a Dom,
    entry: &'a Entry,
}

pub fn parse(page: &str) -> Option<Dom> {
    if page.len() > MAX_BYTES {
        return None;
    }
    let sink = Sink::default();
    sink.create();
    let mut options = ParseOpts::default();
    // What is inside <noscript> is what a reader without scripts gets.
    options.tree_builder.scripting_enabled = false;
    let mut parser = html5ever::parse_document(sink, options);
    let (mut counter, mut counted) = (AttributeCounter::default(), 0);
    let (mut previous_start, mut start) = (0, 0);
    while start < page.len() {
        let end = page.floor_char_boundary(start + PIECE_BYTES);
        parser.process(page[start..end].into());
        let sink = &parser.tokenizer.sink.sink;
        // Misnested formatting is cloned into every block that follows it.
        if sink.too_deep.get() || sink.weight.get() > end / 2 + PIECE_BYTES {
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
    Some(parser.finish())
}

impl Dom {
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    fn node(&self, id: usize) -> Node<'_> {
        Node { dom: self, entry: &self.0[id] }
    }
}

impl<'a> Node<'a> {
    /// Empty but for elements.
    pub fn tag(self) -> &'a str {
        &self.entry.name.local
    }

    pub fn text(self) -> Option<&'a str> {
        self.entry.text.as_deref()
    }

    pub fn is_server_code(self) -> bool {
        self.entry.server_code
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.entry.attributes.iter().find(|attribute| &*attribute.name.local == name).map(|found| found.value.trim())
    }

    /// The first of these attributes that is not empty.
    pub fn first_of(self, names: &[&str]) -> Option<&'a str> {
        names.iter().filter_map(|name| self.attribute(name)).find(|value| !value.is_empty())
    }

    pub fn has(self, name: &str) -> bool {
        self.attribute(name).is_some()
    }

    pub fn attribute_names(self) -> impl Iterator<Item = &'a str> {
        self.entry.attributes.iter().map(|attribute| &*attribute.name.local)
    }

    pub fn parent(self) -> Option<Self> {
        self.entry.parent.map(|id| self.dom.node(id))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let node = move |id: Option<usize>| id.map(|id| self.dom.node(id));
        std::iter::successors(node(self.entry.first), move |child| node(child.entry.next))
    }

    /// In document order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let following = move |mut node: Self| {
            let mut id = node.entry.first;
            while id.is_none() && !std::ptr::eq(node.entry, self.entry) {
                (id, node) = (node.entry.next, node.parent()?);
            }
            id.map(|id| self.dom.node(id))
        };
        std::iter::successors(following(self), move |node| following(*node))
    }

    /// All text below it, with single spaces.
    pub fn words(self) -> String {
        let text: String = self.descendants().filter_map(Node::text).collect();
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

#[derive(Default)]
struct Sink {
    entries: RefCell<Vec<Entry>>,
    /// Nodes and attributes made so far; a long attribute counts as several.
    weight: Cell<usize>,
    too_deep: Cell<bool>,
    /// Something was added since this was last cleared.
    grew: Cell<bool>,
}

impl Sink {
    fn create(&self) -> usize {
        let mut entries = self.entries.borrow_mut();
        entries.push(Entry {
            name: QualName::new(None, Namespace::default(), LocalName::default()),
            attributes: Vec::new(),
            text: None,
            server_code: false,
            depth: 0,
            parent: None,
            previous: None,
            next: None,
            first: None,
            last: None,
        });
        self.weight.update(|weight| weight + 1);
        entries.len() - 1
    }

    /// Puts `child` into `parent` before `next`, or last.
    fn insert(&self, parent: usize, next: Option<usize>, child: NodeOrText<usize>) {
        self.grew.set(true);
        if let NodeOrText::AppendNode(id) = &child {
            self.remove_from_parent(id);
        }
        let previous =
            next.map_or_else(|| self.entries.borrow()[parent].last, |next| self.entries.borrow()[next].previous);
        let id = match child {
            NodeOrText::AppendNode(id) => id,
            NodeOrText::AppendText(text) => {
                let joined = previous.filter(|previous| self.entries.borrow()[*previous].text.is_some());
                let id = joined.unwrap_or_else(|| self.create());
                self.entries.borrow_mut()[id].text.get_or_insert_default().push_tendril(&text);
                if joined.is_some() {
                    return;
                }
                id
            }
        };
        let entries = &mut *self.entries.borrow_mut();
        let depth = entries[parent].depth + 1;
        self.too_deep.update(|too_deep| too_deep || depth > MAX_DEPTH);
        let entry = &mut entries[id];
        (entry.parent, entry.previous, entry.next, entry.depth) = (Some(parent), previous, next, depth);
        relink(entries, parent, (previous, Some(id)), (next, Some(id)));
    }
}

/// Points the left node forward and the right node back. Where there is no such node, the parent's end points instead.
fn relink(
    entries: &mut [Entry],
    parent: usize,
    left: (Option<usize>, Option<usize>),
    right: (Option<usize>, Option<usize>),
) {
    match left {
        (Some(id), to) => entries[id].next = to,
        (None, to) => entries[parent].first = to,
    }
    match right {
        (Some(id), to) => entries[id].previous = to,
        (None, to) => entries[parent].last = to,
    }
}

impl TreeSink for Sink {
    type Handle = usize;
    type Output = Dom;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Dom {
        Dom(self.entries.into_inner())
    }

    fn get_document(&self) -> usize {
        0
    }

    fn elem_name<'a>(&'a self, target: &'a usize) -> Ref<'a, QualName> {
        Ref::map(self.entries.borrow(), |entries| &entries[*target].name)
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> usize {
        let id = self.create();
        let added: usize = attributes.iter().map(|attribute| 1 + attribute.value.len() / 16).sum();
        self.weight.update(|weight| weight + added);
        let entry = &mut self.entries.borrow_mut()[id];
        (entry.name, entry.attributes) = (name, attributes);
        id
    }

    fn create_comment(&self, text: StrTendril) -> usize {
        self.create_pi(text.strip_prefix('?').unwrap_or_default().into(), StrTendril::new())
    }

    fn create_pi(&self, target: StrTendril, _: StrTendril) -> usize {
        let id = self.create();
        self.entries.borrow_mut()[id].server_code = target.starts_with("php") || target.starts_with(['=', ' ']);
        id
    }

    fn append(&self, parent: &usize, child: NodeOrText<usize>) {
        self.insert(*parent, None, child);
    }

    fn append_before_sibling(&self, sibling: &usize, child: NodeOrText<usize>) {
        let parent = self.entries.borrow()[*sibling].parent;
        if let Some(parent) = parent {
            self.insert(parent, Some(*sibling), child);
        }
    }

    fn append_based_on_parent_node(&self, element: &usize, previous_element: &usize, child: NodeOrText<usize>) {
        let has_parent = self.entries.borrow()[*element].parent.is_some();
        if has_parent { self.append_before_sibling(element, child) } else { self.append(previous_element, child) }
    }

    fn remove_from_parent(&self, target: &usize) {
        let entries = &mut *self.entries.borrow_mut();
        let entry = &mut entries[*target];
        if let (Some(parent), previous, next) = (entry.parent.take(), entry.previous.take(), entry.next.take()) {
            relink(entries, parent, (previous, next), (next, previous));
        }
    }

    fn reparent_children(&self, node: &usize, new_parent: &usize) {
        let first = || self.entries.borrow()[*node].first;
        while let Some(child) = first() {
            self.weight.update(|weight| weight + 1);
            self.append(new_parent, NodeOrText::AppendNode(child));
        }
    }

    fn get_template_contents(&self, target: &usize) -> usize {
        *target
    }

    fn same_node(&self, left: &usize, right: &usize) -> bool {
        left == right
    }

    fn allow_declarative_shadow_roots(&self, _: &usize) -> bool {
        false
    }

    fn parse_error(&self, _: Cow<'static, str>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn add_attrs_if_missing(&self, _: &usize, _: Vec<Attribute>) {}
}
