//! Reads the server entries of a config file.

use crate::document::{Document, KeyPath, Kind, Node};
use crate::launcher::{self, Launcher};
use crate::{Dialect, Error, Target};

pub const URL_KEYS: [&str; 3] = ["url", "serverUrl", "httpUrl"];

pub struct ServerEntry {
    pub name: String,
    /// The project, for a server that Claude Code keeps for one folder.
    pub folder: Option<String>,
    pub dialect: Dialect,
    pub path: KeyPath,
    /// The map with `command` or `url` in it: the entry, or one nested in it.
    pub body: KeyPath,
    command_key: &'static str,
    /// The command and its arguments.
    pub words: Vec<String>,
    pub kind: EntryKind,
    pub is_disabled: bool,
}

#[derive(Debug, PartialEq)]
pub enum EntryKind {
    Stdio,
    Remote,
    /// A proxy that `install` wrote, with the index of the word that the server's own command starts at.
    WrappedStdio {
        original: usize,
    },
    WrappedRemote,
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

    pub fn env(&self) -> KeyPath {
        self.body.join(self.dialect.env_key())
    }

    /// Where one of the [`words`](Self::words) is.
    pub fn word(&self, index: usize) -> KeyPath {
        match (self.dialect, index) {
            (Dialect::OpenCode, _) => self.command().join(index),
            (_, 0) => self.command(),
            _ => self.args().join(index - 1),
        }
    }

    /// The word after each use of a flag.
    pub fn values_of<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        self.words.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1].as_str())
    }
}

pub fn entries(document: &Document, target: &Target, launcher: &Launcher) -> Result<Vec<ServerEntry>, Error> {
    document.require_map(&KeyPath::top(&target.key))?;
    let mut entries = Vec::new();
    for (path, servers) in document.sections(&target.key) {
        for (index, server) in servers.children.iter().enumerate() {
            if servers.position(&server.key) == Some(index) {
                let entry = read(server, path.join(&server.key), target.client.dialect, launcher);
                entries.push(ServerEntry { folder: path.project().map(str::to_owned), ..entry });
            }
        }
    }
    Ok(entries)
}

fn read(server: &Node, path: KeyPath, dialect: Dialect, launcher: &Launcher) -> ServerEntry {
    // Cline may nest the command under `transport`; Zed once nested it under `command`.
    let nested = |key| server.get(key).filter(|node| node.is_map());
    let (node, body, command_key) = match (nested("transport"), nested("command")) {
        (Some(node), _) => (node, path.join("transport"), "command"),
        (None, Some(node)) => (node, path.join("command"), "path"),
        (None, None) => (server, path.clone(), "command"),
    };
    let list = |key| node.get(key).filter(|list| list.kind == Kind::List).into_iter().flat_map(|list| &list.children);
    let words: Vec<_> = match dialect {
        Dialect::OpenCode => list("command").map(|word| word.text.clone()).collect(),
        _ => {
            let command = node.string(command_key).unwrap_or_default().to_owned();
            [command].into_iter().chain(list("args").map(|arg| arg.text.clone())).collect()
        }
    };
    let kind = match launcher::length(&words) {
        _ if URL_KEYS.iter().any(|key| node.string(key).is_some_and(|url| !url.is_empty())) => EntryKind::Remote,
        _ if words.first().is_none_or(String::is_empty) => EntryKind::Unknown,
        None => EntryKind::Stdio,
        Some(_) if !launcher.wrote(&words) => EntryKind::HandWritten,
        Some(length) if words.get(length).is_none_or(|word| word != "proxy") => EntryKind::Own,
        Some(length) => original_start(&words, length)
            .map_or(EntryKind::WrappedRemote, |original| EntryKind::WrappedStdio { original }),
    };
    let is_disabled = server.says("disabled", "true") || server.says("enabled", "false");
    ServerEntry { name: server.key.clone(), folder: None, dialect, path, body, command_key, words, kind, is_disabled }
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
