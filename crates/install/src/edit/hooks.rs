//! ShadowShield's hooks in Claude Code's settings. Each goes in a group of its own, beside the user's.

use serde_json::json;

use super::drop_if_added;
use crate::document::{Document, KeyPath, Node};
use crate::launcher::Launcher;
use crate::receipts::Containers;
use crate::{Action, Error, Note};

/// Each event, with the tools that it is limited to.
pub const EVENTS: [(&str, Option<&str>); 6] = [
    ("PreToolUse", Some("mcp__.*|Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell")),
    ("PostToolUse", Some("*")),
    ("PostToolUseFailure", Some("*")),
    ("PreCompact", None),
    ("PostCompact", None),
    ("SessionStart", None),
];
/// What version 0.1.0 gave PreToolUse. Any other matcher is the user's choice, and stays.
const FORMER_MATCHER: &str = "mcp__.*|Write|Edit|MultiEdit|NotebookEdit";

pub struct Hook {
    pub event: String,
    pub program: String,
    /// Whether it is one line for a shell, or has the former matcher.
    pub is_outdated: bool,
    group: KeyPath,
    index: usize,
}

/// The hooks that `install` wrote, in the order of the file.
pub fn find(document: &Document, launcher: &Launcher) -> Vec<Hook> {
    let mut found = Vec::new();
    for event in document.root().items("hooks") {
        for (position, group) in event.children.iter().enumerate() {
            for (index, hook) in group.items("hooks").iter().enumerate() {
                if let Some(program) = own_program(hook, launcher) {
                    let is_outdated = hook.get("args").is_none() || group.says("matcher", FORMER_MATCHER);
                    let group = KeyPath::top("hooks").join(&event.key).join(position);
                    found.push(Hook { event: event.key.clone(), program, is_outdated, group, index });
                }
            }
        }
    }
    found
}

pub fn install(document: &mut Document, launcher: &Launcher, add_missing: bool) -> Result<Vec<Note>, Error> {
    let program = &launcher.words()[0];
    let present = find(document, launcher);
    let mut action = (!present.is_empty()).then_some(Action::Unchanged);
    for hook in present.iter().rev().filter(|hook| hook.is_outdated || hook.program != *program) {
        update(document, hook, program)?;
        action = Some(Action::Updated);
    }
    for (event, matcher) in EVENTS {
        if add_missing && present.iter().all(|hook| hook.event != event) {
            add(document, event, matcher, program)?;
            action = Some(Action::Added);
        }
    }
    Ok(action.into_iter().map(|action| Note::new("hooks", action)).collect())
}

/// With `args`, Claude Code starts the program itself, so no shell's quoting matters.
fn add(document: &mut Document, event: &str, matcher: Option<&str>, program: &str) -> Result<(), Error> {
    let path = KeyPath::top("hooks").join(event);
    document.require_map(&KeyPath::top("hooks"))?;
    document.require_list(&path)?;
    let hooks = json!([{ "type": "command", "command": program, "args": ["hook"] }]);
    let group = matcher.map_or(json!({ "hooks": hooks }), |matcher| json!({ "matcher": matcher, "hooks": hooks }));
    document.push(&path, &group)
}

fn update(document: &mut Document, hook: &Hook, program: &str) -> Result<(), Error> {
    let (siblings, (event, matcher)) = (hook.group.join("hooks"), EVENTS[0]);
    let path = siblings.join(hook.index);
    if hook.event == event && document.node(&hook.group)?.says("matcher", FORMER_MATCHER) {
        if document.items(&siblings).len() > 1 {
            // The user's hooks in the same group keep their tools.
            document.remove(&path)?;
            return add(document, event, matcher, program);
        }
        document.set(&hook.group.join("matcher"), matcher.unwrap_or_default())?;
    }
    document.set(&path.join("command"), program)?;
    if document.get(&path.join("args")).is_none() {
        document.add_after(&path.join("command"), "args", &json!(["hook"]))?;
    }
    Ok(())
}

fn own_program(hook: &Node, launcher: &Launcher) -> Option<String> {
    let command = hook.string("command")?;
    let words = match hook.get("args") {
        Some(args) => {
            [command.to_owned()].into_iter().chain(args.children.iter().map(|arg| arg.text.clone())).collect()
        }
        None => shlex::split(command)?,
    };
    (matches!(words.as_slice(), [_, command] if command == "hook") && launcher.wrote(&words)).then(|| words[0].clone())
}

pub fn uninstall(
    document: &mut Document,
    launcher: &Launcher,
    original: Option<&Containers>,
) -> Result<Vec<Note>, Error> {
    let found = find(document, launcher);
    for hook in found.iter().rev() {
        let siblings = hook.group.join("hooks");
        let alone = document.items(&siblings).len() == 1;
        document.remove(&if alone { hook.group.clone() } else { siblings.join(hook.index) })?;
        drop_if_added(document, &KeyPath::top("hooks").join(&hook.event), original)?;
    }
    if found.is_empty() {
        return Ok(Vec::new());
    }
    drop_if_added(document, &KeyPath::top("hooks"), original)?;
    Ok(vec![Note::new("hooks", Action::Removed)])
}
