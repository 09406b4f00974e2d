//! Offers the servers in downstream.json as part of this one.
//!
//! Each server runs behind its own session of the engine and its own relay, just as under `proxy`, and a [`link`] is
//! the client at the near end. [`route`] sends each request to the link that [`names`] gives for it.

mod calls;
mod config;
mod era;
mod link;
mod listens;
mod lists;
mod names;
mod notices;
mod route;
mod start;

use std::collections::{HashMap, HashSet};
use std::env;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use shadowshield_engine::Engine;

use super::client::Client;
use super::tools;
use crate::raw::{Id, Object};
use crate::supervise::Event;
use era::Identity;
use link::Link;
use names::{Kind, Names};
use start::Start;

/// How long requests that wait for a list may take once the client has closed stdin.
const GRACE: Duration = Duration::from_secs(5);
/// Longer than a supervisor takes to end a server by force.
const LONGEST_STOP: Duration = Duration::from_secs(20);

/// Tells a child which files the gateways above it have opened.
const OPEN_LISTS: &str = "SHADOWSHIELD_OPEN_DOWNSTREAM";

/// The servers to offer.
#[derive(Default)]
pub struct Downstream {
    entries: Vec<config::Entry>,
    /// How long a list waits for a server.
    patience: Duration,
}

impl Downstream {
    pub fn read(file: &Path, patience: Duration) -> anyhow::Result<Self> {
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
        Ok(Self { entries, patience })
    }

    /// The URL of the remote server that `file` lists as `name`.
    pub fn url_of(file: &Path, name: &str) -> Option<String> {
        config::read(file).ok()?.into_iter().find_map(|entry| match entry.server {
            Ok(config::Server::Remote(address)) if entry.name == name => Some(address.url),
            _ => None,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

/// Starts the gateway once the client has said who it is. A mere probe starts nothing.
pub struct Front {
    downstream: Mutex<Downstream>,
    engine: Arc<Engine>,
    client: Arc<Client>,
    introduced: OnceLock<Identity>,
    gateway: OnceLock<Arc<Gateway>>,
}

impl Front {
    pub fn new(downstream: Downstream, engine: Arc<Engine>, client: Arc<Client>) -> Self {
        Self { downstream: downstream.into(), engine, client, introduced: OnceLock::new(), gateway: OnceLock::new() }
    }

    /// Deals with a message from the client, or returns false if ShadowShield's own server should.
    pub fn take(&self, message: &Object) -> bool {
        let mut downstream = self.downstream.lock();
        if self.gateway.get().is_none() && downstream.is_empty() {
            return false;
        }
        let params = message.object("params");
        let identity = match message.text("method").as_deref() {
            Some("initialize") => {
                _ = self.introduced.set(Identity::in_session(&params));
                return false;
            }
            Some("server/discover" | "ping") => return false,
            _ => self.introduced.get().cloned().or_else(|| Identity::stateless(&params)),
        };
        let gateway = match identity {
            Some(identity) => Some(self.gateway.get_or_init(|| self.start(std::mem::take(&mut downstream), identity))),
            // A request without a handshake or a known version is rmcp's to refuse.
            None => self.gateway.get().filter(|_| !message.has("id")),
        };
        drop(downstream);
        gateway.is_some_and(|gateway| gateway.take(message))
    }

    fn start(&self, Downstream { entries, patience }: Downstream, identity: Identity) -> Arc<Gateway> {
        let links = entries.iter().enumerate();
        let links = links.map(|(at, entry)| Link::new(entry.name.clone(), at, self.client.clone(), identity.clone()));
        let (links, outboxes): (Vec<_>, Vec<_>) = links.map(|(link, outbox)| (Arc::new(link), outbox)).unzip();
        let mut names = Names::default();
        tools::NAMES.iter().for_each(|name| names.reserve(Kind::Tools, name));
        let gateway = Arc::new(Gateway {
            client: self.client.clone(),
            identity,
            links,
            started: Instant::now(),
            patience,
            names: names.into(),
            lists: Default::default(),
            subscriptions: Default::default(),
            deferred: Default::default(),
            progress: Condvar::new(),
            running: Default::default(),
            ended: Condvar::new(),
        });
        for ((entry, outbox), link) in entries.into_iter().zip(outboxes).zip(gateway.links.clone()) {
            let start = Start { server: entry.server, engine: self.engine.clone(), outbox, events: mpsc::channel() };
            gateway.running.lock().insert(link.index, start.events.0.clone());
            let gateway = gateway.clone();
            thread::spawn(move || {
                gateway.run(&link, start);
                gateway.running.lock().remove(&link.index);
                gateway.ended.notify_all();
            });
        }
        gateway
    }

    /// Returns once every server has ended. A signal is passed on to them, and spares no request under way.
    pub fn stop(&self, signal: Option<i32>) {
        // Taking the list waits for a start that is under way, and prevents a later one.
        *self.downstream.lock() = Downstream::default();
        let Some(gateway) = self.gateway.get() else { return };
        if signal.is_none() {
            gateway.progress.wait_while_for(&mut gateway.deferred.lock(), |deferred| !deferred.is_empty(), GRACE);
        }
        gateway.links.iter().for_each(|link| link.close());
        let mut running = gateway.running.lock();
        signal.inspect(|&signal| running.values().for_each(|server| _ = server.send(Event::Signal(signal))));
        gateway.ended.wait_while_for(&mut running, |running| !running.is_empty(), LONGEST_STOP);
    }
}

struct Gateway {
    client: Arc<Client>,
    identity: Identity,
    links: Vec<Arc<Link>>,
    started: Instant,
    patience: Duration,
    names: Mutex<Names>,
    lists: lists::Lists,
    subscriptions: Mutex<notices::Subscriptions>,
    /// The requests that wait on a thread of their own, and the signal that one has finished.
    deferred: Mutex<HashSet<Id>>,
    progress: Condvar,
    /// The supervisors of the servers that run, by index, and the signal that one has ended.
    running: Mutex<HashMap<usize, Sender<Event>>>,
    ended: Condvar,
}
