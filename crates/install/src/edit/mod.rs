//! The pure edits: a document in, the same document with or without ShadowShield out.

pub mod entry;
pub mod hooks;
pub mod remote;
mod stdio;

use entry::{Entry, Shape, entries};
use serde_json::{Value, json};

use crate::document::{Document, Place};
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
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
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
    pub(crate) fn new(subject: impl Into<String>, verdict: Verdict) -> Self {
        Self { subject: subject.into(), verdict }
    }
}

/// Why an entry that is not ShadowShield's cannot be wrapped.
pub fn obstacle(document: &Document, entry: &Entry, target: &Target) -> Option<&'static str> {
    match entry.shape {
        Shape::Stdio => stdio::obstacle(document, entry),
        Shape::Remote => remote::obstacle(document, entry, target.client),
        Shape::HandWritten => Some("it already runs ShadowShield, set up by hand"),
        Shape::Unknown => Some("it has no command to wrap"),
        Shape::Wrapped(_) | Shape::Own => None,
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
        let verdict = match (&entry.shape, obstacle(document, entry, target)) {
            (_, Some(reason)) => Verdict::Left(reason.into()),
            (Shape::Wrapped(_) | Shape::Own, _) if entry.words.starts_with(&launcher.words()) => Verdict::Unchanged,
            (Shape::Wrapped(_) | Shape::Own, _) => {
                stdio::repoint(document, entry, launcher).map(|()| Verdict::Updated)?
            }
            _ if !options.wrap => Verdict::Left("--no-wrap".into()),
            (Shape::Remote, _) if !options.remote => Verdict::Left("remote; --remote wraps it".into()),
            (Shape::Remote, _) => remote::wrap(document, entry, launcher).map(|()| Verdict::Wrapped)?,
            _ => stdio::wrap(document, entry, launcher).map(|()| Verdict::Wrapped)?,
        };
        notes.push(Note::new(entry.label(), verdict));
    }
    let is_own = |entry: &Entry| entry.folder.is_none() && (entry.name == OWN_NAME || entry.shape == Shape::Own);
    if target.role == Role::User && !entries.iter().any(is_own) {
        let extras = target.client.own_entry.iter().find(|(key, _)| *key == target.key).map_or("{}", |(_, json)| json);
        let mut own: Value = serde_json::from_str(extras).map_err(|_| Error::Layout)?;
        own["command"] = json!(launcher.words()[0]);
        own["args"] = json!(["serve"]);
        document.add(&Place::top(&target.key).join(OWN_NAME), &own)?;
        notes.push(Note::new(OWN_NAME, Verdict::Added));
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
        let verdict = match entry.shape {
            Shape::Wrapped(Some(start)) => {
                stdio::unwrap(document, &entry, start)?;
                // Some clients insist on `args`, so in doubt it stays.
                if original.is_some_and(|original| original.get(&entry.body).is_some()) {
                    drop_if_added(document, &entry.args(), original)?;
                }
                Verdict::Unwrapped
            }
            Shape::Wrapped(None) if remote::unwrap(document, &entry)? => Verdict::Unwrapped,
            Shape::Wrapped(None) => Verdict::Left("it does not say what it wraps; edit it by hand".into()),
            Shape::Own => {
                document.remove(&entry.place)?;
                drop_if_added(document, &Place::top(&target.key), original)?;
                Verdict::Removed
            }
            _ => continue,
        };
        notes.push(Note::new(entry.label(), verdict));
    }
    Ok(notes)
}

/// Removes a container that is empty now, unless the user had it before or has written a comment in it.
fn drop_if_added(document: &mut Document, place: &Place, original: Option<&Document>) -> Result<(), Error> {
    let empty = document.spelling(place).is_ok_and(|spelling| spelling == "{}" || spelling == "[]");
    if empty && original.is_none_or(|original| original.get(place).is_none()) { document.remove(place) } else { Ok(()) }
}
