//! Turns a remote entry into `proxy --url`, and back. Header values, and a URL with a key in it, move to `env`, so
//! that no process list shows them.

use serde_json::{Map, Value, json};

use super::codex;
use super::entry::{ServerEntry, URL_KEYS, proxy_words};
use crate::document::{Document, Kind, Node};
use crate::launcher::Launcher;
use crate::{Action, Dialect, Error, SkipReason, mask_secrets};

/// Holds what the command does not tell: the key of the URL, and the transport's key and name, as in `url type=http`.
pub const ORIGIN: &str = "SHADOWSHIELD_UNWRAP_AS";
/// Holds, as JSON, the members that a client would refuse in a local server's entry.
pub const SET_ASIDE: &str = "SHADOWSHIELD_UNWRAP_WITH";
const URL_VARIABLE: &str = "SHADOWSHIELD_URL";
const TRANSPORT_KEYS: [&str; 2] = ["type", "transport"];
const BEARER_VARIABLE: &str = "bearer_token_env_var";
const HEADER_VARIABLES: &str = "env_http_headers";
const COMPUTED_CREDENTIAL_KEYS: [&str; 5] =
    ["headersHelper", "http_headers_helper", "authProviderType", "bearer_token", "oidc"];

fn first_string<'a>(body: &'a Node, keys: &[&'static str]) -> Option<(&'static str, &'a str)> {
    keys.iter().find_map(|&key| Some((key, body.string(key)?)))
}

pub fn url(body: &Node) -> Option<&str> {
    first_string(body, &URL_KEYS).map(|(_, url)| url)
}

/// The URL of an entry that is a proxy.
pub fn proxied_url<'a>(entry: &'a ServerEntry, body: &'a Node) -> Option<&'a str> {
    let in_variable = || body.get(entry.dialect.env_key())?.string(entry.values_of("--url-env").next()?);
    entry.values_of("--url").next().or_else(in_variable)
}

/// Why the proxy cannot stand in for the client here.
pub fn obstacle(document: &Document, entry: &ServerEntry) -> Option<SkipReason> {
    let (server, body) = (document.get(&entry.path)?, document.get(&entry.body)?);
    let has = |key: &&str| [server, body].iter().any(|map| map.get(key).is_some_and(|value| value.text != "false"));
    let is_supported = |name: String| name.contains("http") || name == "sse" || name == "remote";
    let is_odd = |headers: &Node| !headers.is_map() || headers.children.iter().any(|it| it.kind != Kind::String);
    let has_local_keys = has(&"command") || has(&"args") || !document.items(&entry.env()).is_empty();
    if first_string(body, &TRANSPORT_KEYS).is_some_and(|(_, name)| !is_supported(name.to_lowercase())) {
        Some(SkipReason::OtherTransport)
    } else if COMPUTED_CREDENTIAL_KEYS.iter().any(has) || body.says("auth", "chatgpt") {
        Some(SkipReason::ClientCredentials)
    } else if has_local_keys || URL_KEYS.iter().filter(|key| has(key)).count() > 1 {
        Some(SkipReason::MixedKeys)
    } else if [entry.dialect.headers_key(), HEADER_VARIABLES].iter().filter_map(|key| body.get(key)).any(is_odd) {
        Some(SkipReason::OddHeaders)
    } else {
        None
    }
}

/// A variable counts by its name, since the client fills it in. A host's name is no secret, however random.
fn may_hold_secret(url: &str) -> bool {
    let address = url.split_once("://").map_or(url, |(_, address)| address);
    let (host, rest) = address.split_at(address.find(['/', '?']).unwrap_or(address.len()));
    let mut variables = url.split(['$', '{']).skip(1).filter_map(|variable| variable.split(['}', '/']).next());
    host.contains('@') || mask_secrets(rest) != rest || variables.any(crate::secrets::names_a_credential)
}

/// The command that stands in for an entry.
pub struct Proxy {
    pub words: Vec<String>,
    /// A variable for each header, in their order, and then any for the URL.
    pub env: Vec<(String, String)>,
}

pub fn proxy(body: &Node, entry: &ServerEntry, launcher: &Launcher) -> Proxy {
    let (mut words, mut env) = (proxy_words(launcher, &entry.name), Vec::new());
    let mut flag = |name: &str, value: &str| words.extend([name.to_owned(), value.to_owned()]);
    let url = url(body).unwrap_or_default();
    let is_secret = may_hold_secret(url);
    if is_secret {
        flag("--url-env", URL_VARIABLE)
    } else {
        flag("--url", url)
    }
    if first_string(body, &TRANSPORT_KEYS).is_some_and(|(_, name)| name.eq_ignore_ascii_case("sse")) {
        flag("--transport", "sse");
    }
    for (index, header) in body.items(entry.dialect.headers_key()).iter().enumerate() {
        let variable = format!("SHADOWSHIELD_HEADER_{}", index + 1);
        flag("--header-env", &format!("{}={variable}", header.key));
        env.push((variable, header.text.clone()));
    }
    if let Some(variable) = body.string(BEARER_VARIABLE) {
        flag("--bearer-env", variable);
    }
    for header in body.items(HEADER_VARIABLES) {
        flag("--optional-header-env", &format!("{}={}", header.key, header.text));
    }
    env.extend(is_secret.then(|| (URL_VARIABLE.to_owned(), url.to_owned())));
    Proxy { words, env }
}

