//! Counts with tiktoken-rs's vocabulary, pattern and merges, but without its `CoreBPE`.
//!
//! That also builds tables for decoding, which take most of its 150 ms and 45 MB to load, in every wrapped server.

use once_cell::sync::Lazy;
use regex::Regex;
use rustc_hash::FxHashMap;
use tiktoken_rs::{O200K_BASE_PAT_STR, Rank, byte_pair_split};

/// Each token after its length, in the order of their ranks. build.rs writes it.
const VOCABULARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k_base"));
const VOCABULARY_SIZE: usize = 200_000;

/// Merging takes quadratic time, so a longer word is counted in parts.
const LONGEST_WORD: usize = 1024;

static RANKS: Lazy<FxHashMap<Vec<u8>, Rank>> = Lazy::new(|| {
    let mut ranks = FxHashMap::with_capacity_and_hasher(VOCABULARY_SIZE, Default::default());
    let mut rest = VOCABULARY;
    while let Some((&length, tokens)) = rest.split_first() {
        let token;
        (token, rest) = tokens.split_at(length.into());
        ranks.insert(token.to_vec(), ranks.len() as Rank);
    }
    ranks
});

/// The pattern's one look-ahead needs a backtracking engine, so [`first_word`] does its work.
static WORD: Lazy<Regex> = Lazy::new(|| {
    Regex::new(&format!("^(?:{})", O200K_BASE_PAT_STR.replace(r"\s+(?!\S)|", ""))).expect("the pattern is valid")
});

/// Loads the vocabulary.
pub fn warm_up() {
    Lazy::force(&RANKS);
    Lazy::force(&WORD);
}

/// The exact count, except for about one token in each KB of an unbroken run of letters, signs or spaces.
pub fn count(text: &str) -> usize {
    let (mut rest, mut total) = (text, 0);
    let mut previous: (&[u8], usize) = (&[], 0);
    while !rest.is_empty() {
        let word = first_word(rest);
        for part in word.as_bytes().chunks(LONGEST_WORD) {
            if part != previous.0 {
                previous = (part, if RANKS.contains_key(part) { 1 } else { byte_pair_split(part, &RANKS).len() });
            }
            total += previous.1;
        }
        rest = &rest[word.len()..];
    }
    total
}

/// The last of several spaces belongs to the word after them.
fn first_word(text: &str) -> &str {
    let word = WORD.find(text).map_or(text, |found| found.as_str());
    let is_space = |last: char| last.is_whitespace() && !matches!(last, '\r' | '\n');
    word.strip_suffix(is_space).filter(|spaces| !spaces.is_empty() && word.len() < text.len()).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_equal_those_of_the_whole_tokenizer() {
        const PIECES: &str = " |  |\t|\n|\r\n|\u{a0}|\u{3000}|\u{85}|a|Word|CAPS|'s|'LL|ſ|7|2026|/|.|--|\"|é|e\u{301}|漢字|🙂|\0|<|endoftext";
        let (tokenizer, random) = (tiktoken_rs::o200k_base().unwrap(), &mut fastrand::Rng::with_seed(1));
        let pieces: Vec<_> = PIECES.split('|').chain(["<|endoftext|>"]).collect();
        let mixes = (0..5000).map(|_| (0..random.usize(..20)).map(|_| pieces[random.usize(..pieces.len())]).collect());
        for text in mixes.chain([include_str!("exact.rs").to_owned(), " ".repeat(1000), "=".repeat(1000)]) {
            assert_eq!(count(&text), tokenizer.count_ordinary(&text), "{text:?}");
        }
    }
}
