//! Keeps a shortened text from being written over real data.

use std::fmt;

use shadowshield_core::{Handle, marker};

use crate::arguments::{has_word, strings};
use crate::{Access, Call, Engine};

const MOST_MARKS_LOOKED_UP: usize = 1000;

const READING: &[&str] =
    &["get", "list", "read", "search", "find", "fetch", "query", "grep", "lookup", "view", "show", "describe", "count"];
const WRITING: &[&str] = &[
    "write", "create", "update", "edit", "set", "put", "post", "add", "insert", "upsert", "save", "send", "replace",
    "append", "patch", "push", "upload", "merge",
];

/// Why a call must not be made, worded for the model.
#[derive(Clone, Copy, Debug)]
pub struct Refusal {
    handle: Handle,
    way_back: &'static str,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "shadowshield: this call was not made. Its arguments hold a marker or cut mark from a shortened result, \
             so it would write incomplete text. Get the original with {} {}, and use that.",
            self.way_back, self.handle
        )
    }
}

impl Engine {
    /// The refusal of a call that may write a mark which was issued from this data folder.
    pub fn refusal(&self, call: &Call) -> Option<Refusal> {
        let Call { origin, arguments, access, profile, .. } = call;
        if *access == Access::ReadOnly || origin.tool.starts_with("shadowshield_") {
            return None;
        }
        // An edit's old text is what it replaces, and is how a stray mark gets removed.
        let written = strings(arguments).into_iter().filter(|(key, _)| !has_word(key, &["old"]));
        let mut marks = written.flat_map(|(_, text)| marker::handles_in(text)).take(MOST_MARKS_LOOKED_UP);
        let handle = marks.find(|handle| self.or_warn(self.store.issued(*handle)).unwrap_or(true))?;
        let is_exempt = only_reads(call) || self.host().is_paused(&origin.server);
        (!is_exempt).then_some(Refusal { handle, way_back: profile.way_back })
    }
}

/// Where annotations are out of sight, the name has to say. A query may still write.
fn only_reads(Call { origin, arguments, access, .. }: &Call) -> bool {
    let changes = |(_, text): (&str, &str)| {
        let first_word = text.split_whitespace().next().unwrap_or_default();
        has_word(first_word, WRITING) || has_word(first_word, &["mutation", "with"])
    };
    let query_writes = has_word(&origin.tool, &["query"]) && strings(arguments).into_iter().any(changes);
    *access == Access::Unknown && has_word(&origin.tool, READING) && !has_word(&origin.tool, WRITING) && !query_writes
}