pub fn wrap(document: &mut Document, entry: &ServerEntry, launcher: &Launcher) -> Result<(), Error> {
    let body = document.node(&entry.body)?.clone();
    let Proxy { words, env: mut headers } = proxy(&body, entry, launcher);
    let mut variables = headers.split_off(body.items(entry.dialect.headers_key()).len());
    let (url_key, _) = first_string(&body, &URL_KEYS).ok_or(Error::Layout)?;
    let (headers_key, env_key, env) = (entry.dialect.headers_key(), entry.dialect.env_key(), entry.env());
    // Headers are renamed where they stand if they can be, so that their comments stay.
    let in_place = body.get(headers_key).filter(|map| map.kind != Kind::Implied && !map.children.is_empty());

    let mut set_aside = Map::new();
    for member in &body.children {
        let key = member.key.as_str();
        let is_remote_only =
            key.starts_with("oauth") || ["auth", "scopes", BEARER_VARIABLE, HEADER_VARIABLES].contains(&key);
        if is_remote_only || key == env_key || (key == headers_key && in_place.is_none()) {
            document.remove(&entry.body.join(key))?;
            if key != env_key && (key != headers_key || headers.is_empty()) {
                set_aside.insert(key.to_owned(), member.to_value());
            }
        }
    }
    let mut origin = url_key.to_owned();
    if let Some((key, transport)) = first_string(&body, &TRANSPORT_KEYS) {
        origin += &format!(" {key}={transport}");
        document.set(&entry.body.join(key), if entry.dialect == Dialect::OpenCode { "local" } else { "stdio" })?;
    }
    document.rename(&entry.body.join(url_key), "command")?;

    variables.push((ORIGIN.to_owned(), origin));
    if !set_aside.is_empty() {
        variables.push((SET_ASIDE.to_owned(), Value::Object(set_aside).to_string()));
    }
    if let Some(map) = in_place {
        document.rename(&entry.body.join(headers_key), env_key)?;
        for (header, (variable, _)) in map.children.iter().zip(&headers) {
            document.rename(&env.join(&header.key), variable)?;
        }
        variables.into_iter().try_for_each(|(name, value)| document.add(&env.join(name), &value.into()))?;
    } else {
        document.add_after(&entry.command(), env_key, &headers.into_iter().chain(variables).collect())?;
    }

    if entry.dialect == Dialect::Codex {
        let named = body.items(HEADER_VARIABLES).iter().chain(body.get(BEARER_VARIABLE)).map(|it| it.text.as_str());
        document.add_after(&entry.command(), codex::FORWARDED, &named.chain(codex::ALL_VARIABLES).collect())?;
    }
    if entry.dialect == Dialect::OpenCode {
        return document.respell(&entry.command(), document.format.inline(&json!(words)));
    }
    document.set(&entry.command(), &words[0])?;
    document.add_after(&entry.command(), "args", &json!(words[1..]))
}

/// An entry that has lost its URL or a header's value stays as it is.
pub fn unwrap(document: &mut Document, entry: &ServerEntry) -> Result<Action, Error> {
    let (env, headers_key) = (entry.env(), entry.dialect.headers_key());
    let body = document.node(&entry.body)?.clone();
    let variables = document.get(&env).cloned().unwrap_or_default();
    let header = |word| str::split_once(word, '=').and_then(|(name, variable)| Some((name, variables.get(variable)?)));
    let headers: Option<Vec<_>> = entry.values_of("--header-env").map(header).collect();
    let set_aside = serde_json::from_str::<Map<_, _>>(variables.string(SET_ASIDE).unwrap_or("{}"));
    let (Some(url), Some(headers), Some(origin), Ok(set_aside)) =
        (proxied_url(entry, &body), headers, variables.string(ORIGIN), set_aside)
    else {
        return Ok(Action::Left(SkipReason::UnknownOrigin));
    };
    let (url_key, transport) = origin.split_once(' ').unwrap_or((origin, ""));

    let is_ours = |variable: &&Node| {
        [ORIGIN, SET_ASIDE, URL_VARIABLE].contains(&variable.key.as_str())
            || headers.iter().any(|(_, it)| it.key == variable.key)
    };
    let only_ours = variables.children.iter().all(|variable| is_ours(&variable));
    if only_ours && !headers.is_empty() {
        document.remove_if_present(&env.join(SET_ASIDE))?;
        document.remove(&env.join(ORIGIN))?;
        document.remove_if_present(&env.join(URL_VARIABLE))?;
        for (name, variable) in &headers {
            document.rename(&env.join(&variable.key), name)?;
        }
        document.rename(&env, headers_key)?;
    } else {
        // Variables that the user added since stay, and are not sent as headers. But Codex refuses `env` beside `url`.
        if only_ours || entry.dialect == Dialect::Codex {
            document.remove(&env)?;
        } else {
            variables.children.iter().filter(is_ours).try_for_each(|it| document.remove(&env.join(&it.key)))?;
        }
        if !headers.is_empty() {
            let restored = headers.iter().map(|(name, variable)| (*name, variable.text.as_str())).collect();
            document.add_after(&entry.command(), headers_key, &restored)?;
        }
    }
    document.remove_if_present(&entry.args())?;
    document.remove_if_present(&entry.body.join(codex::FORWARDED))?;
    for (key, value) in set_aside.iter().rev().filter(|(key, _)| *key != headers_key || headers.is_empty()) {
        document.add_after(&entry.command(), key, value)?;
    }
    if let Some((key, name)) = transport.split_once('=') {
        match document.get(&entry.body.join(key)) {
            Some(_) => document.set(&entry.body.join(key), name)?,
            None => document.add_after(&entry.command(), key, &name.into())?,
        }
    }
    document.set(&entry.command(), url)?;
    document.rename(&entry.command(), url_key)?;
    Ok(Action::Unwrapped)
}
