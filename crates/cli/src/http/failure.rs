//! What went wrong on the wire, in words for the model and the user.

use std::io::{self, ErrorKind, Read};

use shadowshield_adapters::jsonrpc::{self, Object};
use shadowshield_signin::NEEDED_KEY;
use ureq::Body;
use ureq::http::{Response, StatusCode};

use super::endpoint::{Endpoint, header};

const MAX_ERROR_PAGE: u64 = 64 * 1024;
const QUOTED_CHARS: usize = 300;

/// How the transports of the SDKs and their examples begin to turn a session away. A tool's own error may speak of a
/// session too, and must not make its call run again.
const UNKNOWN_SESSION_PHRASES: &[&str] = &[
    "no valid session",
    "invalid session id",
    "invalid or missing session",
    "missing session id",
    "mcp session",
    "session not found",
    "no transport found",
    "server not initialized",
];

pub const MAY_HAVE_RUN: &str = "The request may or may not have run, and was not sent again";

#[derive(Debug, Default)]
pub struct Failure {
    pub text: String,
    /// Set when the server answered with an HTTP error.
    pub status: Option<u16>,
    /// The JSON-RPC error in that answer.
    pub stated: Option<Object>,
    pub says_session_is_unknown: bool,
    /// The server answered a POST as one of the HTTP+SSE transport answers a GET.
    pub named_endpoint: bool,
    pub needs_sign_in: bool,
}

impl Failure {
    pub fn new(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn code(&self) -> Option<i64> {
        self.stated.as_ref()?.get("code")
    }

    /// The specification says 404, but servers built on the SDKs' examples say 400 and give the reason in words.
    pub fn is_expired_session(&self) -> bool {
        let is_about_the_call = matches!(self.code(), Some(-32002 | -32603..=-32601));
        !is_about_the_call && (self.status == Some(404) || (self.status == Some(400) && self.says_session_is_unknown))
    }

    /// Whether the error is one that only the stateless protocol has.
    pub fn is_stateless(&self) -> bool {
        matches!(self.code(), Some(-32022..=-32020))
    }

    /// Whether a server of the HTTP+SSE transport may have turned `initialize` away like this.
    pub fn may_be_from_sse(&self) -> bool {
        self.named_endpoint || (matches!(self.status, Some(400 | 404..=406 | 415 | 501)) && !self.is_stateless())
    }

    /// Whether asking again would get the same. A 409 means that the server has yet to notice a broken stream.
    pub fn is_lasting(&self) -> bool {
        self.status.is_some_and(|status| (status < 500 && !matches!(status, 408 | 409 | 429)) || status == 501)
    }

    /// The JSON-RPC error for the waiting call. The protocol's own errors come with 400 or 404, and pass as they are.
    pub fn error(&self) -> Object {
        let stated = self.stated.clone().filter(|_| matches!(self.status, Some(400 | 404)));
        stated.unwrap_or_else(|| self.error_with(jsonrpc::INTERNAL_ERROR))
    }

    fn error_with(&self, code: i64) -> Object {
        let error = jsonrpc::error(code, &format!("shadowshield: {}", self.text));
        if self.needs_sign_in { error.with("data", Object::default().with(NEEDED_KEY, &self.text)) } else { error }
    }

    /// The error for `server/discover`. An older server turns it away in many ways, and clients fall back on -32601.
    pub fn probe_error(&self) -> Object {
        // Until the user signs in, the server's revision is unknown, and only a session can wait for that.
        if self.needs_sign_in {
            return self.error_with(jsonrpc::METHOD_NOT_FOUND);
        }
        let turned_away = self.status.is_some_and(|status| status < 500 && !matches!(status, 401 | 403 | 429));
        if self.may_be_from_sse() || (turned_away && !self.is_stateless()) {
            return jsonrpc::error(jsonrpc::METHOD_NOT_FOUND, "Method not found");
        }
        self.error()
    }
}

impl Endpoint {
    pub fn unreachable(&self, error: &ureq::Error) -> Failure {
        use ureq::Error::{BadUri, ConnectionFailed, HostNotFound, Http, Io, Rustls, Timeout, Tls};
        let never_sent = match error {
            BadUri(_) | Http(_) => return self.failure("has a URL that HTTP cannot carry"),
            Io(error) => precedes_sending(error),
            HostNotFound | ConnectionFailed | Timeout(_) | Tls(_) | Rustls(_) => true,
            _ => false,
        };
        self.failure(&if never_sent {
            format!("could not be reached ({error})")
        } else {
            format!("did not answer: the connection failed ({error}). {MAY_HAVE_RUN}")
        })
    }

