//! The server's address and the user's headers, which go to that origin and nowhere else.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use parking_lot::{Condvar, Mutex};
use shadowshield_engine::Home;
use shadowshield_signin::{SignIn, agent_config};
use ureq::config::Config;
use ureq::http::{self, HeaderMap, HeaderName, HeaderValue, Method, Response};
use ureq::{Agent, Body};
use url::Url;

use super::Address;
use super::failure::Failure;

const MAX_REDIRECTS: usize = 5;
const MAX_IDLE_AGENTS: usize = 4;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// Below the five seconds after which Node and uvicorn hang up: a call lost in that race could not be repeated.
const MAX_IDLE_AGE: Duration = Duration::from_secs(4);
/// Shorter values are words such as `true` or `mcp`, which would garble a message if they were hidden.
const SHORTEST_SECRET: usize = 6;

pub type Headers = Vec<(String, String)>;

pub struct Endpoint {
    pub sign_in: SignIn,
    pub home: Home,
    headers: HeaderMap,
    /// Longest first.
    secrets: Vec<String>,
    config: Config,
    idle: Mutex<Vec<Agent>>,
}

/// One HTTP request.
pub struct Request<'a> {
    pub method: Method,
    /// In place of the server's own URL.
    pub url: Option<&'a Url>,
    pub headers: &'a [(String, String)],
    pub body: &'a [u8],
}

impl<'a> Request<'a> {
    pub fn post(body: &'a [u8], headers: &'a [(String, String)]) -> Self {
        Self { method: Method::POST, url: None, headers, body }
    }

    pub fn without_body(method: Method, headers: &'a [(String, String)]) -> Self {
        Self { method, url: None, headers, body: &[] }
    }
}

/// The connection of one exchange, which another thread can cut.
pub struct Connection {
    agent: Mutex<Option<Agent>>,
    ended: Condvar,
}

impl Connection {
    pub fn cut(&self) {
        let agent = self.agent.lock().take();
        agent.into_iter().for_each(Agent::shutdown);
        self.ended.notify_all();
    }

    /// Sleeps, and returns false as soon as the connection is cut.
    pub fn pause(&self, time: Duration) -> bool {
        let mut agent = self.agent.lock();
        self.ended.wait_while_for(&mut agent, |agent| agent.is_some(), time);
        agent.is_some()
    }
}

impl Endpoint {
    pub fn new(address: &Address, name: Option<&str>, home: &Home) -> anyhow::Result<Self> {
        let sign_in = SignIn::new(home.path(), &address.url, name)?;
        let mut headers = HeaderMap::new();
        for (name, value) in &address.headers {
            // A wrong name is not shown: it may be a whole header, secret included.
            let name = HeaderName::try_from(name.trim()).ok().context("a header's name is not a valid HTTP name")?;
            let value = HeaderValue::try_from(value.trim()).ok();
            let mut value =
                value.with_context(|| format!("the value for the header {name} has a control character"))?;
            value.set_sensitive(true);
            headers.append(name, value);
        }
        let config =
            agent_config(sign_in.url()).timeout_connect(Some(CONNECT_TIMEOUT)).max_idle_age(MAX_IDLE_AGE).build();
        let secrets = secrets(sign_in.url(), &address.headers);
        Ok(Self { sign_in, home: home.clone(), headers, secrets, config, idle: Mutex::default() })
    }

    /// Whether the entry fills the `Authorization` header itself, which leaves no place for a sign-in.
    pub fn has_own_credentials(&self) -> bool {
        self.headers.contains_key("authorization") || !self.sign_in.url().username().is_empty()
    }

    /// The URL that the server means by `location`, if secrets may go there.
    pub fn within_origin(&self, location: &str) -> Option<Url> {
        let own = self.sign_in.url();
        own.join(location).ok().filter(|url| url.origin() == own.origin())
    }

