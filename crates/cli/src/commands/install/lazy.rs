//! Points out the tool lists that are long enough for the setting `lazy` to pay.

use std::path::Path;
use std::time::Duration;

use rmcp::model::Tool;
use serde_json::json;
use shadowshield_core::tokens;
use shadowshield_install::{Client, Server, ServerCommand, State};

use crate::commands::doctor::probe;

/// A lazy list costs about 1,000 tokens, and each search a request more.
const WORTH_IT: usize = 5_000;
const TIMEOUT: Duration = Duration::from_secs(3);
/// These may download a package or an image first, which is not for `install` to set off.
const FETCHERS: [&str; 11] = ["npx", "npm", "pnpm", "yarn", "bunx", "uv", "uvx", "pipx", "docker", "podman", "cmd"];

pub fn advice(client: &Client, server: &str, tools: &[Tool]) -> Option<String> {
    let definition = |tool: &Tool| json!([tool.name, tool.description, tool.input_schema]).to_string();
    let definitions: String = tools.iter().map(definition).collect();
    if client.defers_schemas || definitions.len() < WORTH_IT {
        return None;
    }
    let size = Some(tokens::count(&definitions)).filter(|&size| size >= WORTH_IT)?;
    Some(format!(
        "{}: the {} tools of {server} can cost {size} tokens in every request. To have them looked up instead, put this in \
         config.json; the client's permission rules for single tools then no longer apply:\n  {}",
        client.name,
        tools.len(),
        json!({ "servers": { server: { "lazy": true } } }),
    ))
}

/// Starts those of the wrapped local servers that are at hand, to measure their lists. `doctor` starts all.
pub fn measure(client: &Client, servers: &[&Server]) -> Vec<String> {
    let is_at_hand = |command: &ServerCommand| {
        let program = command.original.and_then(|index| Path::new(&command.words[index]).file_stem());
        program.is_some_and(|program| !FETCHERS.iter().any(|fetcher| program == *fetcher))
    };
    let measured = probe::in_parallel(servers, |server| match &server.state {
        State::Wrapped(command) if !client.defers_schemas && is_at_hand(command) => {
            advice(client, &server.name, &probe::list_tools(command, TIMEOUT).ok()?)
        }
        _ => None,
    });
    measured.into_iter().flatten().collect()
}
