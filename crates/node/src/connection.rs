//! The session behind `shield()`, which hands it each message as a line of JSON.

use std::borrow::Cow;
use std::sync::Arc;

use napi::Env;
use napi::bindgen_prelude::{AsyncTask, Either, External, Unknown};
use napi_derive::napi;
use serde_json::{Map, Value};
use shadowshield_adapters::mcp::{Session, SessionOptions};
use shadowshield_core::digest;
use shadowshield_engine::{MAX_MESSAGE_BYTES, Overrides, Timestamp};

use crate::error::{Error, INVALID_ARGUMENT, Result, coded};
use crate::host;
use crate::job::Job;

type SessionRef = External<Arc<Session>>;

#[napi(catch_unwind, skip_typescript)]
pub fn open_session(env: &Env, options: Option<Unknown>) -> Result<SessionRef> {
    let mut options: Map<String, Value> = host::options(env, options)?;
    let name = match options.shift_remove("name") {
        Some(Value::String(name)) => Some(name),
        Some(_) => return Err(Error::new(INVALID_ARGUMENT, "name must be a string")),
        None => None,
    };
    let options = SessionOptions {
        adopt_server_name: name.is_none(),
        server: name.unwrap_or_else(|| "node".into()),
        overrides: Overrides::new(options.into()).map_err(coded(INVALID_ARGUMENT))?,
        ..SessionOptions::default()
    };
    Ok(External::new(Arc::new(Session::new(host::engine(env)?, options))))
}

/// What goes to the server and what to the client. With neither, the message goes on as it is.
#[napi(catch_unwind, skip_typescript)]
pub fn from_client(session: &SessionRef, line: String) -> (Option<String>, Option<String>) {
    if !admits(session, &line) {
        return (None, None);
    }
    let routed = session.from_client(line.as_bytes(), Timestamp::now());
    let to_server = routed.to_server.filter(|line| matches!(line, Cow::Owned(_))).map(Cow::into_owned);
    (to_server.and_then(text), routed.to_client.and_then(text))
}

/// A request whose answer the session needs before it gets `line`, and which the client must not see.
#[napi(catch_unwind, skip_typescript)]
pub fn list_request_before(session: &SessionRef, line: String) -> Option<String> {
    session.list_request_before(line.as_bytes(), Timestamp::now()).and_then(text)
}

/// What goes to the client; nothing if the message goes on as it is. For a result that takes work, a promise of that.
#[napi(catch_unwind, skip_typescript)]
pub fn from_server(session: &SessionRef, line: String) -> Either<Option<String>, AsyncTask<Job<Option<String>>>> {
    if !admits(session, &line) {
        return Either::A(None);
    }
    let (came, arrival) = (digest(line.as_bytes()), session.from_server(line.into_bytes()));
    let (is_heavy, session) = (arrival.is_heavy(), Arc::clone(session));
    let rewritten = move || {
        let ready = session.prepare(arrival, Timestamp::now());
        Some(session.deliver(ready, Timestamp::now())).filter(|sent| digest(sent) != came).and_then(text)
    };
    if is_heavy { Either::B(Job::start(|| Ok(|| Ok(rewritten())))) } else { Either::A(rewritten()) }
}

fn admits(session: &Session, line: &str) -> bool {
    if line.len() > MAX_MESSAGE_BYTES {
        session.lose_track();
    }
    line.len() <= MAX_MESSAGE_BYTES
}

fn text(line: Vec<u8>) -> Option<String> {
    String::from_utf8(line).ok()
}
