//! downstream.json: the clients' own `mcpServers` form.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::Deserialize;
use serde_json::Value;

use crate::http::{Address, Transport};

/// A listed server. One that is described wrongly fails alone.
#[derive(Clone)]
pub struct Listed {
    pub name: String,
    pub server: Result<Server, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Server {
    Local { command: String, args: Vec<String>, env: Vec<(String, String)>, cwd: Option<PathBuf> },
    Remote(Address),
}

/// Other keys belong to the client that the entry was copied from.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    #[serde(rename = "type")]
    kind: String,
    command: Option<String>,
    args: Vec<Value>,
    env: BTreeMap<String, Value>,
    cwd: Option<String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: BTreeMap<String, Value>,
}

type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn read(file: &Path) -> anyhow::Result<Vec<Listed>> {
    let text = std::fs::read_to_string(file).map_err(anyhow::Error::from);
    let folder = file.parent().unwrap_or(file);
    let entries = text.and_then(|text| parse(&text, folder, &|name| std::env::var(name).ok()));
    entries.with_context(|| format!("{} cannot be read", file.display()))
}

fn parse(text: &str, folder: &Path, lookup: Lookup) -> anyhow::Result<Vec<Listed>> {
    let file: Value = jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default())?;
    if file.is_null() {
        return Ok(Vec::new());
    }
    let servers = file.get("mcpServers").or_else(|| file.get("servers")).and_then(Value::as_object);
    let servers = servers.context("it needs an object under \"mcpServers\"")?;
    let enabled = servers.iter().filter(|(_, entry)| entry["disabled"] != true && entry["enabled"] != false);
    Ok(enabled
        .map(|(name, entry)| Listed {
            name: name.clone(),
            server: server(entry, folder, lookup).map_err(|error| error.to_string()),
        })
        .collect())
}

fn server(entry: &Value, folder: &Path, lookup: Lookup) -> anyhow::Result<Server> {
    // Serde's own message would quote the value, which may be a secret.
    let written = Written::deserialize(entry).ok().context(
        "\"command\", \"url\" and \"cwd\" must be strings, \"args\" a list, and \"env\" and \"headers\" objects",
    )?;
    let text = |value: &Value| value.as_str().map_or_else(|| Ok(value.to_string()), |text| substitute(text, lookup));
    let pairs = |map: &BTreeMap<String, Value>| -> anyhow::Result<Vec<_>> {
        let set = map.iter().filter(|(_, value)| !value.is_null());
        set.map(|(name, value)| Ok((name.clone(), text(value)?))).collect()
    };
    Ok(match (&written.command, &written.url) {
        (Some(command), None) => Server::Local {
            command: substitute(command, lookup)?,
            args: written.args.iter().map(text).collect::<Result<_, _>>()?,
            env: pairs(&written.env)?,
            cwd: written.cwd.map(|cwd| substitute(&cwd, lookup)).transpose()?.map(|cwd| folder.join(cwd)),
        },
        (None, Some(url)) => Server::Remote(Address {
            url: substitute(url, lookup)?,
            headers: pairs(&written.headers)?,
            transport: (written.kind == "sse").then_some(Transport::Sse),
        }),
        _ => bail!("it needs either \"command\" or \"url\""),
    })
}

fn substitute(text: &str, lookup: Lookup) -> anyhow::Result<String> {
    crate::variables::fill(text, lookup).map_err(|name| anyhow::anyhow!("the environment variable {name} is not set"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(text: &str) -> anyhow::Result<Vec<Listed>> {
        parse(text, Path::new("/data"), &|name| (name == "KEY").then(|| "${KEY}!".to_owned()))
    }

    #[test]
    fn a_file_as_people_save_it_is_read() {
        let text = "\u{feff}// mine\r\n{\"mcpServers\": {\r\n\t\"off\": {\"command\": \"x\", \"disabled\": true},\r\n\
                    \"a\": {\"command\": \"x\", \"args\": [\"${env:KEY}\", \"${NO:-d}$HOME${\", 80], \"cwd\": \"w\",},}}";
        let [only] = &entries(text).unwrap()[..] else { panic!("one entry is enabled") };
        let args = ["${KEY}!", "d$HOME${", "80"].map(String::from).to_vec();
        let expected = Server::Local { command: "x".into(), args, env: Vec::new(), cwd: Some("/data/w".into()) };
        assert_eq!(only.server.as_ref().unwrap(), &expected);
        assert!(entries("// nothing yet").unwrap().is_empty());
    }

    #[test]
    fn a_wrong_entry_says_why_without_its_values() {
        let cases = [
            (r#"{"url": "${MISSING}"}"#, "MISSING is not set"),
            (r#"{"url": "u", "headers": "Bearer secret"}"#, "must be strings"),
            ("{}", "either"),
        ];
        for (entry, expected) in cases {
            let entry = entries(&format!(r#"{{"mcpServers": {{"a": {entry}}}}}"#)).unwrap().remove(0);
            let message = entry.server.unwrap_err();
            assert!(message.contains(expected) && !message.contains("secret"), "{message}");
        }
    }

    #[test]
    fn the_example_is_valid() {
        let example = include_str!("../../../../../downstream.example.json");
        let entries = parse(example, Path::new("."), &|_| Some("set".into())).unwrap();
        assert!(!entries.is_empty() && entries.iter().all(|entry| entry.server.is_ok()));
    }
}
