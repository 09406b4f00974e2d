//! Unpacks tiktoken-rs's o200k_base vocabulary, so that no process has to decode and sort it before it can count.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let tokenizer = tiktoken_rs::o200k_base()?;
    let mut vocabulary = Vec::new();
    // A gap in the ranks sets the special tokens apart from the ordinary ones.
    for token in (0..).map_while(|rank| tokenizer.decode_bytes(&[rank]).ok()) {
        vocabulary.push(u8::try_from(token.len())?);
        vocabulary.extend(token);
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("o200k_base"), vocabulary)?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
