//! The HTTP+SSE transport of 2024-11-05: one stream is the session, says where to post, and carries every answer.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use shadowshield_adapters::jsonrpc::{Id, Object};
use url::Url;

use super::Remote;
use super::endpoint::Connection;
use super::exchange::Stream;
use super::failure::Failure;
use super::session::Ticket;
use super::sse::{EventKind, Position};

const ENDPOINT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Channel {
    /// Where requests are posted.
    pub url: Url,
    pub connection: Arc<Connection>,
    /// The exchanges that wait for an answer. None once the stream has ended.
    waiting: Mutex<Option<HashMap<Id, Sender<Vec<u8>>>>>,
}

/// The answers to one exchange. They end with the stream.
pub struct Answers {
    channel: Arc<Channel>,
    ids: Vec<Id>,
    pub receiver: Receiver<Vec<u8>>,
}

impl Channel {
    pub fn is_open(&self) -> bool {
        self.waiting.lock().is_some()
    }

    /// Called before the requests are posted, since an answer may overtake the POST's own response.
    pub fn expect(self: &Arc<Self>, ids: &[Id]) -> Answers {
        let (sender, receiver) = mpsc::channel();
        if let Some(waiting) = &mut *self.waiting.lock() {
            waiting.extend(ids.iter().map(|id| (id.clone(), sender.clone())));
        }
        Answers { channel: self.clone(), ids: ids.to_vec(), receiver }
    }

    fn waiter_for(&self, messages: &[Object]) -> Option<Sender<Vec<u8>>> {
        let id = messages.iter().find(|message| !message.has("method"))?.id("id")?;
        self.waiting.lock().as_ref()?.get(&id).cloned()
    }
}

impl Drop for Answers {
    fn drop(&mut self) {
        if let Some(waiting) = &mut *self.channel.waiting.lock() {
            waiting.retain(|id, _| !self.ids.contains(id));
        }
    }
}

impl Remote {
    pub(super) fn open_channel(self: &Arc<Self>) -> Result<Arc<Channel>, Failure> {
        let connection = self.endpoint.connection();
        self.calls.begin(&connection, Vec::new(), true);
        let (url, mut stream) = self.find_endpoint(&connection).inspect_err(|_| self.calls.end(&connection, None))?;
        let channel = Arc::new(Channel { url, connection, waiting: Mutex::new(Some(HashMap::new())) });
        let (remote, reading) = (self.clone(), channel.clone());
        thread::spawn(move || {
            while let Some(bytes) = remote.next_message(&mut stream) {
                let messages = Object::messages(&bytes);
                match reading.waiter_for(&messages) {
                    Some(waiter) => _ = waiter.send(bytes),
                    None => remote.calls.deliver(&bytes, &messages),
                }
            }
            *reading.waiting.lock() = None;
            remote.calls.end(&reading.connection, None);
        });
        Ok(channel)
    }

    fn find_endpoint(&self, connection: &Arc<Connection>) -> Result<(Url, Stream), Failure> {
        // The stream of a Streamable HTTP server would stay silent for ever.
        let ((_searching, search_over), silent) = (mpsc::channel::<()>(), connection.clone());
        thread::spawn(move || {
            if search_over.recv_timeout(ENDPOINT_TIMEOUT) == Err(RecvTimeoutError::Timeout) {
                silent.cut();
            }
        });
        let no_endpoint = || self.endpoint.failure("named no endpoint for HTTP+SSE: is this the URL of an MCP server?");
        let stream = self.open_stream(connection, &Ticket::default(), &Position::default())?;
        let mut stream = stream.ok_or_else(no_endpoint)?;
        let named = loop {
            let mut data = self.calls.incoming();
            if stream.read(&mut data).map_err(|_| no_endpoint())? == EventKind::Endpoint {
                break data.finish();
            }
        };
        let url = self.endpoint.within_origin(String::from_utf8_lossy(&named).trim());
        Ok((
            url.ok_or_else(|| self.endpoint.failure("names an endpoint in another origin, which is sent nothing"))?,
            stream,
        ))
    }
}
