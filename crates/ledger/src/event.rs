//! One call, and its line in the log.

use std::io;

use derive_more::Display;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const LINE_VERSION: u32 = 1;
/// Longer names are cut, so that lines and totals stay small.
const NAME_CHARS: usize = 256;
/// No real result is this large. Refusing such lines keeps the sums from overflowing.
const MAX_TOKENS: u64 = u32::MAX as u64;
/// The start of the year 9000, well inside what a calendar date can hold.
const MAX_TIME: Timestamp = Timestamp::constant(221_845_392_000, 0);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Mechanism {
    /// The result passed as it came.
    #[default]
    Untouched,
    Dedup,
    Compression,
    Optimization,
    /// An original was fetched again: `before` is 0 and `after` is what that cost.
    Retrieval,
}

/// One call. It holds names and counts, never arguments or content.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// It is written as milliseconds since the Unix epoch.
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub time: Timestamp,
    #[serde(default)]
    pub project: String,
    /// The project's folder in full, which tells two projects of one name apart. Empty where it is not known.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub folder: String,
    #[serde(default)]
    pub client: String,
    /// For a retrieval, the server and tool whose result was fetched.
    #[serde(default)]
    pub server: String,
    #[serde(default)]
    pub tool: String,
    pub mechanism: Mechanism,
    /// For a retrieval, the mechanism that it is charged to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charged_to: Option<Mechanism>,
    /// What was done or why nothing was, in a few fixed words: "json", "reference", "file contents".
    #[serde(default)]
    pub reason: String,
    /// Tokens that the client would have shown its model, up to its cap.
    pub before: u64,
    /// Tokens that it was sent instead, marker included.
    pub after: u64,
    /// Shortened on request, as opposed to kept out of a context.
    #[serde(default)]
    pub requested: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handle: Option<String>,
}

impl Event {
    /// The `reason` of an event that books tool definitions, added or slimmed. It is no call, and may be a loss.
    pub const TOOL_LIST: &str = "tool list";

    pub fn is_tool_list(&self) -> bool {
        self.reason == Self::TOOL_LIST
    }

    /// Negative for a retrieval.
    pub fn saved(&self) -> i64 {
        self.before as i64 - self.after as i64
    }

    pub(crate) fn write_line(&self, out: &mut Vec<u8>) -> io::Result<()> {
        #[derive(Serialize)]
        struct Line {
            v: u32,
            #[serde(flatten)]
            event: Event,
        }
        serde_json::to_writer(&mut *out, &Line { v: LINE_VERSION, event: self.clone().clipped() })?;
        out.push(b'\n');
        Ok(())
    }

    /// `None` for a line that is torn, foreign or of another version.
    pub(crate) fn from_line(line: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            v: u32,
        }
        let line = str::from_utf8(line).ok()?.trim_start_matches('\u{feff}');
        let version = serde_json::from_str::<Versioned>(line).ok()?.v;
        let event: Self = serde_json::from_str(line).ok()?;
        let plausible =
            (Timestamp::UNIX_EPOCH..=MAX_TIME).contains(&event.time) && event.before.max(event.after) <= MAX_TOKENS;
        (version == LINE_VERSION && plausible).then(|| event.clipped())
    }

    fn clipped(mut self) -> Self {
        let names = [&mut self.project, &mut self.client, &mut self.server, &mut self.tool, &mut self.reason];
        for name in names.into_iter().chain(&mut self.handle).filter(|name| name.len() > NAME_CHARS) {
            if let Some((end, _)) = name.char_indices().nth(NAME_CHARS) {
                name.truncate(end);
            }
        }
        // Folders differ at their ends.
        if let Some((start, _)) = self.folder.char_indices().nth_back(NAME_CHARS - 1) {
            self.folder.drain(..start);
        }
        self
    }
}
