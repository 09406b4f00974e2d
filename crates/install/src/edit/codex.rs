//! Codex starts a server with only a few variables, and those that its entry lists.

use serde_json::json;

use super::drop_if_added;
use super::entry::{EntryKind, ServerEntry};
use crate::document::{Document, Kind};
use crate::receipts::Containers;
use crate::{Dialect, Error};

pub const FORWARDED: &str = "env_vars";
const DATA_FOLDER: &str = "SHADOWSHIELD_HOME";
/// For a process that uses the network and the keychain.
pub const ALL_VARIABLES: [&str; 14] = [
    DATA_FOLDER,
    "SHADOWSHIELD_KEYCHAIN",
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "ALL_PROXY",
    "all_proxy",
    "NO_PROXY",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
];

/// Lists what ShadowShield needs. A stdio server inherits it, so its proxy gets only the data folder.
pub fn forward_variables(document: &mut Document, entry: &ServerEntry) -> Result<(), Error> {
    if entry.dialect != Dialect::Codex {
        return Ok(());
    }
    let is_stdio = matches!(entry.kind, EntryKind::Stdio | EntryKind::WrappedStdio { .. });
    let names = if is_stdio { &[DATA_FOLDER][..] } else { &ALL_VARIABLES };
    let path = entry.body.join(FORWARDED);
    match document.get(&path).cloned() {
        None => document.add_after(&entry.command(), FORWARDED, &json!(names)),
        Some(list) if list.kind == Kind::List => {
            // Wrapping adds a name even if it is there, since unwrapping takes one away.
            let is_new =
                |name: &&&str| entry.kind == EntryKind::Stdio || list.children.iter().all(|it| it.text != **name);
            names.iter().filter(is_new).try_for_each(|name| document.push(&path, &json!(name)))
        }
        Some(_) => Ok(()),
    }
}

/// Undoes that for a stdio server.
pub fn stop_forwarding(
    document: &mut Document,
    entry: &ServerEntry,
    original: Option<&Containers>,
) -> Result<(), Error> {
    let path = entry.body.join(FORWARDED);
    let Some(index) = document.items(&path).iter().rposition(|name| name.text == DATA_FOLDER) else { return Ok(()) };
    document.remove(&path.join(index))?;
    drop_if_added(document, &path, original)
}
