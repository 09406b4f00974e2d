//! What is read from the JavaScript side: arguments, and the data folder in its environment.

use std::sync::Arc;

use napi::bindgen_prelude::{FromNapiValue, Function, JsObjectValue, Object, Unknown, Utf16String};
use napi::{Env, ValueType};
use napi_derive::napi;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use shadowshield_engine::{Engine, Home, Origin};

use crate::error::{DATA_FOLDER, Error, INVALID_ARGUMENT, Result, coded};

/// One for each data folder that this process has used.
static ENGINES: Mutex<Vec<Arc<Engine>>> = Mutex::new(Vec::new());

/// A worker thread has a `process.env` of its own, which the real environment does not show.
pub fn engine(env: &Env) -> Result<Arc<Engine>> {
    let variable = || -> napi::Result<Option<String>> {
        let process: Object = env.get_global()?.get_named_property_unchecked("process")?;
        process.get_named_property_unchecked::<Object>("env")?.get_named_property_unchecked("SHADOWSHIELD_HOME")
    };
    let home = Home::chosen(variable().map_err(coded(DATA_FOLDER))?.map(Into::into)).map_err(coded(DATA_FOLDER))?;
    let mut engines = ENGINES.lock();
    let known = engines.iter().find(|engine| *engine.home() == home).cloned();
    Ok(known.unwrap_or_else(|| Arc::clone(engines.push_mut(Engine::open(home)))))
}

/// The ledger's names for a call of the library's `function`.
pub fn origin(function: &str) -> Origin {
    Origin::new("library", "shadowshield", function)
}

/// Waits until every call so far is in the ledger.
#[napi(catch_unwind, skip_typescript)]
pub fn flush() {
    let engines = ENGINES.lock().clone();
    engines.iter().for_each(|engine| engine.flush());
}

/// A string argument. A lone surrogate becomes U+FFFD, as it does wherever the string is sent.
pub fn string(name: &str, value: Unknown) -> Result<String> {
    String::from_unknown(value).map_err(|_| Error::new(INVALID_ARGUMENT, format!("{name} must be a string")))
}

/// A string argument that must come back exactly, which one with a lone surrogate cannot.
pub fn exact_string(name: &str, value: Unknown) -> Result<String> {
    let text = string(name, value)?;
    let well_formed = || Utf16String::from_unknown(value).is_ok_and(|units| String::from_utf16(&units).is_ok());
    if text.contains('\u{fffd}') && !well_formed() {
        return Err(Error::new(INVALID_ARGUMENT, format!("{name} has a lone surrogate, so it is not valid Unicode")));
    }
    Ok(text)
}

/// Any value as JSON, by `JSON.stringify`, which is safe with cycles and getters. Nothing becomes `null`.
pub fn json(env: &Env, name: &str, value: Option<Unknown>) -> Result<String> {
    let stringify = |value: Unknown| -> napi::Result<String> {
        let json: Object = env.get_global()?.get_named_property_unchecked("JSON")?;
        json.get_named_property_unchecked::<Function<Unknown, String>>("stringify")?.call(value)
    };
    let text = value.filter(|value| value.get_type().ok() != Some(ValueType::Undefined)).map(stringify).transpose();
    let text =
        text.map_err(|error| Error::new(INVALID_ARGUMENT, format!("{name} must be JSON data: {}", error.reason)))?;
    Ok(text.unwrap_or_else(|| "null".into()))
}

/// An optional object of options.
pub fn options<T: DeserializeOwned + Default>(env: &Env, value: Option<Unknown>) -> Result<T> {
    let invalid = |error: serde_json::Error| Error::new(INVALID_ARGUMENT, format!("options: {error}"));
    let members: Option<serde_json::Map<_, _>> =
        serde_json::from_str(&json(env, "options", value)?).map_err(invalid)?;
    members.map_or_else(|| Ok(T::default()), |members| serde_json::from_value(members.into()).map_err(invalid))
}
