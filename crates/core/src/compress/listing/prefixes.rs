//! Lines in a row that start with the same long path, which is stated once above them.

use super::blocks::Block;
use crate::compress::{log, work};
use crate::{marker, tokens};

/// About what the heading costs, apart from the prefix.
const HEADING_TOKENS: usize = 20;
const SHORTEST_TOKENS: usize = 3;
const LONGEST_BYTES: usize = 300;

pub fn find(lines: &[&str]) -> Vec<Block> {
    let (mut blocks, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let sharing = |prefix: &str| {
            let shares = |line: &&&str| line.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c| c != ' '));
            lines[at..].iter().inspect(|_| work::step()).take_while(shares).count()
        };
        let next = lines.get(at + 1).map_or("", |next| next);
        let shared = lines[at].bytes().zip(next.bytes()).take_while(|(a, b)| a == b).count().min(LONGEST_BYTES);
        let costs = candidates(&lines[at][..lines[at].floor_char_boundary(shared)]).map(|p| (p, tokens::estimate(p)));
        let savings = costs.filter(|(_, cost)| *cost >= SHORTEST_TOKENS).map(|(prefix, cost)| {
            let count = sharing(prefix);
            (cost * count.saturating_sub(1), count, prefix)
        });
        let Some((_, count, prefix)) = savings.max().filter(|(saving, ..)| *saving > HEADING_TOKENS) else {
            at += 1;
            continue;
        };
        let mut text = marker::fold(format!("the next {count} lines each start with \"{prefix}\"")) + "\n";
        text.extend(lines[at..at + count].iter().flat_map(|line| [" ", &line[prefix.len()..], "\n"]));
        blocks.push(Block::new(at..at + count, text, ""));
        at += count;
    }
    blocks
}

/// The starts of `line` that end a folder or a test's class. A URL stays whole, and so does what looks like
/// source, a diff or a failure.
fn candidates(line: &str) -> impl Iterator<Item = &str> {
    const SHORTEST_BYTES: usize = 16;
    let opening = &line[..line.find(['"', '\'', '`', '(', '{', '=', ';', ',', '<', ']']).unwrap_or(line.len())];
    let is_diff = line.starts_with(['+', '-']) && !line.starts_with("--- ");
    let ends = opening.match_indices(['/', '\\', ':']).map(|(at, _)| &opening[..=at]);
    ends.filter(move |prefix| {
        let is_source = prefix.starts_with([' ', '\t']) && !prefix.trim_start().contains([' ', '\t']);
        let ends_part = (!prefix.ends_with(':') || prefix.ends_with("::")) && !prefix.contains(":/");
        prefix.len() >= SHORTEST_BYTES && ends_part && !is_diff && !is_source && log::is_normal(prefix)
    })
}
