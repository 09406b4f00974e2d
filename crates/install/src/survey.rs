//! What a config file holds now, for `doctor`.

use std::path::Path;

use crate::document::{Document, Node};
use crate::edit::entry::{EntryKind, ServerEntry, entries};
use crate::edit::{self, hooks};
use crate::installer::{launcher, parse};
use crate::{Error, Machine, Role, Target, file, policy};

pub enum Survey {
    Servers {
        servers: Vec<Server>,
        /// The policy that forbids wrapping, if there is one.
        restriction: Option<String>,
    },
    Hooks(Hooks),
}

pub struct Server {
    pub label: String,
    pub state: State,
}

pub enum State {
    /// ShadowShield's own server.
    Own(ServerCommand),
    Wrapped(ServerCommand),
    Disabled,
    /// `install` would wrap it; a remote one with `--remote`.
    Unwrapped {
        remote: bool,
    },
    Left(&'static str),
}

/// How the client starts a server, with its variables not yet expanded.
#[derive(Clone, Debug)]
pub struct ServerCommand {
    pub words: Vec<String>,
    /// The index of the word that a wrapped stdio server's own command starts at.
    pub original: Option<usize>,
    pub env: Vec<(String, String)>,
    pub cwd: Option<String>,
    /// The project, for a server that belongs to one.
    pub project: Option<String>,
}

pub struct Hooks {
    pub programs: Vec<String>,
    pub missing_events: Vec<&'static str>,
    pub disabled: bool,
}

pub fn survey(machine: &Machine, data: &Path, target: &Target) -> Result<Survey, Error> {
    let document = parse(target, file::read(&target.path)?.as_deref())?;
    let launcher = launcher(data, target)?;
    if target.role == Role::Hooks {
        let found = hooks::find(&document, &launcher);
        let events = hooks::EVENTS.into_iter().map(|(event, _)| event);
        return Ok(Survey::Hooks(Hooks {
            missing_events: events.filter(|event| found.iter().all(|hook| hook.event != *event)).collect(),
            programs: found.into_iter().map(|hook| hook.program).collect(),
            disabled: document.root().says("disableAllHooks", "true"),
        }));
    }
    let server = |entry: &ServerEntry| Ok(Server { label: entry.label(), state: state(&document, entry, target)? });
    let servers = entries(&document, target, &launcher)?.iter().map(server).collect::<Result<_, Error>>()?;
    Ok(Survey::Servers { servers, restriction: policy::restriction(machine, target.client) })
}

fn state(document: &Document, entry: &ServerEntry, target: &Target) -> Result<State, Error> {
    let (server, body) = (document.node(&entry.path)?, document.node(&entry.body)?);
    let start = |original| ServerCommand {
        words: entry.words.clone(),
        original,
        env: body.items("env").iter().map(|Node { key, text, .. }| (key.clone(), text.clone())).collect(),
        cwd: body.string("cwd").map(str::to_owned),
        project: entry.folder.clone().or_else(|| project_of(target)),
    };
    let proxies = entry.words.iter().any(|word| word == "proxy");
    Ok(match entry.kind {
        _ if server.says("disabled", "true") || server.says("enabled", "false") => State::Disabled,
        EntryKind::Own => State::Own(start(None)),
        EntryKind::Wrapped(original) => State::Wrapped(start(original)),
        EntryKind::HandWritten if proxies => State::Wrapped(start(None)),
        EntryKind::HandWritten => State::Own(start(None)),
        _ => match edit::obstacle(document, entry, target) {
            Some(reason) => State::Left(reason),
            None => State::Unwrapped { remote: entry.kind == EntryKind::Remote },
        },
    })
}

fn project_of(target: &Target) -> Option<String> {
    let mut names = target.client.project_files.iter().map(|(name, _)| Path::new(name));
    let name = names.find(|name| target.role == Role::Project && target.path.ends_with(name))?;
    target.path.ancestors().nth(name.components().count())?.to_str().map(str::to_owned)
}
