//! Tells the comments that only people read from those that a compiler, a tool or a licence needs.

use std::ops::Range;

use tree_sitter::Node;

use super::Source;
use crate::Language;

pub struct Comment {
    pub range: Range<usize>,
    pub rows: Range<usize>,
    /// How many leaves come before it.
    pub anchor: usize,
    /// Code comes before it on its line.
    pub trails: bool,
    pub protected: bool,
}

impl Comment {
    pub fn new(text: &str, node: Node, anchor: usize) -> Self {
        // Some grammars take the line break into a comment.
        let body = text[node.byte_range()].trim_end();
        let (start, row) = (node.start_byte(), node.start_position().row);
        let trails = !text[start - node.start_position().column..start].trim_end().is_empty();
        let rows = row..row + body.lines().count();
        Self { range: start..start + body.len(), rows, anchor, trails, protected: false }
    }
}

/// Found anywhere in a comment, in lower case.
const KEYWORDS: &str = "copyright|licen|spdx|(c)|©|all rights reserved|do not edit|generated|safety:|eslint|tslint|jshint|\
    jslint|prettier|biome-|oxlint|deno-|istanbul|c8 |v8 ignore|webpack|vite-|sourcemappingurl|sourceurl|__pure__|\
    __no_side_effects__|falls through|fall through|fallthrough|no default|$flow|noqa|nosec|nosonar|nolint|nosemgrep|\
    pylint|pyright|mypy|pyre-|pytype|pragma|coding:|coding=|-*-|noinspection|rustfmt|clippy|lcov_|codeql|lgtm|-ignore|\
    -disable|-enable|:ignore|:disable|deprecated:";

/// At the start of a comment's text.
const OPENERS: &str = "global |globals |exported |export |extern |line |sys |type:|fmt:|ruff:|isort:|flake8:|yapf:|vim:|\
    vi:|cython:|distutils:|output:|unordered output:|import \"|region|endregion";

pub fn protect(source: &mut Source, language: Language) {
    let Source { text, leaves, comments } = source;
    // A directive or licence may run over several line comments, so neighbours stand or fall together.
    for run in comments.chunk_by_mut(is_continued) {
        let next = leaves.get(run[0].anchor..).unwrap_or_default().iter().take(3);
        let next: Vec<_> = next.map(|leaf| &text[leaf.range.clone()]).collect();
        let is_cgo = language == Language::Go && next.contains(&"\"C\"");
        let protected = is_cgo || run.iter().any(|comment| is_directive(&text[comment.range.clone()], language));
        run.iter_mut().for_each(|comment| comment.protected = protected);
    }
}

pub fn is_continued(a: &Comment, b: &Comment) -> bool {
    a.anchor == b.anchor && !a.trails && b.rows.start <= a.rows.end
}

fn is_directive(comment: &str, language: Language) -> bool {
    // Rust's doc comments are attributes: they hold tests, and macros and lints read them.
    let is_rust_doc = ["///", "//!", "/**", "/*!"].iter().any(|mark| comment.starts_with(mark))
        && !["////", "/***"].iter().any(|mark| comment.starts_with(mark));
    if language == Language::Rust && is_rust_doc {
        return true;
    }
    let is_marked = ["#!", "/*!", "//!", "/// <", "//#", "/*:", "# ///", "# %%", "#%%", "// +", "//+", "//~"];
    let lower = words(comment).to_lowercase();
    // Most tools are addressed as `tool:order` or `@tag`, so unknown ones are kept by their shape.
    let first = lower.split(' ').next().unwrap_or_default();
    let is_addressed = first.split_once(':').is_some_and(|(_, order)| order.starts_with(char::is_alphabetic));
    let has_tag = lower.split([' ', '{']).any(|word| word.len() > 1 && word.starts_with('@'));
    let written = words(comment);
    is_marked.iter().any(|mark| comment.starts_with(mark))
        || is_addressed
        || has_tag
        || KEYWORDS.split('|').any(|keyword| lower.contains(keyword))
        || OPENERS.split('|').any(|opener| if opener.ends_with(':') { &lower } else { &written }.starts_with(opener))
}

const SIGNS: [char; 12] = ['=', '-', '*', '#', '/', '_', '~', '+', '─', '━', '═', '·'];

/// What a comment says, without its marks and banners.
pub fn words(comment: &str) -> String {
    let body = comment.strip_suffix("*/").unwrap_or(comment);
    let lines = body.lines().map(|line| line.trim_start().trim_start_matches(['/', '*', '#']));
    lines.flat_map(str::split_whitespace).filter(|word| !is_banner(word)).collect::<Vec<_>>().join(" ")
}

pub fn is_banner(word: &str) -> bool {
    word.chars().count() >= 3 && word.chars().all(|c| SIGNS.contains(&c))
}
