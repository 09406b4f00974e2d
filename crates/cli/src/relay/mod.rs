//! Carries lines between a client and a server, through a [`Session`].
//!
//! Each direction has a thread. Large results go to a few workers, so small ones overtake them. Nothing is queued
//! without bound: a client that stops reading stops the server, as it would without a proxy.

pub mod oversized;

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use parking_lot::Mutex;
use shadowshield_adapters::mcp::{Arrival, Session};
use shadowshield_engine::Timestamp;

use oversized::{copy_line, read_line};

const WORKERS: usize = 3;
const WAITING_RESULTS: usize = 16;
const READ_BYTES: usize = 64 << 10;

/// One side of a connection.
pub struct Pipes {
    pub reader: Box<dyn Read + Send>,
    pub writer: Box<dyn Write + Send>,
}

/// Where the lines for the client go: to a pipe, or to the gateway.
pub trait Recipient: Send {
    /// A line without its end.
    fn take_line(&mut self, line: Vec<u8>) -> io::Result<()>;

    /// A line that the session has not seen, since it is over the limit or the input stops in the middle of it.
    fn take_unseen(&mut self, start: Vec<u8>, rest: &mut dyn BufRead) -> io::Result<()>;
}

impl<W: Write + Send> Recipient for W {
    fn take_line(&mut self, mut line: Vec<u8>) -> io::Result<()> {
        line.push(b'\n');
        self.write_all(&line).and_then(|()| self.flush())
    }

    fn take_unseen(&mut self, start: Vec<u8>, rest: &mut dyn BufRead) -> io::Result<()> {
        copy_line(start, rest, self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closed {
    /// The client's lines have ended, and the server's input is closed; or the client no longer reads.
    Client,
    /// The server's lines have ended, and all of them are delivered.
    Server,
}

pub struct Relay {
    pub session: Session,
    /// `None` once the server has closed, so that the client sees the end too.
    to_client: Mutex<Option<Box<dyn Recipient>>>,
    to_server: Mutex<Option<Box<dyn Write + Send>>>,
    undelivered: AtomicUsize,
    on_close: Box<dyn Fn(Closed) + Send + Sync>,
}

impl Relay {
    /// The server's lines start to flow at once. The client's come by [`read_client`](Self::read_client), or one by one.
    pub fn start(
        session: Session,
        client: Box<dyn Recipient>,
        server: Pipes,
        on_close: impl Fn(Closed) + Send + Sync + 'static,
    ) -> io::Result<Arc<Self>> {
        let (to_client, to_server) = (Mutex::new(Some(client)), Mutex::new(Some(server.writer)));
        let relay = Arc::new(Self {
            session,
            to_client,
            to_server,
            undelivered: AtomicUsize::new(0),
            on_close: Box::new(on_close),
        });
        let inbound = Arc::clone(&relay);
        thread::Builder::new().spawn(move || {
            inbound.carry_to_client(server.reader);
            inbound.to_client.lock().take();
            (inbound.on_close)(Closed::Server);
        })?;
        Ok(relay)
    }

    /// Ends the server's input, unless a write to it is stuck.
    pub fn hang_up(&self) {
        if let Some(mut server) = self.to_server.try_lock() {
            *server = None;
        }
    }

    /// Whether a line from the server has been read but not yet written.
    pub fn is_delivering(&self) -> bool {
        self.undelivered.load(Ordering::Relaxed) > 0
    }

    /// Passes on the client's lines, on a thread, until they end.
    pub fn read_client(self: &Arc<Self>, client: impl Read + Send + 'static) -> io::Result<()> {
        let (relay, mut lines) = (Arc::clone(self), BufReader::with_capacity(READ_BYTES, client));
        let reading = thread::Builder::new().spawn(move || {
            while let Some(mut line) = read_line(&mut lines) {
                if line.pop_if(|last| *last == b'\n').is_some() {
                    relay.pass_to_server(line);
                } else {
                    relay.session.lose_track();
                    relay.to_server.lock().as_mut().map(|server| server.take_unseen(line, &mut lines));
                }
            }
            relay.end_input();
        });
        reading.map(drop)
    }

    /// Takes one of the client's lines, without its end.
    pub fn pass_to_server(&self, mut line: Vec<u8>) {
        let routed = self.session.from_client(&line, Timestamp::now());
        if let Some(answer) = routed.to_client {
            self.send(|| answer);
        }
        match routed.to_server {
            Some(Cow::Borrowed(_)) => {}
            Some(Cow::Owned(rewritten)) => line = rewritten,
            None => return,
        }
        // A server that no longer reads may still have answers to give, so a failed write ends nothing.
        self.to_server.lock().as_mut().map(|server| server.take_line(line));
    }

    /// The client's lines have ended.
    pub fn end_input(&self) {
        self.to_server.lock().take();
        (self.on_close)(Closed::Client);
    }

    fn carry_to_client(&self, from_server: impl Read) {
        let mut lines = BufReader::with_capacity(READ_BYTES, from_server);
        let (queue, heavy) = sync_channel(WAITING_RESULTS);
        let heavy = Mutex::new(heavy);
        thread::scope(|scope| {
            let (queue, mut workers): (SyncSender<Arrival>, _) = (queue, 0);
            while let Some(mut line) = read_line(&mut lines) {
                let others = self.undelivered.fetch_add(1, Ordering::Relaxed);
                if line.pop_if(|last| *last == b'\n').is_none() {
                    self.session.lose_track();
                    self.write(|client| client.take_unseen(line, &mut lines));
                    self.undelivered.fetch_sub(1, Ordering::Relaxed);
                    continue;
                }
                let arrival = self.session.from_server(line);
                if arrival.is_heavy() && workers <= others.min(WORKERS - 1) {
                    workers += usize::from(thread::Builder::new().spawn_scoped(scope, || self.work(&heavy)).is_ok());
                }
                if arrival.is_heavy() && workers > 0 {
                    let _ = queue.send(arrival);
                } else {
                    self.deliver(arrival);
                }
            }
        });
    }

    fn work(&self, heavy: &Mutex<Receiver<Arrival>>) {
        let next = || heavy.lock().recv();
        while let Ok(arrival) = next() {
            self.deliver(arrival);
        }
    }

    fn deliver(&self, arrival: Arrival) {
        let prepared = self.session.prepare(arrival, Timestamp::now());
        self.send(|| self.session.deliver(prepared, Timestamp::now()));
        self.undelivered.fetch_sub(1, Ordering::Relaxed);
    }

    /// `line` runs under the lock, so that the session learns of deliveries in the order that they happen.
    fn send(&self, line: impl FnOnce() -> Vec<u8>) {
        self.write(|client| client.take_line(line()));
    }

    fn write(&self, write: impl FnOnce(&mut dyn Recipient) -> io::Result<()>) {
        let mut client = self.to_client.lock();
        if client.as_mut().is_some_and(|client| write(&mut **client).is_err()) {
            *client = None;
            (self.on_close)(Closed::Client);
        }
    }
}
