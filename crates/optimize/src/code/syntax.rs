//! A source file as a flat walk of its syntax tree, with the comments set aside.

use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::comments::{self, Comment};
use crate::Language;

const PARSE_LIMIT: Duration = Duration::from_secs(20);
/// Parsing on after an error only finds its line, and can take minutes on text of another kind.
const RECOVERY_LIMIT: Duration = Duration::from_millis(100);

pub struct Source<'a> {
    pub text: &'a str,
    pub leaves: Vec<Leaf>,
    pub comments: Vec<Comment>,
}

/// A token, or a string or JSX element taken whole.
pub struct Leaf {
    pub range: Range<usize>,
    pub row: usize,
    /// The depth and kind of each node that opens with it. Together these spell out the tree.
    pub opens: Vec<(usize, u16)>,
}

impl<'a> Source<'a> {
    /// The error completes "it …".
    pub fn parse(text: &'a str, language: Language) -> Result<Self, String> {
        let tree = tree(text, language)?;
        let mut source = Self { text, leaves: Vec::new(), comments: Vec::new() };
        let (mut cursor, mut depth, mut opens, mut covered) = (tree.walk(), 0, Vec::new(), 0);
        loop {
            let node = cursor.node();
            let (range, row) = (node.byte_range(), node.start_position().row);
            if node.is_error() || node.is_missing() || (language == Language::Python && is_misindented(node, text)) {
                return Err(format!("does not parse as {} (line {})", language.name(), row + 1));
            }
            let is_comment = matches!(node.kind(), "comment" | "line_comment" | "block_comment");
            let is_leaf = is_comment || node.child_count() == 0 || (is_whole(node.kind()) && !node.has_error());
            if !is_comment && !text[range.clone()].trim_start().is_empty() && depth > 0 {
                opens.push((depth, node.kind_id()));
            }
            if is_leaf && depth > 0 && !text[range.clone()].trim_start().is_empty() {
                source.cover(covered..range.start.max(covered), row);
                covered = range.end;
                if is_comment {
                    source.comments.push(Comment::new(text, node, source.leaves.len()));
                } else {
                    source.leaves.push(Leaf { range, row, opens: std::mem::take(&mut opens) });
                }
            }
            if !is_leaf && cursor.goto_first_child() {
                depth += 1;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    if tree.root_node().has_error() {
                        return Err(format!("does not parse as {}", language.name()));
                    }
                    source.cover(covered..text.len(), row);
                    comments::protect(&mut source, language);
                    return Ok(source);
                }
                depth -= 1;
            }
        }
    }

    /// Grammars hide some tokens, such as Python's semicolons. They count like any other.
    fn cover(&mut self, gap: Range<usize>, row: usize) {
        let hidden = &self.text[gap.clone()];
        if !hidden.trim().is_empty() {
            let start = gap.end - hidden.trim_start().len();
            // The line break after a backslash belongs to it.
            let end = if hidden.trim().ends_with('\\') { gap.end } else { start + hidden.trim().len() };
            self.leaves.push(Leaf { range: start..end, row, opens: Vec::new() });
        }
    }
}

fn tree(text: &str, language: Language) -> Result<Tree, String> {
    let grammar = match language {
        Language::JavaScript => tree_sitter_javascript::LANGUAGE,
        Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::Rust => tree_sitter_rust::LANGUAGE,
        Language::Go => tree_sitter_go::LANGUAGE,
        Language::Prose | Language::Other => {
            return Err("is not prose, nor JavaScript, TypeScript, Python, Rust or Go that parses".into());
        }
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).map_err(|cause| format!("has no usable grammar: {cause}"))?;
    let started = Instant::now();
    let mut in_time = |state: &ParseState| {
        let limit = if state.has_error() { RECOVERY_LIMIT } else { PARSE_LIMIT };
        if started.elapsed() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut in_time)));
    tree.ok_or_else(|| format!("does not parse as {}", language.name()))
}

/// Space inside these is content.
fn is_whole(kind: &str) -> bool {
    kind.ends_with("string_literal")
        || matches!(kind, "string" | "template_string" | "template_literal_type" | "regex" | "jsx_element")
}

/// The grammar forgives indentation that Python refuses, and an empty block.
fn is_misindented(node: Node, text: &str) -> bool {
    if !matches!(node.kind(), "block" | "module") {
        return false;
    }
    let mut cursor = node.walk();
    let statements: Vec<_> = node.named_children(&mut cursor).filter(|child| !child.is_extra()).collect();
    let indent = |node: &Node| &text[node.start_byte() - node.start_position().column..node.start_byte()];
    let mut indents =
        statements.iter().map(indent).filter(|indent| indent.bytes().rev().all(|b| b == b' ' || b == b'\t'));
    let first = if node.kind() == "module" { Some("") } else { indents.next() };
    (statements.is_empty() && node.kind() == "block") || indents.any(|indent| Some(indent) != first)
}
