//! The clients that are known to show results to a model.

use std::env;

use super::{Cap, Definitions, Reader};

/// Clients that are taken to show a result's text, and whose cap is not known.
const OTHERS: &[&str] = &[
    "amp-mcp-client",
    "antigravity",
    "chatgpt",
    "cherry-studio",
    "claude",
    "com-raycast-macos",
    "continue-cli-client",
    "continue-client",
    "crush",
    "cursor",
    "devin",
    "dust-mcp-client",
    "factory-cli",
    "github-copilot-developer",
    "goose",
    "hermes-agent",
    "jan-streamable-client",
    "jetbrains",
    "kilo",
    "kimi-cli",
    "kiro",
    "librechat",
    "lobehub",
    "local-agent-mode",
    "omp-coding-agent",
    "openclaw",
    "q-dev-cli",
    "qwen-cli",
    "qwen-code",
    "roo-code",
    "windsurf",
    "xcode-copilot",
    "zed",
];

/// The traits of the client with this `clientInfo.name`. Its first words count, whatever their case and separators.
pub(super) fn traits(client: &str) -> (Reader, Cap, Definitions) {
    let words = client.split(|sign: char| !sign.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.map(str::to_ascii_lowercase).collect::<Vec<_>>().join("-");
    let starts = |known: &&str| name.strip_prefix(*known).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    let is = |known: &[&str]| known.iter().any(starts);
    match () {
        () if is(&["claude-code"]) => (Reader::Structured, Cap::CLAUDE_CODE, claude_code_definitions()),
        () if is(&["codex"]) => (Reader::Script, Cap::CODEX_SCRIPT, Definitions::Unseen),
        // It adds a parameter of its own to each tool.
        () if is(&["gemini-cli"]) => (Reader::Text, Cap::GEMINI_CLI, Definitions::Whole { extra_tokens: 55 }),
        () if is(&["copilot-cli"]) => (Reader::Both, Cap::COPILOT_CLI, Definitions::WHOLE),
        () if is(&["opencode"]) => (Reader::Text, Cap::OPENCODE, Definitions::WHOLE),
        () if is(&["visual-studio-code", "vscode", "code-oss"]) => (Reader::Structured, Cap::NONE, Definitions::WHOLE),
        () if is(&["cline"]) => (Reader::Text, Cap::chars(8_000), Definitions::WHOLE),
        () if is(OTHERS) => (Reader::Text, Cap::NONE, Definitions::WHOLE),
        () => (Reader::Unknown, Cap::NONE, Definitions::Unseen),
    }
}

/// Claude Code defers definitions unless it is told not to, or talks to another address. Its servers inherit both settings.
fn claude_code_definitions() -> Definitions {
    let defers = match env::var("ENABLE_TOOL_SEARCH") {
        Ok(setting) if !setting.is_empty() => !matches!(setting.as_str(), "false" | "0" | "no" | "off"),
        _ => {
            env::var("ANTHROPIC_BASE_URL").ok().is_none_or(|url| url.is_empty() || url.contains("//api.anthropic.com"))
        }
    };
    if defers { Definitions::Names } else { Definitions::WHOLE }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_is_known_by_the_first_words_of_its_name() {
        for (name, reader) in [
            ("claude-code", Reader::Structured),
            ("claude-ai", Reader::Text),
            ("Visual Studio Code - Insiders", Reader::Structured),
            ("Code - OSS", Reader::Structured),
            ("@cline/core", Reader::Text),
            ("Roo Code", Reader::Text),
            ("JetBrains-IU-copilot-intellij", Reader::Text),
            ("copilot-cli", Reader::Both),
            ("zeddy-exporter", Reader::Unknown),
            ("mcp", Reader::Unknown),
            ("", Reader::Unknown),
        ] {
            assert_eq!(traits(name).0, reader, "{name}");
        }
    }
}
