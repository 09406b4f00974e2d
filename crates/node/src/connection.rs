//! The engine behind `shield()`, which hands it each message as a line of JSON.

use std::borrow::Cow;

use napi::Env;
use napi::bindgen_prelude::{External, Unknown};
use napi_derive::napi;
use serde_json::{Map, Value};
use shadowshield_engine::{MAX_MESSAGE_BYTES, Overrides, Session, SessionOptions, now};

use crate::error::{Error, INVALID_ARGUMENT, Result, coded};
use crate::host;

#[napi(catch_unwind, skip_typescript)]
pub fn open_session(env: &Env, options: Option<Unknown>) -> Result<External<Session>> {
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
        programs_may_read: true,
        ..SessionOptions::default()
    };
    Ok(External::new(Session::new(host::engine(env)?, options)))
}

/// What goes to the server and what to the client. With neither, the message goes on as it is.
#[napi(catch_unwind, skip_typescript)]
pub fn from_client(session: &External<Session>, line: String) -> (Option<String>, Option<String>) {
    if !admits(session, &line) {
        return (None, None);
    }
    let routed = session.from_client(line.as_bytes(), now());
    let to_server = routed.to_server.filter(|line| matches!(line, Cow::Owned(_))).map(Cow::into_owned);
    (to_server.and_then(text), routed.to_client.and_then(text))
}

/// Nothing if the message goes on as it is.
#[napi(catch_unwind, skip_typescript)]
pub fn from_server(session: &External<Session>, line: String) -> Option<String> {
    let sent = admits(session, &line).then(|| session.pass_to_client(line.clone().into_bytes(), now()))?;
    text(sent).filter(|sent| *sent != line)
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
