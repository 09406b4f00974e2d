//! The session of the protocol revisions up to 2025-11-25: its id, its own stream, its renewal and its end.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use ureq::Body;
use ureq::http::{Method, Response};

use super::Remote;
use super::endpoint::{Headers, Line, header};
use super::exchange::Outgoing;
use super::failure::Failure;
use super::sse::Position;
use crate::raw::{self, Object};
use crate::sync::lock;

const FIRST_RECONNECT: Duration = Duration::from_secs(1);
const SLOWEST_RECONNECT: Duration = Duration::from_secs(30);
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(2);

/// What a request shows to be let into a session.
#[derive(Clone, Default, PartialEq)]
pub struct Ticket {
    id: Option<String>,
    version: Option<String>,
}

impl Ticket {
    fn issued_by(response: &Response<Body>) -> Self {
        Self { id: header(response, "mcp-session-id").map(str::to_owned), version: None }
    }

    fn agreed_in(&self, answer: &Object) -> Self {
        Self { id: self.id.clone(), version: answer.object("result").text("protocolVersion") }
    }

    pub fn headers(&self) -> Headers {
        let headers = [("mcp-session-id", &self.id), ("mcp-protocol-version", &self.version)];
        headers.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.clone()?))).collect()
    }
}

#[derive(Default)]
pub struct Session {
    state: Mutex<State>,
    /// Held while renewing, so that calls which find the session gone together open only one.
    renewal: Mutex<()>,
}

#[derive(Default)]
struct State {
    ticket: Ticket,
    initialize: Option<Outgoing>,
    /// The log level and subscriptions, which a new session must be told again.
    standing: Vec<Outgoing>,
    stream: Option<Arc<Line>>,
}

impl Session {
    fn ticket(&self) -> Ticket {
        lock(&self.state).ticket.clone()
    }

    /// Remembers the requests that shape the session.
    pub fn note(&self, request: &Outgoing, answer: &Object, ticket: &Ticket) {
        if !answer.has("result") {
            return;
        }
        let mut state = lock(&self.state);
        match &*request.method {
            "initialize" => (state.ticket, state.initialize) = (ticket.agreed_in(answer), Some(request.clone())),
            "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe" => {
                state.standing.retain(|earlier| earlier.params.text("uri") != request.params.text("uri"));
                if request.method != "resources/unsubscribe" {
                    state.standing.push(request.clone());
                }
            }
            _ => {}
        }
    }
}

impl Remote {
    pub(super) fn post_in_session(
        self: &Arc<Self>,
        outgoing: &Outgoing,
        line: &Line,
    ) -> Result<(Response<Body>, Ticket), Failure> {
        if outgoing.method == "initialize" {
            let response = self.post(outgoing, line, &Vec::new())?;
            let ticket = Ticket::issued_by(&response);
            return Ok((response, ticket));
        }
        let mut ticket = self.session.ticket();
        let response = match self.post(outgoing, line, &ticket.headers()) {
            // An answer or a notification would mean nothing to a new session.
            Err(failure) if ticket.id.is_some() && failure.is_expired_session() && !outgoing.ids.is_empty() => {
                ticket = self.renew(&ticket, line)?;
                self.post(outgoing, line, &ticket.headers())?
            }
            outcome => outcome?,
        };
        if outgoing.method == "notifications/initialized" {
            self.listen(ticket.clone());
        }
        Ok((response, ticket))
    }

    fn renew(self: &Arc<Self>, expired: &Ticket, line: &Line) -> Result<Ticket, Failure> {
        let _only_one = lock(&self.session.renewal);
        let (initialize, standing) = match &*lock(&self.session.state) {
            State { ticket, initialize: Some(initialize), standing, .. } if ticket == expired => {
                (initialize.clone(), standing.clone())
            }
            renewed => return Ok(renewed.ticket.clone()),
        };
        let response = self.post(&initialize, line, &Vec::new())?;
        let ticket = Ticket::issued_by(&response);
        let answer = self.answer_to(&initialize, response, line, Some(&ticket))?;
        if let Some(reason) = answer.object("error").text("message") {
            return Err(self.endpoint.failure(&format!("ended the session and refused a new one: {reason}")));
        }
        self.calls.generation.advance();
        let ticket = ticket.agreed_in(&answer);
        let initialized = Outgoing::of(&raw::message().with("method", "notifications/initialized"));
        self.post(&initialized, line, &ticket.headers())?;
        for request in standing {
            let response = self.post(&request, line, &ticket.headers());
            if let Err(failure) = response.and_then(|response| self.answer_to(&request, response, line, Some(&ticket)))
            {
                eprintln!("shadowshield: {} was not renewed: {}", request.method, failure.text);
            }
        }
        eprintln!("shadowshield: {}", self.endpoint.failure("ended the session, so a new one was opened").text);
        lock(&self.session.state).ticket = ticket.clone();
        self.listen(ticket.clone());
        self.announce_new_lists(&answer.object("result").object("capabilities"));
        Ok(ticket)
    }

    /// A session often ends because another version of the server has taken over.
    fn announce_new_lists(&self, capabilities: &Object) {
        for list in ["tools", "prompts", "resources"] {
            if capabilities.object(list).get("listChanged") == Some(true) {
                let notice = raw::message().with("method", format!("notifications/{list}/list_changed"));
                self.calls.deliver(notice.to_string().as_bytes(), &[notice]);
            }
        }
    }

    /// Keeps the stream open on which the server speaks unasked, if it offers one.
    fn listen(self: &Arc<Self>, ticket: Ticket) {
        let line = self.endpoint.line();
        self.calls.begin(&line, Vec::new(), true);
        let earlier = lock(&self.session.state).stream.replace(line.clone());
        earlier.inspect(|earlier| earlier.cut());
        let remote = self.clone();
        thread::spawn(move || {
            remote.keep_listening(&ticket, &line);
            remote.calls.end(&line, None);
        });
    }

    fn keep_listening(self: &Arc<Self>, ticket: &Ticket, line: &Line) {
        let (mut position, mut wait, mut has_opened) = (Position::default(), FIRST_RECONNECT, false);
        loop {
            match self.open_stream(line, ticket, &position) {
                Ok(Some(mut stream)) => {
                    self.forward(&mut stream);
                    (position, has_opened) = (stream.position, true);
                    wait = position.retry.unwrap_or(FIRST_RECONNECT);
                }
                // Before it has ever opened, a 404 only says that the server has no such stream.
                Err(failure) if has_opened && ticket.id.is_some() && failure.is_expired_session() => {
                    // If this fails, the next call tries again and reports why.
                    _ = self.renew(ticket, line);
                    return;
                }
                Err(failure) if !failure.is_lasting() => wait = (wait * 2).clamp(FIRST_RECONNECT, SLOWEST_RECONNECT),
                Err(_) if position.last_id.take().is_some() => {}
                Ok(None) | Err(_) => return,
            }
            if !line.pause(wait) {
                return;
            }
        }
    }

    pub(super) fn end_session(self: &Arc<Self>) {
        let ticket = self.session.ticket();
        if ticket.id.is_none() {
            return;
        }
        let line = self.endpoint.line();
        let (remote, goodbye) = (self.clone(), line.clone());
        thread::spawn(move || {
            _ = remote.endpoint.send(&goodbye, Method::DELETE, &ticket.headers(), &[]);
            goodbye.cut();
        });
        line.pause(GOODBYE_TIMEOUT);
        line.cut();
    }
}
