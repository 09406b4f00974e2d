//! The server's address and the user's headers, which go to that origin and nowhere else.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use anyhow::{Context, ensure};
use ureq::config::Config;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::{Host, Url};

use super::failure::Failure;
use crate::sync::{lock, wait};

const MAX_REDIRECTS: usize = 5;
const MAX_IDLE_AGENTS: usize = 4;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// Below the five seconds after which Node and uvicorn hang up: a call lost in that race could not be repeated.
const MAX_IDLE_AGE: Duration = Duration::from_secs(4);
/// Shorter values are words such as `true` or `mcp`, which would garble a message if they were hidden.
const SHORTEST_SECRET: usize = 6;

pub type Headers = Vec<(String, String)>;

pub struct Endpoint {
    url: Url,
    headers: HeaderMap,
    /// Longest first.
    secrets: Vec<String>,
    config: Config,
    idle: Mutex<Vec<Agent>>,
}

/// The connections of one exchange, which another thread can cut.
pub struct Line {
    agent: Mutex<Option<Agent>>,
    ended: Condvar,
}

impl Line {
    pub fn cut(&self) {
        let agent = lock(&self.agent).take();
        agent.into_iter().for_each(Agent::shutdown);
        self.ended.notify_all();
    }

    /// Sleeps, and returns false as soon as the line is cut.
    pub fn pause(&self, time: Duration) -> bool {
        wait(&self.ended, lock(&self.agent), time, |agent| agent.is_some()).is_some()
    }
}

impl Endpoint {
    pub fn new(url: &str, given: Headers) -> anyhow::Result<Self> {
        let url = Url::parse(url.trim()).context("the server's URL is not valid")?;
        ensure!(matches!(url.scheme(), "http" | "https"), "the server's URL must start with https:// or http://");
        let mut headers = HeaderMap::new();
        for (name, value) in &given {
            // A wrong name is not shown: it may be a whole header, secret included.
            let name = HeaderName::try_from(name.trim()).ok().context("a header's name is not a valid HTTP name")?;
            let value = HeaderValue::try_from(value.trim()).ok();
            let mut value =
                value.with_context(|| format!("the value for the header {name} has a control character"))?;
            value.set_sensitive(true);
            headers.append(name, value);
        }
        let local = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .max_idle_age(MAX_IDLE_AGE)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !local))
            .user_agent(concat!("shadowshield-mcp/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .build();
        Ok(Self { secrets: secrets(&url, &given), url, headers, config, idle: Mutex::default() })
    }

    pub fn line(&self) -> Arc<Line> {
        let agent = lock(&self.idle).pop().unwrap_or_else(|| self.config.new_agent());
        Arc::new(Line { agent: Mutex::new(Some(agent)), ended: Condvar::new() })
    }

    /// Keeps a finished line's connection for the next exchange.
    pub fn recycle(&self, line: &Line) {
        let mut idle = lock(&self.idle);
        let agent = lock(&line.agent).take().filter(|_| idle.len() < MAX_IDLE_AGENTS);
        idle.extend(agent);
    }

    /// One request. It follows only the redirects that keep the method, the body and the origin.
    pub fn send(&self, line: &Line, method: Method, headers: &Headers, body: &[u8]) -> Result<Response<Body>, Failure> {
        let agent = lock(&line.agent).clone().ok_or_else(|| self.failure("was hung up on"))?;
        let mut all = self.headers.clone();
        all.insert("accept", HeaderValue::from_static("application/json, text/event-stream"));
        if method == Method::POST {
            all.insert("content-type", HeaderValue::from_static("application/json"));
        }
        for (name, value) in headers {
            let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, value) = header.ok_or_else(|| self.failure(&format!("cannot be sent this {name} header")))?;
            all.insert(name, value);
        }
        let mut url = self.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut request = Request::builder().method(method.clone()).uri(url.as_str());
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
            let Some(target) = target.filter(|target| keeps_request && target.origin() == self.url.origin()) else {
                let advice = "only a 307 or 308 within the same origin is followed, so give the final URL";
                return Err(self.failure(&format!("redirects the request (HTTP {}); {advice}", response.status())));
            };
            url = target;
        }
        Err(self.failure("redirects in a loop"))
    }

    /// A failure that names the server by its origin alone, since keys also travel in paths and queries.
    pub fn failure(&self, what: &str) -> Failure {
        Failure::new(format!("The server at {} {}", self.url.origin().ascii_serialization(), self.redact(what)))
    }

    pub fn redact(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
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
