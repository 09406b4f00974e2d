use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The optimiser's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "OptimizeSettings")]
pub struct Settings {
    /// The lowest all-MiniLM-L6-v2 cosine that a changed chunk may score against its original.
    #[schemars(range(min = 0, max = 1))]
    pub threshold: f64,
    /// A folder with `tokenizer.json` and `model_quantized.onnx` or `model.onnx`. When set, nothing is downloaded.
    pub model_folder: Option<PathBuf>,
    /// Where the model's files are downloaded from. A mirror must serve the same bytes under the same paths.
    pub model_url: String,
    /// An OpenAI-compatible server that proposes bolder rewrites of prose. The text is sent to it.
    pub endpoint: Option<Endpoint>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { threshold: 0.6, model_folder: None, model_url: crate::model::DEFAULT_URL.into(), endpoint: None }
    }
}

/// An OpenAI-compatible server: Ollama, llama.cpp or a hosted one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Endpoint {
    /// The base address, to which `/chat/completions` is added.
    pub url: String,
    /// The model's name on that server.
    pub model: String,
    /// The name of the environment variable that holds the key. Without it, no key is sent.
    #[serde(default)]
    pub api_key_env: Option<String>,
    /// How long all requests for one text may take together.
    #[serde(default = "default_timeout")]
    pub timeout_seconds: u32,
}

fn default_timeout() -> u32 {
    45
}
