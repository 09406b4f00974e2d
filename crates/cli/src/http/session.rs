//! The session of the protocol revisions up to 2025-11-25: its start, its own stream, its renewal and its end.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use shadowshield_adapters::jsonrpc::{self, Object};
use ureq::http::Method;

use super::channel::Channel;
use super::endpoint::{Connection, Headers, Request, header};
use super::exchange::{Answered, Outgoing, Posted, Stream};
use super::failure::Failure;
use super::sse::Position;
use super::{Remote, Transport, stand_in};

const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";
const FIRST_RECONNECT: Duration = Duration::from_secs(1);
const SLOWEST_RECONNECT: Duration = Duration::from_secs(30);
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long calls wait for the session's stream. Some servers send no headers on it until they have an event.
const STREAM_TIMEOUT: Duration = Duration::from_secs(2);

/// What a request shows to be let into a session.
#[derive(Clone)]
pub enum Ticket {
    Http {
        id: Option<String>,
        version: Option<String>,
    },
    Sse(Arc<Channel>),
    /// The session opens once the user has signed in.
    Deferred,
}

impl Default for Ticket {
    fn default() -> Self {
        Self::Http { id: None, version: None }
    }
}

impl Ticket {
    pub fn headers(&self) -> Headers {
        let Self::Http { id, version } = self else { return Vec::new() };
        let headers = [("mcp-session-id", id), ("mcp-protocol-version", version)];
        headers.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.clone()?))).collect()
    }

    fn can_expire(&self) -> bool {
        !matches!(self, Self::Http { id: None, .. })
    }

    fn is_usable(&self) -> bool {
        match self {
            Self::Http { .. } => true,
            Self::Sse(channel) => channel.is_open(),
            Self::Deferred => false,
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Http { id, .. }, Self::Http { id: other, .. }) => id == other,
            (Self::Sse(channel), Self::Sse(other)) => Arc::ptr_eq(channel, other),
            (Self::Deferred, Self::Deferred) => true,
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct Session {
    state: Mutex<State>,
    stream_tried: Condvar,
    /// Held while renewing, so that calls which find the session gone together open only one.
    renewal: Mutex<()>,
}

#[derive(Default)]
struct State {
    ticket: Ticket,
    initialize: Option<Outgoing>,
    /// The log level and subscriptions, which a new session must be told again.
    setup_requests: Vec<Outgoing>,
    stream: Option<Arc<Connection>>,
    /// While that stream is first being opened: when to stop waiting for it.
    stream_due: Option<Instant>,
}

impl Session {
    fn ticket(&self) -> Ticket {
        self.state.lock().ticket.clone()
    }

    pub fn defer(&self, initialize: &Outgoing) {
        self.start(initialize, Ticket::Deferred);
    }

    fn start(&self, initialize: &Outgoing, ticket: Ticket) {
        let mut state = self.state.lock();
        state.initialize = Some(initialize.clone());
        if let Ticket::Sse(earlier) = std::mem::replace(&mut state.ticket, ticket) {
            earlier.connection.cut();
        }
    }

    /// Remembers the requests that shape the session.
    pub fn note(&self, request: &Outgoing, answer: &Object) {
        let shapes = matches!(&*request.method, "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe");
        if shapes && answer.has("result") {
            let setup_requests = &mut self.state.lock().setup_requests;
            setup_requests.retain(|earlier| earlier.params.text("uri") != request.params.text("uri"));
            if request.method != "resources/unsubscribe" {
                setup_requests.push(request.clone());
            }
        }
    }

    /// A server drops what it asks on a stream that is not open yet, and the call that made it ask then hangs.
    fn await_stream(&self, request: &Outgoing) {
        let mut state = self.state.lock();
        if let Some(due) = state.stream_due.filter(|_| !request.ids.is_empty() && !request.method.ends_with("/list")) {
            self.stream_tried.wait_while_until(&mut state, |state| state.stream_due.is_some(), due);
        }
    }

    fn note_stream_tried(&self, connection: &Arc<Connection>) {
        let mut state = self.state.lock();
        if state.stream.as_ref().is_some_and(|stream| Arc::ptr_eq(stream, connection)) {
            state.stream_due = None;
            self.stream_tried.notify_all();
        }
    }
}

impl Remote {
    /// The client's `initialize`. Returns what is left of its stream.
    pub(super) fn start_session(
        self: &Arc<Self>,
        initialize: &Outgoing,
        connection: &Connection,
    ) -> Result<Option<Stream>, Failure> {
        match self.handshake(initialize, connection) {
            Ok((ticket, Answered { bytes, answer, rest })) => {
                if answer.has("result") {
                    self.session.start(initialize, ticket);
                }
                self.calls.deliver(&bytes, &[answer]);
                Ok(rest)
            }
            Err(failure) if failure.needs_sign_in => {
                self.stand_in(initialize, &failure);
                Ok(None)
            }
            Err(failure) => Err(failure),
        }
    }

    fn handshake(
        self: &Arc<Self>,
        initialize: &Outgoing,
        connection: &Connection,
    ) -> Result<(Ticket, Answered), Failure> {
        let channel = if self.transport == Some(Transport::Sse) || matches!(self.session.ticket(), Ticket::Sse(_)) {
            self.open_channel()?
        } else {
            match self.handshake_by_post(initialize, connection) {
                Err(refusal) if self.transport.is_none() && refusal.may_be_from_sse() => {
                    let is_about_credentials = |it: &Failure| it.needs_sign_in || matches!(it.status, Some(401 | 403));
                    self.open_channel().map_err(|it| if is_about_credentials(&it) { it } else { refusal })?
                }
                outcome => return outcome,
            }
        };
        let ticket = Ticket::Sse(channel.clone());
        let answered = self.ask(initialize, &ticket, connection);
        if !answered.as_ref().is_ok_and(|it| it.answer.has("result")) {
            channel.connection.cut();
        }
        Ok((ticket, answered?))
    }

    fn handshake_by_post(&self, initialize: &Outgoing, connection: &Connection) -> Result<(Ticket, Answered), Failure> {
        let response = self.post(initialize, connection, &Vec::new())?;
        let id = header(&response, "mcp-session-id").map(str::to_owned);
        let ticket = Ticket::Http { id: id.clone(), version: None };
        let answered = self.answer_to(initialize, Posted::Http(response), connection, Some(&ticket))?;
        Ok((Ticket::Http { id, version: answered.answer.object("result").text("protocolVersion") }, answered))
    }

    /// None if there is nothing more to wait for.
    pub(super) fn post_in_session(
        self: &Arc<Self>,
        outgoing: &Outgoing,
        connection: &Connection,
    ) -> Result<Option<(Posted, Ticket)>, Failure> {
        let mut ticket = self.session.ticket();
        // An answer or a notification would mean nothing to a new session.
        let is_request = !outgoing.ids.is_empty();
        if !ticket.is_usable() {
            if !is_request {
                return Ok(None);
            }
            ticket = match self.renew(&ticket, connection) {
                Err(failure) if matches!(ticket, Ticket::Deferred) && failure.needs_sign_in => {
                    return self.answer_until_signed_in(outgoing, failure).map(|()| None);
                }
                Err(failure) if matches!(ticket, Ticket::Deferred) && failure.is_stateless() => {
                    let advice = "speaks only the stateless protocol. Ask the user to reconnect it in the client";
                    return Err(self.endpoint.failure(&format!("accepts the sign-in, but {advice}")));
                }
                renewed => renewed?,
            };
        }
        if self.confirm_sign_in(outgoing) {
            return Ok(None);
        }
        self.session.await_stream(outgoing);
        let posted = match self.post_with(outgoing, &ticket, connection) {
            Err(failure) if is_request && ticket.can_expire() && failure.is_expired_session() => {
                ticket = self.renew(&ticket, connection)?;
                self.session.await_stream(outgoing);
                self.post_with(outgoing, &ticket, connection)?
            }
            outcome => outcome?,
        };
        if outgoing.method == "notifications/initialized" {
            self.listen(&ticket);
        }
        Ok(is_request.then_some((posted, ticket)))
    }

    fn post_with(&self, outgoing: &Outgoing, ticket: &Ticket, connection: &Connection) -> Result<Posted, Failure> {
        let Ticket::Sse(channel) = ticket else {
            return self.post(outgoing, connection, &ticket.headers()).map(Posted::Http);
        };
        let answers = channel.expect(&outgoing.ids);
        let request = Request { url: Some(&channel.url), ..Request::post(&outgoing.body, &[]) };
        // Reading the receipt frees the connection for the next request.
        _ = self.endpoint.send(connection, &request)?.body_mut().read_to_vec();
        Ok(Posted::Sse(answers))
    }

    fn ask(&self, request: &Outgoing, ticket: &Ticket, connection: &Connection) -> Result<Answered, Failure> {
        self.answer_to(request, self.post_with(request, ticket, connection)?, connection, Some(ticket))
    }

    pub(super) fn renew(self: &Arc<Self>, expired: &Ticket, connection: &Connection) -> Result<Ticket, Failure> {
        let _only_one = self.session.renewal.lock();
        let (initialize, setup_requests) = match &*self.session.state.lock() {
            State { ticket, initialize: Some(initialize), setup_requests, .. } if ticket.is_same(expired) => {
                (initialize.clone(), setup_requests.clone())
            }
            renewed => return Ok(renewed.ticket.clone()),
        };
        let (ticket, Answered { answer, .. }) = self.handshake(&initialize, connection)?;
        if let Some(reason) = answer.object("error").text("message") {
            return Err(self.endpoint.failure(&format!("refused a new session: {reason}")));
        }
        self.calls.generation.advance();
        let initialized = Outgoing::of(&jsonrpc::message().with("method", "notifications/initialized"));
        self.post_with(&initialized, &ticket, connection)?;
        for request in setup_requests {
            if let Err(failure) = self.ask(&request, &ticket, connection) {
                eprintln!("shadowshield: {} was not renewed: {}", request.method, failure.text);
            }
        }
        self.listen(&ticket);
        self.session.start(&initialize, ticket.clone());
        let capabilities = if matches!(expired, Ticket::Deferred) {
            stand_in::capabilities()
        } else {
            eprintln!("shadowshield: {}", self.endpoint.failure("ended the session, so a new one was opened").text);
            answer.object("result").get("capabilities").unwrap_or_default()
        };
        // After a stand-in, this is the first that anyone hears of the server's own name.
        let meta = Object::default().with(SERVER_INFO_KEY, answer.object("result").object("serverInfo"));
        let params = Object::default().with("_meta", meta);
        // A session often ends because another version of the server has taken over.
        for list in ["tools", "prompts", "resources"] {
            if capabilities[list]["listChanged"] == true {
                self.calls.send_own(jsonrpc::call(&format!("notifications/{list}/list_changed"), &params));
            }
        }
        Ok(ticket)
    }

    /// Keeps the stream open on which the server speaks unasked, if it offers one.
    fn listen(self: &Arc<Self>, ticket: &Ticket) {
        if !matches!(ticket, Ticket::Http { .. }) {
            return;
        }
        let connection = self.endpoint.connection();
        self.calls.begin(&connection, Vec::new(), true);
        let mut state = self.session.state.lock();
        state.stream_due = Some(Instant::now() + STREAM_TIMEOUT);
        state.stream.replace(connection.clone()).inspect(|earlier| earlier.cut());
        let (remote, ticket) = (self.clone(), ticket.clone());
        thread::spawn(move || {
            remote.keep_listening(&ticket, &connection);
            remote.calls.end(&connection, None);
        });
    }

    fn keep_listening(self: &Arc<Self>, ticket: &Ticket, connection: &Arc<Connection>) {
        let (mut position, mut wait, mut has_opened) = (Position::default(), FIRST_RECONNECT, false);
        loop {
            let opened = self.open_stream(connection, ticket, &position);
            self.session.note_stream_tried(connection);
            match opened {
                Ok(Some(mut stream)) => {
                    self.forward(&mut stream);
                    (position, has_opened) = (stream.position, true);
                    wait = position.retry.unwrap_or(FIRST_RECONNECT);
                }
                // Before it has ever opened, a 404 only says that the server has no such stream.
                Err(failure) if has_opened && ticket.can_expire() && failure.is_expired_session() => {
                    // If this fails, the next call tries again and reports why.
                    _ = self.renew(ticket, connection);
                    return;
                }
                Err(failure) if failure.needs_sign_in => {
                    self.await_sign_in(connection);
                    wait = Duration::ZERO;
                }
                Err(failure) if !failure.is_lasting() => wait = (wait * 2).clamp(FIRST_RECONNECT, SLOWEST_RECONNECT),
                Err(_) if position.last_id.take().is_some() => {}
                Ok(None) | Err(_) => return,
            }
            if !connection.pause(wait) {
                return;
            }
        }
    }

    pub(super) fn end_session(self: &Arc<Self>) {
        let ticket = self.session.ticket();
        if !matches!(ticket, Ticket::Http { id: Some(_), .. }) {
            return;
        }
        let connection = self.endpoint.connection();
        let (remote, goodbye) = (self.clone(), connection.clone());
        thread::spawn(move || {
            _ = remote.endpoint.send(&goodbye, &Request::without_body(Method::DELETE, &ticket.headers()));
            goodbye.cut();
        });
        connection.pause(GOODBYE_TIMEOUT);
        connection.cut();
    }
}
