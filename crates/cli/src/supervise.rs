//! The end of a relayed server, whichever side brings it about.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use crate::child::{self, SIGTERM, Server};
use crate::relay::{Closed, Relay};

/// How long a server may go on after the client has closed, and how long if it still owes an answer.
const GRACE: Duration = Duration::from_secs(2);
const GRACE_FOR_ANSWERS: Duration = Duration::from_secs(5);
/// How long a client may take to read an ended server's last lines.
const GRACE_FOR_READING: Duration = Duration::from_secs(10);
const GRACE_AFTER_SIGNAL: Duration = Duration::from_secs(1);
/// A server's children can hold its pipe open, so its own end has to be looked for.
const TICK: Duration = Duration::from_millis(250);

pub enum Event {
    Closed(Closed),
    Signal(i32),
}

/// Waits for either side to end, then ends the other. Returns the exit code.
pub fn supervise(mut server: Option<Server>, relay: &Relay, events: &Receiver<Event>) -> i32 {
    let (mut client_closed, mut delivered, mut signal) = (None, false, None);
    while !delivered && signal.is_none() {
        match events.recv_timeout(TICK) {
            Ok(Event::Closed(Closed::Client)) => _ = client_closed.get_or_insert_with(Instant::now),
            Ok(Event::Closed(Closed::Server)) => delivered = true,
            Ok(Event::Signal(number)) => signal = Some(number),
            Err(_) => {
                let grace = if relay.session.is_waiting() || server.is_none() { GRACE_FOR_ANSWERS } else { GRACE };
                let exited = server.as_mut().is_some_and(|server| server.wait(Duration::ZERO).is_some());
                if exited || client_closed.is_some_and(|time| time.elapsed() > grace) {
                    break;
                }
            }
        }
    }
    let Some(mut server) = server else {
        relay.hang_up();
        if !delivered {
            // A remote session ends with a request of its own.
            let _ = events.recv_timeout(GRACE_AFTER_SIGNAL);
        }
        return signal.map_or(0, |signal| 128 + signal);
    };
    if delivered {
        relay.hang_up();
        server.wait(GRACE);
    }
    let status = server.end(signal.unwrap_or(SIGTERM));

    let deadline = Instant::now() + if signal.is_some() { TICK } else { GRACE_FOR_READING };
    while !delivered && Instant::now() < deadline {
        delivered = match events.recv_timeout(TICK) {
            Ok(Event::Closed(side)) => side == Closed::Server,
            Ok(Event::Signal(_)) => true,
            Err(_) => !relay.is_delivering(),
        };
    }
    status.map_or(1, child::exit_code)
}