    pub fn connection(&self) -> Arc<Connection> {
        let agent = self.idle.lock().pop().unwrap_or_else(|| self.config.new_agent());
        Arc::new(Connection { agent: Mutex::new(Some(agent)), ended: Condvar::new() })
    }

    /// Keeps a finished connection's connection for the next exchange.
    pub fn recycle(&self, connection: &Connection) {
        let mut idle = self.idle.lock();
        let agent = connection.agent.lock().take().filter(|_| idle.len() < MAX_IDLE_AGENTS);
        idle.extend(agent);
    }

    /// One request. It follows only the redirects that keep the method, the body and the origin.
    pub fn send_with(
        &self,
        connection: &Connection,
        request: &Request,
        token: Option<&str>,
    ) -> Result<Response<Body>, Failure> {
        let &Request { ref method, url, headers, body } = request;
        let agent = connection.agent.lock().clone().ok_or_else(|| self.failure("was hung up on"))?;
        let mut all = self.headers.clone();
        all.insert("accept", HeaderValue::from_static("application/json, text/event-stream"));
        if method == Method::POST {
            all.insert("content-type", HeaderValue::from_static("application/json"));
        }
        let bearer = token.map(|token| ("authorization".to_owned(), format!("Bearer {token}")));
        for (name, value) in headers.iter().chain(&bearer) {
            let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, value) = header.ok_or_else(|| self.failure(&format!("cannot be sent this {name} header")))?;
            all.insert(name, value);
        }
        let mut url = url.unwrap_or(self.sign_in.url()).clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut request = http::Request::builder().method(method.clone()).uri(url.as_str());
            request.headers_mut().into_iter().for_each(|headers| headers.clone_from(&all));
            let outcome = if method == Method::POST {
                request.body(body).map(|request| agent.run(request))
            } else {
                request.body(()).map(|request| agent.run(request))
            };
            let response = outcome.map_err(ureq::Error::from).flatten().map_err(|error| self.unreachable(&error))?;
            if !response.status().is_redirection() {
                return Ok(response);
            }
            let target = header(&response, "location").and_then(|location| url.join(location).ok());
            let keeps_request = matches!(response.status().as_u16(), 307 | 308);
            let Some(target) = target.filter(|_| keeps_request).and_then(|target| self.within_origin(target.as_str()))
            else {
                let advice = "only a 307 or 308 within the same origin is followed, so give the final URL";
                return Err(self.failure(&format!("redirects the request (HTTP {}); {advice}", response.status())));
            };
            url = target;
        }
        Err(self.failure("redirects in a loop"))
    }

    /// A failure that names the server by its origin alone, since keys also travel in paths and queries.
    pub fn failure(&self, what: &str) -> Failure {
        Failure::new(format!(
            "The server at {} {}",
            self.sign_in.url().origin().ascii_serialization(),
            self.redact(what)
        ))
    }

    pub fn redact(&self, text: &str) -> String {
        self.secrets.iter().fold(self.sign_in.redact(text), |text, secret| text.replace(secret, "[hidden]"))
    }
}

pub fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// Whatever the server's error pages must not carry back: header values, and the URL beyond its origin.
fn secrets(url: &Url, headers: &Headers) -> Vec<String> {
    let values = headers.iter().flat_map(|(_, value)| [value.trim(), value.split_whitespace().last().unwrap_or("")]);
    let path = url.path().split('/').filter(|segment| segment.bytes().any(|byte| !byte.is_ascii_lowercase()));
    let query = url.query().unwrap_or("").split('&').filter_map(|pair| pair.splitn(2, '=').last());
    let written = values.chain(path).chain(query).chain([url.username()]).chain(url.password()).map(str::to_owned);
    let decoded = url.query_pairs().map(|(_, value)| value.into_owned());
    let mut secrets: Vec<_> = written.chain(decoded).filter(|secret| secret.len() >= SHORTEST_SECRET).collect();
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets
}
