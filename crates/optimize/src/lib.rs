//! Verified rewriting of prompts and source files.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The optimiser's settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "OptimizeSettings")]
pub struct Settings {}

/// A prompt rewritten by the rules alone and verified. `None` if nothing changed or the model is not on disk.
pub fn shorten_prompt(_text: &str, _settings: &Settings, _data_folder: &Path) -> Option<String> {
    None
}