    /// Lets a successful response through, and reads any other as a failure.
    pub fn accept(&self, response: Response<Body>) -> Result<Response<Body>, Failure> {
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let advice = self.advice(status, header(&response, "retry-after"));
        let is_html = response.body().mime_type() == Some("text/html");
        let mut page = Vec::new();
        _ = response.into_body().into_reader().take(MAX_ERROR_PAGE).read_to_end(&mut page);
        let page = self.redact(&String::from_utf8_lossy(&page));
        let stated = Object::parse(&page).map(|answer| answer.object("error")).filter(|error| error.has("code"));
        let reason = stated.as_ref().and_then(|error| error.text("message")).unwrap_or(page);
        let words = reason.split_whitespace().collect::<Vec<_>>().join(" ");
        let quote = match words.chars().take(QUOTED_CHARS).collect::<String>() {
            quote if quote.is_empty() || is_html => String::new(),
            quote => format!(" It said: {quote}"),
        };
        let words = words.to_lowercase().replace(['-', '_'], " ");
        let words = words.trim_start_matches("bad request: ");
        Err(Failure {
            status: Some(status.as_u16()),
            stated,
            says_session_is_unknown: UNKNOWN_SESSION_PHRASES.iter().any(|phrase| words.starts_with(phrase)),
            ..self.failure(&format!("answered HTTP {status}.{advice}{quote}"))
        })
    }

    fn advice(&self, status: StatusCode, retry_after: Option<&str>) -> String {
        let wait = retry_after.map_or_else(String::new, |wait| format!(" (Retry-After: {wait})"));
        match status.as_u16() {
            401 if !self.has_own_credentials() => {
                format!(" Check the credentials in its entry; if it signs in with OAuth, run {}.", self.login_command())
            }
            401 | 403 => " Check the credentials in its entry, and what they permit.".into(),
            404 | 405 => " Check that the URL is that of an MCP server.".into(),
            429 => format!(" It limits the rate of requests: try again later{wait}."),
            500.. => format!(" {MAY_HAVE_RUN}{wait}."),
            _ => String::new(),
        }
    }
}

/// ureq gives a failed name lookup and a bad certificate as I/O errors with no kind of their own.
fn precedes_sending(error: &io::Error) -> bool {
    let text = error.to_string();
    error.kind() == ErrorKind::ConnectionRefused || text.contains("lookup address") || text.contains("peer certificate")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_request_that_may_have_left_is_said_to_have_maybe_run() {
        let address = crate::http::Address { url: "https://127.0.0.1/mcp".into(), ..Default::default() };
        let endpoint = Endpoint::new(&address, None, &shadowshield_engine::Home::at("unused")).unwrap();
        let may_have_run = |error: io::Error| endpoint.unreachable(&error.into()).text.contains(MAY_HAVE_RUN);
        assert!(!may_have_run(ErrorKind::ConnectionRefused.into()));
        assert!(!may_have_run(io::Error::other("invalid peer certificate: UnknownIssuer")));
        assert!(!may_have_run(io::Error::other("failed to lookup address information")));
        assert!(may_have_run(ErrorKind::ConnectionReset.into()));
        assert!(may_have_run(ErrorKind::TimedOut.into()));
    }
}
