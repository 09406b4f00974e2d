//! What each client shows its model, and how much of it. Entry points differ in nothing else.

use shadowshield_core::compress::{Format, Kind};
use shadowshield_core::marker::EXPAND_TOOL;
use shadowshield_core::tokens;

/// How much of a result the client lets through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cap {
    /// In UTF-16 units, as clients measure.
    pub chars: usize,
    pub tokens: usize,
    /// Set where a longer result goes to a file: the characters of it that the model gets as a preview.
    pub preview: Option<usize>,
}

impl Cap {
    /// Far beyond any message, and small enough to calculate with.
    const UNLIMITED: usize = 1 << 30;
    pub const NONE: Self = Self::chars(Self::UNLIMITED);

    pub const fn chars(chars: usize) -> Self {
        Self { chars, tokens: Self::UNLIMITED, preview: None }
    }

    /// Claude Code's way with a result of over `chars` characters.
    pub const fn spills_past(chars: usize) -> Self {
        Self { preview: Some(2000), ..Self::chars(chars) }
    }

    /// The start of `text` that is within the cap on characters.
    pub(crate) fn head(self, text: &str) -> &str {
        if text.len() <= self.chars {
            return text;
        }
        let mut units = 0;
        let past = text.char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > self.chars
        });
        past.map_or(text, |(end, _)| &text[..end])
    }

    pub(crate) fn admits(self, text: &str) -> bool {
        self.head(text).len() == text.len() && !tokens::exceeds(text, self.tokens)
    }

    /// Whether the client would save `text` to a file.
    pub(crate) fn spills(self, text: &str) -> bool {
        self.preview.is_some() && !self.admits(text)
    }

    /// The tokens of `text` that reach the model.
    pub fn count(self, text: &str) -> u64 {
        let shown = self.preview.filter(|_| !self.admits(text)).map_or(self, Self::chars);
        tokens::count(shown.head(text)).min(self.tokens) as u64
    }
}

/// Who reads a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// A model, which gets the text.
    Text,
    /// A model, which gets `structuredContent` in place of the text where there are both.
    Structured,
    /// A script that a model wrote.
    Script,
    /// Whatever reads a command's standard output.
    Pipe,
    /// A client of unknown name, which may be a program.
    Unknown,
}

/// How a client takes results.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub reader: Reader,
    pub cap: Cap,
    /// The tool or command that a marker names as the way to the original.
    pub way_back: &'static str,
}

impl Profile {
    pub const CLAUDE_CODE: &str = "claude-code";

    /// By `clientInfo.name`.
    pub fn of(client: &str) -> Self {
        let name = client.to_ascii_lowercase();
        let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let (reader, cap) = match () {
            () if is(&[Self::CLAUDE_CODE]) => (Reader::Structured, Cap::spills_past(50_000)),
            () if is(&["visual studio code", "vscode", "code - oss"]) => (Reader::Structured, Cap::NONE),
            () if is(&["codex"]) => (Reader::Script, Cap { tokens: 10_000, ..Cap::NONE }),
            () if is(&["gemini-cli"]) => (Reader::Text, Cap::chars(40_000)),
            () if is(&["cline", "@cline/"]) => (Reader::Text, Cap::chars(8_000)),
            () if is(&["claude", "cursor", "windsurf", "devin", "zed"]) => (Reader::Text, Cap::NONE),
            () => (Reader::Unknown, Cap::NONE),
        };
        Self { reader, cap, way_back: EXPAND_TOOL }
    }

    /// How JSON is written unless the settings say.
    pub(crate) fn format(self) -> Format {
        match self.reader {
            Reader::Script => Format::Minified,
            Reader::Unknown => Format::Json,
            Reader::Text | Reader::Structured | Reader::Pipe => Format::Compact,
        }
    }

    /// Whether this format may be rewritten. Where a program may parse it, only what is meant for eyes is.
    pub(crate) fn allows(self, kind: Kind) -> bool {
        match self.reader {
            Reader::Script => matches!(kind, Kind::Json | Kind::Snapshot | Kind::Log),
            Reader::Pipe => kind != Kind::Json,
            Reader::Text | Reader::Structured | Reader::Unknown => true,
        }
    }
}
