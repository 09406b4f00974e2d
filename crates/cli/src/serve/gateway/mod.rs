//! Offers the servers in downstream.json as part of this one.
//!
//! Each server runs behind its own MCP session and relay, just as under `proxy`, and a [`link`] calls them in the
//! client's place. [`route`] sends each request to the link that [`names`] gives for it.

mod calls;
mod config;
mod front;
mod instructions;
mod link;
mod listens;
mod lists;
mod names;
mod notifications;
mod protocol;
mod route;
mod start;
mod tasks;

use std::collections::{HashMap, HashSet};
use std::env;
use std::path::Path;
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use shadowshield_adapters::jsonrpc::Id;
use shadowshield_engine::Engine;

use super::client::Client;
use super::{prompts, tools};
use crate::supervise::Event;
pub use front::Front;
use link::Link;
use names::{Kind, Names};
use protocol::Identity;

/// How long requests that wait for a list may take once the client has closed stdin.
const GRACE: Duration = Duration::from_secs(5);
/// Longer than a supervisor takes to end a server by force.
const LONGEST_STOP: Duration = Duration::from_secs(20);

/// Tells a child which files the gateways above it have opened.
const OPEN_LISTS: &str = "SHADOWSHIELD_OPEN_DOWNSTREAM";

/// The servers to offer.
#[derive(Default)]
pub struct Downstream {
    entries: Vec<config::Listed>,
    /// How long a list waits for a server.
    list_timeout: Duration,
}

impl Downstream {
    pub fn read(file: &Path, list_timeout: Duration) -> anyhow::Result<Self> {
        let mut entries = config::read(file)?;
        // A list copied from a client includes ShadowShield itself, which must not start the list again.
        let mut open: Vec<_> = env::var_os(OPEN_LISTS).iter().flat_map(env::split_paths).collect();
        let file = dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned());
        if open.contains(&file) {
            entries.clear();
        }
        open.push(file);
        let open = env::join_paths(open).unwrap_or_default().to_string_lossy().into_owned();
        for entry in &mut entries {
            if let Ok(config::Server::Local { env, .. }) = &mut entry.server {
                env.push((OPEN_LISTS.into(), open.clone()));
            }
        }
        Ok(Self { entries, list_timeout })
    }

    /// The URL of the remote server that `file` lists as `name`.
    pub fn url_of(file: &Path, name: &str) -> Option<String> {
        config::read(file).ok()?.into_iter().find_map(|entry| match entry.server {
            Ok(config::Server::Remote(address)) if entry.name == name => Some(address.url),
            _ => None,
        })
    }
}

struct Gateway {
    engine: Arc<Engine>,
    client: Arc<Client>,
    identity: Identity,
    links: Vec<Arc<Link>>,
    started: Instant,
    list_timeout: Duration,
    instructions: OnceLock<instructions::Instructions>,
    names: Mutex<Names>,
    lists: lists::Lists,
    subscriptions: Mutex<notifications::Subscriptions>,
    /// The requests that wait on a thread of their own, and the signal that one has finished.
    deferred: Mutex<HashSet<Id>>,
    progress: Condvar,
    /// The supervisors of the servers that run, by index, and the signal that one has ended.
    running: Mutex<HashMap<usize, Sender<Event>>>,
    ended: Condvar,
}

impl Gateway {
    fn start(downstream: &Downstream, identity: Identity, engine: &Arc<Engine>, client: &Arc<Client>) -> Arc<Self> {
        let Downstream { entries, list_timeout } = downstream;
        let links = entries.iter().enumerate();
        let links = links.map(|(at, entry)| Link::new(entry.name.clone(), at, client.clone(), identity.clone()));
        let (links, outboxes): (Vec<_>, Vec<_>) = links.map(|(link, outbox)| (Arc::new(link), outbox)).unzip();
        let mut names = Names::default();
        tools::NAMES.iter().for_each(|name| names.reserve(Kind::Tools, name));
        prompts::NAMES.iter().for_each(|name| names.reserve(Kind::Prompts, name));
        let gateway = Arc::new(Self {
            engine: engine.clone(),
            client: client.clone(),
            identity,
            links,
            started: Instant::now(),
            list_timeout: *list_timeout,
            instructions: OnceLock::new(),
            names: names.into(),
            lists: Default::default(),
            subscriptions: Default::default(),
            deferred: Default::default(),
            progress: Condvar::new(),
            running: Default::default(),
            ended: Condvar::new(),
        });
        for ((entry, outbox), link) in entries.iter().zip(outboxes).zip(&gateway.links) {
            gateway.start_server(link, entry.server.clone(), outbox);
        }
        gateway
    }

    fn stop(&self, signal: Option<i32>) {
        if signal.is_none() {
            self.progress.wait_while_for(&mut self.deferred.lock(), |deferred| !deferred.is_empty(), GRACE);
        }
        self.links.iter().for_each(|link| link.close());
        let mut running = self.running.lock();
        signal.inspect(|&signal| running.values().for_each(|server| _ = server.send(Event::Signal(signal))));
        self.ended.wait_while_for(&mut running, |running| !running.is_empty(), LONGEST_STOP);
    }
}
