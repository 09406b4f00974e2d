//! One message from the client, and all that the server sends back for it.
//!
//! A message is posted a second time only when the server has said that it turned the first away unread.

use std::io::{self, BufReader};
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use shadowshield_adapters::jsonrpc::{self, Id, Object};
use ureq::http::{Method, Response};
use ureq::{Body, BodyReader};

use super::channel::Answers;
use super::endpoint::{Connection, Headers, Request};
use super::failure::{Failure, MAY_HAVE_RUN};
use super::session::Ticket;
use super::sse::{EventKind, Events, Position};
use super::{Remote, Transport};

const HEADER_MISMATCH: i64 = -32020;
const MAX_LIST_PAGES: usize = 100;
const MAX_FAILED_RESUMES: usize = 3;
const RESUME_AFTER: Duration = Duration::from_millis(500);
/// How often a call that waits on a channel looks whether it still has to.
const LOOK_EVERY: Duration = Duration::from_secs(1);

/// Where the answers to a posted message come from.
pub enum Posted {
    Http(Response<Body>),
    Sse(Answers),
}

/// The answer to one request, and what is left of its stream.
#[derive(Default)]
pub struct Answered {
    pub bytes: Vec<u8>,
    pub answer: Object,
    pub rest: Option<Stream>,
}

pub type Stream = Events<BufReader<BodyReader<'static>>>;

fn is_stream(response: &Response<Body>) -> bool {
    response.body().mime_type().is_some_and(|kind| kind.trim().eq_ignore_ascii_case("text/event-stream"))
}

fn stream(response: Response<Body>, position: Position) -> Stream {
    Events::new(BufReader::new(response.into_body().into_reader()), position)
}

#[derive(Clone)]
pub struct Outgoing {
    pub body: Vec<u8>,
    /// The requests in it.
    pub ids: Vec<Id>,
    /// Empty for an answer or a batch.
    pub method: String,
    pub params: Object,
    /// Set in the stateless protocol.
    pub version: Option<String>,
}

impl Outgoing {
    pub fn new(body: Vec<u8>) -> Self {
        let messages = Object::messages(&body);
        let ids = messages.iter().filter(|message| message.has("method")).filter_map(|request| request.id("id"));
        let (method, params) = match &messages[..] {
            [only] => (only.text("method").unwrap_or_default(), only.object("params")),
            _ => Default::default(),
        };
        Self { ids: ids.collect(), version: params.object("_meta").text(jsonrpc::VERSION_KEY), method, params, body }
    }

    pub fn of(message: &Object) -> Self {
        Self::new(message.to_string().into_bytes())
    }

    pub fn cancels(&self) -> Option<Id> {
        self.params.id("requestId").filter(|_| self.method == "notifications/cancelled")
    }

    fn is_answered_by(&self, message: &Object) -> bool {
        !message.has("method") && message.id("id").is_some_and(|id| self.ids.contains(&id))
    }
}

impl Remote {
    /// `finished` runs once the answer is in, which may be long before its stream ends.
    pub(super) fn exchange(
        self: &Arc<Self>,
        outgoing: &Outgoing,
        connection: &Arc<Connection>,
        finished: impl FnOnce(),
    ) {
        let outcome = self.send_and_receive(outgoing, connection);
        finished();
        match outcome {
            Ok(rest) => {
                rest.into_iter().for_each(|mut rest| self.forward(&mut rest));
                self.calls.end(connection, None);
            }
            Err(failure) => {
                if outgoing.ids.is_empty() {
                    eprintln!("shadowshield: {}", failure.text);
                }
                let error = if outgoing.method == "server/discover" { failure.probe_error() } else { failure.error() };
                self.calls.end(connection, Some(&error));
            }
        }
        self.endpoint.recycle(connection);
    }

    pub(super) fn forward(&self, stream: &mut Stream) {
        while let Some(bytes) = self.next_message(stream) {
            self.calls.deliver(&bytes, &Object::messages(&bytes));
        }
    }

    /// None once the stream has ended or broken. A message that was over the limit comes as no bytes.
    pub(super) fn next_message(&self, stream: &mut Stream) -> Option<Vec<u8>> {
        std::iter::from_fn(|| self.next_event(stream)).find(|(kind, _)| *kind == EventKind::Message).map(|it| it.1)
    }

