//! The requests about the data folder that the editor extension adds to the protocol.

use serde_json::{Value, json};
use shadowshield_engine::{Engine, Timestamp, pause};
use shadowshield_ledger::Ledger;

/// How many calls are searched for ones with a handle.
const RECENT_CALLS: usize = 200;

/// `None` for any other method.
pub fn answer(engine: &Engine, method: &str, params: &Value) -> Option<Result<Value, String>> {
    let home = engine.home();
    Some(match method {
        "shadowshield/status" => {
            Ok(json!({"folder": home.path().to_string_lossy(), "paused": pause::everything_is_paused(home)}))
        }
        "shadowshield/handles" => {
            let calls = Ledger::at(home.path()).recent(RECENT_CALLS).map_err(|cause| cause.to_string());
            calls.map(|calls| {
                json!(calls.iter().filter(|call| call.handle.is_some() && call.saved() > 0).collect::<Vec<_>>())
            })
        }
        // Unlike `expand`, this is not charged to the savings: no model reads it.
        "shadowshield/original" => engine
            .find(params["handle"].as_str().unwrap_or_default(), Timestamp::now())
            .map(|(_, original)| json!({"original": original.text, "shown": original.shown}))
            .map_err(|cause| cause.to_string()),
        _ => return None,
    })
}
