//! One MCP connection, line by line.
//!
//! A server's line passes three steps, so that a large result holds up no other: [`Session::from_server`] matches it
//! to its request in arrival order, [`Session::prepare`] works on any thread, and [`Session::deliver`] commits.
//! A line has no line end. Whatever is not rewritten keeps its bytes, also after a panic.

mod call;
mod catalog;
mod inbound;
mod lazy;
mod list;
mod message;
mod outbound;
mod prompt;
mod result;

use std::collections::{HashMap, VecDeque};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use call::ToolCall;
use catalog::Catalog;
pub(crate) use catalog::Tool;
pub use inbound::{Arrival, ReadyLine};
use jiff::Timestamp;
pub(crate) use message::text_block;
pub use outbound::Routed;
use parking_lot::Mutex;
pub(crate) use result::ToolResult;
use shadowshield_engine::{CallKey, Connection, Engine, Origin, Overrides};

use crate::jsonrpc::Id;

/// How many requests are remembered after they stop being followed.
const RECENT_REQUESTS: usize = 256;

/// What a [`Session`] is told about its server.
#[derive(Clone, Debug, Default)]
pub struct SessionOptions {
    /// The server's name in the settings and the ledger.
    pub server: String,
    /// The name above is only a guess, and gives way to the one that the server states.
    pub adopt_server_name: bool,
    pub overrides: Overrides,
    /// Someone else offers `shadowshield_expand` to this client.
    pub without_expand_tool: bool,
    /// The server runs elsewhere, so a local file says nothing about its answers.
    pub remote: bool,
}

/// A request whose answer matters here.
enum Awaited {
    Greeting,
    List {
        first_page: bool,
    },
    /// A search among the tools, sent on as a request for their list.
    Search {
        query: String,
        stateless: bool,
    },
    Prompt(String),
    Call(Arc<ToolCall>),
}

#[derive(Default)]
struct State {
    origin: Origin,
    last_request: Timestamp,
    awaited: HashMap<Id, Awaited>,
    /// Requests that are not followed, but whose answer may mark the end of a write.
    unfollowed_writes: VecDeque<Id>,
    /// A cancellation can cross its answer, which the client then throws away.
    answered: VecDeque<(Id, CallKey)>,
    catalog: Catalog,
}

impl State {
    fn expect_write(&mut self, id: Id) {
        self.unfollowed_writes.truncate(RECENT_REQUESTS);
        self.unfollowed_writes.push_front(id);
    }

    fn note_answer(&mut self, call: &ToolCall) {
        self.answered.truncate(RECENT_REQUESTS);
        call.pending.key().into_iter().for_each(|key| self.answered.push_front((call.id.clone(), key)));
    }
}

/// The adapter between one client and one server.
pub struct Session {
    engine: Arc<Engine>,
    options: SessionOptions,
    connection: Connection,
    state: Mutex<State>,
}

impl Session {
    pub fn new(engine: Arc<Engine>, options: SessionOptions) -> Self {
        let state = Mutex::new(State { origin: Origin::new("", &options.server, ""), ..State::default() });
        Self { engine, connection: Connection::new(options.remote), options, state }
    }

    /// Whether the server still owes an answer.
    pub fn is_waiting(&self) -> bool {
        !self.state.lock().awaited.is_empty()
    }

    /// A message passed unseen.
    pub fn lose_track(&self) {
        self.engine.lose_track();
    }

    /// The panic hook has explained itself on stderr by the time this returns `None`.
    fn guarded<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| self.lose_track()).ok()
    }
}
