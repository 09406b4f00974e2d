//! The gateway's subscriptions at a stateless server, which that server or the connection to it may end at any time.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use shadowshield_adapters::jsonrpc::{self, Object, Outcome};

use super::link::Link;

const PAUSE_AFTER_END: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(10);

impl Link {
    /// Returns the subscription's id, which stays the same when it is opened again.
    pub fn listen(&self, filter: Value) -> Result<u64, Object> {
        let params = self.identity.params_for(true, Object::default().with("notifications", filter));
        let mut state = self.state.lock();
        let id = state.next_id()?;
        let request = jsonrpc::call("subscriptions/listen", params).with("id", id);
        state.send(&request);
        state.listens.insert(id, request);
        Ok(id)
    }

    pub fn stop_listening(&self, id: u64) {
        let mut state = self.state.lock();
        state.listens.remove(&id);
        state.send(&jsonrpc::call("notifications/cancelled", json!({"requestId": id})));
    }

    /// Opens the subscription again, if `id` is one and the server did not refuse it.
    pub(super) fn listen_again(self: &Arc<Self>, id: u64, ending: &Outcome) {
        let pause = match ending {
            _ if !self.state.lock().listens.contains_key(&id) => return,
            Ok(_) => PAUSE_AFTER_END,
            Err(error) if error.get("code") == Some(jsonrpc::INTERNAL_ERROR) => PAUSE_AFTER_FAILURE,
            Err(_) => return,
        };
        let link = Arc::clone(self);
        thread::spawn(move || {
            thread::sleep(pause);
            let state = link.state.lock();
            state.listens.get(&id).inspect(|request| state.send(request));
        });
    }
}
