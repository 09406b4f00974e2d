//! Puts the proxy in front of a server's command, and takes it away.

use std::path::Path;

use serde_json::json;

use super::entry::{ServerEntry, proxy_words};
use super::{codex, drop_if_added};
use crate::document::{Document, Kind};
use crate::launcher::Launcher;
use crate::receipts::Containers;
use crate::{Dialect, Error, SkipReason};

/// Why wrapping would break this server.
pub fn obstacle(document: &Document, entry: &ServerEntry) -> Option<SkipReason> {
    let server = document.get(&entry.path)?;
    let command = &entry.words[0];
    let is_file = |extension| Path::new(&format!("{command}{extension}")).is_file();
    if document.get(&entry.args()).is_some_and(|args| args.kind != Kind::List) {
        Some(SkipReason::ArgsNotAList)
    } else if command.contains(char::is_whitespace) && !["", ".exe", ".cmd"].into_iter().any(is_file) {
        // Some clients split such a command, each in its own way.
        Some(SkipReason::SpacesInCommand)
    } else if server.says("sandboxEnabled", "true") {
        Some(SkipReason::Sandboxed)
    } else if server.says("remote", "true") || server.says("experimental_environment", "remote") {
        Some(SkipReason::OtherMachine)
    } else {
        None
    }
}

pub fn wrap(document: &mut Document, entry: &ServerEntry, launcher: &Launcher) -> Result<(), Error> {
    let words = proxy_words(launcher, &entry.name);
    let mut spellings: Vec<_> =
        words.iter().map(String::as_str).chain(["--"]).map(|it| json!(it).to_string()).collect();
    if entry.dialect == Dialect::OpenCode {
        return document.prepend(&entry.command(), &spellings);
    }
    spellings.push(document.spelling(&entry.command())?);
    codex::forward_variables(document, entry)?;
    if document.get(&entry.args()).is_none() {
        document.add_after(&entry.command(), "args", &json!([]))?;
    }
    document.prepend(&entry.args(), &spellings[1..])?;
    document.set(&entry.command(), &words[0])
}

/// `start` is the index of the word that the server's own command starts at.
pub fn unwrap(
    document: &mut Document,
    entry: &ServerEntry,
    start: usize,
    original: Option<&Containers>,
) -> Result<(), Error> {
    if entry.dialect == Dialect::OpenCode {
        return document.remove_first(&entry.command(), start);
    }
    document.respell(&entry.command(), document.spelling(&entry.word(start))?)?;
    document.remove_first(&entry.args(), start)?;
    // Some clients insist on `args`, so in doubt it stays.
    if original.is_some_and(|original| original.contains(&entry.body)) {
        drop_if_added(document, &entry.args(), original)?;
    }
    codex::stop_forwarding(document, entry, original)
}
