//! A Streamable HTTP client that looks like a child process: JSON-RPC lines in, JSON-RPC lines out.
//!
//! Each line is posted on a thread of its own ([`exchange`]) to the [`endpoint`], and [`calls`] sees to it that each
//! request gets one answer. A request that names its protocol version in `_meta` is stateless and has its fields
//! [`mirror`]ed in headers; any other belongs to the [`session`] that `initialize` opened.

mod calls;
mod endpoint;
mod exchange;
mod failure;
mod generation;
mod mirror;
mod session;
mod sse;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use calls::Calls;
use endpoint::Endpoint;
use exchange::Outgoing;

/// How long calls under way may take once the writer is dropped.
const GRACE: Duration = Duration::from_secs(3);

struct Remote {
    endpoint: Endpoint,
    calls: Calls,
    session: session::Session,
    parameters: mirror::Parameters,
}

/// Returns the server's "stdin" and "stdout". Nothing is sent until a line is written.
/// Dropping the writer ends the session, and then the reader reaches its end.
pub fn connect(
    url: &str,
    headers: Vec<(String, String)>,
) -> anyhow::Result<(Box<dyn Write + Send>, Box<dyn Read + Send>)> {
    let endpoint = Endpoint::new(url, headers)?;
    let (requests, to_server) = io::pipe()?;
    let (from_server, answers) = io::pipe()?;
    let remote =
        Remote { endpoint, calls: Calls::new(answers), session: Default::default(), parameters: Default::default() };
    thread::Builder::new().spawn(move || Arc::new(remote).dispatch(requests))?;
    Ok((Box::new(to_server), Box::new(from_server)))
}

impl Remote {
    fn dispatch(self: Arc<Self>, requests: impl Read) {
        // A pipe keeps messages in order and connections do not, so each waits for the handshake step before it.
        let mut handshake = Arc::new(OnceLock::from(()));
        let mut stateless = false;
        for body in BufReader::new(requests).split(b'\n').map_while(Result::ok) {
            let Some(body) = self.calls.generation.untagged(body).filter(|body| !body.trim_ascii().is_empty()) else {
                continue;
            };
            let outgoing = Outgoing::new(body);
            if !outgoing.ids.is_empty() {
                stateless = outgoing.version.is_some();
            }
            let cancelled = outgoing.cancels().and_then(|id| self.calls.abandon(&id));
            if stateless && outgoing.cancels().is_some() {
                // In the stateless protocol, hanging up is the cancellation.
                cancelled.inspect(|line| line.cut());
                continue;
            }
            let line = self.endpoint.line();
            self.calls.begin(&line, outgoing.ids.clone(), outgoing.method == "subscriptions/listen");
            let (turn, done) = (handshake.clone(), Arc::new(OnceLock::new()));
            if matches!(&*outgoing.method, "initialize" | "notifications/initialized") {
                handshake = done.clone();
            }
            let remote = self.clone();
            thread::spawn(move || {
                // The server may be waiting for an answer of ours before it finishes the handshake.
                if !outgoing.method.is_empty() || !outgoing.ids.is_empty() {
                    turn.wait();
                }
                remote.exchange(&outgoing, &line, || _ = done.set(()));
                cancelled.inspect(|line| line.cut());
            });
        }
        self.calls.wind_down(GRACE, &self.endpoint.failure("had not answered when ShadowShield stopped").error());
        self.end_session();
        self.calls.close();
    }
}
