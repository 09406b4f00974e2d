//! Clients' rules about which servers and hooks may run.

use std::path::{Path, PathBuf};

use crate::clients::{CLAUDE_MANAGED_SETTINGS, CLAUDE_SETTINGS, HookKind, Location};
use crate::document::{Document, Format, Node};
use crate::{Client, Error, Machine, file};

/// Why the client's servers must stay as they are.
///
/// These rules match the exact command or URL, so a wrapper would either get a permitted server blocked, or slip a
/// forbidden one past them.
pub fn restriction(machine: &Machine, client: &Client) -> Option<String> {
    let mut files = client.policies.iter().flat_map(|&location| machine.expand(location));
    files.find_map(|path| match read(&path) {
        Ok(document) => rule_in(&path, document?.root()).map(|rule| format!("{} {rule}", path.display())),
        Err(error) => Some(format!("{} may restrict servers, and cannot be read: {error}", path.display())),
    })
}

fn rule_in(path: &Path, root: &Node) -> Option<&'static str> {
    let by_address = |rule: &Node| rule.get("serverCommand").or(rule.get("serverUrl")).is_some();
    if path.ends_with("managed-mcp.json") {
        Some("fixes the set of servers")
    } else if root.get("allowedMcpServers").or(root.get("mcp_servers")).is_some() {
        Some("has an allow-list of servers")
    } else if root.items("deniedMcpServers").iter().any(by_address) {
        Some("denies servers by command or URL")
    } else {
        None
    }
}

/// The administrator's setting by which Claude Code would never run the user's hooks.
pub fn hook_ban(machine: &Machine, client: &Client) -> Option<String> {
    hook_setting(machine, client, &CLAUDE_MANAGED_SETTINGS, &["allowManagedHooksOnly", "disableAllHooks"])
}

/// The user's own setting to that effect, which may be lifted any day.
pub fn hook_switch(machine: &Machine, client: &Client) -> Option<String> {
    hook_setting(machine, client, &[CLAUDE_SETTINGS], &["disableAllHooks"])
}

fn hook_setting(machine: &Machine, client: &Client, locations: &[Location], keys: &[&str]) -> Option<String> {
    if !matches!(client.hooks, Some((_, HookKind::ClaudeSettings))) {
        return None;
    }
    documents(machine, locations).find_map(|(path, document)| {
        let key = keys.iter().find(|key| document.root().says(key, "true"))?;
        Some(format!("\"{key}\" in {} switches them off", path.display()))
    })
}

/// Gemini CLI's `mcp.allowed` and `mcp.excluded`. They match names, which wrapping keeps.
pub struct NameLists(Vec<(PathBuf, Document)>);

impl NameLists {
    pub fn load(machine: &Machine, client: &Client) -> Self {
        Self(documents(machine, client.name_lists).collect())
    }

    /// The rule that keeps a server from running.
    pub fn ban(&self, name: &str) -> Option<String> {
        self.0.iter().find_map(|(path, document)| {
            let lists = document.root().get("mcp")?;
            let names = |list| lists.items(list).iter().any(|listed| listed.text.eq_ignore_ascii_case(name));
            if names("excluded") {
                Some(format!("\"mcp.excluded\" in {} names it", path.display()))
            } else if !lists.items("allowed").is_empty() && !names("allowed") {
                Some(format!("it will not start until \"mcp.allowed\" in {} lists \"{name}\"", path.display()))
            } else {
                None
            }
        })
    }
}

/// Those of the files that exist and parse.
fn documents(machine: &Machine, locations: &[Location]) -> impl Iterator<Item = (PathBuf, Document)> {
    let paths = locations.iter().flat_map(|&location| machine.expand(location));
    paths.filter_map(|path| read(&path).ok().flatten().map(|document| (path, document)))
}

fn read(path: &Path) -> Result<Option<Document>, Error> {
    file::read(path)?.map(|content| Document::parse(&content, Format::of(path))).transpose()
}
