//! Claude Code's other PostToolUse hooks. They run beside ShadowShield's, each on the original result, and the last rewrite
//! wins. So ours could put back what another has redacted.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::clients::{CLAUDE_MANAGED_SETTINGS, CLAUDE_PLUGINS, CLAUDE_SETTINGS};
use crate::{Machine, launcher};

const EVENT: &str = "PostToolUse";
/// Tools, each with an earlier name that matchers may still use.
const FORMER_NAMES: [(&str, &str); 3] = [("Agent", "Task"), ("TaskOutput", "BashOutput"), ("TaskStop", "KillShell")];

/// A PostToolUse hook that is not ShadowShield's.
#[derive(Clone, Debug, PartialEq)]
pub struct RivalHook {
    /// What `harmlessHooks` knows it by: its command, followed by any `args`; or else its URL, tool or prompt.
    pub command: String,
    /// The tools that it is limited to; empty for all.
    pub matcher: String,
    pub file: PathBuf,
}

/// The other hooks that see the results of `tool`, or of any tool, in a session that works in `cwd`.
///
/// It reads the user's, the project's, the local and the managed settings, and the enabled plugins.
pub fn rival_hooks(machine: &Machine, cwd: &Path, tool: Option<&str>) -> Vec<RivalHook> {
    let mut rivals = Vec::new();
    let mut plugins = BTreeMap::new();
    let mut collect = |file: &Path, events: &Value| {
        for group in items(&events[EVENT]) {
            let matcher = group["matcher"].as_str().unwrap_or_default();
            let mut others = items(&group["hooks"]).filter(|hook| !is_own(hook)).peekable();
            if others.peek().is_some() && tool.is_none_or(|tool| matches(matcher, tool)) {
                let rival = |hook| RivalHook { command: command(hook), matcher: matcher.into(), file: file.into() };
                rivals.extend(others.map(rival));
            }
        }
    };
    for file in settings_files(machine, cwd) {
        let settings = read_json(&file, "");
        collect(&file, &settings["hooks"]);
        let switches = settings["enabledPlugins"].as_object().into_iter().flatten();
        plugins.extend(switches.map(|(id, enabled)| (id.clone(), enabled != false)));
    }
    plugins.retain(|_, enabled| *enabled);
    for (file, hooks) in plugin_hooks(machine, plugins.into_keys().collect()) {
        // A file wraps its events in `hooks`; a manifest may give them bare.
        collect(&file, hooks.get("hooks").unwrap_or(&hooks));
    }
    rivals
}

/// From the lowest precedence to the highest.
fn settings_files(machine: &Machine, cwd: &Path) -> Vec<PathBuf> {
    // The agent's shell may have left the folder that the session started in.
    let project = machine.variables.get("CLAUDE_PROJECT_DIR").map_or(cwd, PathBuf::as_path);
    let repository = project.ancestors().find(|folder| folder.join(".git").exists());
    let local_folders = [Some(project.into()), repository.map(Path::to_owned), repository.and_then(main_checkout)];

    let mut all = machine.expand(CLAUDE_SETTINGS);
    all.push(project.join(".claude").join("settings.json"));
    all.extend(local_folders.into_iter().flatten().map(|folder| folder.join(".claude").join("settings.local.json")));
    all.extend(CLAUDE_MANAGED_SETTINGS.iter().flat_map(|&location| machine.expand(location)));
    (0..all.len()).filter(|&index| !all[..index].contains(&all[index])).map(|index| all[index].clone()).collect()
}

/// The checkout that a linked git worktree belongs to.
fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(worktree.join(".git")).ok()?;
    let git_folder = worktree.join(link.strip_prefix("gitdir:")?.trim());
    Some(git_folder.ancestors().find(|folder| folder.ends_with(".git"))?.parent()?.to_owned())
}

