//! The gateway as one server's client: the handshake, its own requests, and what the server sends.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::json;

use super::calls::Calls;
use super::era::Identity;
use crate::raw::{self, Object, Outcome};
use crate::serve::client::Client;

pub struct Link {
    pub name: String,
    /// Its place in downstream.json.
    pub index: usize,
    pub(super) client: Arc<Client>,
    pub(super) identity: Identity,
    /// Set once the handshake is over; none if it failed.
    greeting: OnceLock<Option<Greeting>>,
    pub(super) state: Mutex<State>,
}

pub struct Greeting {
    pub stateless: bool,
    pub capabilities: Object,
}

#[derive(Default)]
pub(super) struct State {
    /// A queue, so that a server which does not read holds up nobody.
    outbox: Option<Sender<String>>,
    last_id: u64,
    asked: HashMap<u64, Sender<Outcome>>,
    pub(super) calls: Calls,
    /// The requests for subscriptions that are still wanted.
    pub(super) listens: HashMap<u64, Object>,
    /// Why the server is not running.
    failure: Option<String>,
}

impl State {
    pub(super) fn send(&self, message: &Object) {
        self.outbox.iter().for_each(|outbox| _ = outbox.send(format!("{message}\n")));
    }

    pub(super) fn next_id(&mut self) -> Result<u64, Object> {
        self.last_id += 1;
        self.failure.as_deref().map_or(Ok(self.last_id), |failure| Err(gone(failure)))
    }
}

fn gone(failure: &str) -> Object {
    raw::error(raw::INTERNAL_ERROR, &format!("shadowshield: {failure}"))
}

/// Writes a link's messages to its server, until either end closes.
pub fn deliver(outbox: Receiver<String>, mut server: impl Write) {
    _ = outbox.into_iter().try_for_each(|line| server.write_all(line.as_bytes()));
}

impl Link {
    pub fn new(name: String, index: usize, client: Arc<Client>, identity: Identity) -> (Self, Receiver<String>) {
        let (outbox, queued) = mpsc::channel();
        let state = State { outbox: Some(outbox), ..State::default() };
        (Self { name, index, client, identity, greeting: OnceLock::new(), state: Mutex::new(state) }, queued)
    }

    /// Opens a session, or else goes stateless. In this order, because some older servers exit on a probe.
    pub fn greet(&self) -> Result<(), Object> {
        let (stateless, result) = match self.ask_as(false, "initialize", self.identity.introduction()) {
            Ok(result) => (false, result),
            Err(refusal) => (true, self.ask_as(true, "server/discover", Object::default()).map_err(|_| refusal)?),
        };
        if !stateless {
            self.send(&raw::message().with("method", "notifications/initialized"));
        } else {
            self.listen(json!({"toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true}))?;
        }
        _ = self.greeting.set(Some(Greeting { stateless, capabilities: result.object("capabilities") }));
        Ok(())
    }

    /// Waits for the handshake.
    pub fn greeting(&self) -> Option<&Greeting> {
        self.greeting.wait().as_ref()
    }

    pub fn is_starting(&self) -> bool {
        self.greeting.get().is_none()
    }

    pub fn is_stateless(&self) -> bool {
        matches!(self.greeting.get(), Some(Some(Greeting { stateless: true, .. })))
    }

    pub fn failure(&self) -> Option<String> {
        self.state.lock().failure.clone()
    }

    pub fn send(&self, message: &Object) {
        self.state.lock().send(message);
    }

    /// Makes a request of the gateway's own, and waits for its outcome.
    pub fn ask(&self, method: &str, params: Object) -> Outcome {
        self.ask_as(self.is_stateless(), method, params)
    }

    fn ask_as(&self, stateless: bool, method: &str, params: Object) -> Outcome {
        let outcome = self.begin(stateless, method, params)?;
        outcome.recv().unwrap_or_else(|_| Err(gone(&self.failure().unwrap_or_default())))
    }

    pub fn begin(&self, stateless: bool, method: &str, params: Object) -> Result<Receiver<Outcome>, Object> {
        let (waiter, outcome) = mpsc::channel();
        let mut state = self.state.lock();
        let id = state.next_id()?;
        state.asked.insert(id, waiter);
        state.send(&raw::call(method, self.identity.params_for(stateless, params)).with("id", id));
        Ok(outcome)
    }

    /// Reads the server's messages to their end. Notifications that are not about a call go to `notice`.
    pub fn read(self: &Arc<Self>, server: impl Read, mut notice: impl FnMut(Notice)) {
        for line in BufReader::new(server).split(b'\n').map_while(Result::ok) {
            for message in Object::messages(&line) {
                match (message.text("method").as_deref(), message.id("id")) {
                    (None, _) => self.answered(&message, &mut notice),
                    (Some("ping"), Some(id)) => self.send(&raw::answer(id, Ok(Object::default()))),
                    (Some(_), Some(id)) => self.put_to_client(id, message),
                    (Some("notifications/progress"), None) => self.progressed(message),
                    (Some("notifications/cancelled"), None) => self.withdrawn(message),
                    (Some(method), None) => notice(Notice::Notification(method, &message)),
                }
            }
        }
    }

    fn answered(self: &Arc<Self>, answer: &Object, notice: &mut impl FnMut(Notice)) {
        let Some(id) = answer.get("id") else { return };
        let mut outcome = raw::outcome(answer);
        self.listen_again(id, &outcome);
        let waiter = self.state.lock().asked.remove(&id);
        match waiter {
            Some(waiter) => _ = waiter.send(outcome),
            None => {
                outcome.iter_mut().for_each(|result| notice(Notice::Result(result)));
                self.finish(id, outcome);
            }
        }
    }

    pub fn is_closed(&self) -> bool {
        self.state.lock().outbox.is_none()
    }

    /// Closes the server's input, which asks it to stop.
    pub fn close(&self) {
        self.state.lock().outbox = None;
    }

    /// Fails all that waits for the server, now and later. Returns the report, unless it had failed before.
    pub fn fail(&self, what: &str) -> Option<String> {
        let failure = format!("the server \"{}\" {what}", self.name);
        let mut state = self.state.lock();
        if state.failure.is_some() {
            return None;
        }
        (state.failure, state.outbox) = (Some(failure.clone()), None);
        state.asked.clear();
        let calls = state.calls.ids();
        drop(state);
        _ = self.greeting.set(None);
        calls.into_iter().for_each(|id| self.finish(id, Err(gone(&failure))));
        Some(failure)
    }
}

/// What the gateway may want to know of a server's messages.
pub enum Notice<'a> {
    Notification(&'a str, &'a Object),
    /// The result of one of the client's calls, before the client has it.
    Result(&'a mut Object),
}
