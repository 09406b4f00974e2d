//! Hooks for the clients that load every file in a folder, where one file is wholly ShadowShield's.

use serde_json::json;

use crate::launcher::Launcher;
use crate::{Action, Note, SkipReason};

const COPILOT_WRITERS: &str = "bash|powershell|create|edit|apply_patch|str_replace_editor";
const COPILOT_READERS: &str = "view|grep|rg|glob";
const PLUGIN: &str = include_str!("opencode-plugin.mjs");
const PLUGIN_COMMAND: &str = "['shadowshield-mcp', 'hook', 'opencode']";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HookFile {
    Copilot,
    OpenCode,
}

impl HookFile {
    pub fn content(self, launcher: &Launcher) -> String {
        let program = &launcher.words()[0];
        match self {
            Self::Copilot => {
                let hook = json!({ "type": "command", "exec": program, "args": ["hook", "copilot"] });
                let for_tools = |matcher: &str| {
                    let mut hook = hook.clone();
                    hook["matcher"] = matcher.into();
                    [hook]
                };
                let after_call = for_tools(&format!("{COPILOT_WRITERS}|{COPILOT_READERS}"));
                let events = json!({
                    "preToolUse": for_tools(COPILOT_WRITERS),
                    "postToolUse": after_call,
                    "postToolUseFailure": after_call,
                    "userPromptSubmitted": [hook],
                    "preCompact": [hook],
                });
                format!("{:#}\n", json!({ "version": 1, "hooks": events }))
            }
            Self::OpenCode => PLUGIN.replace(PLUGIN_COMMAND, &json!([program, "hook", "opencode"]).to_string()),
        }
    }
}

/// Whether `install` wrote the file, with any version or data folder.
pub fn is_ours(content: &str) -> bool {
    content.contains("bin/shadowshield-mcp") || content.contains(r"bin\\shadowshield-mcp")
}

/// The new content, which is empty for no file.
pub fn install(file: HookFile, old: Option<&str>, launcher: &Launcher, add_missing: bool) -> (String, Vec<Note>) {
    let new = file.content(launcher);
    let (content, action) = match old {
        None if !add_missing => return (String::new(), Vec::new()),
        None => (new, Action::Added),
        Some(old) if old == new => (new, Action::Unchanged),
        Some(old) if is_ours(old) => (new, Action::Updated),
        Some(old) => (old.to_owned(), Action::Left(SkipReason::NameTaken)),
    };
    (content, vec![Note::new("hooks", action)])
}

pub fn uninstall(content: &str) -> (Option<String>, Vec<Note>) {
    if is_ours(content) {
        (None, vec![Note::new("hooks", Action::Removed)])
    } else {
        (Some(content.into()), Vec::new())
    }
}