/// The hook definitions of the plugins with these ids, each with its file.
fn plugin_hooks(machine: &Machine, ids: Vec<String>) -> Vec<(PathBuf, Value)> {
    let Some(folder) = machine.expand(CLAUDE_PLUGINS).pop().filter(|_| !ids.is_empty()) else { return Vec::new() };
    let folder = machine.variables.get("CLAUDE_CODE_PLUGIN_CACHE_DIR").unwrap_or(&folder);
    let installed = read_json(&folder.join("installed_plugins.json"), "");
    let marketplaces = read_json(&folder.join("known_marketplaces.json"), "");
    let mut catalogues = BTreeMap::new();
    let mut found = Vec::new();
    for id in &ids {
        let (name, marketplace) = id.rsplit_once('@').unwrap_or((id, ""));
        let mut roots: Vec<PathBuf> =
            items(&installed["plugins"][id]).filter_map(|copy| Some(copy["installPath"].as_str()?.into())).collect();
        if let Some(location) = marketplaces[marketplace]["installLocation"].as_str().map(Path::new) {
            // A marketplace in a local folder has its plugins loaded from there.
            let is_local = marketplaces[marketplace]["source"]["source"] == "directory";
            let file = location.join(".claude-plugin").join("marketplace.json");
            let catalogue =
                catalogues.entry(marketplace).or_insert_with(|| read_json(&file, if is_local { "" } else { EVENT }));
            for listing in items(&catalogue["plugins"]).filter(|listing| listing["name"] == name) {
                found.push((file.clone(), listing["hooks"].clone()));
                roots.extend(listing["source"].as_str().filter(|_| is_local).map(|source| location.join(source)));
            }
        }
        roots.sort();
        roots.dedup();
        for root in roots {
            let manifest = root.join(".claude-plugin").join("plugin.json");
            let mut files = vec![root.join("hooks").join("hooks.json")];
            for declared in items(&read_json(&manifest, "hooks")["hooks"]) {
                match declared.as_str().map(|path| root.join(path)) {
                    Some(file) if files.contains(&file) => {}
                    Some(file) => files.push(file),
                    None => found.push((manifest.clone(), declared.clone())),
                }
            }
            found.extend(files.into_iter().map(|file| (file.clone(), read_json(&file, EVENT))));
        }
    }
    found
}

/// A file as Claude Code reads it, or null if it lacks `word`. The client loads nothing from one that is not strict JSON.
fn read_json(path: &Path, word: &str) -> Value {
    let bytes = fs::read(path).unwrap_or_default();
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains(word) { serde_json::from_str(&text).unwrap_or_default() } else { Value::Null }
}

/// The elements of a list, or a lone value.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter(|item| !item.is_null())
}

/// A matcher is a wildcard, a list of exact names, or else a JavaScript pattern that may match any part of the name.
fn matches(matcher: &str, tool: &str) -> bool {
    let former = FORMER_NAMES.iter().filter(|(name, _)| *name == tool).map(|(_, former)| *former);
    let mut names = former.chain([tool]);
    if matches!(matcher, "" | "*") {
        true
    } else if matcher.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-|, ".contains(&byte)) {
        names.any(|name| matcher.split(['|', ',']).any(|listed| listed.trim() == name))
    } else {
        regress::Regex::new(matcher).is_ok_and(|pattern| names.any(|name| pattern.find(name).is_some()))
    }
}

fn command(hook: &Value) -> String {
    let parts = ["command", "args", "url", "server", "tool", "prompt"].iter().flat_map(|key| items(&hook[key]));
    parts.filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
}

fn is_own(hook: &Value) -> bool {
    let words = match hook.get("args") {
        Some(args) => items(&hook["command"]).chain(items(args)).map(|word| word.as_str().map(str::to_owned)).collect(),
        None => hook["command"].as_str().and_then(shlex::split),
    };
    words.is_some_and(|words: Vec<_>| launcher::length(&words).is_some_and(|length| words[length..] == ["hook"]))
}
