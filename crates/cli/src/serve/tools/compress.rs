//! `shadowshield_compress_output`.

use std::num::NonZeroUsize;

use serde::Deserialize;
use serde_json::{Value, json};
use shadowshield_core::compress::Level;
use shadowshield_engine::{Request, Timestamp};

use super::{Blocks, Invocation};

pub const NAME: &str = "shadowshield_compress_output";

const MAX_BYTES: usize = 16_000_000;

pub fn definition() -> Value {
    json!({
        "name": NAME,
        "description": "Read a large JSON, log or HTML file in fewer tokens (path), or shorten text to pass on. \
                        Saves nothing on text already in context. Not for files you will edit.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "path": {"type": "string"},
                "text": {"type": "string"},
                "level": super::level_schema(),
                "keep": {"type": "array", "items": {"type": "string"}, "description": "JSON key whitelist"},
                "drop": {"type": "array", "items": {"type": "string"}},
                "max_tokens": {"type": "integer"},
            },
        },
        "annotations": {"readOnlyHint": true, "openWorldHint": false},
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    path: Option<String>,
    text: Option<String>,
    level: Option<Level>,
    keep: Option<Vec<String>>,
    drop: Option<Vec<String>>,
    max_tokens: Option<NonZeroUsize>,
}

pub fn run(mut call: Invocation) -> Blocks {
    let Arguments { path, text, level, keep, drop, max_tokens } = call.parse()?;
    let (_, text) = call.input(text, path, MAX_BYTES)?;
    let request =
        Request { level, keep, drop, max_tokens: max_tokens.map(usize::from), for_model: true, ..Request::default() };
    let compressed = call.engine.compress(&text, request, &call.origin, Timestamp::now())?;
    Ok([compressed.text].into_iter().chain(compressed.marker).collect())
}