    fn next_event(&self, stream: &mut Stream) -> Option<(EventKind, Vec<u8>)> {
        let mut data = self.calls.incoming();
        Some((stream.read(&mut data).ok()?, data.finish()))
    }

    fn send_and_receive(
        self: &Arc<Self>,
        outgoing: &Outgoing,
        connection: &Arc<Connection>,
    ) -> Result<Option<Stream>, Failure> {
        let (posted, ticket) = match &outgoing.version {
            Some(_) if self.transport == Some(Transport::Sse) => return Err(self.speaks_sse()),
            Some(version) => (Posted::Http(self.post_stateless(outgoing, version, connection)?), None),
            None if outgoing.method == "initialize" => return self.start_session(outgoing, connection),
            None => match self.post_in_session(outgoing, connection)? {
                Some((posted, ticket)) => (posted, Some(ticket)),
                None => return Ok(None),
            },
        };
        if outgoing.ids.is_empty() {
            return Ok(None);
        }
        self.receive(posted, connection, ticket.as_ref(), |bytes, messages| {
            let rewritten = match messages {
                [answer] if outgoing.is_answered_by(answer) => self.note_answer(outgoing, answer),
                _ => None,
            };
            self.calls.deliver(rewritten.as_ref().map_or(bytes, String::as_bytes), messages);
            self.calls.is_waiting(connection)
        })
    }

    fn speaks_sse(&self) -> Failure {
        Failure { named_endpoint: true, ..self.endpoint.failure("speaks only the older HTTP+SSE transport") }
    }

    /// Learns what later requests need, before the client can send them. Returns the answer if it must change.
    fn note_answer(&self, outgoing: &Outgoing, answer: &Object) -> Option<String> {
        match outgoing.version {
            None => self.session.note(outgoing, answer),
            Some(_) if outgoing.method == "tools/list" => return Some(self.parameters.learn(answer)?.to_string()),
            Some(_) => {}
        }
        None
    }

    pub(super) fn post(
        &self,
        outgoing: &Outgoing,
        connection: &Connection,
        headers: &Headers,
    ) -> Result<Response<Body>, Failure> {
        self.endpoint.send(connection, &Request::post(&outgoing.body, headers))
    }

    fn post_stateless(
        &self,
        outgoing: &Outgoing,
        version: &str,
        connection: &Connection,
    ) -> Result<Response<Body>, Failure> {
        let headers = || self.parameters.headers(version, &outgoing.method, &outgoing.params);
        let first = headers();
        match self.post(outgoing, connection, &first) {
            // The client may hold a tool list that never came through this process.
            Err(failure) if failure.code() == Some(HEADER_MISMATCH) && outgoing.method == "tools/call" => {
                self.learn_tools(outgoing, version, connection)?;
                let second = headers();
                if second == first { Err(failure) } else { self.post(outgoing, connection, &second) }
            }
            outcome => outcome,
        }
    }

    fn learn_tools(&self, call: &Outgoing, version: &str, connection: &Connection) -> Result<(), Failure> {
        let mut params = Object::default().with("_meta", call.params.object("_meta"));
        for _ in 0..MAX_LIST_PAGES {
            let request = jsonrpc::message().with("id", "shadowshield").with("method", "tools/list");
            let request = Outgoing::of(&request.with("params", &params));
            let response = self.post(&request, connection, &self.parameters.headers(version, "tools/list", &params))?;
            let answer = self.answer_to(&request, Posted::Http(response), connection, None)?.answer;
            self.parameters.learn(&answer);
            let Some(cursor) = answer.object("result").text("nextCursor") else { break };
            params = params.with("cursor", cursor);
        }
        Ok(())
    }

