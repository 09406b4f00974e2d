//! A long message that a program prints again. It is cut where its first words tell it from every other.

use std::collections::{HashMap, HashSet};

use super::blocks::outside_code;
use super::prefixes;
use crate::compress::outline::AS_ABOVE;
use crate::compress::work;
use crate::{marker, tokens};

/// So much of a message stays, to be found by and to say what it is.
const SHORTEST_OPENING: usize = 20;
const FEWEST_WORDS: usize = 3;
/// What is cut must be worth the look back.
const LEAST_TOKENS: usize = 10;
/// A message may follow this many labels, times and places.
const MOST_LABELS: usize = 4;

/// `text` with the repeats cut, if it has any.
pub fn cut(text: &str) -> Option<String> {
    let mark = AS_ABOVE.as_str();
    let lines: Vec<_> = text.lines().collect();
    let mut lines = outside_code(&lines).into_iter().flat_map(|range| &lines[range]);
    let (mut seen, mut unique) = (HashSet::new(), None);
    let (mut shortened, mut copied) = (String::new(), 0);
    while let Some(line) = lines.next() {
        // What is left of a line under a heading is no whole message.
        lines.by_ref().take(prefixes::lines_below(line)).for_each(drop);
        if prefixes::is_source(line) || marker::folds_in(line).next().is_some() {
            continue;
        }
        let repeated = messages(line).find(|message| !seen.insert(*message));
        let rest = repeated
            .filter(|message| tokens::estimate(message) > LEAST_TOKENS)
            .and_then(|message| after_opening(message, unique.get_or_insert_with(|| unique_lengths(text))[message]));
        let Some(rest) = rest.filter(|rest| tokens::estimate(rest) >= LEAST_TOKENS) else { continue };
        let start = rest.as_ptr().addr() - text.as_ptr().addr();
        shortened.extend([&text[copied..start], mark]);
        copied = start + rest.len();
    }
    (copied > 0 && !text.contains(mark)).then(|| shortened + &text[copied..])
}

/// What follows the words that hold the first `unique` bytes. Times, places and levels do not say what a message is.
fn after_opening(message: &str, unique: usize) -> Option<&str> {
    let (mut end, mut words) = (0, 0);
    for word in message.split_inclusive(' ') {
        end += word.len();
        let is_word = word.starts_with(char::is_alphabetic) && word.contains(char::is_lowercase);
        words = if word.ends_with(": ") { 0 } else { words + usize::from(is_word) };
        if words >= FEWEST_WORDS && end >= unique.max(SHORTEST_OPENING) {
            return Some(&message[end..]);
        }
    }
    None
}

/// The line, and what follows each of its labels.
fn messages(line: &str) -> impl Iterator<Item = &str> {
    work::step();
    let after_labels = line.match_indices(' ').filter(|(at, _)| line[..*at].ends_with([':', ']', '|']));
    let starts = [0].into_iter().chain(after_labels.map(|(at, _)| at).take(MOST_LABELS));
    starts.map(|at| line[at..].trim_start()).filter(|message| message.len() > SHORTEST_OPENING)
}

/// How many bytes of each message tell it from all others.
fn unique_lengths(text: &str) -> HashMap<&str, usize> {
    let mut all: Vec<_> = text.lines().flat_map(messages).collect();
    all.sort_unstable();
    all.dedup();
    let shared = |at: usize| match at.checked_sub(1).and_then(|before| all.get(before..=at)) {
        Some([a, b]) => a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count(),
        _ => 0,
    };
    (0..all.len()).map(|at| (all[at], shared(at).max(shared(at + 1)) + 1)).collect()
}
