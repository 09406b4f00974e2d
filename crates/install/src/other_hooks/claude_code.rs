//! Claude Code runs its PostToolUse hooks side by side, each on the original result, and the last rewrite wins.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{OtherHook, items, names, others_in, read_json, repository};
use crate::Machine;
use crate::clients::{CLAUDE_MANAGED_SETTINGS, CLAUDE_PLUGINS, CLAUDE_SETTINGS};

const EVENT: &str = "PostToolUse";
/// Tools, each with an earlier name that matchers may still use.
const FORMER_NAMES: [(&str, &str); 3] = [("Agent", "Task"), ("TaskOutput", "BashOutput"), ("TaskStop", "KillShell")];

/// Reads the user's, the project's, the local and the managed settings, and the enabled plugins.
pub fn other_hooks(machine: &Machine, cwd: &Path, tool: Option<&str>) -> Vec<OtherHook> {
    let mut others = Vec::new();
    let mut plugins = BTreeMap::new();
    let names = names(tool, &FORMER_NAMES);
    let mut collect = |file: &Path, events: &Value| others.extend(others_in(file, &events[EVENT], &names));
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
    others
}

/// From the lowest precedence to the highest.
fn settings_files(machine: &Machine, cwd: &Path) -> Vec<PathBuf> {
    // The agent's shell may have left the folder that the session started in.
    let project = machine.variables.get("CLAUDE_PROJECT_DIR").map_or(cwd, PathBuf::as_path);
    let repository = repository(project);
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
