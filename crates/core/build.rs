//! Turns tiktoken-rs's o200k_base into tables that are used in place, so that no process has anything to load.

#[path = "src/tokens/layout.rs"]
mod layout;

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use layout::{BLOCK, HOME_SHIFT, NO_RANK, RANK_MASK, class};
use regex::Regex;

fn main() -> Result<(), Box<dyn Error>> {
    let tokenizer = tiktoken_rs::o200k_base()?;
    // A gap in the ranks sets the special tokens apart from the ordinary ones.
    let tokens: Vec<_> = (0..).map_while(|rank| tokenizer.decode_bytes(&[rank]).ok()).collect();
    let (blocks, classes) = class_tables()?;
    let folder = env::var("OUT_DIR")?;
    for (name, table) in
        [("ranks", rank_table(&tokens)), ("pairs", pair_table(&tokens)), ("blocks", blocks), ("classes", classes)]
    {
        fs::write(Path::new(&folder).join(name), table)?;
    }
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/tokens/layout.rs");
    Ok(())
}

fn rank_table(tokens: &[Vec<u8>]) -> Vec<u8> {
    let mut entries: Vec<u64> = tokens.iter().zip(0..).map(|(token, rank)| layout::hash(token) | rank).collect();
    entries.sort_unstable();
    assert!(entries.windows(2).all(|pair| pair[0] ^ pair[1] > RANK_MASK), "two tokens have the same hash");
    let mut slots = Vec::new();
    for entry in entries {
        slots.resize(slots.len().max((entry >> HOME_SHIFT) as usize), u64::MAX);
        slots.push(entry);
    }
    slots.resize(slots.len().max(1 << (u64::BITS - HOME_SHIFT)) + 1, u64::MAX);
    slots.into_iter().flat_map(u64::to_le_bytes).collect()
}

fn pair_table(tokens: &[Vec<u8>]) -> Vec<u8> {
    let mut ranks = vec![NO_RANK; 1 << 16];
    for (token, rank) in tokens.iter().zip(0..) {
        if let [first, second] = token[..] {
            ranks[usize::from(first) << 8 | usize::from(second)] = rank;
        }
    }
    ranks.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The number of each block of characters, and the distinct blocks.
fn class_tables() -> Result<(Vec<u8>, Vec<u8>), Box<dyn Error>> {
    let every_character: String = ('\0'..=char::MAX).collect();
    let mut class_of = vec![class::SIGN; char::MAX as usize + 1];
    for (pattern, class) in [
        (r"[\p{Lu}\p{Lt}]+", class::UPPER),
        (r"\p{Ll}+", class::LOWER),
        (r"[\p{Lm}\p{Lo}]+", class::CASELESS),
        (r"\p{M}+", class::MARK),
        (r"\p{N}+", class::NUMBER),
        (r"\s+", class::SPACE),
        (r"[\r\n]", class::LINE_END),
    ] {
        for character in Regex::new(pattern)?.find_iter(&every_character).flat_map(|run| run.as_str().chars()) {
            class_of[character as usize] = class;
        }
    }
    let (mut numbers, mut blocks, mut classes) = (HashMap::new(), Vec::new(), Vec::new());
    for block in class_of.chunks(BLOCK) {
        let number = *numbers.entry(block).or_insert_with(|| {
            classes.extend(block);
            classes.len() / BLOCK - 1
        });
        blocks.push(u8::try_from(number)?);
    }
    Ok((blocks, classes))
}
