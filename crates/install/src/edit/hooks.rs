//! ShadowShield's hooks in Claude Code's settings. Each goes in a group of its own, beside the user's.

use serde_json::json;

use super::{Action, Note, drop_if_added};
use crate::Error;
use crate::document::{Document, KeyPath, Node};
use crate::launcher::Launcher;

/// Each event, with the tools that it is limited to.
pub const EVENTS: [(&str, Option<&str>); 6] = [
    ("PreToolUse", Some("mcp__.*|Write|Edit|MultiEdit|NotebookEdit")),
    ("PostToolUse", Some("*")),
    ("PostToolUseFailure", Some("*")),
    ("PreCompact", None),
    ("PostCompact", None),
    ("SessionStart", None),
];

const RIVALRY: &str = "you have a PostToolUse hook too. If it rewrites results, say to redact them, ShadowShield's \
    rewrite can replace yours: set \"level\": \"off\" for those tools, or uninstall and install with --no-hooks";

pub struct Hook {
    pub event: String,
    pub program: String,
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
                    let group = KeyPath::top("hooks").join(&event.key).join(position);
                    found.push(Hook { event: event.key.clone(), program, group, index });
                }
            }
        }
    }
    found
}

pub fn install(document: &mut Document, launcher: &Launcher, add_missing: bool) -> Result<Vec<Note>, Error> {
    // On Windows the hook runs in Git Bash, which takes forward slashes.
    let program = launcher.words()[0].replace(std::path::MAIN_SEPARATOR, "/");
    let command = shlex::try_join([program.as_str(), "hook"]).map_err(|_| Error::Layout)?;
    let present = find(document, launcher);
    let mut action = (!present.is_empty()).then_some(Action::Unchanged);
    for hook in present.iter().filter(|hook| hook.program != program) {
        document.set(&hook.group.join("hooks").join(hook.index).join("command"), &command)?;
        action = Some(Action::Updated);
    }
    for (event, matcher) in EVENTS {
        if !add_missing || present.iter().any(|hook| hook.event == event) {
            continue;
        }
        let path = KeyPath::top("hooks").join(event);
        document.require(&KeyPath::top("hooks"), false)?;
        document.require(&path, true)?;
        let hooks = json!([{ "type": "command", "command": command }]);
        let group = matcher.map_or(json!({ "hooks": hooks }), |matcher| json!({ "matcher": matcher, "hooks": hooks }));
        document.push(&path, &group)?;
        action = Some(Action::Added);
    }
    let caution = (action.is_some() && has_rival(document, launcher)).then_some(Action::Caution(RIVALRY));
    Ok(action.into_iter().chain(caution).map(|action| Note::new("hooks", action)).collect())
}

/// Whether one of the user's own hooks sees a result that ShadowShield's may replace.
fn has_rival(document: &Document, launcher: &Launcher) -> bool {
    let overlaps = |matcher: &str| {
        matches!(matcher, "" | "*" | ".*") || ["Bash", "Grep", "mcp"].iter().any(|tool| matcher.contains(tool))
    };
    let groups = document.items(&KeyPath::top("hooks").join("PostToolUse")).iter();
    let mut hooks =
        groups.filter(|group| group.string("matcher").is_none_or(overlaps)).flat_map(|it| it.items("hooks"));
    hooks.any(|hook| own_program(hook, launcher).is_none())
}

fn own_program(hook: &Node, launcher: &Launcher) -> Option<String> {
    let words = shlex::split(hook.string("command")?)?;
    (matches!(words.as_slice(), [_, command] if command == "hook") && launcher.wrote(&words)).then(|| words[0].clone())
}

pub fn uninstall(
    document: &mut Document,
    launcher: &Launcher,
    original: Option<&Document>,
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
