//! The parts of a prose text that others ask about: its sections, its rules, and the names that it refers to.

use std::ops::Range;

use serde::Serialize;
use shadowshield_core::tokens;

use super::blocks::{self, BlockKind};
use super::document::Document;
use super::tokens::{TokenKind, sentences, tokenize};
use crate::edit::{line_counter, line_start};

/// Shorter sentences, such as "Be brief", repeat by chance and cost next to nothing.
const MIN_RULE_TERMS: usize = 3;

/// A heading and the text up to the next one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Section {
    /// Empty for the text before the first heading.
    pub heading: String,
    /// From 1.
    pub line: usize,
    /// Where the heading is, in bytes.
    #[serde(skip)]
    pub title: Range<usize>,
    pub tokens: usize,
}

/// The sections of a text, which together cover it.
pub fn outline(text: &str) -> Vec<Section> {
    let headings = blocks::parse(text).into_iter().filter(|block| matches!(block.kind, BlockKind::Heading(_)));
    let mut starts: Vec<_> = headings.map(|block| (line_start(text, block.range.start), block.range)).collect();
    match starts.first_mut() {
        Some((start, _)) if text[..*start].trim().is_empty() => *start = 0,
        _ if text.is_empty() => {}
        _ => starts.insert(0, (0, 0..0)),
    }
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
    let mut line_of = line_counter(text);
    let section = |((start, title), end): (&(usize, Range<usize>), usize)| Section {
        heading: text[title.clone()].into(),
        line: line_of(title.start),
        title: title.clone(),
        tokens: tokens::count(&text[*start..end].replace("\r\n", "\n")),
    };
    starts.iter().zip(ends).map(section).collect()
}

pub fn paragraphs(text: &str) -> Vec<Range<usize>> {
    blocks::parse(text)
        .into_iter()
        .filter(|block| block.kind == BlockKind::Paragraph)
        .map(|block| block.range)
        .collect()
}

/// The blocks of a text, with the rows of each table as one.
pub fn editable_spans(text: &str) -> Vec<Range<usize>> {
    let blocks = blocks::parse(text);
    let runs = blocks.chunk_by(|a, b| a.kind == BlockKind::Row && b.kind == BlockKind::Row);
    runs.map(|run| run[0].range.start..run[run.len() - 1].range.end).collect()
}

/// A sentence that can stand alone.
pub struct Rule {
    /// Equal for two rules that differ only harmlessly.
    pub key: String,
    pub range: Range<usize>,
    pub line: usize,
}

pub fn rules(text: &str) -> Vec<Rule> {
    let document = Document::parse(text, None);
    let mut line_of = line_counter(text);
    let units = document.units.iter().filter(|unit| {
        unit.position.kind == BlockKind::Paragraph
            && !unit.verbatim
            && !unit.leads_in()
            && unit.terms.len() >= MIN_RULE_TERMS
    });
    let rules = units.map(|unit| {
        let key = super::terms::key(&unit.terms).replace("never ", "do not ").replace("always ", "");
        Rule { key, range: unit.range.clone(), line: line_of(unit.range.start) }
    });
    rules.collect()
}

/// Something that may be a path or a command.
pub struct Reference {
    pub kind: ReferenceKind,
    pub range: Range<usize>,
    pub sentence: Range<usize>,
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReferenceKind {
    Code,
    /// A link's target, or an `@import`.
    Link,
    /// A line of a shell block.
    Command,
    /// A word of the prose that is not plain English.
    Word,
}

fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

pub fn references(text: &str) -> Vec<Reference> {
    let (mut found, mut line_of) = (Vec::new(), line_counter(text));
    let mut add = |kind, part: &str, sentence: &Range<usize>| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        let sentence = sentence.start.min(start)..sentence.end;
        found.push(Reference { kind, range: start..start + part.len(), sentence, line: line_of(start) });
    };
    for block in blocks::parse(text) {
        let source = &text[block.range.clone()];
        match block.kind {
            BlockKind::Exact => {
                let language = source.lines().next().and_then(|fence| fence.trim().strip_prefix("```"));
                let is_shell = matches!(language, Some("" | "sh" | "bash" | "zsh" | "shell" | "console"));
                let lines = source.lines().skip(1).map(str::trim).filter(|line| is_shell && !line.starts_with('#'));
                lines.for_each(|line| add(ReferenceKind::Command, line, &block.range));
            }
            BlockKind::Row => code_spans(source).for_each(|code| add(ReferenceKind::Code, code, &block.range)),
            _ => {
                for sentence in sentences(tokenize(text, &block)) {
                    let range = sentence[0].range.start..sentence[sentence.len() - 1].range.end;
                    for token in sentence.iter().filter(|token| token.kind == TokenKind::Literal) {
                        let written = &text[token.range.clone()];
                        match (written.rsplit_once("]("), written.strip_prefix('@')) {
                            (Some((_, target)), _) => {
                                add(ReferenceKind::Link, target.split([')', ' ']).next().unwrap_or(target), &range)
                            }
                            (_, Some(import)) if import.contains('.') => add(ReferenceKind::Link, import, &range),
                            _ if written.contains('`') => {
                                code_spans(written).for_each(|code| add(ReferenceKind::Code, code, &range));
                            }
                            _ => add(ReferenceKind::Word, written, &range),
                        }
                    }
                }
            }
        }
    }
    found
}
