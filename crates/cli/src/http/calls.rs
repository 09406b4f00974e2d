//! The exchanges under way, and the way back to the client: each request is answered once.

use std::io::{self, PipeWriter, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use shadowshield_adapters::jsonrpc::{self, Id, Object};
use shadowshield_engine::MAX_MESSAGE_BYTES;

use super::endpoint::Connection;
use super::generation::Generation;
use crate::relay::oversized::EnvelopeScanner;

/// A stream that has given its answers is left this long to end, so that its connection can be used again.
const LINGER: Duration = Duration::from_secs(5);

pub struct Calls {
    /// Taken before `state`, so that an answer which counts as given is written before the pipe closes.
    client: Mutex<Client>,
    state: Mutex<State>,
    changed: Condvar,
    pub generation: Generation,
}

/// None once the client has gone.
struct Client(Option<PipeWriter>);

#[derive(Default)]
struct State {
    exchanges: Vec<Exchange>,
    stopping: bool,
}

struct Exchange {
    connection: Arc<Connection>,
    waiting: Vec<Id>,
    /// A stream that stays open by design, and is not waited for.
    endless: bool,
    settled: Option<Instant>,
}

impl Calls {
    pub fn new(client: PipeWriter) -> Self {
        let (state, changed, generation) = Default::default();
        Self { client: Mutex::new(Client(Some(client))), state, changed, generation }
    }

    pub fn begin(&self, connection: &Arc<Connection>, waiting: Vec<Id>, endless: bool) {
        let mut state = self.state.lock();
        if state.stopping {
            return connection.cut();
        }
        let lingering = state.exchanges.iter().filter(|other| other.settled.is_some_and(|at| at.elapsed() > LINGER));
        lingering.for_each(|other| other.connection.cut());
        state.exchanges.push(Exchange { connection: connection.clone(), waiting, endless, settled: None });
    }

    /// Passes on what the server sent, unless it answers only calls that nobody waits for.
    pub fn deliver(&self, bytes: &[u8], messages: &[Object]) {
        let mut client = self.client.lock();
        if self.settle(messages) {
            client.write_line(self.generation.tagged(messages).as_ref().map_or(bytes, String::as_bytes));
        }
    }

    /// Passes on a message of the proxy's own.
    pub fn send_own(&self, message: Object) {
        let mut client = self.client.lock();
        self.settle(std::slice::from_ref(&message));
        client.write_line(message.to_string().as_bytes());
    }

    /// Notes the answers among `messages`. Returns whether the client wants any of them.
    fn settle(&self, messages: &[Object]) -> bool {
        let (mut state, mut wanted) = (self.state.lock(), false);
        for message in messages {
            wanted |= message.has("method") || message.id("id").is_some_and(|id| state.settle(&id).is_some());
        }
        self.changed.notify_all();
        wanted
    }

    pub fn incoming(&self) -> Incoming<'_> {
        Incoming { calls: self, held: Vec::new(), passing: None }
    }

    pub fn is_waiting(&self, connection: &Arc<Connection>) -> bool {
        let state = self.state.lock();
        state.exchanges.iter().any(|open| Arc::ptr_eq(&open.connection, connection) && !open.waiting.is_empty())
    }

    /// Stops waiting for a cancelled call. Returns its connection if no other call needs it.
    pub fn abandon(&self, id: &Id) -> Option<Arc<Connection>> {
        let mut state = self.state.lock();
        state.settle(id).filter(|exchange| exchange.waiting.is_empty()).map(|exchange| exchange.connection.clone())
    }

    /// Forgets an exchange, and answers with `error` whoever still waits on it.
    pub fn end(&self, connection: &Arc<Connection>, error: Option<&Object>) {
        let mut client = self.client.lock();
        let is_it = |open: &mut Exchange| Arc::ptr_eq(&open.connection, connection);
        let ended = self.state.lock().exchanges.extract_if(.., is_it).next();
        ended.zip(error).inspect(|(exchange, error)| client.fail(exchange, error));
        self.changed.notify_all();
    }

    /// Gives the exchanges under way `grace` to finish, and cuts off the rest.
    pub fn shut_down(&self, grace: Duration, error: &Object) {
        let mut state = self.state.lock();
        let busy = |state: &mut State| state.exchanges.iter().any(|open| !open.endless && open.settled.is_none());
        self.changed.wait_while_for(&mut state, busy, grace);
        state.stopping = true;
        let exchanges = std::mem::take(&mut state.exchanges);
        drop(state);
        exchanges.iter().for_each(|exchange| exchange.connection.cut());
        let mut client = self.client.lock();
        exchanges.iter().filter(|exchange| !exchange.endless).for_each(|exchange| client.fail(exchange, error));
    }

    pub fn close(&self) {
        self.client.lock().0 = None;
    }
}

impl State {
    fn settle(&mut self, id: &Id) -> Option<&Exchange> {
        let exchange = self.exchanges.iter_mut().find(|open| open.waiting.contains(id))?;
        exchange.waiting.retain(|waiting| waiting != id);
        exchange.settled = exchange.waiting.is_empty().then(Instant::now);
        Some(exchange)
    }
}

impl Client {
    fn fail(&mut self, exchange: &Exchange, error: &Object) {
        for id in &exchange.waiting {
            self.write_line(jsonrpc::answer(id, Err(error.clone())).to_string().as_bytes());
        }
    }

    fn write_line(&mut self, message: &[u8]) {
        self.write_part(message, b"\n");
    }

    /// In JSON a line break can only be layout, so it is safe to remove.
    fn write_part(&mut self, part: &[u8], end: &[u8]) {
        let Some(pipe) = &mut self.0 else { return };
        let (mut pipe, mut start) = (io::BufWriter::new(pipe), 0);
        let written = memchr::memchr2_iter(b'\r', b'\n', part).chain([part.len()]).try_for_each(|at| {
            let unbroken = &part[std::mem::replace(&mut start, at + 1)..at];
            pipe.write_all(unbroken)
        });
        if written.and_then(|()| pipe.write_all(end)).and_then(|()| pipe.flush()).is_err() {
            drop(pipe);
            self.0 = None;
        }
    }
}

/// A message that is being read from the server. Once it is over the limit, it goes straight on to the client.
pub struct Incoming<'a> {
    calls: &'a Calls,
    held: Vec<u8>,
    passing: Option<(MutexGuard<'a, Client>, EnvelopeScanner<io::Sink>)>,
}

impl Incoming<'_> {
    /// The whole message, or no bytes if the client has it already.
    pub fn finish(mut self) -> Vec<u8> {
        std::mem::take(&mut self.held)
    }
}

impl Write for Incoming<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some((client, envelope)) = &mut self.passing {
            client.write_part(bytes, b"");
            return envelope.write(bytes);
        }
        if self.held.len() + bytes.len() <= MAX_MESSAGE_BYTES {
            return self.held.write(bytes);
        }
        self.passing = Some((self.calls.client.lock(), EnvelopeScanner::default()));
        let held = std::mem::take(&mut self.held);
        self.write_all(held.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&held))?;
        self.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A message that breaks off settles nothing, and its line is ended all the same.
impl Drop for Incoming<'_> {
    fn drop(&mut self) {
        if let Some((client, envelope)) = &mut self.passing {
            self.calls.settle(&[envelope.members()]);
            client.write_line(b"");
        }
    }
}
