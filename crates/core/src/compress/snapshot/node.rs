//! The tree that both servers' snapshots are read into.

use std::borrow::Cow;

/// A deeper tree is refused, which bounds every recursion over a [`Node`].
pub const MAX_DEPTH: usize = 200;

pub const TEXT: &str = "text";

#[derive(Debug, Default)]
pub struct Node<'a> {
    /// An ARIA role, or [`TEXT`].
    pub role: &'a str,
    /// The accessible name; of a text, the text.
    pub name: Cow<'a, str>,
    pub reference: Option<&'a str>,
    /// The cursor over it is a hand.
    pub pointer: bool,
    /// Such as `checked` or `placeholder="Search"`.
    pub states: Vec<Cow<'a, str>>,
    /// A heading's level.
    pub level: Option<u8>,
    pub url: Option<Cow<'a, str>>,
    pub children: Vec<Node<'a>>,
}

/// How a node is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Text,
    /// Part of a sentence, between these signs.
    Phrase(&'static str, &'static str),
    Link,
    Heading,
    Item,
    Row,
    /// Says nothing that its content does not.
    Wrapper,
    /// Written with its role: controls, landmarks, and whatever is not known.
    Labelled,
}

impl<'a> Node<'a> {
    pub fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self { role: TEXT, name: text.into(), ..Self::default() }
    }

    pub fn layout(&self) -> Layout {
        match self.role {
            TEXT => Layout::Text,
            "link" => Layout::Link,
            "heading" => Layout::Heading,
            "listitem" => Layout::Item,
            "row" => Layout::Row,
            "cell" | "gridcell" | "columnheader" | "rowheader" | "term" | "definition" | "caption" => Layout::Wrapper,
            _ if self.pointer || !self.name.is_empty() => Layout::Labelled,
            "code" => Layout::Phrase("`", "`"),
            "deletion" => Layout::Phrase("~~", "~~"),
            "superscript" => Layout::Phrase("^(", ")"),
            "subscript" => Layout::Phrase("_(", ")"),
            "strong" | "emphasis" | "insertion" | "mark" | "time" => Layout::Phrase("", ""),
            "generic" | "paragraph" | "list" | "rowgroup" | "none" | "presentation" => Layout::Wrapper,
            _ => Layout::Labelled,
        }
    }

    pub fn is_cell(&self) -> bool {
        matches!(self.role, "cell" | "gridcell" | "columnheader" | "rowheader")
    }

    /// Whether its children make up sentences, rather than stand side by side.
    pub fn is_prose(&self) -> bool {
        self.role == "paragraph" || self.children.iter().any(|child| child.role == TEXT)
    }

    /// Its text, if it holds nothing else.
    pub fn only_text(&self) -> Option<&str> {
        match &self.children[..] {
            [child] if child.role == TEXT => Some(&child.name),
            _ => None,
        }
    }

    pub fn any_descendant(&self, test: &impl Fn(&Node) -> bool) -> bool {
        self.children.iter().any(|child| test(child) || child.any_descendant(test))
    }

    /// Whether its content shows its name anyway as whole words, spacing aside. "Unpaid" does not show "paid".
    pub fn content_repeats_name(&self) -> bool {
        if self.name.is_empty() || self.children.is_empty() {
            return false;
        }
        let (mut content, mut word_ends) = (String::new(), vec![0]);
        self.gather_content(&mut content, &mut word_ends, self.name.len() * 2 + 64);
        let name: String = self.name.split_whitespace().collect();
        let is_word_end = |at| word_ends.binary_search(&at).is_ok();
        content.match_indices(&name).any(|(at, _)| is_word_end(at) && is_word_end(at + name.len()))
    }

    /// Appends the start of its descendants' words, without spaces.
    fn gather_content(&self, content: &mut String, word_ends: &mut Vec<usize>, limit: usize) {
        for child in &self.children {
            if content.len() >= limit {
                return;
            }
            if child.name.is_empty() {
                child.gather_content(content, word_ends, limit);
            }
            for word in child.name[..child.name.floor_char_boundary(limit)].split_whitespace() {
                content.push_str(word);
                word_ends.push(content.len());
            }
        }
    }
}

/// Whether the nodes of `tree` would take more memory than its text justifies.
pub fn is_too_dense(tree: &str) -> bool {
    /// A line may hold a node and its text, and lists of children have room to spare.
    const LINE_BYTES: usize = 2 * size_of::<Node>() + 64;
    let lines = memchr::memchr_iter(b'\n', tree.as_bytes()).count();
    lines * LINE_BYTES > tree.len() * 11 + (1 << 20)
}

/// Builds a tree from nodes in document order.
#[derive(Default)]
pub struct Builder<'a> {
    roots: Vec<Node<'a>>,
    open: Vec<Node<'a>>,
}

impl<'a> Builder<'a> {
    /// `None` if the node has no parent at the depth above, or is too deep.
    pub fn push(&mut self, depth: usize, node: Node<'a>) -> Option<()> {
        if depth > 0 {
            self.parent_of(depth).filter(|_| depth < MAX_DEPTH)?;
        }
        self.close_to(depth);
        self.open.push(node);
        Some(())
    }

    /// The node that one at `depth` belongs to. A text has no children.
    pub fn parent_of(&mut self, depth: usize) -> Option<&mut Node<'a>> {
        self.open.get_mut(depth.checked_sub(1)?).filter(|parent| parent.role != TEXT)
    }

    pub fn finish(mut self) -> Vec<Node<'a>> {
        self.close_to(0);
        self.roots
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(mut node) = self.open.pop()
        {
            node.children.shrink_to_fit();
            self.open.last_mut().map_or(&mut self.roots, |parent| &mut parent.children).push(node);
        }
    }
}

/// A line's depth, at two spaces a level, and the rest of it.
pub fn split_indent(line: &str) -> Option<(usize, &str)> {
    let rest = line.trim_start_matches(' ');
    let spaces = line.len() - rest.len();
    spaces.is_multiple_of(2).then_some((spaces / 2, rest))
}

/// Whether `text` starts like the rest of a ref in brackets: `e12]`, `f1e12]`, `3_12]`.
pub fn starts_like_reference(text: &str) -> bool {
    const LONGEST: usize = 24;
    let length = text.bytes().take(LONGEST).take_while(|byte| byte.is_ascii_digit() || b"efs_".contains(byte)).count();
    let (word, rest) = text.split_at(length);
    word.contains(['e', '_']) && word.ends_with(|last: char| last.is_ascii_digit()) && rest.starts_with([']', '*'])
}
