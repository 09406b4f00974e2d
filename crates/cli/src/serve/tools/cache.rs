//! `shadowshield_dedup_cache`: results that a model stores and looks up itself, for tools that no proxy sees.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use shadowshield_core::{Fingerprint, fingerprint, json};
use shadowshield_engine::{Overrides, Timestamp};

use super::{Blocks, Invocation};

pub const NAME: &str = "shadowshield_dedup_cache";

const DEFAULT_WINDOW_SECONDS: u64 = 300;
const MAX_BYTES: usize = 16_000_000;

static HITS: AtomicU64 = AtomicU64::new(0);
static MISSES: AtomicU64 = AtomicU64::new(0);

pub fn definition() -> Value {
    json!({
        "name": NAME,
        "description": "Cache a slow or paid call's result by tool and arguments; look it up before repeating the call. \
                        Not for changing data or cheap calls.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["lookup", "store", "clear", "stats"]},
                "tool": {"type": "string"},
                "arguments": {"type": "object"},
                "result": {"type": "string"},
                "window_seconds": {"type": "integer", "default": DEFAULT_WINDOW_SECONDS},
            },
            "required": ["action"],
        },
        "annotations": {"readOnlyHint": false, "destructiveHint": true, "openWorldHint": false},
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Lookup,
    Store,
    Clear,
    Stats,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    action: Action,
    tool: Option<String>,
    /// As JSON text.
    arguments: Option<String>,
    result: Option<String>,
    window_seconds: Option<u64>,
}

pub fn run(mut call: Invocation) -> Blocks {
    let Arguments { action, tool, arguments, result, window_seconds } = call.parse()?;
    let key = tool.filter(|tool| !tool.is_empty()).map(|tool| key(&tool, arguments.as_deref())).transpose()?;
    let window = Duration::from_secs(window_seconds.unwrap_or(DEFAULT_WINDOW_SECONDS));
    let Invocation { engine, origin, .. } = call;
    let answer = match action {
        Action::Lookup => match engine.memo(key.context("`lookup` needs `tool`")?, window, Timestamp::now())? {
            Some(memo) => {
                HITS.fetch_add(1, Relaxed);
                return Ok(vec![json!({"hit": true, "age_seconds": memo.age.as_secs()}).to_string(), memo.text]);
            }
            None => {
                MISSES.fetch_add(1, Relaxed);
                json!({"hit": false})
            }
        },
        Action::Store => {
            let (key, result) = key.zip(result).context("`store` needs `tool` and `result`")?;
            ensure!(result.len() <= MAX_BYTES, "The result is over the limit of {} MB", MAX_BYTES / 1_000_000);
            let rules = engine.settings()?.rules(&origin.server, Some(NAME), &Overrides::default());
            ensure!(rules.store, "Nothing was stored, because the `store` setting is false");
            engine.put_memo(key, &result, Timestamp::now())?;
            json!({"stored": true})
        }
        Action::Clear => json!({"cleared": engine.remove_memos(key)?}),
        Action::Stats => {
            let entries = engine.count_memos(window, Timestamp::now())?;
            json!({"entries": entries, "hits": HITS.load(Relaxed), "misses": MISSES.load(Relaxed)})
        }
    };
    Ok(vec![answer.to_string()])
}

/// The working folder is part of the key, because the same call means something else in another project.
fn key(tool: &str, arguments: Option<&str>) -> anyhow::Result<Fingerprint> {
    let arguments = json::parse(arguments.filter(|text| !text.is_empty()).unwrap_or("{}"));
    let folder = std::env::current_dir().unwrap_or_default();
    Ok(fingerprint(&folder.to_string_lossy(), tool, &arguments.context("`arguments` must be JSON")?))
}
