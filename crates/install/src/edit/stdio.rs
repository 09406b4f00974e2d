//! Puts the proxy in front of a server's command, and takes it away.

use std::path::Path;

use serde_json::{Value, json};

use super::entry::{ServerEntry, proxy_words};
use crate::Error;
use crate::document::{Document, Kind};
use crate::launcher::Launcher;

/// Why wrapping would break this server.
pub fn obstacle(document: &Document, entry: &ServerEntry) -> Option<&'static str> {
    let server = document.get(&entry.path)?;
    let command = &entry.words[0];
    let is_file = |extension| Path::new(&format!("{command}{extension}")).is_file();
    if document.get(&entry.args()).is_some_and(|args| args.kind != Kind::List) {
        Some("its \"args\" is not a list")
    } else if command.contains(char::is_whitespace) && !["", ".exe", ".cmd"].into_iter().any(is_file) {
        // Some clients split such a command, each in its own way.
        Some("its \"command\" has spaces and is not a file; move the arguments to \"args\"")
    } else if server.says("sandboxEnabled", "true") {
        Some("it runs in a sandbox, out of reach of the data folder")
    } else if server.says("remote", "true") || server.says("experimental_environment", "remote") {
        Some("it runs on another machine")
    } else {
        None
    }
}

pub fn wrap(document: &mut Document, entry: &ServerEntry, launcher: &Launcher) -> Result<(), Error> {
    let words = proxy_words(launcher, &entry.name);
    let mut spellings: Vec<_> = words[1..].iter().map(|word| Value::from(word.as_str()).to_string()).collect();
    spellings.extend(["\"--\"".to_owned(), document.spelling(&entry.command())?]);
    if document.get(&entry.args()).is_none() {
        document.add_after(&entry.command(), "args", &json!([]))?;
    }
    document.prepend(&entry.args(), &spellings)?;
    document.set(&entry.command(), &words[0])
}

/// `start` is the index of the word that the server's own command starts at.
pub fn unwrap(document: &mut Document, entry: &ServerEntry, start: usize) -> Result<(), Error> {
    document.respell(&entry.command(), document.spelling(&entry.args().join(start - 1))?)?;
    document.remove_first(&entry.args(), start)
}

/// Points an entry that `install` wrote at today's launcher.
pub fn repoint(document: &mut Document, entry: &ServerEntry, launcher: &Launcher) -> Result<(), Error> {
    for (index, word) in launcher.words().iter().enumerate() {
        document.set(&index.checked_sub(1).map_or(entry.command(), |index| entry.args().join(index)), word)?;
    }
    Ok(())
}
