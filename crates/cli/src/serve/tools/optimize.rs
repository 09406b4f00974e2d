//! `shadowshield_optimize`. It returns the rewrite and writes no file.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::{Value, json};
use shadowshield_core::compress::Level;
use shadowshield_engine::Timestamp;
use shadowshield_optimize::{Language, MAX_BYTES, Optimized, Options, Review};

use super::{Blocks, Invocation};

pub const NAME: &str = "shadowshield_optimize";

const REJECTIONS_SHOWN: usize = 20;
const REVIEW_ITEMS_SHOWN: usize = 60;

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
                "candidate": {"type": "string", "description": "Your own rewrite, to review for lost rules"},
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

pub fn run(mut call: Invocation) -> Blocks {
    let Arguments { text, path, candidate, language, level } = call.parse()?;
    let (file, text) = call.input(text, path, MAX_BYTES)?;
    let language = language.as_deref().map(Language::named).or_else(|| Language::of_file(&file?));
    let candidate = candidate.as_deref().filter(|candidate| !candidate.is_empty());
    let optimized = call.engine.optimizer()?.optimize(&text, &Options { language, level, candidate })?;
    call.engine.record_rewrite(&optimized, &call.origin, Timestamp::now());
    let changed = optimized.text != text;
    let is_bold = !changed && !optimized.accepted && optimized.language == Language::Prose.name();
    let report = report(&optimized, changed, is_bold);
    Ok(vec![optimized.text, report])
}

fn report(optimized: &Optimized, changed: bool, is_bold: bool) -> String {
    let Optimized { tokens_before, tokens_after, similarity, rejected, notes, .. } = optimized;
    let mut report = if changed {
        format!("{tokens_before} -> {tokens_after} tokens; verified, similarity {similarity:.3}.")
    } else {
        format!("Unchanged, {tokens_before} tokens.")
    };
    let lists_rejections = !is_bold || rejected.len() <= 3;
    match optimized.candidate_tokens {
        Some(_) if optimized.accepted => report += " Candidate accepted.",
        Some(tokens) if lists_rejections => _ = write!(report, " Candidate rejected where listed ({tokens} tokens):"),
        Some(tokens) => {
            _ = write!(
                report,
                " Candidate rejected ({tokens} tokens): too bold to verify, so it needs the user's approval."
            )
        }
        None => {}
    }
    if lists_rejections {
        for rejection in rejected.iter().take(REJECTIONS_SHOWN) {
            _ = write!(report, "\nLine {} kept its wording: {}", rejection.line, rejection.reason);
        }
        if rejected.len() > REJECTIONS_SHOWN {
            _ = write!(report, "\nSo did {} more places.", rejected.len() - REJECTIONS_SHOWN);
        }
    }
    if !optimized.accepted && optimized.language == Language::Prose.name() && notes.is_empty() {
        report += &review(&optimized.review);
    }
    notes.iter().for_each(|note| _ = write!(report, "\n{note}"));
    report
}

fn review(Review { missing, changed, added }: &Review) -> String {
    let list = |name: &str, items: Vec<String>| {
        let mut list = format!("\n{name}: {}", if items.is_empty() { "none".into() } else { items.len().to_string() });
        if items.len() > REVIEW_ITEMS_SHOWN {
            _ = write!(list, ", of which these are the first {REVIEW_ITEMS_SHOWN}");
        }
        for item in items.iter().take(REVIEW_ITEMS_SHOWN) {
            _ = write!(list, "\n- {}", item.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        list
    };
    let changed = changed.iter().map(|it| format!("{} => {} ({})", it.original, it.candidate, it.reason));
    [list("missing", missing.clone()), list("changed", changed.collect()), list("added", added.clone())].concat()
}
