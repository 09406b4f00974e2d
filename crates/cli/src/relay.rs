//! Carries lines between a client and a server, through a [`Session`].
//!
//! Each direction has a thread. Large results go to a few workers, so small ones overtake them. Nothing is queued
//! without bound: a client that stops reading stops the server, as it would without a proxy.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use parking_lot::Mutex;
use shadowshield_adapters::mcp::{Arrival, Session};
use shadowshield_engine::{MAX_MESSAGE_BYTES, Timestamp};

const WORKERS: usize = 3;
const WAITING_RESULTS: usize = 16;
const READ_BYTES: usize = 64 << 10;

/// One side of a connection.
pub struct Pipes {
    pub reader: Box<dyn Read + Send>,
    pub writer: Box<dyn Write + Send>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closed {
    /// The client's lines have ended, and the server's input is closed; or the client no longer reads.
    Client,
    /// The server's lines have ended, and all of them are delivered.
    Server,
}

pub struct Relay {
    session: Arc<Session>,
    /// `None` once the server has closed, so that the client sees the end too.
    to_client: Mutex<Option<Box<dyn Write + Send>>>,
    to_server: Mutex<Option<Box<dyn Write + Send>>>,
    undelivered: AtomicUsize,
    on_close: Box<dyn Fn(Closed) + Send + Sync>,
}

impl Relay {
    pub fn start(
        session: Arc<Session>,
        client: Pipes,
        server: Pipes,
        on_close: impl Fn(Closed) + Send + Sync + 'static,
    ) -> io::Result<Arc<Self>> {
        let (to_client, to_server) = (Mutex::new(Some(client.writer)), Mutex::new(Some(server.writer)));
        let relay = Arc::new(Self {
            session,
            to_client,
            to_server,
            undelivered: AtomicUsize::new(0),
            on_close: Box::new(on_close),
        });
        let (outbound, inbound) = (Arc::clone(&relay), Arc::clone(&relay));
        thread::Builder::new().spawn(move || {
            outbound.carry_to_server(client.reader);
            outbound.to_server.lock().take();
            (outbound.on_close)(Closed::Client);
        })?;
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

    fn carry_to_server(&self, from_client: impl Read) {
        let mut lines = BufReader::with_capacity(READ_BYTES, from_client);
        // A server that no longer reads may still have answers to give, so a failed write ends nothing.
        while let Some(mut line) = read_line(&mut lines) {
            if line.last() != Some(&b'\n') {
                self.session.lose_track();
                self.to_server.lock().as_mut().map(|server| copy_line(&line, &mut lines, server));
                continue;
            }
            let routed = self.session.from_client(&line[..line.len() - 1], Timestamp::now());
            if let Some(answer) = routed.to_client {
                self.send(|| answer);
            }
            match routed.to_server {
                Some(Cow::Borrowed(_)) => {}
                Some(Cow::Owned(rewritten)) => line = ended(rewritten),
                None => continue,
            }
            self.to_server.lock().as_mut().map(|server| server.write_all(&line).and_then(|()| server.flush()));
        }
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
                    self.write(|client| copy_line(&line, &mut lines, client));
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
        self.write(|client| client.write_all(&ended(line())).and_then(|()| client.flush()));
    }

    fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        let mut client = self.to_client.lock();
        if client.as_mut().is_some_and(|client| write(client).is_err()) {
            *client = None;
            (self.on_close)(Closed::Client);
        }
    }
}

fn ended(mut line: Vec<u8>) -> Vec<u8> {
    line.push(b'\n');
    line
}

/// The next line with its end; or without, if it is over the limit or the input stops in the middle of it.
fn read_line(lines: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    let _ = lines.take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line);
    (!line.is_empty()).then_some(line)
}

/// Writes the start of a line, and streams the rest of it.
fn copy_line(start: &[u8], lines: &mut impl BufRead, to: &mut dyn Write) -> io::Result<()> {
    to.write_all(start)?;
    let mut piece = Vec::new();
    while piece.last() != Some(&b'\n') {
        piece.clear();
        if lines.take(READ_BYTES as u64).read_until(b'\n', &mut piece)? == 0 {
            break;
        }
        to.write_all(&piece)?;
    }
    to.flush()
}
