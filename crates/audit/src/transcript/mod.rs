//! The clients' transcripts as one kind of [`Record`]. A [`Reader`] takes lines, and touches no file or clock.

mod claude_code;
mod codex;
mod copilot;
mod gemini;
pub(crate) mod json;

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;
use json::Object;
use shadowshield_install::CLIENTS;
use strum::{IntoStaticStr, VariantArray};

use crate::Usage;

/// A program that keeps transcripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Client {
    ClaudeCode,
    Codex,
    Gemini,
    Copilot,
}

impl Client {
    /// What `install --client` takes. The names that the client gives itself start with it.
    pub fn id(self) -> &'static str {
        self.into()
    }

    pub fn name(self) -> &'static str {
        self.installable().name
    }

    /// The same client as `install` knows it.
    pub fn installable(self) -> &'static shadowshield_install::Client {
        CLIENTS.iter().find(|known| known.id == self.id()).expect("install knows each of these")
    }

    /// The client that writes lines like this one.
    fn of(line: &Object) -> Option<Self> {
        let kind = line.word("type");
        if line.has("projectHash") || kind == "gemini" {
            Some(Self::Gemini)
        } else if kind.is_empty() {
            None
        } else if line.has("payload") {
            Some(Self::Codex)
        } else if line.has("data") && kind.contains('.') {
            Some(Self::Copilot)
        } else {
            (line.has("sessionId") || claude_code::knows(kind)).then_some(Self::ClaudeCode)
        }
    }

    fn format(self) -> Box<dyn Format> {
        match self {
            Self::ClaudeCode => Box::<claude_code::ClaudeCode>::default(),
            Self::Codex => Box::<codex::Codex>::default(),
            Self::Gemini => Box::<gemini::Gemini>::default(),
            Self::Copilot => Box::<copilot::Copilot>::default(),
        }
    }
}

/// Tells one request or result from all others. Resumed and forked conversations repeat them under the same key.
pub type Key = u64;

pub fn key(parts: impl Hash) -> Key {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// A tool's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tool {
    /// The MCP server. `None` for one of the client's own tools.
    pub server: Option<String>,
    pub name: String,
}

impl Tool {
    /// Reads `mcp__SERVER__TOOL`, and any other name as a built-in tool's.
    fn from_qualified(name: &str) -> Self {
        match name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
            Some((server, name)) => Self { server: Some(server.into()), name: name.into() },
            None => Self { server: None, name: name.into() },
        }
    }

    pub fn qualified(&self) -> String {
        self.server.as_ref().map_or_else(|| self.name.clone(), |server| format!("mcp__{server}__{}", self.name))
    }
}

/// Something in the starting context that a user can change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Preamble {
    /// A file such as `CLAUDE.md`, by its path.
    Instructions(String),
    /// The definitions of a server's tools, by its name.
    Tools(String),
}

/// One thing that happened in a conversation.
#[derive(Debug, PartialEq)]
pub enum Record<'a> {
    /// The working folder.
    Folder(Cow<'a, str>),
    /// This text is part of the starting context.
    Preamble(Preamble, Cow<'a, str>),
    /// Text that the client adds by itself, such as its system prompt.
    System(Cow<'a, str>),
    /// The user, or a subagent's parent, said this.
    Prompt(Cow<'a, str>),
    /// The model began an answer whose usage follows its results. They were not part of its request.
    AnswerBegan,
    /// A request to the model. A later record with the same key may give larger counts.
    Request { key: Key, model: Cow<'a, str>, usage: Usage },
    /// The least that the last request's answer adds to the context, for usage that was written before it ended.
    Answer { bytes: usize },
    /// Text that is no call and no result, and only puts those further back.
    Prose { bytes: usize },
    /// What the requests since the last such record used together, where their own records lack the input.
    Totals { key: Key, model: Cow<'a, str>, usage: Usage },
    /// The model called a tool. `arguments` is JSON, or a script.
    Call { id: Key, tool: Tool, arguments: Cow<'a, str> },
    /// A script called this server, and the model may never have seen the result.
    ServerUsed(Cow<'a, str>),
    /// What the model was shown for a call.
    Result(ToolResult<'a>),
    /// The context was compacted, cleared or rewound.
    Reset,
}

impl<'a> Record<'a> {
    /// A result of which the transcript has only the text.
    fn result(key: Key, call: Key, text: Cow<'a, str>, failed: bool) -> Self {
        Self::Result(ToolResult { key, call, text, failed, response: "" })
    }
}

/// What came back from a call.
#[derive(Debug, Default, PartialEq)]
pub struct ToolResult<'a> {
    pub key: Key,
    /// The `id` of its [`Record::Call`].
    pub call: Key,
    pub text: Cow<'a, str>,
    pub failed: bool,
    /// The same in the shape that the client's hooks get, as JSON. Empty where the transcript lacks it.
    pub response: &'a str,
}

/// What one line holds.
#[derive(Debug, Default, PartialEq)]
pub struct Line<'a> {
    pub time: Option<Timestamp>,
    /// The subagent, in a file that it shares with its parent.
    pub agent: Option<Key>,
    pub records: Vec<Record<'a>>,
}

/// Why a line was skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// It is not a whole JSON object.
    Torn,
    UnknownType,
}

/// One client's way of writing. Adding a client is a module with one of these, and its lines in [`Client`].
trait Format {
    fn read<'a>(&mut self, line: &Object<'a>, out: &mut Line<'a>) -> Result<(), Unreadable>;
}

/// Reads one transcript, and finds out from its lines whose it is.
#[derive(Default)]
pub struct Reader(Option<(Client, Box<dyn Format>)>);

impl Reader {
    pub fn read<'a>(&mut self, line: &'a str) -> Result<(Client, Line<'a>), Unreadable> {
        let object = Object::parse(line.trim_start_matches('\u{feff}')).ok_or(Unreadable::Torn)?;
        if self.0.is_none() {
            self.0 = Client::of(&object).map(|client| (client, client.format()));
        }
        let (client, format) = self.0.as_mut().ok_or(Unreadable::UnknownType)?;
        let mut line = Line { time: object.get("timestamp").time(), ..Line::default() };
        format.read(&object, &mut line)?;
        Ok((*client, line))
    }
}

/// The lines of a transcript that is one JSON document, as Gemini CLI's once were.
pub fn document_lines(document: &str) -> Vec<&str> {
    let document = document.trim_start_matches('\u{feff}');
    let messages = Object::parse(document).unwrap_or_default().get("messages").items();
    [document].into_iter().chain(messages.map(json::Json::source)).collect()
}

/// `from_utf8_lossy`, which by itself is several times slower on text that is valid.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
}

/// `Ok` if `kind` is among the space-separated `kinds`, which are known to hold nothing for the bill.
fn ignore(kind: &str, kinds: &str) -> Result<(), Unreadable> {
    kinds.split_ascii_whitespace().any(|known| known == kind).then_some(()).ok_or(Unreadable::UnknownType)
}
