//! The savings log, its totals and the dashboard's data.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Event {
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub project: String,
    pub client: String,
    /// For a retrieval, the server and tool whose result was fetched.
    pub server: String,
    pub tool: String,
    pub mechanism: Mechanism,
    /// For a retrieval, the mechanism that it is charged to.
    pub charged_to: Option<Mechanism>,
    /// What was done or why nothing was, in a few fixed words: "json", "reference", "file contents".
    pub reason: String,
    /// Tokens that the client would have shown its model, up to its cap.
    pub before: u64,
    /// Tokens that it was sent instead, marker included.
    pub after: u64,
    /// Shortened on request, as opposed to kept out of a context.
    pub requested: bool,
    pub handle: Option<String>,
}

pub struct Ledger {
    _folder: PathBuf,
}

impl Ledger {
    /// The ledger in a data folder. Nothing is opened yet.
    pub fn at(folder: &Path) -> Self {
        Self { _folder: folder.to_owned() }
    }

    /// Adds events to the log.
    pub fn append(&self, _events: &[Event]) -> io::Result<()> {
        Ok(())
    }

    /// Brings the totals, the dashboard and its data up to date with the log.
    pub fn publish(&self) -> io::Result<()> {
        Ok(())
    }
}
