//! The other hooks that see a tool's result. One may be redacting it, and ours would then put back or store what it removed.

mod claude_code;
mod copilot;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{Machine, launcher, mask_secrets};

/// A hook that runs after a tool, and is not ShadowShield's.
#[derive(Clone, Debug, PartialEq)]
pub struct OtherHook {
    /// What `harmlessHooks` knows it by: its command, followed by any `args`; or else its URL, tool or prompt.
    /// Keys are masked, since it is printed and goes into `config.json`.
    pub command: String,
    /// The tools that it is limited to; empty for all.
    pub matcher: String,
    pub file: PathBuf,
}

/// The other hooks of the client with this id that see the results of `tool`, or of any tool, in the folder `cwd`.
pub fn other_hooks(machine: &Machine, client: &str, cwd: &Path, tool: Option<&str>) -> Vec<OtherHook> {
    match client {
        "claude-code" => claude_code::other_hooks(machine, cwd, tool),
        "copilot" => copilot::other_hooks(machine, cwd, tool),
        _ => Vec::new(),
    }
}

/// The other hooks among one event's hooks, which come alone or in groups. `names` are the tool's, or none for any tool.
fn others_in(file: &Path, event: &Value, names: &[&str]) -> Vec<OtherHook> {
    let mut found = Vec::new();
    for group in items(event) {
        let matcher = group["matcher"].as_str().unwrap_or_default();
        let mut others = items(group.get("hooks").unwrap_or(group)).filter(|hook| !is_own(hook)).peekable();
        if others.peek().is_some() && (names.is_empty() || matches(matcher, names)) {
            let command = |hook| mask_secrets(&words(hook).join(" "));
            let other = |hook| OtherHook { command: command(hook), matcher: matcher.into(), file: file.into() };
            found.extend(others.map(other).filter(|other| !other.command.is_empty()));
        }
    }
    found
}

/// A tool's name, and the others that `aliases` gives it.
fn names<'a>(tool: Option<&'a str>, aliases: &[(&str, &'a str)]) -> Vec<&'a str> {
    aliases.iter().filter(|(name, _)| Some(*name) == tool).map(|(_, alias)| *alias).chain(tool).collect()
}

/// A matcher is a wildcard, a list of exact names, or else a JavaScript pattern that may match any part of the name.
fn matches(matcher: &str, names: &[&str]) -> bool {
    if matches!(matcher, "" | "*") {
        true
    } else if matcher.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-|, ".contains(&byte)) {
        matcher.split(['|', ',']).any(|listed| names.contains(&listed.trim()))
    } else {
        regress::Regex::new(matcher).is_ok_and(|pattern| names.iter().any(|name| pattern.find(name).is_some()))
    }
}

fn words(hook: &Value) -> Vec<String> {
    let shells = if cfg!(windows) { ["powershell", "bash"] } else { ["bash", "powershell"] };
    let program = ["exec", "command"].iter().chain(&shells).find_map(|key| hook.get(key));
    let rest = ["args", "url", "server", "tool", "prompt"].iter().flat_map(|key| items(&hook[key]));
    program.into_iter().chain(rest).filter_map(|word| word.as_str().map(str::to_owned)).collect()
}

fn is_own(hook: &Value) -> bool {
    let words = words(hook);
    let words = if hook.get("args").is_some() { words } else { shlex::split(&words.join(" ")).unwrap_or_default() };
    // The word after `hook` names the client.
    launcher::length(&words)
        .is_some_and(|length| words.len() <= length + 2 && words.get(length).is_some_and(|it| it == "hook"))
}

/// The elements of a list, or a lone value.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter(|item| !item.is_null())
}

/// A file's value, or null if it lacks `word`. Comments are allowed, since to miss a hook is worse than to see one too many.
fn read_json(path: &Path, word: &str) -> Value {
    let bytes = std::fs::read(path).unwrap_or_default();
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if !text.contains(word) {
        return Value::Null;
    }
    jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap_or_default()
}

fn repository(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}
