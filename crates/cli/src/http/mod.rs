//! An HTTP client that looks like a child process: JSON-RPC lines in, JSON-RPC lines out. rmcp's own takes typed
//! messages, so their bytes would change.
//!
//! Each line is posted on a thread of its own ([`exchange`]) to the [`endpoint`], and [`calls`] sees to it that each
//! request gets one answer. A request that names its protocol version in `_meta` is stateless and has its fields
//! [`mirror`]ed in headers; any other belongs to the [`session`] that `initialize` opened, whose answers come on a
//! [`channel`] if the server speaks the older HTTP+SSE. Requests carry the stored sign-in ([`authorize`]), and a
//! [`stand_in`] keeps the client connected while there is none.

mod authorize;
mod calls;
mod channel;
mod endpoint;
mod exchange;
mod failure;
mod generation;
mod mirror;
mod session;
mod sse;
mod stand_in;

use std::io::{self, BufReader, Read};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use calls::Calls;
use endpoint::Endpoint;
use exchange::Outgoing;
use shadowshield_engine::Home;

use crate::relay::{Pipes, oversized};

/// How long calls under way may take once the writer is dropped.
const GRACE: Duration = Duration::from_secs(3);

/// A remote server, as its entry describes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address {
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// None tries Streamable HTTP, and then HTTP+SSE.
    pub transport: Option<Transport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Transport {
    /// Streamable HTTP
    Http,
    /// The older HTTP+SSE
    Sse,
}

struct Remote {
    endpoint: Endpoint,
    transport: Option<Transport>,
    calls: Calls,
    session: session::Session,
    parameters: mirror::Parameters,
}

/// Returns the server's "stdin" and "stdout". Nothing is sent until a line is written.
/// Dropping the writer ends the session, and then the reader reaches its end.
pub fn connect(address: &Address, name: Option<&str>, home: &Home) -> anyhow::Result<Pipes> {
    let endpoint = Endpoint::new(address, name, home)?;
    let (requests, to_server) = io::pipe()?;
    let (from_server, answers) = io::pipe()?;
    let (session, parameters) = Default::default();
    let remote = Remote { endpoint, transport: address.transport, calls: Calls::new(answers), session, parameters };
    thread::Builder::new().spawn(move || Arc::new(remote).dispatch(requests))?;
    Ok(Pipes { reader: Box::new(from_server), writer: Box::new(to_server) })
}

impl Remote {
    fn dispatch(self: Arc<Self>, requests: impl Read) {
        // A pipe keeps messages in order and connections do not, so each waits for the handshake step before it.
        let mut handshake = Arc::new(OnceLock::from(()));
        let (mut requests, mut stateless) = (BufReader::new(requests), false);
        while let Some(body) = oversized::read_within_limit(&mut requests, |refusal| self.calls.send_own(refusal)) {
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
                cancelled.inspect(|connection| connection.cut());
                continue;
            }
            let connection = self.endpoint.connection();
            self.calls.begin(&connection, outgoing.ids.clone(), outgoing.method == "subscriptions/listen");
            let (earlier_step, done) = (handshake.clone(), Arc::new(OnceLock::new()));
            if matches!(&*outgoing.method, "initialize" | "notifications/initialized") {
                handshake = done.clone();
            }
            let remote = self.clone();
            thread::spawn(move || {
                // The server may be waiting for an answer of ours before it finishes the handshake.
                if !outgoing.method.is_empty() || !outgoing.ids.is_empty() {
                    earlier_step.wait();
                }
                remote.exchange(&outgoing, &connection, || _ = done.set(()));
                cancelled.inspect(|connection| connection.cut());
            });
        }
        self.calls.shut_down(GRACE, &self.endpoint.failure("had not answered when ShadowShield stopped").error());
        self.end_session();
        self.endpoint.sign_in.finish_refreshing();
        self.calls.close();
    }
}
