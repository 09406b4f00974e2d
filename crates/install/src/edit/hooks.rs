//! ShadowShield's hooks in Claude Code's settings. Each goes in a group of its own, beside the user's.

use serde_json::json;

use super::{Note, Verdict, drop_if_added};
use crate::Error;
use crate::document::{Document, Place};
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

pub struct Hook {
    pub event: String,
    pub program: String,
    group: Place,
    index: usize,
}

/// The hooks that `install` wrote, in the order of the file.
pub fn find(document: &Document, launcher: &Launcher) -> Vec<Hook> {
    let mut found = Vec::new();
    for event in document.root().items("hooks") {
        for (position, group) in event.children.iter().enumerate() {
            for (index, hook) in group.items("hooks").iter().enumerate() {
                let words = hook.string("command").and_then(shlex::split).unwrap_or_default();
                if matches!(words.as_slice(), [_, command] if command == "hook") && launcher.wrote(&words) {
                    let group = Place::top("hooks").join(&event.key).join(position);
                    found.push(Hook { event: event.key.clone(), program: words[0].clone(), group, index });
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
    let mut verdict = (!present.is_empty()).then_some(Verdict::Unchanged);
    for hook in present.iter().filter(|hook| hook.program != program) {
        document.set(&hook.group.join("hooks").join(hook.index).join("command"), &command)?;
        verdict = Some(Verdict::Updated);
    }
    for (event, matcher) in EVENTS {
        if !add_missing || present.iter().any(|hook| hook.event == event) {
            continue;
        }
        let place = Place::top("hooks").join(event);
        document.require(&Place::top("hooks"), false)?;
        document.require(&place, true)?;
        let hooks = json!([{ "type": "command", "command": command }]);
        let group = matcher.map_or(json!({ "hooks": hooks }), |matcher| json!({ "matcher": matcher, "hooks": hooks }));
        // Each hook sees the original result and the last rewrite wins, so the user's own, which may redact, come later.
        if event == "PostToolUse" && !document.items(&place).is_empty() {
            document.prepend(&place, &[group.to_string()])?;
        } else {
            document.push(&place, &group)?;
        }
        verdict = Some(Verdict::Added);
    }
    Ok(verdict.map(|verdict| Note::new("hooks", verdict)).into_iter().collect())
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
        drop_if_added(document, &Place::top("hooks").join(&hook.event), original)?;
    }
    if found.is_empty() {
        return Ok(Vec::new());
    }
    drop_if_added(document, &Place::top("hooks"), original)?;
    Ok(vec![Note::new("hooks", Verdict::Removed)])
}
