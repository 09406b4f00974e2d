//! The exchanges under way, and the way back to the client: each request is answered once.

use std::io::{PipeWriter, Write};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use super::endpoint::Line;
use super::generation::Generation;
use crate::raw::{self, Id, Object};
use crate::sync::{lock, wait};

/// A stream that has given its answers is left this long to end, so that its connection can be used again.
const LINGER: Duration = Duration::from_secs(5);

pub struct Calls {
    state: Mutex<State>,
    changed: Condvar,
    pub generation: Generation,
}

struct State {
    exchanges: Vec<Exchange>,
    client: Option<PipeWriter>,
    stopping: bool,
}

struct Exchange {
    line: Arc<Line>,
    waiting: Vec<Id>,
    /// A stream that stays open by design, and is not waited for.
    endless: bool,
    settled: Option<Instant>,
}

impl Calls {
    pub fn new(client: PipeWriter) -> Self {
        let state = State { exchanges: Vec::new(), client: Some(client), stopping: false };
        Self { state: Mutex::new(state), changed: Condvar::new(), generation: Generation::default() }
    }

    pub fn begin(&self, line: &Arc<Line>, waiting: Vec<Id>, endless: bool) {
        let mut state = lock(&self.state);
        if state.stopping {
            return line.cut();
        }
        let lingering = state.exchanges.iter().filter(|other| other.settled.is_some_and(|at| at.elapsed() > LINGER));
        lingering.for_each(|other| other.line.cut());
        state.exchanges.push(Exchange { line: line.clone(), waiting, endless, settled: None });
    }

    /// Passes on what the server sent, unless it answers only calls that nobody waits for.
    pub fn deliver(&self, bytes: &[u8], messages: &[Object]) {
        let mut state = lock(&self.state);
        let mut wanted = false;
        for message in messages {
            wanted |= message.has("method") || message.id("id").is_some_and(|id| state.settle(&id).is_some());
        }
        if wanted {
            state.write(self.generation.tagged(messages).as_ref().map_or(bytes, String::as_bytes));
            self.changed.notify_all();
        }
    }

    pub fn is_waiting(&self, line: &Arc<Line>) -> bool {
        lock(&self.state).exchanges.iter().any(|open| Arc::ptr_eq(&open.line, line) && !open.waiting.is_empty())
    }

    /// Stops waiting for a cancelled call. Returns its line if no other call needs it.
    pub fn abandon(&self, id: &Id) -> Option<Arc<Line>> {
        let mut state = lock(&self.state);
        state.settle(id).filter(|exchange| exchange.waiting.is_empty()).map(|exchange| exchange.line.clone())
    }

    /// Forgets an exchange, and answers with `error` whoever still waits on it.
    pub fn end(&self, line: &Arc<Line>, error: Option<&Object>) {
        let mut state = lock(&self.state);
        let Some(at) = state.exchanges.iter().position(|open| Arc::ptr_eq(&open.line, line)) else { return };
        let exchange = state.exchanges.swap_remove(at);
        error.inspect(|error| state.fail(&exchange, error));
        self.changed.notify_all();
    }

    /// Gives the exchanges under way `grace` to finish, and cuts off the rest.
    pub fn wind_down(&self, grace: Duration, error: &Object) {
        let busy = |state: &mut State| state.exchanges.iter().any(|open| !open.endless && open.settled.is_none());
        let mut state = wait(&self.changed, lock(&self.state), grace, busy);
        state.stopping = true;
        for exchange in std::mem::take(&mut state.exchanges) {
            exchange.line.cut();
            if !exchange.endless {
                state.fail(&exchange, error);
            }
        }
    }

    pub fn close(&self) {
        lock(&self.state).client = None;
    }
}

impl State {
    fn settle(&mut self, id: &Id) -> Option<&Exchange> {
        let exchange = self.exchanges.iter_mut().find(|open| open.waiting.contains(id))?;
        exchange.waiting.retain(|waiting| waiting != id);
        exchange.settled = exchange.waiting.is_empty().then(Instant::now);
        Some(exchange)
    }

    fn fail(&mut self, exchange: &Exchange, error: &Object) {
        for id in &exchange.waiting {
            self.write(raw::answer(id, Err(error.clone())).to_string().as_bytes());
        }
    }

    /// In JSON a line break can only be layout, so it is safe to remove.
    fn write(&mut self, message: &[u8]) {
        let mut line = Vec::with_capacity(message.len() + 1);
        message.split(|byte| matches!(byte, b'\r' | b'\n')).for_each(|part| line.extend_from_slice(part));
        line.push(b'\n');
        if self.client.as_mut().is_some_and(|client| client.write_all(&line).is_err()) {
            self.client = None;
        }
    }
}
