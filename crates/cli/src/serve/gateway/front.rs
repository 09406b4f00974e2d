//! Starts the gateway once the client has said who it is, and stops it.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use shadowshield_adapters::jsonrpc::Object;
use shadowshield_engine::Engine;

use super::protocol::Identity;
use super::{Downstream, Gateway, tasks};
use crate::serve::client::Client;

pub struct Front {
    engine: Arc<Engine>,
    client: Arc<Client>,
    state: Mutex<State>,
}

struct State {
    /// Emptied on stopping, so that nothing starts after that.
    downstream: Downstream,
    gateway: Option<Arc<Gateway>>,
}

impl Front {
    pub fn new(downstream: Downstream, engine: Arc<Engine>, client: Arc<Client>) -> Self {
        Self { engine, client, state: Mutex::new(State { downstream, gateway: None }) }
    }

    /// Deals with a message from the client, or returns false if ShadowShield's own server should.
    pub fn take(&self, message: &Object) -> bool {
        let (method, params) = (message.text("method").unwrap_or_default(), message.object("params"));
        let running = self.gateway();
        let in_session = running.clone().filter(|gateway| !gateway.identity.stateless);
        let gateway = match (&*method, in_session) {
            ("ping", _) => return false,
            (_, Some(gateway)) => {
                self.client.release();
                Some(gateway)
            }
            ("initialize", None) => {
                // A client may probe, and choose a session all the same.
                running.inspect(|probed| probed.stop(None));
                self.state.lock().gateway = None;
                self.client.hold();
                self.start(Identity::in_session(&params))
            }
            (_, None) => match Identity::stateless(&params) {
                Some(identity) => self.start(identity),
                // A request without a handshake or a known version is rmcp's to refuse.
                None => running.filter(|_| !message.has("id")),
            },
        };
        match gateway {
            Some(gateway) if matches!(&*method, "initialize" | "server/discover") => gateway.gather_instructions(),
            Some(gateway) => return gateway.take(message),
            None => self.client.release(),
        }
        false
    }

    fn gateway(&self) -> Option<Arc<Gateway>> {
        self.state.lock().gateway.clone()
    }

    /// The gateway that runs, or a new one. None if there are no servers to offer.
    fn start(&self, identity: Identity) -> Option<Arc<Gateway>> {
        let mut state = self.state.lock();
        if state.gateway.is_none() && !state.downstream.entries.is_empty() {
            state.gateway = Some(Gateway::start(&state.downstream, identity, &self.engine, &self.client));
        }
        state.gateway.clone()
    }

    /// Whatever the servers may offer, since some may still be starting. None without a gateway.
    pub fn capabilities(&self) -> Option<Value> {
        let identity = &self.gateway()?.identity;
        let mut capabilities = json!({
            "tools": {"listChanged": true},
            "prompts": {"listChanged": true},
            "resources": {"listChanged": true, "subscribe": true},
            "completions": {},
            "logging": {},
        });
        if identity.stateless {
            capabilities["extensions"] = json!({tasks::EXTENSION: {}});
        } else {
            capabilities["tasks"] = json!({"list": {}, "cancel": {}, "requests": {"tools": {"call": {}}}});
        }
        Some(capabilities)
    }

    pub fn instructions(&self) -> Option<String> {
        self.gateway()?.instructions.get()?.text.clone()
    }

    /// Returns once every server has ended. A signal is passed on to them, and spares no request under way.
    pub fn stop(&self, signal: Option<i32>) {
        self.state.lock().downstream = Downstream::default();
        self.gateway().inspect(|gateway| gateway.stop(signal));
    }
}
