//! The synchronous functions.

use napi::Env;
use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use serde::Deserialize;
use shadowshield_core::{json, tokens};
use shadowshield_engine::{self as engine, ExpandError, MAX_MESSAGE_BYTES, Request, Selection, Timestamp};
use shadowshield_ledger::Ledger;

use crate::error::{BAD_SETTINGS, DATA_FOLDER, Error, INVALID_ARGUMENT, Result, UNKNOWN_HANDLE, coded};
use crate::host;

/// The number of o200k_base tokens in `text`. For other tokenizers it is an estimate.
#[napi(catch_unwind, ts_args_type = "text: string", ts_return_type = "number")]
pub fn count_tokens(text: Unknown) -> Result<i64> {
    Ok(tokens::count(&host::string("text", text)?) as i64)
}

/// 32 hex digits that identify a call. Key order and a top-level `_meta` do not count.
#[napi(catch_unwind, ts_args_type = "tool: string, args?: unknown", ts_return_type = "string")]
pub fn fingerprint(env: &Env, tool: Unknown, args: Option<Unknown>) -> Result<String> {
    let arguments = json::parse(&host::json(env, "args", args)?).map_err(coded(INVALID_ARGUMENT))?;
    Ok(shadowshield_core::fingerprint("", &host::string("tool", tool)?, &arguments).to_string())
}

/// What is not given comes from the settings.
#[napi(object)]
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CompressOptions {
    /// How much may be left out.
    #[napi(ts_type = "Level")]
    pub level: Option<String>,
    /// How shortened JSON is written.
    #[napi(ts_type = "Format")]
    pub format: Option<String>,
    /// JSON keys to keep. When there are any, records lose their other keys.
    pub keep: Option<Vec<String>>,
    /// JSON keys to leave out at any depth.
    pub drop: Option<Vec<String>>,
    /// Cuts the result to this many tokens.
    pub max_tokens: Option<u32>,
}

#[napi(object)]
pub struct Compressed {
    /// The shorter form, or the original if nothing was gained.
    pub text: String,
    pub tokens_before: i64,
    pub tokens_after: i64,
    /// For `expand`. It is absent if nothing but whitespace was removed.
    pub handle: Option<String>,
    /// A line for a model that says what is left out.
    pub marker: Option<String>,
}

/// Shortens JSON, a log, a page or a listing of up to 64 MB, and stores the original. Other text comes back as it is.
#[napi(catch_unwind, ts_args_type = "text: string, options?: CompressOptions", ts_return_type = "Compressed")]
pub fn compress(env: &Env, text: Unknown, options: Option<Unknown>) -> Result<Compressed> {
    let text = host::exact_string("text", text)?;
    if text.len() > MAX_MESSAGE_BYTES {
        return Err(Error::new(INVALID_ARGUMENT, format!("text is over the limit of {} MB", MAX_MESSAGE_BYTES >> 20)));
    }
    let CompressOptions { level, format, keep, drop, max_tokens } = host::options(env, options)?;
    let request = Request {
        level: level.as_deref().map(str::parse).transpose().map_err(coded(INVALID_ARGUMENT))?,
        format: format.as_deref().map(str::parse).transpose().map_err(coded(INVALID_ARGUMENT))?,
        keep,
        drop,
        max_tokens: max_tokens.map(|tokens| tokens as usize),
        ..Request::default()
    };
    let short = host::engine(env)?.compress(&text, request, &host::origin("compress"), Timestamp::now());
    let engine::Compressed { text, tokens_before, tokens_after, handle, marker } =
        short.map_err(coded(BAD_SETTINGS))?;
    Ok(Compressed { text, tokens_before: tokens_before as i64, tokens_after: tokens_after as i64, handle, marker })
}

/// The selectors apply in this order.
#[napi(object)]
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpandOptions {
    /// A JSON Pointer, whose last step may be a range of indices, as in `/items/20-39`.
    pub path: Option<String>,
    /// A range of lines, counted from 1, as in `10-40`.
    pub lines: Option<String>,
    /// Only the lines that match this text or regular expression.
    pub grep: Option<String>,
    /// Characters to skip.
    pub offset: Option<u32>,
}

/// The original behind a handle from any ShadowShield process, or a part of it.
#[napi(catch_unwind, ts_args_type = "handle: string, options?: ExpandOptions", ts_return_type = "string")]
pub fn expand(env: &Env, handle: Unknown, options: Option<Unknown>) -> Result<String> {
    let handle = host::string("handle", handle)?;
    let ExpandOptions { path, lines, grep, offset } = host::options(env, options)?;
    let selection = Selection { path, lines, grep, offset: offset.unwrap_or(0) as usize };
    host::engine(env)?.expand(&handle, &selection, &host::origin("expand"), Timestamp::now()).map_err(|error| {
        let code = match error {
            ExpandError::NotAHandle(_) | ExpandError::Selection(_) => INVALID_ARGUMENT,
            ExpandError::Unknown(_) => UNKNOWN_HANDLE,
            ExpandError::Store(_) => DATA_FOLDER,
        };
        Error::new(code, error)
    })
}

/// The savings so far, as `stats --json` prints them.
#[napi(catch_unwind, ts_return_type = "Stats")]
pub fn stats(env: &Env) -> Result<serde_json::Value> {
    let engine = host::engine(env)?;
    engine.flush();
    let report = Ledger::at(engine.home().path()).report(Timestamp::now()).map_err(coded(DATA_FOLDER))?;
    serde_json::to_value(report).map_err(coded(DATA_FOLDER))
}
