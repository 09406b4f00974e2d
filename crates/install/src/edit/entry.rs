//! Reads the server entries of a config file.

use crate::document::{Document, KeyPath, Kind, Node};
use crate::launcher::{self, Launcher};
use crate::{Error, Target};

pub const URL_KEYS: [&str; 3] = ["url", "serverUrl", "httpUrl"];

pub struct ServerEntry {
    pub name: String,
    /// The project, for a server that Claude Code keeps for one folder.
    pub folder: Option<String>,
    pub path: KeyPath,
    /// The map with `command` or `url` in it: the entry, or one nested in it.
    pub body: KeyPath,
    pub command_key: &'static str,
    /// The command and its arguments.
    pub words: Vec<String>,
    pub kind: EntryKind,
}

#[derive(Debug, PartialEq)]
pub enum EntryKind {
    Stdio,
    Remote,
    /// A proxy that `install` wrote. For a stdio server, the index of the word that its own command starts at.
    Wrapped(Option<usize>),
    /// ShadowShield's own server, as `install` wrote it.
    Own,
    /// The user's own way of running ShadowShield.
    HandWritten,
    /// No command and no URL, such as a server that an extension provides.
    Unknown,
}

impl ServerEntry {
    pub fn label(&self) -> String {
        self.folder.as_ref().map_or(self.name.clone(), |folder| format!("{} (in {folder})", self.name))
    }

    pub fn command(&self) -> KeyPath {
        self.body.join(self.command_key)
    }

    pub fn args(&self) -> KeyPath {
        self.body.join("args")
    }
}

pub fn entries(document: &Document, target: &Target, launcher: &Launcher) -> Result<Vec<ServerEntry>, Error> {
    let top = KeyPath::top(&target.key);
    document.require(&top, false)?;
    let projects = document.root().items("projects").iter();
    let nested = projects.map(|it| (KeyPath::top("projects").join(&it.key).join(&target.key), Some(it.key.clone())));
    let mut entries = Vec::new();
    for (path, folder) in [(top, None)].into_iter().chain(nested) {
        let Some(servers) = document.get(&path).filter(|servers| servers.is_map()) else { continue };
        for (index, server) in servers.children.iter().enumerate() {
            if servers.position(&server.key) == Some(index) {
                entries.push(read(server, path.join(&server.key), folder.clone(), launcher));
            }
        }
    }
    Ok(entries)
}

fn read(server: &Node, path: KeyPath, folder: Option<String>, launcher: &Launcher) -> ServerEntry {
    // Cline may nest the command under `transport`; Zed once nested it under `command`.
    let nested = |key| server.get(key).filter(|node| node.is_map());
    let (node, body, command_key) = match (nested("transport"), nested("command")) {
        (Some(node), _) => (node, path.join("transport"), "command"),
        (None, Some(node)) => (node, path.join("command"), "path"),
        (None, None) => (server, path.clone(), "command"),
    };
    let command = node.string(command_key).filter(|command| !command.is_empty());
    let args = node.get("args").filter(|args| args.kind == Kind::List).into_iter().flat_map(|args| &args.children);
    let words: Vec<_> = command.map(str::to_owned).into_iter().chain(args.map(|arg| arg.text.clone())).collect();
    let kind = match launcher::length(&words) {
        _ if URL_KEYS.iter().any(|key| node.string(key).is_some_and(|url| !url.is_empty())) => EntryKind::Remote,
        _ if command.is_none() => EntryKind::Unknown,
        None => EntryKind::Stdio,
        Some(_) if !launcher.wrote(&words) => EntryKind::HandWritten,
        Some(length) => match words.get(length).map(String::as_str) {
            Some("proxy") => EntryKind::Wrapped(original_start(&words, length)),
            _ => EntryKind::Own,
        },
    };
    ServerEntry { name: server.key.clone(), folder, path, body, command_key, words, kind }
}

/// The index of the word after the proxy's `--`.
pub fn original_start(words: &[String], launcher_length: usize) -> Option<usize> {
    (launcher_length + 1..words.len()).find(|&index| words[index - 1] == "--")
}

/// The launcher and `proxy --name NAME`.
pub fn proxy_words(launcher: &Launcher, name: &str) -> Vec<String> {
    let name = if name.starts_with('-') { vec![format!("--name={name}")] } else { vec!["--name".into(), name.into()] };
    [launcher.words(), vec!["proxy".into()], name].concat()
}
