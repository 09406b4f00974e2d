//! Counts with o200k_base's vocabulary and merges, from tables in the executable.
//!
//! tiktoken-rs, where they come from, takes 150 ms and 45 MB to load, which every hook and wrapped server would pay.

use super::layout::{HOME_SHIFT, NO_RANK, RANK_MASK, hash};
use super::split::word_end;

static RANKS: &[[u8; 8]] = include_bytes!(concat!(env!("OUT_DIR"), "/ranks")).as_chunks().0;
/// The ranks of two-byte tokens, which every merge starts with.
static PAIRS: &[[u8; 4]] = include_bytes!(concat!(env!("OUT_DIR"), "/pairs")).as_chunks().0;

/// Merging takes quadratic time, so a longer word is counted in parts.
const LONGEST_WORD: usize = 1024;

/// The exact count, except for about one token in each KB of an unbroken run of letters, signs or spaces.
pub fn count(text: &str) -> usize {
    count_up_to(text, usize::MAX)
}

/// Counts until `limit` is passed.
pub(super) fn count_up_to(text: &str, limit: usize) -> usize {
    let mut counter = Counter::for_length(text.len().min(limit.saturating_mul(4)));
    let (mut at, mut total) = (0, 0);
    while at < text.len() && total <= limit {
        let end = word_end(text, at);
        while end - at > LONGEST_WORD {
            total += counter.word(&text.as_bytes()[at..at + LONGEST_WORD]);
            at += LONGEST_WORD;
        }
        total += counter.word(&text.as_bytes()[at..end]);
        at = end;
    }
    total
}

struct Counter {
    /// Hashes of recent words, each with its count in place of a rank. Tool results repeat most of their words.
    recent: Vec<u64>,
    /// While a word is merged: where each part starts, and the rank of its union with the next.
    starts: Vec<u16>,
    ranks: Vec<u32>,
}

impl Counter {
    fn for_length(length: usize) -> Self {
        let recent = vec![0; (length / 8).next_power_of_two().min(1 << 13)];
        Self { recent, starts: Vec::new(), ranks: Vec::new() }
    }

    #[inline]
    fn word(&mut self, word: &[u8]) -> usize {
        match *word {
            [_] => return 1,
            [first, second] => return 1 + usize::from(pair_rank(first, second) == NO_RANK),
            _ => {}
        }
        let hash = hash(word);
        let slot = (hash >> HOME_SHIFT) as usize & (self.recent.len() - 1);
        if self.recent[slot] & !RANK_MASK != hash {
            self.recent[slot] = hash | if rank(hash) == NO_RANK { self.merge(word) as u64 } else { 1 };
        }
        (self.recent[slot] & RANK_MASK) as usize
    }

    /// Joins the neighbours whose union has the lowest rank for as long as there are any, and counts what is left.
    fn merge(&mut self, word: &[u8]) -> usize {
        let Self { starts, ranks, .. } = self;
        starts.clear();
        starts.extend(0..=word.len() as u16);
        ranks.clear();
        ranks.extend(word.windows(2).map(|pair| pair_rank(pair[0], pair[1])));
        loop {
            let (mut at, mut lowest, mut rest) = (0, NO_RANK, &ranks[..]);
            while let [rank, later @ ..] = rest {
                if *rank < lowest {
                    (at, lowest) = (ranks.len() - rest.len(), *rank);
                }
                rest = later;
            }
            if lowest == NO_RANK {
                return ranks.len() + 1;
            }
            starts.remove(at + 1);
            ranks.remove(at);
            for at in at.saturating_sub(1)..ranks.len().min(at + 1) {
                ranks[at] = rank(hash(&word[starts[at] as usize..starts[at + 2] as usize]));
            }
        }
    }
}

#[inline]
fn pair_rank(first: u8, second: u8) -> u32 {
    u32::from_le_bytes(PAIRS[(first as usize) << 8 | second as usize])
}

#[inline]
fn rank(hash: u64) -> u32 {
    let mut at = (hash >> HOME_SHIFT) as usize;
    loop {
        let slot = u64::from_le_bytes(RANKS[at]);
        if slot >= hash {
            return if slot - hash < RANK_MASK { (slot - hash) as u32 } else { NO_RANK };
        }
        at += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_equal_those_of_the_whole_tokenizer() {
        const PIECES: &str = " |  |\t|\n|\r\n|\u{a0}|\u{3000}|\u{85}|a|Word|CAPS|'s|'LL|'Ve|'|ſ|ǅ|ʰ|7|2026|½|/|.|--|\"|é|\u{301}|漢字|Я|🙂|\0|<|endoftext";
        let (tokenizer, random) = (tiktoken_rs::o200k_base().unwrap(), &mut fastrand::Rng::with_seed(1));
        let pieces: Vec<_> = PIECES.split('|').chain(["<|endoftext|>"]).collect();
        let piece = |random: &mut fastrand::Rng| match random.u8(..12) {
            0 => random.char(..'\u{3400}').to_string(),
            1 => tokenizer.decode(&[random.u32(..199_998)]).unwrap_or_default(),
            _ => pieces[random.usize(..pieces.len())].to_owned(),
        };
        let mixes = (0..10_000).map(|_| (0..random.usize(..20)).map(|_| piece(random)).collect());
        let files = [include_str!("exact.rs"), include_str!("../../../../bench/corpus/json/npm-pack.json")];
        for text in mixes.chain(files.map(str::to_owned)).chain([" ".repeat(1000), "=".repeat(1000)]) {
            assert_eq!(count(&text), tokenizer.count_ordinary(&text), "{text:?}");
        }
    }
}
