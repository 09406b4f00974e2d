//! `shadowshield_optimize`. It returns the rewrite and writes no file.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::{Value, json};
use shadowshield_core::compress::Level;
use shadowshield_optimize::{Language, MAX_BYTES, Optimized, Optimizer, Options};

use super::{Blocks, Call};

pub const NAME: &str = "shadowshield_optimize";

const REJECTIONS_SHOWN: usize = 20;

pub fn definition() -> Value {
    json!({
        "name": NAME,
        "description": "Shorten a prompt, rule file or source that is sent often, verifying that the meaning is kept. \
                        Returns the text; writes no file.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "text": {"type": "string"},
                "path": {"type": "string"},
                "candidate": {"type": "string", "description": "Your own rewrite, to verify"},
                "language": {"type": "string"},
                "level": super::level_schema(),
            },
        },
        "annotations": {"readOnlyHint": true},
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    text: Option<String>,
    path: Option<String>,
    candidate: Option<String>,
    language: Option<String>,
    #[serde(default)]
    level: Level,
}

pub fn run(mut call: Call) -> Blocks {
    let Arguments { text, path, candidate, language, level } = call.parse()?;
    let (file, text) = call.input(text, path, MAX_BYTES)?;
    let language = language.as_deref().map(Language::named).or_else(|| Language::of_file(&file?));
    let optimizer = Optimizer::new(&call.engine.settings()?.optimize, call.engine.home().path());
    let candidate = candidate.as_deref().filter(|candidate| !candidate.is_empty());
    let optimized = optimizer.optimize(&text, &Options { language, level, candidate })?;
    let report = report(&optimized, optimized.text != text, candidate.is_some());
    Ok(vec![optimized.text, report])
}

fn report(optimized: &Optimized, changed: bool, had_candidate: bool) -> String {
    let Optimized { tokens_before, tokens_after, similarity, rejected, notes, .. } = optimized;
    let mut report = if changed {
        format!("{tokens_before} -> {tokens_after} tokens; verified, similarity {similarity:.3}.")
    } else {
        format!("Unchanged, {tokens_before} tokens.")
    };
    if had_candidate {
        report += if optimized.accepted { " Candidate accepted." } else { " Candidate rejected where listed:" };
    }
    for rejection in rejected.iter().take(REJECTIONS_SHOWN) {
        _ = write!(report, "\nLine {} kept its wording: {}", rejection.line, rejection.reason);
    }
    if rejected.len() > REJECTIONS_SHOWN {
        _ = write!(report, "\nSo did {} more places.", rejected.len() - REJECTIONS_SHOWN);
    }
    notes.iter().for_each(|note| _ = write!(report, "\n{note}"));
    report
}
