//! One message from the client, and all that the server sends back for it.
//!
//! A message is posted a second time only when the server has said that it turned the first away unread.

use std::io::{BufReader, Read};
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Method, Response};
use ureq::{Body, BodyReader};

use super::Remote;
use super::endpoint::{Headers, Line};
use super::failure::{Failure, MAY_HAVE_RUN};
use super::session::Ticket;
use super::sse::{Events, Position};
use crate::raw::{self, Id, Object};

const HEADER_MISMATCH: i64 = -32020;
const MAX_LIST_PAGES: usize = 100;
const MAX_FAILED_RESUMES: usize = 3;
const RESUME_AFTER: Duration = Duration::from_millis(500);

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
        Self { ids: ids.collect(), version: params.object("_meta").text(raw::VERSION_KEY), method, params, body }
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
    pub(super) fn exchange(self: &Arc<Self>, outgoing: &Outgoing, line: &Arc<Line>, finished: impl FnOnce()) {
        let outcome = self.converse(outgoing, line);
        finished();
        match outcome {
            Ok(rest) => {
                rest.into_iter().for_each(|mut rest| self.forward(&mut rest));
                self.calls.end(line, None);
            }
            Err(failure) => {
                if outgoing.ids.is_empty() {
                    eprintln!("shadowshield: {}", failure.text);
                }
                let error = if outgoing.method == "server/discover" { failure.probe_error() } else { failure.error() };
                self.calls.end(line, Some(&error));
            }
        }
        self.endpoint.recycle(line);
    }

    pub(super) fn forward(&self, stream: &mut Stream) {
        while let Some(bytes) = stream.next_message() {
            self.calls.deliver(&bytes, &Object::messages(&bytes));
        }
    }

    fn converse(self: &Arc<Self>, outgoing: &Outgoing, line: &Arc<Line>) -> Result<Option<Stream>, Failure> {
        let (response, ticket) = match &outgoing.version {
            Some(version) => (self.post_stateless(outgoing, version, line)?, None),
            None => self.post_in_session(outgoing, line).map(|(response, ticket)| (response, Some(ticket)))?,
        };
        if outgoing.ids.is_empty() {
            return Ok(None);
        }
        self.receive(response, line, ticket.as_ref(), |bytes, messages| {
            let rewritten = match messages {
                [answer] if outgoing.is_answered_by(answer) => self.note_answer(outgoing, answer, ticket.as_ref()),
                _ => None,
            };
            self.calls.deliver(rewritten.as_ref().map_or(bytes, String::as_bytes), messages);
            self.calls.is_waiting(line)
        })
    }

    /// Learns what later requests need, before the client can send them. Returns the answer if it must change.
    fn note_answer(&self, outgoing: &Outgoing, answer: &Object, ticket: Option<&Ticket>) -> Option<String> {
        match ticket {
            Some(ticket) => self.session.note(outgoing, answer, ticket),
            None if outgoing.method == "tools/list" => return Some(self.parameters.learn(answer)?.to_string()),
            None => {}
        }
        None
    }

    pub(super) fn post(&self, outgoing: &Outgoing, line: &Line, headers: &Headers) -> Result<Response<Body>, Failure> {
        self.endpoint.accept(self.endpoint.send(line, Method::POST, headers, &outgoing.body)?)
    }

    fn post_stateless(&self, outgoing: &Outgoing, version: &str, line: &Line) -> Result<Response<Body>, Failure> {
        let headers = || self.parameters.headers(version, &outgoing.method, &outgoing.params);
        let first = headers();
        match self.post(outgoing, line, &first) {
            // The client may hold a tool list that never came through this process.
            Err(failure) if failure.code() == Some(HEADER_MISMATCH) && outgoing.method == "tools/call" => {
                self.learn_tools(outgoing, version, line)?;
                let second = headers();
                if second == first { Err(failure) } else { self.post(outgoing, line, &second) }
            }
            outcome => outcome,
        }
    }

    fn learn_tools(&self, call: &Outgoing, version: &str, line: &Line) -> Result<(), Failure> {
        let mut params = Object::default().with("_meta", call.params.object("_meta"));
        for _ in 0..MAX_LIST_PAGES {
            let request = raw::message().with("id", "shadowshield").with("method", "tools/list");
            let request = Outgoing::of(&request.with("params", &params));
            let response = self.post(&request, line, &self.parameters.headers(version, "tools/list", &params))?;
            let answer = self.answer_to(&request, response, line, None)?;
            self.parameters.learn(&answer);
            let Some(cursor) = answer.object("result").text("nextCursor") else { break };
            params = params.with("cursor", cursor);
        }
        Ok(())
    }

    /// The answer to a request of our own, which the client must not see.
    pub(super) fn answer_to(
        &self,
        request: &Outgoing,
        response: Response<Body>,
        line: &Line,
        ticket: Option<&Ticket>,
    ) -> Result<Object, Failure> {
        let mut answer = None;
        self.receive(response, line, ticket, |_, messages| {
            answer = messages.iter().find(|message| request.is_answered_by(message)).cloned();
            answer.is_none()
        })?;
        Ok(answer.unwrap_or_default())
    }

    /// Hands each message to `wants_more` until it says no, and returns what is left of the stream.
    /// With a ticket, a stream that breaks is resumed.
    fn receive(
        &self,
        response: Response<Body>,
        line: &Line,
        ticket: Option<&Ticket>,
        mut wants_more: impl FnMut(&[u8], &[Object]) -> bool,
    ) -> Result<Option<Stream>, Failure> {
        let dropped = || self.endpoint.failure(&format!("closed the connection before it answered. {MAY_HAVE_RUN}"));
        if !is_stream(&response) {
            let status = response.status();
            let mut body = Vec::new();
            response.into_body().into_reader().read_to_end(&mut body).map_err(|_| dropped())?;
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
        let mut fruitless = 0;
        loop {
            let resumed_at = events.position.last_id.clone();
            while let Some(bytes) = events.next_message() {
                if !wants_more(&bytes, &Object::messages(&bytes)) {
                    return Ok(Some(events));
                }
            }
            // The answer may have come on another stream.
            if !wants_more(&[], &[]) {
                return Ok(None);
            }
            // A server that wants to be polled says how often; any other that sends nothing new has lost the call.
            let stalled = events.position.last_id == resumed_at && events.position.retry.is_none();
            fruitless = if stalled { fruitless + 1 } else { 0 };
            let ticket = ticket.filter(|_| fruitless < MAX_FAILED_RESUMES);
            events = ticket.and_then(|ticket| self.resume(line, ticket, &events.position)).ok_or_else(dropped)?;
        }
    }

    fn resume(&self, line: &Line, ticket: &Ticket, position: &Position) -> Option<Stream> {
        position.last_id.as_ref()?;
        for _ in 0..MAX_FAILED_RESUMES {
            line.pause(position.retry.unwrap_or(RESUME_AFTER)).then_some(())?;
            match self.open_stream(line, ticket, position) {
                Ok(stream) => return stream,
                Err(failure) if failure.is_lasting() => return None,
                Err(_) => {}
            }
        }
        None
    }

    /// A GET, which opens the session's own stream or resumes any other. None if the answer is no stream.
    pub(super) fn open_stream(&self, line: &Line, ticket: &Ticket, at: &Position) -> Result<Option<Stream>, Failure> {
        let mut headers = ticket.headers();
        headers.extend(at.last_id.clone().map(|id| ("last-event-id".into(), id)));
        let response = self.endpoint.accept(self.endpoint.send(line, Method::GET, &headers, &[])?)?;
        Ok(is_stream(&response).then(|| stream(response, at.clone())))
    }
}
