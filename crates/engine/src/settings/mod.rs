//! `config.json`: [`Rules`] in layers, and the few settings that hold for the whole data folder.

mod rules;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::{fs, io};

use jsonc_parser::{CollectOptions, ParseOptions, ast};
pub use rules::Rules;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use shadowshield_core::compress::Level;
use wildmatch::WildMatch;

use crate::Home;

/// Names the file or option, the setting and the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(String);

/// How long originals are kept. None goes within its first hour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    pub days: u32,
    pub megabytes: u32,
}

impl Default for Retention {
    fn default() -> Self {
        Self { days: 7, megabytes: 256 }
    }
}

/// Some rules, checked but not yet filled in with defaults, and the rules of the tools under them.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    rules: Map<String, Value>,
    tools: Globs,
}

/// The least specific pattern comes first, so that the most specific one wins. Each is there exactly and in any case.
type Globs = Vec<([WildMatch; 2], Overrides)>;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    global: Overrides,
    servers: Globs,
    pub cache: Retention,
    /// Where ShadowShield's own tools may read files, besides the client's roots.
    pub allowed_folders: Vec<PathBuf>,
    /// Other hooks that rewrite no result, by their commands.
    pub harmless_hooks: Vec<String>,
    pub optimize: shadowshield_optimize::Settings,
}

impl Settings {
    pub fn path(home: &Home) -> PathBuf {
        home.path().join("config.json")
    }

    /// The defaults where there is no file.
    pub fn load(home: &Home) -> Result<Self, SettingsError> {
        let path = Self::path(home);
        let settings = match fs::read_to_string(&path) {
            Ok(text) => Self::parse(&text),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(Self::default())
            }
            Err(error) => Err(error.to_string()),
        };
        settings.map_err(|cause| SettingsError(format!("{}: {cause}", path.display())))
    }

    /// Reads the text of a `config.json`. An error names the setting and the cause.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        let file = jsonc_parser::parse_to_serde_value(text, &ParseOptions::default()).map_err(|e| e.to_string())?;
        let tree = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
        if let Some(key) = tree.ok().and_then(|tree| repeated_key(&tree.value?)) {
            return Err(format!("{key} is there twice, and the second would cancel the first"));
        }
        let mut file = object(file, "the file")?;
        file.shift_remove("$schema");
        Ok(Self {
            cache: take(&mut file, "cache")?,
            allowed_folders: take(&mut file, "allowedFolders")?,
            harmless_hooks: take(&mut file, "harmlessHooks")?,
            optimize: take(&mut file, "optimize")?,
            servers: globs(file.shift_remove("servers"), "servers", Overrides::with_tools)?,
            global: Overrides::with_tools(file, "")?,
        })
    }

    /// The rules for a tool, or with no tool for the server as a whole. Rules for tools beat the others, a server's
    /// beat the global ones, and `own`, which come from a flag or a library option, beat the server's.
    pub fn rules(&self, server: &str, tool: Option<&str>, own: &Overrides) -> Rules {
        let scopes: Vec<_> = [&self.global].into_iter().chain(matching(&self.servers, server)).chain([own]).collect();
        let tools = tool.into_iter().flat_map(|tool| scopes.iter().flat_map(move |scope| matching(&scope.tools, tool)));
        let of_tool: Map<_, _> = tools.flat_map(|layer| layer.rules.clone()).collect();
        let declared_read_only = of_tool.get("replay") == Some(&Value::Bool(true));
        let merged = scopes.iter().flat_map(|layer| layer.rules.clone()).chain(of_tool).collect();
        let rules = serde_json::from_value(Value::Object(merged)).expect("each rule was checked when it was read");
        Rules { declared_read_only, ..rules }.settled()
    }
}

impl Overrides {
    /// Reads an object in the form of a server's entry in `config.json`.
    pub fn new(value: Value) -> Result<Self, SettingsError> {
        object(value, "the options").and_then(|members| Self::with_tools(members, "")).map_err(SettingsError)
    }

    pub fn level(level: Option<Level>) -> Self {
        let rules = level.map(|level| ("level".to_owned(), serde_json::json!(level))).into_iter().collect();
        Self { rules, tools: Vec::new() }
    }

    fn with_tools(mut members: Map<String, Value>, place: &str) -> Result<Self, String> {
        let tools = globs(members.shift_remove("tools"), &format!("{place}tools"), Self::without_tools)?;
        Ok(Self { tools, ..Self::without_tools(members, place)? })
    }

    fn without_tools(rules: Map<String, Value>, place: &str) -> Result<Self, String> {
        // One by one, so that an error can name its key.
        for (key, value) in &rules {
            let alone = serde_json::from_value::<Rules>(serde_json::json!({ key: value }));
            let checked = alone.map_err(|error| error.to_string()).and_then(|rules| Ok(rules.check()?));
            checked.map_err(|cause| format!("{place}{key}: {cause}"))?;
        }
        Ok(Self { rules, tools: Vec::new() })
    }
}

/// An entry that matches only in another case applies too, but gives way to the others.
fn matching<'a>(globs: &'a Globs, name: &'a str) -> impl Iterator<Item = &'a Overrides> {
    let loose = globs.iter().filter(move |([exact, any_case], _)| any_case.matches(name) && !exact.matches(name));
    loose.chain(globs.iter().filter(move |([exact, _], _)| exact.matches(name))).map(|(_, overrides)| overrides)
}

/// The full name of a key that an object has twice.
fn repeated_key(value: &ast::Value) -> Option<String> {
    let members = &value.as_object()?.properties;
    members.iter().enumerate().find_map(|(at, member)| {
        let key = member.name.as_str();
        if members[..at].iter().any(|earlier| earlier.name.as_str() == key) {
            return Some(key.into());
        }
        Some(format!("{key}.{}", repeated_key(&member.value)?))
    })
}

fn globs(
    value: Option<Value>,
    place: &str,
    read: fn(Map<String, Value>, &str) -> Result<Overrides, String>,
) -> Result<Globs, String> {
    let mut entries: Vec<_> = object(value.unwrap_or_default(), place)?.into_iter().collect();
    entries.sort_by_key(|(pattern, _)| (!pattern.contains(['*', '?']), pattern.replace(['*', '?'], "").len()));
    let read_entry = |(pattern, value): (String, Value)| {
        let place = format!("{place}.{pattern}");
        let patterns = [WildMatch::new(&pattern), WildMatch::new_case_insensitive(&pattern)];
        Ok((patterns, read(object(value, &place)?, &format!("{place}."))?))
    };
    entries.into_iter().map(read_entry).collect()
}

fn object(value: Value, place: &str) -> Result<Map<String, Value>, String> {
    match value {
        Value::Object(members) => Ok(members),
        Value::Null => Ok(Map::new()),
        _ => Err(format!("{place} must be an object")),
    }
}

fn take<T: DeserializeOwned + Default>(file: &mut Map<String, Value>, key: &str) -> Result<T, String> {
    let value = file.shift_remove(key).map(serde_json::from_value).transpose();
    Ok(value.map_err(|error| format!("{key}: {error}"))?.unwrap_or_default())
}
