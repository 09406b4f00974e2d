//! Reading the text that a command is given.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, ensure};

/// The text of a file, or with none or `-` of standard input. It must be UTF-8 and at most `max_bytes` long.
pub fn read_text(path: Option<&Path>, max_bytes: usize) -> anyhow::Result<String> {
    let path = path.filter(|path| *path != Path::new("-"));
    let name = path.map_or("standard input".into(), |path| path.display().to_string());
    let bytes = read_bytes(path, max_bytes).with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() <= max_bytes, "{name} is over the limit of {} MB", max_bytes >> 20);
    String::from_utf8(bytes).with_context(|| format!("{name} is binary, or text in another encoding than UTF-8"))
}

/// The bytes of a file, or with none of standard input. It stops one byte past the limit.
pub fn read_bytes(path: Option<&Path>, max_bytes: usize) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = match path {
        Some(path) => Box::new(File::open(path)?),
        None => Box::new(io::stdin()),
    };
    let mut bytes = Vec::new();
    source.take(max_bytes as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}
