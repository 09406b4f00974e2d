//! The pure edits: a document in, the same document with or without ShadowShield out.

pub mod entry;
pub mod hooks;
pub mod remote;
mod stdio;

use entry::{EntryKind, ServerEntry, entries};
use serde_json::{Value, json};

use crate::document::{Document, KeyPath};
use crate::launcher::Launcher;
use crate::{Error, Role, Target};

pub const OWN_NAME: &str = "shadowshield";

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub wrap: bool,
    pub remote: bool,
    pub hooks: bool,
}

/// What became of one server, or of the hooks.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub subject: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Added,
    Wrapped,
    /// Pointed at a data folder that has moved, or at a newer version.
    Updated,
    Unchanged,
    Left(String),
    Caution(&'static str),
    Unwrapped,
    Removed,
}

impl Note {
    pub(crate) fn new(subject: impl Into<String>, action: Action) -> Self {
        Self { subject: subject.into(), action }
    }
}

/// Why an entry that is not ShadowShield's cannot be wrapped.
pub fn obstacle(document: &Document, entry: &ServerEntry, target: &Target) -> Option<&'static str> {
    match entry.kind {
        EntryKind::Stdio => stdio::obstacle(document, entry),
        EntryKind::Remote => remote::obstacle(document, entry, target.client),
        EntryKind::HandWritten => Some("it already runs ShadowShield, set up by hand"),
        EntryKind::Unknown => Some("it has no command to wrap"),
        EntryKind::Wrapped(_) | EntryKind::Own => None,
    }
}

pub fn install(
    document: &mut Document,
    target: &Target,
    launcher: &Launcher,
    options: Options,
) -> Result<Vec<Note>, Error> {
    if target.role == Role::Hooks {
        return hooks::install(document, launcher, options.hooks);
    }
    let entries = entries(document, target, launcher)?;
    let mut notes = Vec::new();
    for entry in &entries {
        let action = match (&entry.kind, obstacle(document, entry, target)) {
            (_, Some(reason)) => Action::Left(reason.into()),
            (EntryKind::Wrapped(_) | EntryKind::Own, _) if entry.words.starts_with(&launcher.words()) => {
                Action::Unchanged
            }
            (EntryKind::Wrapped(_) | EntryKind::Own, _) => {
                stdio::repoint(document, entry, launcher).map(|()| Action::Updated)?
            }
            _ if !options.wrap => Action::Left("--no-wrap".into()),
            (EntryKind::Remote, _) if !options.remote => Action::Left("remote; --remote wraps it".into()),
            (EntryKind::Remote, _) => remote::wrap(document, entry, launcher).map(|()| Action::Wrapped)?,
            _ => stdio::wrap(document, entry, launcher).map(|()| Action::Wrapped)?,
        };
        notes.push(Note::new(entry.label(), action));
    }
    let is_own =
        |entry: &ServerEntry| entry.folder.is_none() && (entry.name == OWN_NAME || entry.kind == EntryKind::Own);
    if target.role == Role::User && !entries.iter().any(is_own) {
        let extras = target.client.own_entry.iter().find(|(key, _)| *key == target.key).map_or("{}", |(_, json)| json);
        let mut own: Value = serde_json::from_str(extras).map_err(|_| Error::Layout)?;
        own["command"] = json!(launcher.words()[0]);
        own["args"] = json!(["serve"]);
        document.add(&KeyPath::top(&target.key).join(OWN_NAME), &own)?;
        notes.push(Note::new(OWN_NAME, Action::Added));
    }
    Ok(notes)
}

/// Works from the entries alone. The `original` file, if known, only tells which emptied keys were the user's.
pub fn uninstall(
    document: &mut Document,
    target: &Target,
    launcher: &Launcher,
    original: Option<&Document>,
) -> Result<Vec<Note>, Error> {
    if target.role == Role::Hooks {
        return hooks::uninstall(document, launcher, original);
    }
    let mut notes = Vec::new();
    for entry in entries(document, target, launcher)? {
        let action = match entry.kind {
            EntryKind::Wrapped(Some(start)) => {
                stdio::unwrap(document, &entry, start)?;
                // Some clients insist on `args`, so in doubt it stays.
                if original.is_some_and(|original| original.get(&entry.body).is_some()) {
                    drop_if_added(document, &entry.args(), original)?;
                }
                Action::Unwrapped
            }
            EntryKind::Wrapped(None) if remote::unwrap(document, &entry)? => Action::Unwrapped,
            EntryKind::Wrapped(None) => Action::Left("it does not say what it wraps; edit it by hand".into()),
            EntryKind::Own => {
                document.remove(&entry.path)?;
                drop_if_added(document, &KeyPath::top(&target.key), original)?;
                Action::Removed
            }
            _ => continue,
        };
        notes.push(Note::new(entry.label(), action));
    }
    Ok(notes)
}

/// Removes a container that is empty now, unless the user had it before or has written a comment in it.
fn drop_if_added(document: &mut Document, path: &KeyPath, original: Option<&Document>) -> Result<(), Error> {
    let empty = document.spelling(path).is_ok_and(|spelling| spelling == "{}" || spelling == "[]");
    if empty && original.is_none_or(|original| original.get(path).is_none()) { document.remove(path) } else { Ok(()) }
}
