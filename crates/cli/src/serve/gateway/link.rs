//! The gateway as one server's client: the handshake, its own requests, and what the server sends.

use std::collections::HashMap;
use std::io::BufRead;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use serde_json::json;
use shadowshield_adapters::jsonrpc::{self, Object, Outcome};

use super::Gateway;
use super::calls::Calls;
use super::protocol::Identity;
use crate::relay::Relay;
use crate::relay::oversized::{self, EnvelopeScanner};
use crate::serve::client::Client;

/// How often parked calls are looked at while nothing is sent.
const SWEEP_EVERY: Duration = Duration::from_secs(60);

pub struct Link {
    pub name: String,
    /// Its place in downstream.json.
    pub index: usize,
    pub(super) client: Arc<Client>,
    pub(super) identity: Identity,
    /// Set once the handshake is over; none if it failed.
    handshake: OnceLock<Option<Handshake>>,
    /// Goes with `state`.
    handshake_ended: Condvar,
    pub(super) state: Mutex<State>,
}

pub struct Handshake {
    pub stateless: bool,
    pub capabilities: Object,
    pub instructions: Option<String>,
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
        self.outbox.iter().for_each(|outbox| _ = outbox.send(message.to_string()));
    }

    pub(super) fn next_id(&mut self) -> Result<u64, Object> {
        self.last_id += 1;
        self.failure.as_deref().map_or(Ok(self.last_id), |failure| Err(gone(failure)))
    }
}

fn gone(failure: &str) -> Object {
    jsonrpc::error(jsonrpc::INTERNAL_ERROR, &format!("shadowshield: {failure}"))
}

impl Link {
    pub fn new(name: String, index: usize, client: Arc<Client>, identity: Identity) -> (Self, Receiver<String>) {
        let (outbox, queued) = mpsc::channel();
        let state = Mutex::new(State { outbox: Some(outbox), ..State::default() });
        let (handshake, handshake_ended) = Default::default();
        (Self { name, index, client, identity, handshake, handshake_ended, state }, queued)
    }

