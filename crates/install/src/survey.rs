//! What a config file holds now.

use std::path::Path;

use crate::document::{Document, Node};
use crate::edit::entry::{EntryKind, ServerEntry, entries};
use crate::edit::{self, hooks, remote};
use crate::installer::{launcher, parse};
use crate::{Dialect, Error, Machine, Role, SkipReason, Target, file, hook_files, policy};

pub enum Survey {
    Servers {
        servers: Vec<Server>,
        /// The policy that forbids wrapping, if there is one.
        restriction: Option<String>,
    },
    Hooks(Hooks),
}

pub struct Server {
    /// The entry's key.
    pub name: String,
    /// The name, with the project if the entry belongs to one.
    pub label: String,
    /// The folder of the project that it belongs to.
    pub project: Option<String>,
    /// A remote server's address, wrapped or not, with its variables not yet expanded.
    pub url: Option<String>,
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
    Left(SkipReason),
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
    pub dialect: Dialect,
}

/// The state of ShadowShield's hooks in one client.
#[derive(Debug, PartialEq)]
pub enum Hooks {
    Absent,
    /// By a setting, which this names with its file.
    Disabled(String),
    /// They start this program, which does not exist.
    MissingProgram(String),
    MissingEvents(Vec<&'static str>),
    /// Another version wrote them.
    Outdated,
    Current,
}

impl Hooks {
    /// Whether the client runs them.
    pub fn are_active(&self) -> bool {
        matches!(self, Self::Current | Self::Outdated | Self::MissingEvents(_))
    }
}

/// A remote server that could be wrapped.
pub struct RemoteServer {
    pub name: String,
    pub label: String,
    pub url: String,
    /// The proxy that would stand in for it, started by the copy in the data folder.
    pub proxy: ServerCommand,
    pub oauth: OAuthClient,
}

/// What an entry says about signing in.
#[derive(Debug, Default, PartialEq)]
pub struct OAuthClient {
    pub id: Option<String>,
    pub secret: Option<String>,
    pub scopes: Vec<String>,
    pub callback_port: Option<u16>,
}

/// Reads a target. `data` is the data folder, by which ShadowShield's entries are known.
pub fn survey(machine: &Machine, data: &Path, target: &Target) -> Result<Survey, Error> {
    if target.role == Role::Hooks {
        return hook_state(machine, data, target).map(Survey::Hooks);
    }
    let document = parse(target, file::read(&target.path)?.as_deref())?;
    let names = policy::NameLists::load(machine, target.client);
    let server = |entry: &ServerEntry| {
        let body = document.node(&entry.body)?;
        let url = match entry.kind {
            EntryKind::Remote => remote::url(body),
            EntryKind::WrappedRemote | EntryKind::HandWritten => remote::proxied_url(entry, body),
            _ => None,
        };
        let state = match names.ban(&entry.name) {
            Some(rule) if entry.kind == EntryKind::Own => State::Left(SkipReason::Policy(rule)),
            Some(_) => State::Disabled,
            None => state(&document, entry, target),
        };
        Ok(Server {
            name: entry.name.clone(),
            label: entry.label(),
            project: project(entry, target),
            url: url.map(str::to_owned),
            state,
        })
    };
    let servers =
        entries(&document, target, &launcher(data, target)?)?.iter().map(server).collect::<Result<_, Error>>()?;
    Ok(Survey::Servers { servers, restriction: policy::restriction(machine, target.client) })
}

/// The enabled remote servers of a target that nothing is known to stop from being wrapped.
pub fn remote_servers(machine: &Machine, data: &Path, target: &Target) -> Result<Vec<RemoteServer>, Error> {
    if target.role == Role::Hooks || policy::restriction(machine, target.client).is_some() {
        return Ok(Vec::new());
    }
    let document = parse(target, file::read(&target.path)?.as_deref())?;
    let names = policy::NameLists::load(machine, target.client);
    let copy = launcher(data, &Target { role: Role::User, ..target.clone() })?;
    let mut servers = Vec::new();
    for entry in entries(&document, target, &launcher(data, target)?)? {
        if names.ban(&entry.name).is_none()
            && matches!(state(&document, &entry, target), State::Unwrapped { remote: true })
        {
            let body = document.node(&entry.body)?;
            let remote::Proxy { words, env } = remote::proxy(body, &entry, &copy);
            let url = remote::url(body).unwrap_or_default().to_owned();
            let proxy = ServerCommand { words, env, ..command(&document, &entry, target) };
            servers.push(RemoteServer {
                label: entry.label(),
                name: entry.name,
                url,
                proxy,
                oauth: oauth_client(body),
            });
        }
    }
    Ok(servers)
}

fn hook_state(machine: &Machine, data: &Path, target: &Target) -> Result<Hooks, Error> {
    let (content, launcher) = (file::read(&target.path)?, launcher(data, target)?);
    if let Some(hook_file) = target.hook_file() {
        let program = launcher.words().remove(0);
        return Ok(match content.filter(|content| hook_files::is_ours(content)) {
            None => Hooks::Absent,
            Some(content) if content != hook_file.content(&launcher) => Hooks::Outdated,
            Some(_) if !Path::new(&program).is_file() => Hooks::MissingProgram(program),
            Some(_) => Hooks::Current,
        });
    }
    let found = hooks::find(&parse(target, content.as_deref())?, &launcher);
    let events = hooks::EVENTS.into_iter().map(|(event, _)| event);
    let missing: Vec<_> = events.filter(|event| found.iter().all(|hook| hook.event != *event)).collect();
    let rule = policy::hook_ban(machine, target.client).or_else(|| policy::hook_switch(machine, target.client));
    Ok(if let Some(rule) = rule {
        Hooks::Disabled(rule)
    } else if found.is_empty() {
        Hooks::Absent
    } else if let Some(hook) = found.iter().find(|hook| !Path::new(&hook.program).is_file()) {
        Hooks::MissingProgram(hook.program.clone())
    } else if !missing.is_empty() {
        Hooks::MissingEvents(missing)
    } else if found.iter().any(|hook| hook.is_outdated) {
        Hooks::Outdated
    } else {
        Hooks::Current
    })
}

fn state(document: &Document, entry: &ServerEntry, target: &Target) -> State {
    let command = command(document, entry, target);
    match entry.kind {
        _ if entry.is_disabled => State::Disabled,
        EntryKind::WrappedStdio { original } => State::Wrapped(ServerCommand { original: Some(original), ..command }),
        EntryKind::WrappedRemote => State::Wrapped(command),
        EntryKind::HandWritten if entry.words.iter().any(|word| word == "proxy") => State::Wrapped(command),
        EntryKind::HandWritten | EntryKind::Own => State::Own(command),
        _ => edit::obstacle(document, entry)
            .map_or(State::Unwrapped { remote: entry.kind == EntryKind::Remote }, State::Left),
    }
}

fn command(document: &Document, entry: &ServerEntry, target: &Target) -> ServerCommand {
    let variables = document.items(&entry.env()).iter().filter(|variable| variable.key != remote::SET_ASIDE);
    ServerCommand {
        words: entry.words.clone(),
        original: None,
        env: variables.map(|variable| (variable.key.clone(), variable.text.clone())).collect(),
        cwd: document.get(&entry.body).and_then(|body| body.string("cwd")).map(str::to_owned),
        project: project(entry, target),
        dialect: entry.dialect,
    }
}

fn project(entry: &ServerEntry, target: &Target) -> Option<String> {
    entry.folder.clone().or_else(|| Some(target.project()?.to_str()?.to_owned()))
}

/// Each client spells these in its own way.
fn oauth_client(body: &Node) -> OAuthClient {
    let maps = [body.get("oauth"), body.get("auth"), Some(body)];
    let find = |keys: &[&str]| maps.iter().flatten().find_map(|map| keys.iter().find_map(|key| map.get(key)));
    let text = |keys: &[&str]| find(keys).map(|node| node.text.clone());
    let scopes = find(&["scopes", "scope"]).into_iter().flat_map(|node| node.children.iter().chain([node]));
    OAuthClient {
        id: text(&["clientId", "client_id", "CLIENT_ID", "oauthClientId"]),
        secret: text(&["clientSecret", "client_secret", "CLIENT_SECRET"]),
        scopes: scopes.flat_map(|scope| scope.text.split_whitespace()).map(str::to_owned).collect(),
        callback_port: text(&["callbackPort", "callback_port"]).and_then(|port| port.parse().ok()),
    }
}
