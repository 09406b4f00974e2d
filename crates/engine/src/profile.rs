//! What each client shows its model, and how much of it.

use shadowshield_core::compress::Kind;
use shadowshield_core::tokens;

/// How much of a result the client lets through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cap {
    /// In UTF-16 units, as clients measure.
    pub chars: usize,
    pub tokens: usize,
}

impl Cap {
    /// Far beyond any message, and small enough to calculate with.
    const UNLIMITED: usize = 1 << 30;
    pub const NONE: Self = Self::chars(Self::UNLIMITED);

    pub const fn chars(chars: usize) -> Self {
        Self { chars, tokens: Self::UNLIMITED }
    }

    /// The start of `text` that is within the cap on characters.
    pub fn head(self, text: &str) -> &str {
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

    pub fn admits(self, text: &str) -> bool {
        self.head(text).len() == text.len() && !tokens::exceeds(text, self.tokens)
    }

    /// The tokens of `text` that can reach the model.
    pub fn count(self, text: &str) -> u64 {
        tokens::count(self.head(text)).min(self.tokens) as u64
    }
}

/// Who reads a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reader {
    /// A model, which gets the text.
    Text,
    /// A model, which gets `structuredContent` in place of the text where there are both.
    Structured,
    /// A script that a model wrote.
    Script,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Profile {
    pub reader: Reader,
    pub cap: Cap,
}

impl Profile {
    pub const CLAUDE_CODE: &str = "claude-code";

    /// By `clientInfo.name`.
    pub fn of(client: &str) -> Self {
        let name = client.to_ascii_lowercase();
        let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let (reader, cap) = match () {
            () if is(&[Self::CLAUDE_CODE]) => (Reader::Structured, Cap::chars(50_000)),
            () if is(&["visual studio code", "vscode", "code - oss"]) => (Reader::Structured, Cap::NONE),
            () if is(&["codex"]) => (Reader::Script, Cap { tokens: 10_000, ..Cap::NONE }),
            () if is(&["gemini-cli"]) => (Reader::Text, Cap::chars(40_000)),
            () if is(&["cline", "@cline/"]) => (Reader::Text, Cap::chars(8_000)),
            () if is(&["claude", "cursor", "windsurf", "devin", "zed"]) => (Reader::Text, Cap::NONE),
            () => (Reader::Unknown, Cap::NONE),
        };
        Self { reader, cap }
    }

    /// A script may parse pages and listings, so only what is meant for eyes is rewritten for it.
    pub fn kinds(self) -> &'static [Kind] {
        if self.reader == Reader::Script { &[Kind::Json, Kind::Snapshot, Kind::Log] } else { Kind::ALL }
    }
}
