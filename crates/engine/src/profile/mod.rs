//! What each client shows its model, and how much of it. Entry points differ in nothing else.

mod cap;
mod clients;

pub use cap::Cap;
use shadowshield_core::compress::{Format, Kind};
use shadowshield_core::json::Value;
use shadowshield_core::marker::EXPAND_TOOL;

/// Who reads a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// A model, which gets the text.
    Text,
    /// A model, which gets `structuredContent` in place of the text, except in an error.
    Structured,
    /// The same, in errors too, and its client does not hold a result to the tool's `outputSchema`.
    StructuredUnchecked,
    /// A model, which gets the text and then `structuredContent`.
    Both,
    /// A script that a model wrote. It may parse either part, and is taken to print the whole result.
    Script,
    /// Whatever reads a command's standard output.
    Pipe,
    /// A client of unknown name, which may be a program.
    Unknown,
}

/// What a model is sent of the tools' definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definitions {
    /// Nothing until it searches for a tool, or there may be no model.
    Unseen,
    /// The names, and the whole of a tool that asks for it with `anthropic/alwaysLoad`.
    Names,
    /// Name, description and input schema, with what the client puts round each.
    Whole { extra_tokens: u64 },
}

impl Definitions {
    const WHOLE: Self = Self::Whole { extra_tokens: 6 };
}

/// How a client takes results.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub reader: Reader,
    pub cap: Cap,
    pub definitions: Definitions,
    /// The tool or command that a marker names as the way to the original.
    pub way_back: &'static str,
}

impl Profile {
    pub const CLAUDE_CODE: &str = "claude-code";
    pub const COPILOT_CLI: &str = "copilot-cli";
    pub const OPENCODE: &str = "opencode";

    /// By `clientInfo.name`.
    pub fn of(client: &str) -> Self {
        let (reader, cap, definitions) = clients::traits(client);
        Self { reader, cap, definitions, way_back: EXPAND_TOOL }
    }

    /// The profile for the call with this `_meta`. In Codex a model may call a tool itself, and not from a script.
    pub fn for_call(self, meta: &Value) -> Self {
        if self.reader != Reader::Script || meta.text("callId").is_none_or(|id| id.starts_with("exec-")) {
            return self;
        }
        // Of the models that write no scripts, Codex lets only this one search for tools.
        let model = meta.pointer("/x-codex-turn-metadata/model").and_then(Value::as_str);
        let searches = model.is_some_and(|model| model.starts_with("gpt-5.5"));
        let definitions = if searches { Definitions::Unseen } else { Definitions::WHOLE };
        Self { reader: Reader::StructuredUnchecked, cap: Cap::CODEX_CALL, definitions, ..self }
    }

    /// Whether a client may show MCP Apps. Some do without saying so, which those in a terminal cannot.
    pub fn may_show_apps(client: &str, capabilities: &Value) -> bool {
        const IN_A_TERMINAL: [&str; 4] =
            [Profile::CLAUDE_CODE, Profile::COPILOT_CLI, Profile::OPENCODE, "gemini-cli-mcp-client"];
        !IN_A_TERMINAL.contains(&client) || capabilities.pointer("/extensions/io.modelcontextprotocol~1ui").is_some()
    }

    /// Whether tools are listed without `outputSchema`, so that their results may go as text alone.
    pub fn drops_output_schemas(self) -> bool {
        matches!(self.reader, Reader::Structured | Reader::Both)
    }

    /// How JSON is written unless the settings say.
    pub(crate) fn format(self) -> Format {
        match self.reader {
            Reader::Script => Format::Minified,
            Reader::Unknown => Format::Json,
            _ => Format::Compact,
        }
    }

    /// Whether this format may be rewritten. Where a program may parse it, only what is meant for eyes is.
    pub(crate) fn allows(self, kind: Kind) -> bool {
        match self.reader {
            Reader::Script => matches!(kind, Kind::Json | Kind::Snapshot | Kind::Log),
            Reader::Pipe => kind != Kind::Json,
            _ => true,
        }
    }
}
