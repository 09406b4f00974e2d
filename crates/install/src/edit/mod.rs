//! The pure edits: a document in, the same document with or without ShadowShield out.

mod codex;
pub mod entry;
pub mod hooks;
pub mod remote;
mod stdio;

use std::collections::HashMap;

use entry::{EntryKind, ServerEntry, entries};
use serde_json::{Value, json};

use crate::document::{Document, KeyPath};
use crate::launcher::Launcher;
use crate::receipts::Containers;
use crate::{Action, Dialect, Error, Note, Role, SkipReason, Target};

pub const OWN_NAME: &str = "shadowshield";

/// Whether each of a file's remote servers, by its label, answered through the proxy; or why not.
pub type RemoteChecks = HashMap<String, Result<(), String>>;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub wrap: bool,
    /// The remote servers that answered are wrapped. Without checks, none is.
    pub remote: Option<&'a RemoteChecks>,
    pub hooks: bool,
}

/// Why an entry that is not ShadowShield's cannot be wrapped.
pub fn obstacle(document: &Document, entry: &ServerEntry) -> Option<SkipReason> {
    match entry.kind {
        EntryKind::Stdio => stdio::obstacle(document, entry),
        EntryKind::Remote => remote::obstacle(document, entry),
        EntryKind::HandWritten => Some(SkipReason::HandWritten),
        EntryKind::Unknown => Some(SkipReason::NoCommand),
        EntryKind::WrappedStdio { .. } | EntryKind::WrappedRemote | EntryKind::Own => None,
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
        let action = match (&entry.kind, obstacle(document, entry)) {
            (_, Some(reason)) => Action::Left(reason),
            (EntryKind::Stdio | EntryKind::Remote, _) if !options.wrap => Action::Left(SkipReason::NoWrapFlag),
            (EntryKind::Stdio, _) => stdio::wrap(document, entry, launcher).map(|()| Action::Wrapped)?,
            (EntryKind::Remote, _) => match options.remote.and_then(|checks| checks.get(&entry.label())) {
                Some(Ok(())) => remote::wrap(document, entry, launcher).map(|()| Action::Wrapped)?,
                Some(Err(cause)) => Action::Left(SkipReason::NoAnswer(cause.clone())),
                None if entry.is_disabled => Action::Left(SkipReason::Disabled),
                None => Action::Left(SkipReason::NoRemoteFlag),
            },
            _ => update(document, entry, launcher)?,
        };
        notes.push(Note::new(entry.label(), action));
    }
    let is_own =
        |entry: &ServerEntry| entry.folder.is_none() && (entry.name == OWN_NAME || entry.kind == EntryKind::Own);
    if target.role == Role::User && !entries.iter().any(is_own) {
        document.add(&KeyPath::top(&target.key).join(OWN_NAME), &own_entry(target, launcher)?)?;
        notes.push(Note::new(OWN_NAME, Action::Added));
    }
    Ok(notes)
}

fn own_entry(target: &Target, launcher: &Launcher) -> Result<Value, Error> {
    let extras = target.client.own_entry.iter().find(|(key, _)| *key == target.key).map_or("{}", |(_, json)| json);
    let mut own: Value = serde_json::from_str(extras).map_err(|_| Error::Layout)?;
    let program = &launcher.words()[0];
    if target.client.dialect == Dialect::OpenCode {
        own["command"] = json!([program, "serve"]);
    } else {
        (own["command"], own["args"]) = (json!(program), json!(["serve"]));
    }
    if target.client.dialect == Dialect::Codex {
        own[codex::FORWARDED] = json!(codex::ALL_VARIABLES);
    }
    Ok(own)
}

/// Brings an entry that `install` wrote up to date.
fn update(document: &mut Document, entry: &ServerEntry, launcher: &Launcher) -> Result<Action, Error> {
    let before = document.text().to_owned();
    for (index, word) in launcher.words().iter().enumerate() {
        document.set(&entry.word(index), word)?;
    }
    codex::forward_variables(document, entry)?;
    Ok(if document.text() == before { Action::Unchanged } else { Action::Updated })
}

/// Works from the entries alone. The `original` containers, if known, only tell which emptied keys were the user's.
pub fn uninstall(
    document: &mut Document,
    target: &Target,
    launcher: &Launcher,
    original: Option<&Containers>,
) -> Result<Vec<Note>, Error> {
    if target.role == Role::Hooks {
        return hooks::uninstall(document, launcher, original);
    }
    let mut notes = Vec::new();
    for entry in entries(document, target, launcher)? {
        let action = match entry.kind {
            EntryKind::WrappedStdio { original: start } => {
                stdio::unwrap(document, &entry, start, original).map(|()| Action::Unwrapped)?
            }
            EntryKind::WrappedRemote => remote::unwrap(document, &entry)?,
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
fn drop_if_added(document: &mut Document, path: &KeyPath, original: Option<&Containers>) -> Result<(), Error> {
    let empty = document.spelling(path).is_ok_and(|spelling| spelling == "{}" || spelling == "[]");
    if empty && original.is_none_or(|original| !original.contains(path)) { document.remove(path) } else { Ok(()) }
}