    /// Waits for the answer to one request, and keeps it from the client.
    pub(super) fn answer_to(
        &self,
        request: &Outgoing,
        posted: Posted,
        connection: &Connection,
        ticket: Option<&Ticket>,
    ) -> Result<Answered, Failure> {
        let mut answered = Answered::default();
        let rest = self.receive(posted, connection, ticket, |bytes, messages| {
            match messages.iter().find(|message| request.is_answered_by(message)) {
                Some(answer) => (answered.bytes, answered.answer) = (bytes.to_vec(), answer.clone()),
                None => self.calls.deliver(bytes, messages),
            }
            answered.bytes.is_empty()
        })?;
        Ok(Answered { rest, ..answered })
    }

    /// Hands each message to `wants_more` until it says no, and returns what is left of the stream.
    /// With a ticket, a stream that breaks is resumed.
    fn receive(
        &self,
        posted: Posted,
        connection: &Connection,
        ticket: Option<&Ticket>,
        mut wants_more: impl FnMut(&[u8], &[Object]) -> bool,
    ) -> Result<Option<Stream>, Failure> {
        let dropped = || self.endpoint.failure(&format!("closed the connection before it answered. {MAY_HAVE_RUN}"));
        let response = match posted {
            Posted::Http(response) => response,
            Posted::Sse(answers) => loop {
                let next = answers.receiver.recv_timeout(LOOK_EVERY);
                let bytes = next.as_deref().unwrap_or_default();
                if !wants_more(bytes, &Object::messages(bytes)) {
                    return Ok(None);
                }
                if next == Err(RecvTimeoutError::Disconnected) || !connection.pause(Duration::ZERO) {
                    return Err(dropped());
                }
            },
        };
        if !is_stream(&response) {
            let status = response.status();
            let mut body = self.calls.incoming();
            io::copy(&mut response.into_body().into_reader(), &mut body).map_err(|_| dropped())?;
            let body = body.finish();
            let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
            let messages = Object::messages(body);
            if !wants_more(body, &messages) {
                return Ok(None);
            }
            let reason = messages.first().and_then(|message| message.object("error").text("message"));
            let reason =
                reason.map_or_else(|| ": is this the URL of an MCP server?".into(), |said| format!(": {said}"));
            return Err(self.endpoint.failure(&format!("sent HTTP {status} but no answer to the request{reason}")));
        }
        let mut events = stream(response, Position::default());
        let mut failed_resumes = 0;
        loop {
            let resumed_at = events.position.last_id.clone();
            while let Some((kind, bytes)) = self.next_event(&mut events) {
                match kind {
                    EventKind::Message if !wants_more(&bytes, &Object::messages(&bytes)) => return Ok(Some(events)),
                    EventKind::Endpoint => return Err(self.speaks_sse()),
                    _ => {}
                }
            }
            // The answer may have come on another stream.
            if !wants_more(&[], &[]) {
                return Ok(None);
            }
            // A server that wants to be polled says how often; any other that sends nothing new has lost the call.
            let stalled = events.position.last_id == resumed_at && events.position.retry.is_none();
            failed_resumes = if stalled { failed_resumes + 1 } else { 0 };
            let ticket = ticket.filter(|_| failed_resumes < MAX_FAILED_RESUMES);
            events = ticket.and_then(|ticket| self.resume(connection, ticket, &events.position)).ok_or_else(dropped)?;
        }
    }

    fn resume(&self, connection: &Connection, ticket: &Ticket, position: &Position) -> Option<Stream> {
        position.last_id.as_ref()?;
        for _ in 0..MAX_FAILED_RESUMES {
            connection.pause(position.retry.unwrap_or(RESUME_AFTER)).then_some(())?;
            match self.open_stream(connection, ticket, position) {
                Ok(stream) => return stream,
                Err(failure) if failure.is_lasting() || failure.needs_sign_in => return None,
                Err(_) => {}
            }
        }
        None
    }

    /// A GET, which opens the session's own stream or resumes any other. None if the answer is no stream.
    pub(super) fn open_stream(
        &self,
        connection: &Connection,
        ticket: &Ticket,
        at: &Position,
    ) -> Result<Option<Stream>, Failure> {
        let mut headers = ticket.headers();
        headers.extend(at.last_id.clone().map(|id| ("last-event-id".into(), id)));
        let response = self.endpoint.send(connection, &Request::without_body(Method::GET, &headers))?;
        Ok(is_stream(&response).then(|| stream(response, at.clone())))
    }
}
