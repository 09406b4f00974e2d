//! A file's numbered matches that have the same text: `12, 40:text` for neighbours, and `75 same as 12` further on.

use std::collections::HashMap;

use super::blocks::Block;
use crate::compress::outline::SAME_AS;
use crate::compress::work;
use crate::tokens;

/// A shorter match is hardly longer than a reference, and easier to read.
const SHORTEST_TOKENS: usize = 10;

pub fn find(lines: &[&str]) -> Vec<Block> {
    let matches: Vec<_> = lines.iter().map(|line| parse(line)).collect();
    let (mut blocks, mut at) = (Vec::new(), 0);
    // Where the numbers fall, another file has begun.
    for run in matches.chunk_by(|a, b| a.zip(*b).is_some_and(|(a, b)| a.0 < b.0)) {
        let matches: Vec<_> = run.iter().flatten().copied().collect();
        blocks.extend(merged(&matches).map(|text| Block::new(at..at + run.len(), text, "")));
        at += run.len();
    }
    blocks
}

fn parse(line: &str) -> Option<(u32, &str)> {
    work::step();
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    // `10:30:00` is a time.
    let text =
        line[digits..].strip_prefix(':').filter(|text| !text.starts_with(|first: char| first.is_ascii_digit()))?;
    Some((line[..digits].parse().ok().filter(|_| !line.starts_with('0'))?, text))
}

fn merged(matches: &[(u32, &str)]) -> Option<String> {
    // Lines that adjoin in the file are a passage, which may be copied into an edit.
    let stands_alone = |at: usize| {
        let number = matches[at].0;
        (at == 0 || matches[at - 1].0 + 1 < number) && matches.get(at + 1).is_none_or(|next| number < next.0 - 1)
    };
    let matches: Vec<_> = matches.iter().enumerate().map(|(at, &(n, text))| (n, text, stands_alone(at))).collect();
    let (mut text, mut firsts, mut is_changed) = (String::new(), HashMap::new(), false);
    for alike in matches.chunk_by(|a, b| a.1 == b.1 && a.2 && b.2) {
        let (number, matched, is_alone) = alike[0];
        let first = *firsts.entry(matched).or_insert(number);
        let refers = first < number && is_alone && tokens::estimate(matched) >= SHORTEST_TOKENS;
        text += &alike.iter().map(|(number, ..)| number.to_string()).collect::<Vec<_>>().join(", ");
        text += &if refers { format!("{SAME_AS}{first}\n") } else { format!(":{matched}\n") };
        is_changed |= refers || alike.len() > 1;
    }
    is_changed.then_some(text)
}
