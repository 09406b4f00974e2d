//! How much of a result a client shows, and what its model gets of a longer one.

use shadowshield_core::tokens;

/// Far beyond any message, and small enough to calculate with.
const UNLIMITED: usize = 1 << 30;
/// What a client says of a result that it has saved to a file, with a path of usual length.
const NOTICE_TOKENS: usize = 95;
/// The same where Claude Code withholds the whole result, and tells its model how to read the file.
const INSTRUCTIONS_TOKENS: usize = 370;

/// How much of a result the client lets through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cap {
    /// In UTF-16 units, unless the client counts bytes.
    pub chars: usize,
    pub tokens: usize,
    counts_bytes: bool,
    lines: usize,
    excess: Excess,
}

/// What the model gets of a result that is over the cap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Excess {
    /// As much as fits, of which `head_percent` is from the start and the rest from the end.
    Cut { head_percent: usize },
    /// The same, and a notice of the file that holds it all.
    CutAndSaved { head_percent: usize },
    /// The whole lines that fit, from the start, and a notice.
    FirstLinesAndSaved,
    /// A notice and the first `chars` characters. Past `withheld_past` characters, only instructions.
    Preview { chars: usize, withheld_past: usize },
}

impl Cap {
    pub const NONE: Self = Self::chars(UNLIMITED);

    /// Claude Code withholds a result past 25,000 of its model's tokens, taken here as four characters each.
    pub(super) const CLAUDE_CODE: Self =
        Self { excess: Excess::Preview { chars: 2000, withheld_past: 100_000 }, ..Self::chars(50_000) };
    /// Codex speaks of 10,000 tokens, and counts four bytes as one.
    pub(super) const CODEX_SCRIPT: Self = Self { excess: Excess::Cut { head_percent: 50 }, ..Self::bytes(40_000) };
    pub(super) const CODEX_CALL: Self = Self { chars: 48_000, ..Self::CODEX_SCRIPT };
    pub(super) const GEMINI_CLI: Self =
        Self { excess: Excess::CutAndSaved { head_percent: 20 }, ..Self::chars(40_000) };
    pub const COPILOT_CLI: Self =
        Self { excess: Excess::Preview { chars: 500, withheld_past: UNLIMITED }, ..Self::bytes(20_480) };
    pub(super) const OPENCODE: Self = Self { lines: 2000, excess: Excess::FirstLinesAndSaved, ..Self::bytes(51_200) };

    /// The start of a longer result is shown.
    pub const fn chars(chars: usize) -> Self {
        let excess = Excess::Cut { head_percent: 100 };
        Self { chars, tokens: UNLIMITED, counts_bytes: false, lines: UNLIMITED, excess }
    }

    const fn bytes(bytes: usize) -> Self {
        Self { counts_bytes: true, ..Self::chars(bytes) }
    }

    /// Claude Code's way with its own tools' results of over `chars` characters.
    pub const fn spills_past(chars: usize) -> Self {
        Self { excess: Excess::Preview { chars: 2000, withheld_past: UNLIMITED }, ..Self::chars(chars) }
    }

    /// OpenCode's way with a command's long output, of which it shows the last `bytes`.
    pub const fn opencode_tail(bytes: usize) -> Self {
        Self { excess: Excess::CutAndSaved { head_percent: 0 }, ..Self::bytes(bytes) }
    }

    /// The cap of a client that was seen to cut a result of this length, since users can lower it.
    pub fn below(self, length: usize) -> Self {
        Self { chars: self.chars.min(length.saturating_sub(1)), ..self }
    }

    pub(crate) const fn with_tokens(self, tokens: usize) -> Self {
        Self { tokens, ..self }
    }

    /// The cap with room left for a note of a few lines and `chars` characters.
    pub(crate) fn less_note(self, chars: usize) -> Self {
        const NOTE_LINES: usize = 4;
        Self { chars: self.chars.saturating_sub(chars).max(chars), lines: self.lines - NOTE_LINES, ..self }
    }

    /// The start of `text` that is within the cap on characters and lines.
    pub(crate) fn head(self, text: &str) -> &str {
        if text.len() < self.chars.min(self.lines) {
            return text;
        }
        &text[..self.bytes_that_fit(text.chars())]
    }

    fn tail(self, text: &str) -> &str {
        &text[text.len() - self.bytes_that_fit(text.chars().rev())..]
    }

    fn bytes_that_fit(self, characters: impl Iterator<Item = char>) -> usize {
        let (mut units, mut lines) = (0, 1);
        let fitting = characters.take_while(|character| {
            units += if self.counts_bytes { character.len_utf8() } else { character.len_utf16() };
            lines += usize::from(*character == '\n');
            units <= self.chars && lines <= self.lines
        });
        fitting.map(char::len_utf8).sum()
    }

    pub(crate) fn admits(self, text: &str) -> bool {
        self.head(text).len() == text.len() && !tokens::exceeds(text, self.tokens)
    }

    /// Whether the client would show only a preview of `text`.
    pub(crate) fn spills(self, text: &str) -> bool {
        matches!(self.excess, Excess::Preview { .. }) && !self.admits(text)
    }

    /// The tokens that reach the model when the client is given `text`.
    pub fn count(self, text: &str) -> u64 {
        let head = self.head(text);
        let ends = |head_percent| {
            let start = Self { chars: self.chars / 100 * head_percent, ..self };
            let end = Self { chars: self.chars - start.chars, ..self };
            tokens::count(start.head(text)) + tokens::count(end.tail(text))
        };
        let shown = match self.excess {
            _ if head.len() == text.len() => tokens::count(text),
            Excess::Cut { head_percent } => ends(head_percent),
            Excess::CutAndSaved { head_percent } => NOTICE_TOKENS + ends(head_percent),
            Excess::FirstLinesAndSaved => NOTICE_TOKENS + tokens::count(&head[..head.rfind('\n').unwrap_or(0)]),
            Excess::Preview { withheld_past, .. } if text.len() > withheld_past => INSTRUCTIONS_TOKENS,
            Excess::Preview { chars, .. } => NOTICE_TOKENS + tokens::count(Self::chars(chars).head(text)),
        };
        shown.min(self.tokens) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_client_measures_in_its_own_unit() {
        for (cap, unit, most) in [
            (Cap::COPILOT_CLI, "é", 10_240),
            (Cap::CLAUDE_CODE, "é", 50_000),
            (Cap::CLAUDE_CODE, "😀", 25_000),
            (Cap::OPENCODE, "\na", 1999),
        ] {
            assert!(cap.admits(&unit.repeat(most)) && !cap.admits(&unit.repeat(most + 1)), "{unit}");
        }
    }

    #[test]
    fn a_long_result_counts_as_the_part_that_is_shown() {
        let (start, end) = ("word ".repeat(6000), "7 ".repeat(20_000));
        let (text, count) = (start.clone() + &end, |text: &str| tokens::count(text) as u64);
        let notice = NOTICE_TOKENS as u64;
        assert_eq!(Cap::CLAUDE_CODE.count(&text), notice + count(&start[..2000]));
        assert_eq!(Cap::CLAUDE_CODE.count(&text.repeat(2)), INSTRUCTIONS_TOKENS as u64);
        assert_eq!(Cap::GEMINI_CLI.count(&text), notice + count(&start[..8000]) + count(&end[..32_000]));
        assert_eq!(Cap::CODEX_SCRIPT.count(&text), count(&start[..20_000]) + count(&end[..20_000]));
        assert_eq!(Cap::OPENCODE.count(&text), notice, "it shows no part of a line");
    }
}
