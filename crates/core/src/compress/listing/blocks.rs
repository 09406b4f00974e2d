//! Finds the listings and tables within a text, and leaves the lines between them exact.

use std::ops::Range;

use super::{
    ROOT_HEADING, Regrouped, announced, columns, commits, equal, files, grep, labelled, paths, prefixes, table, tree,
    words,
};
use crate::compress::work;
use crate::tokens;

/// Ends a block that began with [`ROOT_HEADING`], so that later paths are not read as lying under that folder.
pub const ROOT_END: &str = "(end of paths under that folder)\n";
/// A block is rewritten only if that saves this many tokens.
const LEAST_SAVING: usize = 4;

/// What lines are known to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// A program's own output.
    Output,
    /// Possibly data, whose rows stay whole but for their folders.
    Unknown,
    /// What a search or filter chose. It may be the lines of a file, so only what stands before them is regrouped.
    Matches,
}

/// Lines that a form recognised.
pub struct Block {
    pub lines: Range<usize>,
    /// Their shorter form, with its last line end, unless it saves too little.
    pub text: Option<String>,
    /// How to read it, if that is not obvious.
    pub note: &'static str,
}

impl Block {
    pub(super) fn new(lines: Range<usize>, text: String, note: &'static str) -> Self {
        Self { lines, text: Some(text), note }
    }
}

pub(super) type Finder = fn(&[&str]) -> Vec<Block>;

/// Each is given what those before it left.
const IN_OUTPUT: &[Finder] = &[
    commits::find,
    table::find,
    table::find_records,
    files::find_long,
    files::find_tagged,
    files::find_changes,
    files::find_measured,
    columns::find,
    |lines| whole(lines, tree::regroup),
    |lines| whole(lines, paths::regroup_folders),
    grep::find_numbered,
    paths::find,
    labelled::find,
];
const IN_MATCHES: &[Finder] = &[grep::find, equal::find, files::find_long, files::find_changes, paths::find];

/// The blocks of `lines`, in order.
pub fn blocks(lines: &[&str], content: Content) -> Vec<Block> {
    let (mut blocks, mut gaps) = (Vec::new(), outside_code(lines));
    let finders: [&[Finder]; 2] = match content {
        Content::Output => [IN_OUTPUT, &[announced::find, prefixes::find, words::find]],
        Content::Unknown => [IN_OUTPUT, &[prefixes::find_folders]],
        Content::Matches => [IN_MATCHES, &[prefixes::find_folders]],
    };
    for find in finders.concat() {
        for gap in std::mem::take(&mut gaps).into_iter().filter(|gap| gap.len() > 1) {
            let mut rest = gap.start;
            for block in find(&lines[gap.clone()]) {
                let range = gap.start + block.lines.start..gap.start + block.lines.end;
                gaps.push(rest..range.start);
                rest = range.end;
                let text = block.text.and_then(|text| paying(&lines[range.clone()], text));
                blocks.push(Block { lines: range, text, note: block.note });
            }
            gaps.push(rest..gap.end);
        }
    }
    blocks.sort_by_key(|block| block.lines.start);
    blocks
}

pub(super) fn paying(lines: &[&str], mut text: String) -> Option<String> {
    if text.starts_with(ROOT_HEADING) {
        text.push_str(ROOT_END);
    }
    (tokens::estimate(&text) + LEAST_SAVING <= tokens::estimate(&lines.join("\n"))).then_some(text)
}

fn whole(lines: &[&str], regroup: fn(&[&str]) -> Option<Regrouped>) -> Vec<Block> {
    regroup(lines).map(|(text, note)| Block::new(0..lines.len(), text, note)).into_iter().collect()
}

/// The stretches outside fenced blocks and diff hunks.
pub fn outside_code(lines: &[&str]) -> Vec<Range<usize>> {
    let (mut in_fence, mut in_hunk) = (false, false);
    let is_outside = |line: &&str| {
        let is_fence = line.trim_start().starts_with("```");
        in_hunk = line.starts_with("@@") || (in_hunk && (line.is_empty() || line.starts_with([' ', '+', '-', '\\'])));
        in_fence ^= is_fence && !in_hunk;
        !(in_fence || is_fence || in_hunk)
    };
    runs(&lines.iter().map(is_outside).collect::<Vec<_>>(), |outside| *outside)
}

/// The stretches of `items` that all belong.
pub fn runs<T>(items: &[T], belongs: impl Fn(&T) -> bool) -> Vec<Range<usize>> {
    let (mut runs, mut at) = (Vec::new(), 0);
    while at < items.len() {
        let length = items[at..].iter().inspect(|_| work::step()).take_while(|item| belongs(item)).count();
        if length > 0 {
            runs.push(at..at + length);
        }
        at += length + 1;
    }
    runs
}

/// The blocks that `read` finds from line to line. It gives the number of lines read, and their short form if any.
pub fn scan<'a>(lines: &[&'a str], mut read: impl FnMut(&[&'a str]) -> (usize, Option<Regrouped>)) -> Vec<Block> {
    let (mut blocks, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let (length, regrouped) = read(&lines[at..]);
        blocks.extend(regrouped.map(|(text, note)| Block::new(at..at + length, text, note)));
        at += length.max(1);
    }
    blocks
}

/// The blocks that `write` makes of each stretch of lines that `parse` reads.
pub fn of_rows<'a, Row>(
    lines: &[&'a str],
    parse: impl Fn(&'a str) -> Option<Row>,
    write: impl Fn(&[&Row]) -> Option<Regrouped>,
) -> Vec<Block> {
    let rows: Vec<_> = lines.iter().map(|line| parse(line)).collect();
    let block = |run: Range<usize>| {
        let (text, note) = write(&rows[run.clone()].iter().flatten().collect::<Vec<_>>())?;
        Some(Block::new(run, text, note))
    };
    runs(&rows, Option::is_some).into_iter().filter_map(block).collect()
}
