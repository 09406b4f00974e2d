//! Turns a remote entry into `proxy --url`, and back. Header values move to `env`, so that no process list shows them.

use serde_json::{Map, Value, json};

use super::entry::{ServerEntry, URL_KEYS, proxy_words};
use crate::document::{Document, Format, Kind, Node};
use crate::launcher::Launcher;
use crate::{Client, Error};

/// Holds what the command does not tell: the key of the URL, and the transport's key and name, as in `url type=http`.
pub const ORIGIN: &str = "SHADOWSHIELD_UNWRAP_AS";
const TRANSPORT_KEYS: [&str; 2] = ["type", "transport"];
const OAUTH_KEYS: [&str; 5] = ["oauth", "auth", "authProviderType", "oauth_resource", "scopes"];
const COMPUTED_HEADER_KEYS: [&str; 4] =
    ["headersHelper", "http_headers_helper", "bearer_token_env_var", "env_http_headers"];

fn headers_key(format: Format) -> &'static str {
    if format == Format::Toml { "http_headers" } else { "headers" }
}

fn first_string<'a>(body: &'a Node, keys: &[&'static str]) -> Option<(&'static str, &'a str)> {
    keys.iter().find_map(|&key| Some((key, body.string(key)?)))
}

fn names_a_credential(name: &str) -> bool {
    let name = name.to_lowercase();
    ["auth", "key", "token", "secret", "cookie", "password"].iter().any(|word| name.contains(word))
}

/// Why the proxy cannot stand in for the client here.
pub fn obstacle(document: &Document, entry: &ServerEntry, client: &Client) -> Option<&'static str> {
    let (server, body) = (document.get(&entry.path)?, document.get(&entry.body)?);
    let (url_key, url) = first_string(body, &URL_KEYS)?;
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let has = |key: &&str| [server, body].iter().any(|map| map.get(key).is_some_and(|value| value.text != "false"));
    let headers = body.get(headers_key(document.format)).filter(|headers| headers.is_map());
    let sse = match first_string(body, &TRANSPORT_KEYS) {
        Some((_, transport)) => !transport.to_lowercase().contains("http"),
        None => (client.bare_url_is_sse && url_key == "url") || address.trim_end_matches('/').ends_with("/sse"),
    };
    let url_keys = URL_KEYS.iter().filter(|key| has(key)).count();
    if sse {
        Some("remote, over SSE or another transport than Streamable HTTP")
    } else if OAUTH_KEYS.iter().any(has) {
        Some("remote, and signs in with OAuth, which only the client can do")
    } else if COMPUTED_HEADER_KEYS.iter().any(has) {
        Some("remote, with headers that the client works out")
    } else if !headers.is_some_and(|headers| headers.children.iter().any(|header| names_a_credential(&header.key))) {
        Some("remote, with no credential in a header, so it may need OAuth, which only the client can do")
    } else if names_a_credential(query) || address.split('/').nth(2).is_some_and(|host| host.contains('@')) {
        Some("remote, with a secret in its URL that a process list would show")
    } else if url_keys > 1 || has(&"command") || has(&"args") || !body.items("env").is_empty() {
        Some("it mixes the keys of a remote and a local server")
    } else if headers.is_some_and(|it| it.kind == Kind::Implied || it.children.iter().any(|it| it.kind != Kind::String))
    {
        Some("remote, with headers that are not a plain table of strings")
    } else {
        None
    }
}

pub fn wrap(document: &mut Document, entry: &ServerEntry, launcher: &Launcher) -> Result<(), Error> {
    let body = document.node(&entry.body)?.clone();
    let (url_key, url) = first_string(&body, &URL_KEYS).ok_or(Error::Layout)?;
    let (headers, env) = (headers_key(document.format), entry.body.join("env"));
    if body.get("env").is_some() {
        document.remove(&env)?;
    }
    document.rename(&entry.body.join(headers), "env")?;

    let mut words = [proxy_words(launcher, &entry.name), vec!["--url".into(), url.into()]].concat();
    for (index, header) in body.items(headers).iter().enumerate() {
        let variable = format!("SHADOWSHIELD_HEADER_{}", index + 1);
        document.rename(&env.join(&header.key), &variable)?;
        words.extend(["--header-env".into(), format!("{}={variable}", header.key)]);
    }
    let mut origin = url_key.to_owned();
    if let Some((key, transport)) = first_string(&body, &TRANSPORT_KEYS) {
        origin += &format!(" {key}={transport}");
        document.set(&entry.body.join(key), "stdio")?;
    }
    document.add(&env.join(ORIGIN), &origin.into())?;
    document.rename(&entry.body.join(url_key), "command")?;
    document.set(&entry.command(), &words[0])?;
    document.add_after(&entry.command(), "args", &json!(words[1..]))
}

/// False if the entry lacks its URL or a header's value, and so stays as it is.
pub fn unwrap(document: &mut Document, entry: &ServerEntry) -> Result<bool, Error> {
    let env = entry.body.join("env");
    let variables = document.get(&env).cloned().unwrap_or_default();
    let values_of = |flag| entry.words.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1].as_str());
    let header = |word| str::split_once(word, '=').and_then(|(name, variable)| Some((name, variables.get(variable)?)));
    let headers: Option<Vec<_>> = values_of("--header-env").map(header).collect();
    let (Some(url), Some(headers), Some(origin)) = (values_of("--url").next(), headers, variables.string(ORIGIN))
    else {
        return Ok(false);
    };
    let (url_key, transport) = origin.split_once(' ').unwrap_or((origin, ""));

    document.remove(&entry.args())?;
    document.remove(&env.join(ORIGIN))?;
    if document.items(&env).len() == headers.len() {
        for (name, variable) in headers {
            document.rename(&env.join(&variable.key), name)?;
        }
        document.rename(&env, headers_key(document.format))?;
    } else {
        // Variables that the user added since must not be sent as headers.
        let mut restored = Map::new();
        for (name, variable) in headers {
            document.remove(&env.join(&variable.key))?;
            restored.insert(name.to_owned(), variable.text.as_str().into());
        }
        document.add_after(&entry.command(), headers_key(document.format), &Value::Object(restored))?;
    }
    if let Some((key, name)) = transport.split_once('=') {
        match document.get(&entry.body.join(key)) {
            Some(_) => document.set(&entry.body.join(key), name)?,
            None => document.add_after(&entry.command(), key, &name.into())?,
        }
    }
    document.set(&entry.command(), url)?;
    document.rename(&entry.command(), url_key)?;
    Ok(true)
}
