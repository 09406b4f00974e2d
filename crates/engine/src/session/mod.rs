//! One MCP connection, line by line.
//!
//! A server's line passes three steps, so that a large result holds up no other: [`Session::from_server`] decides in
//! arrival order, [`Session::prepare`] compresses and stores on any thread, and [`Session::deliver`] remembers.
//! A line has no line end. Whatever is not rewritten keeps its bytes, also after a panic.

mod answer;
mod call;
mod catalog;
mod inbound;
mod lazy;
mod message;
mod outbound;
mod prompt;
mod view;

use std::collections::{HashMap, VecDeque};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use call::Call;
use catalog::Catalog;
pub use inbound::{Arrival, Prepared};
pub use outbound::Routed;
use shadowshield_core::json::Value;

use crate::dedup::{Memory, Outcome, Replays};
use crate::engine::lock;
use crate::{Engine, Origin, Overrides};

/// A longer message is relayed untouched, without being held in memory.
pub const MAX_MESSAGE_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Default)]
pub struct SessionOptions {
    /// The server's name in the settings and the ledger.
    pub server: String,
    /// The name above is only a guess, and gives way to the one that the server states.
    pub adopt_server_name: bool,
    pub overrides: Overrides,
    /// Someone else offers `shadowshield_expand` to this client.
    pub without_expand_tool: bool,
    /// Clients of unknown name may be programs, and get valid JSON.
    pub programs_may_read: bool,
    /// The server runs elsewhere, so a local file says nothing about its answers.
    pub remote: bool,
}

/// A request whose answer matters here.
enum Pending {
    Greeting,
    List {
        first_page: bool,
    },
    /// A search among the tools, sent on as a request for their list.
    Search {
        query: String,
        stateless: bool,
    },
    Prompt(Origin),
    Call(Arc<Call>),
}

#[derive(Default)]
struct State {
    origin: Origin,
    pending: HashMap<Value, Pending>,
    /// Requests that are not followed, but whose answer may mark the end of a write.
    unfollowed_writes: VecDeque<Value>,
    catalog: Catalog,
    memory: Memory,
    replays: Replays,
}

impl State {
    /// Gives up on a request: if its answer comes, it passes untouched.
    fn abandon(&mut self, id: &Value, now: u64) {
        self.memory.forget_answer_to(id);
        let Some(Pending::Call(call)) = self.pending.remove(id) else { return };
        self.memory.finish(call.turn, Outcome::Other, now);
        if call.writes {
            self.expect_write(id.clone());
        }
    }

    fn expect_write(&mut self, id: Value) {
        const MOST_EXPECTED: usize = 256;
        self.unfollowed_writes.truncate(MOST_EXPECTED);
        self.unfollowed_writes.push_front(id);
    }
}

pub struct Session {
    engine: Arc<Engine>,
    options: SessionOptions,
    state: Mutex<State>,
}

impl Session {
    pub fn new(engine: Arc<Engine>, options: SessionOptions) -> Self {
        let state = State { origin: Origin::new("", &options.server, ""), ..State::default() };
        Self { engine, options, state: Mutex::new(state) }
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Whether the server still owes an answer.
    pub fn is_waiting(&self) -> bool {
        !lock(&self.state).pending.is_empty()
    }

    /// A message passed unseen. It may have been any call or any answer, so nothing earlier can be relied on.
    pub fn lose_track(&self) {
        lock(&self.state).memory.forget_all();
        self.engine.stamp(true);
    }

    /// The panic hook has explained itself on stderr by the time this returns `None`.
    fn guarded<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| self.lose_track()).ok()
    }
}
