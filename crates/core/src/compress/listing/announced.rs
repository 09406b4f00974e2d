//! Go's `=== RUN` lines, where the test's result follows at once and names it again.

use super::blocks::{Block, scan};
use super::{prefixes, rewritten};
use crate::compress::work;
use crate::marker;

const FEWEST: usize = 4;

pub fn find(lines: &[&str]) -> Vec<Block> {
    scan(lines, |lines| {
        let results: Vec<_> = lines.chunks_exact(2).map_while(|pair| result(pair[0], pair[1])).collect();
        let write = || {
            let mark = marker::fold(format!("each of the next {} results had its \"=== RUN\" line", results.len()));
            (format!("{mark}\n{}", rewritten(&results, prefixes::find)), "")
        };
        (2 * results.len(), (results.len() >= FEWEST).then(write))
    })
}

fn result<'a>(first: &str, second: &'a str) -> Option<&'a str> {
    work::step();
    let name = first.strip_prefix("=== RUN   ")?;
    let (_, rest) = second.strip_prefix("--- ")?.split_once(": ")?;
    rest.strip_prefix(name)?.starts_with(" (").then_some(second)
}
