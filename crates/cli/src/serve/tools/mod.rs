//! The four tools. Each module has a name, a definition and a function that runs it, and may block.

mod cache;
mod compress;
mod expand;
mod optimize;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use shadowshield_adapters::jsonrpc::Object;
use shadowshield_engine::{Engine, Origin, Profile, SentTools, Timestamp};

use super::paths::Allowed;

pub const SERVER: &str = "shadowshield";
pub const NAMES: [&str; 4] = [compress::NAME, cache::NAME, optimize::NAME, expand::NAME];

/// The texts of a result, or what went wrong.
type Blocks = anyhow::Result<Vec<String>>;

/// The definitions, whose cost to `client`'s model goes into the ledger.
pub fn offer(engine: &Engine, client: &str) -> Vec<Object> {
    let all = [compress::definition(), cache::definition(), optimize::definition(), expand::definition()];
    let texts = all.map(|definition| definition.to_string());
    let parsed: Vec<_> = texts.iter().filter_map(|text| shadowshield_core::json::parse(text).ok()).collect();
    let offered = SentTools::new(SERVER, &parsed, Profile::of(client).definitions);
    engine.book_definitions(&Origin::new(client, SERVER, ""), &SentTools::default(), &offered, Timestamp::now());
    // No call may ever come, and Copilot CLI kills its servers without leaving them time.
    engine.record_definitions();
    texts.iter().filter_map(|text| Object::parse(text)).collect()
}

pub fn find(name: &str) -> Option<fn(Invocation) -> Blocks> {
    let all = [compress::run, cache::run, optimize::run, expand::run];
    NAMES.iter().position(|known| *known == name).map(|at| all[at])
}

pub fn reads_a_file(name: &str, arguments: &Map<String, Value>) -> bool {
    let path = arguments.get("path").and_then(Value::as_str);
    matches!(name, compress::NAME | optimize::NAME) && path.is_some_and(|path| !path.is_empty())
}

/// Turns JSON that a call gives inline into its text, before rmcp reads long numbers as floats.
pub fn with_json_as_text(message: Object) -> Object {
    let params = message.object("params");
    let inline: &[&str] = match params.text("name").as_deref() {
        Some(compress::NAME) => &["text"],
        Some(cache::NAME) => &["arguments", "result"],
        _ => return message,
    };
    let Some(arguments) = params.get::<Object>("arguments") else { return message };
    let arguments = inline.iter().fold(arguments, |arguments, key| {
        match arguments.raw(key).map(|json| json.get()).filter(|json| !json.starts_with('"')).map(str::to_owned) {
            Some(json) => arguments.with(key, json),
            None => arguments,
        }
    });
    message.with("params", params.with("arguments", arguments))
}

fn level_schema() -> Value {
    json!({"type": "string", "enum": ["lossless", "balanced", "aggressive"]})
}

/// One call of one of these tools, with what the tool needs to answer it.
pub struct Invocation {
    pub engine: Arc<Engine>,
    pub origin: Origin,
    pub arguments: Map<String, Value>,
    /// The URIs of the client's roots, if the call reads a file.
    pub roots: Vec<String>,
}

impl Invocation {
    /// Some models fill the parameters that they do not use with null.
    fn parse<T: DeserializeOwned>(&mut self) -> anyhow::Result<T> {
        let given = std::mem::take(&mut self.arguments).into_iter().filter(|(_, value)| !value.is_null());
        serde_json::from_value(Value::Object(given.collect())).map_err(|error| anyhow!("Invalid arguments: {error}"))
    }

    /// The text to work on, and its file if it came from one.
    fn input(
        &self,
        text: Option<String>,
        path: Option<String>,
        max_bytes: usize,
    ) -> anyhow::Result<(Option<PathBuf>, String)> {
        match (text, path.filter(|path| !path.is_empty())) {
            (Some(text), None) => {
                ensure!(text.len() <= max_bytes, "The text is over the limit of {} MB", max_bytes / 1_000_000);
                Ok((None, text))
            }
            (text, Some(path)) if text.as_deref().is_none_or(str::is_empty) => {
                let allowed = Allowed::new(&self.roots, &self.engine.settings()?.allowed_folders);
                allowed.read(&path, max_bytes).map(|(file, text)| (Some(file), text))
            }
            _ => bail!("Give either `text` or `path`"),
        }
    }
}
