//! Go's `=== RUN` lines, where the test's result follows at once and names it again.

use super::blocks::Block;
use super::{prefixes, rewritten};
use crate::compress::work;
use crate::marker;

const FEWEST: usize = 4;

pub fn find(lines: &[&str]) -> Vec<Block> {
    let (mut blocks, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let results: Vec<_> = lines[at..].chunks_exact(2).map_while(|pair| result(pair[0], pair[1])).collect();
        if results.len() >= FEWEST {
            let mark = marker::fold(format!("each of the next {} results had its \"=== RUN\" line", results.len()));
            let text = format!("{mark}\n{}", rewritten(&results, prefixes::find));
            blocks.push(Block::new(at..at + 2 * results.len(), text, ""));
        }
        at += (2 * results.len()).max(1);
    }
    blocks
}

fn result<'a>(first: &str, second: &'a str) -> Option<&'a str> {
    work::step();
    let name = first.strip_prefix("=== RUN   ")?;
    let (_, rest) = second.strip_prefix("--- ")?.split_once(": ")?;
    rest.strip_prefix(name)?.starts_with(" (").then_some(second)
}
