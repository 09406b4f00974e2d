//! `lsp`: the language server, and the requests about the data folder that the editor extension adds to it.

use std::process::ExitCode;
use std::sync::Arc;

use serde_json::{Value, json};
use shadowshield_engine::{Engine, Home, Timestamp, pause};
use shadowshield_ledger::Ledger;
use shadowshield_optimize::Optimizer;

/// How many calls are searched for ones with a handle.
const RECENT_CALLS: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    /// Some editors add this; there is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    let was_shut_down = shadowshield_lsp::serve(DataFolder(Engine::open(Home::locate()?)))?;
    Ok(if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

struct DataFolder(Arc<Engine>);

impl shadowshield_lsp::Host for DataFolder {
    fn optimizer(&self) -> Result<Optimizer, String> {
        let settings = self.0.settings().map_err(|cause| cause.to_string())?;
        Ok(Optimizer::new(&settings.optimize, self.0.home().path()))
    }

    fn answer(&self, method: &str, params: &Value) -> Option<Result<Value, String>> {
        let home = self.0.home();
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
            "shadowshield/original" => {
                let found = self
                    .0
                    .find(params["handle"].as_str().unwrap_or_default(), Timestamp::now())
                    .map_err(|cause| cause.to_string());
                found.map(|(_, original)| json!({"original": original.text, "shown": original.shown}))
            }
            _ => return None,
        })
    }
}