    /// Passes the link's messages to its server, until it is closed.
    pub fn deliver(&self, outbox: Receiver<String>, relay: &Relay) {
        loop {
            match outbox.recv_timeout(SWEEP_EVERY) {
                Ok(line) => relay.pass_to_server(line.into()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return relay.end_input(),
            }
            self.expire_parked(Instant::now());
        }
    }

    /// Opens a session, or else goes stateless. In this order, because some older servers exit on a probe. A remote one
    /// cannot, and is probed first for a client whose tasks would not get through a session.
    pub fn connect(&self, is_remote: bool) -> Result<(), Object> {
        let attempt = |stateless| {
            let (method, params) = if stateless {
                ("server/discover", Object::default())
            } else {
                ("initialize", self.identity.introduction())
            };
            self.ask_as(stateless, method, params).map(|result| (stateless, result))
        };
        let (stateless, result) = if is_remote && self.identity.takes_tasks() {
            attempt(true).or_else(|_| attempt(false))?
        } else {
            attempt(false).or_else(|refusal| attempt(true).map_err(|_| refusal))?
        };
        if !stateless {
            self.send(&jsonrpc::message().with("method", "notifications/initialized"));
        } else {
            self.listen(json!({"toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true}))?;
        }
        let (capabilities, instructions) = (result.object("capabilities"), result.text("instructions"));
        self.end_handshake(Some(Handshake { stateless, capabilities, instructions }));
        Ok(())
    }

    fn end_handshake(&self, handshake: Option<Handshake>) {
        let _waiters_see_it = self.state.lock();
        _ = self.handshake.set(handshake);
        self.handshake_ended.notify_all();
    }

    /// Waits for the handshake, but not past `due`.
    pub fn has_started_by(&self, due: Instant) -> bool {
        self.handshake_ended.wait_while_until(&mut self.state.lock(), |_| self.is_starting(), due);
        !self.is_starting()
    }

    /// What the server can do. It has claimed nothing while it starts, or if that failed.
    pub fn capabilities(&self) -> Object {
        self.handshake.get().and_then(Option::as_ref).map(|it| it.capabilities.clone()).unwrap_or_default()
    }

    /// Waits for the handshake.
    pub fn handshake(&self) -> Option<&Handshake> {
        self.handshake.wait().as_ref()
    }

    pub fn is_starting(&self) -> bool {
        self.handshake.get().is_none()
    }

    pub fn is_stateless(&self) -> bool {
        matches!(self.handshake.get(), Some(Some(Handshake { stateless: true, .. })))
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
        state.send(&jsonrpc::call(method, self.identity.params_for(stateless, params)).with("id", id));
        Ok(outcome)
    }

    /// Takes a line from the server. Notifications that are not about a call go to the `gateway`.
    pub(super) fn receive(self: &Arc<Self>, line: &[u8], gateway: &Gateway) {
        for mut message in Object::messages(line) {
            let Some(method) = message.text("method") else {
                self.on_answer(&message, gateway);
                continue;
            };
            if message.raw("params").is_some_and(|params| params.get().contains("taskId")) {
                message = message.edit("params", |params| self.with_prefixed_tasks(params, &method));
            }
            match (&*method, message.id("id")) {
                ("ping", Some(id)) => self.send(&jsonrpc::answer(id, Ok(Object::default()))),
                (_, Some(id)) => self.forward_to_client(id, message),
                ("notifications/progress", None) => self.on_progress(message),
                ("notifications/cancelled", None) => self.on_cancelled(message),
                (method, None) => gateway.on_notification(self, method, &message),
            }
        }
    }

    /// Streams a message that is over the size limit to the client. Its id goes last, since it may come last.
    pub(super) fn pass_oversized(self: &Arc<Self>, start: Vec<u8>, rest: &mut dyn BufRead, gateway: &Gateway) {
        if !start.trim_ascii_start().starts_with(b"{") {
            _ = oversized::copy_line(start, rest, &mut std::io::sink());
            return;
        }
        // Others write to the client while they hold the state, so it cannot be taken in the middle of the message.
        let waiting = self.state.lock().calls.waiting();
        let needs_type = self.identity.stateless && !self.is_stateless();
        let message = self.client.stream(|client| {
            _ = client.write_all(b"{");
            let mut envelope =
                EnvelopeScanner::new(&mut *client, if needs_type { r#""resultType":"complete","# } else { "" });
            _ = oversized::copy_line(start, rest, &mut envelope);
            let (message, comma) = (envelope.members(), if envelope.has_large() { "," } else { "" });
            let tail = match message.id("id") {
                None => message.clone(),
                Some(id) if message.has("method") => message.clone().with("id", self.prefixed(id)),
                Some(_) => message.clone().with("id", message.get("id").and_then(|id| waiting.get(&id))),
            };
            _ = write!(client, "{comma}{}", &tail.with("jsonrpc", "2.0").to_string()[1..]);
            message
        });
        match message.get("id").filter(|_| !message.has("method")) {
            Some(id) if waiting.contains_key(&id) => self.note_passed(id),
            Some(_) => self.on_answer(&oversized::refusal(&message), gateway),
            None => {}
        }
    }

    fn on_answer(self: &Arc<Self>, answer: &Object, gateway: &Gateway) {
        let Some(id) = answer.get("id") else { return };
        let outcome = jsonrpc::outcome(answer);
        self.listen_again(id, &outcome);
        let waiter = self.state.lock().asked.remove(&id);
        match waiter {
            Some(waiter) => _ = waiter.send(outcome),
            None => self.finish(id, outcome.map(|result| gateway.name_links(self, result))),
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
        self.end_handshake(None);
        calls.into_iter().for_each(|id| self.finish(id, Err(gone(&failure))));
        Some(failure)
    }
}
