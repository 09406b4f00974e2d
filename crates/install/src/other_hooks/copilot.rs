//! Copilot CLI chains its hooks in no fixed order, so ours may get a result before it is redacted.

use std::path::Path;

use super::{OtherHook, names, others_in, read_json, repository};
use crate::Machine;
use crate::clients::{COPILOT, Location};
use crate::machine::expand_in;

const USER_FILES: [&str; 6] = [
    "hooks/*.json",
    "settings.json",
    "config.json",
    "installed-plugins/*/*/hooks.json",
    "installed-plugins/*/*/hooks/hooks.json",
    "installed-plugins/*/*/com.github.copilot/hooks/hooks.json",
];
const PROJECT_FILES: [&str; 5] = [
    ".github/hooks/*.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
];
/// It also runs hooks that were written for Claude Code's tools.
const CLAUDE_NAMES: [(&str, &str); 11] = [
    ("bash", "Bash"),
    ("powershell", "Bash"),
    ("powershell", "PowerShell"),
    ("view", "Read"),
    ("create", "Write"),
    ("edit", "Edit"),
    ("apply_patch", "Edit"),
    ("str_replace_editor", "Edit"),
    ("grep", "Grep"),
    ("rg", "Grep"),
    ("glob", "Glob"),
];

pub fn other_hooks(machine: &Machine, cwd: &Path, tool: Option<&str>) -> Vec<OtherHook> {
    let names = names(tool, &CLAUDE_NAMES);
    let projects = repository(cwd).filter(|root| *root != cwd).into_iter().chain([cwd]);
    let shared = projects.flat_map(|project| PROJECT_FILES.iter().flat_map(move |name| expand_in(project, name)));
    let mut others = Vec::new();
    for file in USER_FILES.iter().flat_map(|name| machine.expand(Location(COPILOT, name))).chain(shared) {
        let settings = read_json(&file, "hooks");
        for event in ["postToolUse", "PostToolUse"] {
            others.extend(others_in(&file, &settings["hooks"][event], &names));
        }
    }
    others
}
