//! Rules about which servers may run. They match the exact command or URL, so a wrapper would either get a permitted
//! server blocked, or slip a forbidden one past them.

use std::path::Path;

use crate::document::{Document, Format, Node};
use crate::{Client, Error, Machine, file};

/// Why the client's servers must stay as they are.
pub fn restriction(machine: &Machine, client: &Client) -> Option<String> {
    let mut files = client.policies.iter().flat_map(|&location| machine.expand(location));
    files.find_map(|path| match rule_in(&path) {
        Ok(rule) => rule.map(|rule| format!("{} {rule}", path.display())),
        Err(error) => Some(format!("{} may restrict servers, and cannot be read: {error}", path.display())),
    })
}

fn rule_in(path: &Path) -> Result<Option<&'static str>, Error> {
    let Some(content) = file::read(path)? else { return Ok(None) };
    let document = Document::parse(&content, Format::of(path))?;
    let root = document.root();
    let by_address = |rule: &Node| rule.get("serverCommand").or(rule.get("serverUrl")).is_some();
    let gemini = root.get("mcp").and_then(|mcp| mcp.get("allowed"));
    Ok(if path.ends_with("managed-mcp.json") {
        Some("fixes the set of servers")
    } else if root.get("allowedMcpServers").or(root.get("mcp_servers")).or(gemini).is_some() {
        Some("has an allow-list of servers")
    } else if root.items("deniedMcpServers").iter().any(by_address) {
        Some("denies servers by command or URL")
    } else {
        None
    })
}
