//! Keeps a shortened text from being written over real data.

use std::fmt;

use shadowshield_core::marker;

use crate::arguments::{has_word, strings};
use crate::content::Content;
use crate::store::IssuedMark;
use crate::{Access, Call, Engine};

const MOST_MARKS_LOOKED_UP: usize = 1000;

const READING: &[&str] =
    &["get", "list", "read", "search", "find", "fetch", "query", "grep", "lookup", "view", "show", "describe", "count"];
const WRITING: &[&str] = &[
    "write", "create", "update", "edit", "set", "put", "post", "add", "insert", "upsert", "save", "send", "replace",
    "append", "patch", "push", "upload", "merge", "modify", "mutation",
];
/// The names that edits give to the text which they take out.
const REPLACED: &[&str] = &["old", "search", "find", "needle"];

/// Why a call must not be made, worded for the model.
#[derive(Clone, Copy, Debug)]
pub struct Refusal {
    mark: IssuedMark,
    way_back: &'static str,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(
            "shadowshield: this call was not made. Its arguments hold a marker or cut mark from a shortened result, \
             so it would write incomplete text. ",
        )?;
        match self.mark.handle {
            Some(handle) => write!(formatter, "Get the original with {} {handle}, and use that.", self.way_back),
            None => formatter.write_str("Write out what the mark stands for."),
        }
    }
}

impl Engine {
    /// The refusal of a call that may write a mark which was issued from this data folder.
    pub fn refusal(&self, call: &Call) -> Option<Refusal> {
        let Call { origin, arguments, access, profile, .. } = call;
        if *access == Access::ReadOnly || origin.tool.starts_with("shadowshield_") {
            return None;
        }
        // What an edit replaces is in the file already, and is how a stray mark gets removed.
        let (old, new): (Vec<_>, Vec<_>) = strings(arguments).into_iter().partition(|(key, _)| has_word(key, REPLACED));
        let may_hold_mark = |line: &&str| ["[…", "[\\u2026", " ss:"].iter().any(|sign| line.contains(sign));
        let mark = new.iter().find_map(|(_, text)| {
            let is_patch = text.lines().any(|line| line.starts_with("@@"));
            let is_added =
                |line: &&str| !(is_patch && line.starts_with(['-', ' ']) || old.iter().any(|it| it.1.contains(line)));
            text.lines()
                .filter(may_hold_mark)
                .filter(is_added)
                .take(MOST_MARKS_LOOKED_UP)
                .find_map(|line| self.issued_mark_in(line))
        })?;
        let is_exempt = only_reads(call) || self.host().is_paused(&origin.server);
        (!is_exempt).then_some(Refusal { mark, way_back: profile.way_back })
    }

    /// While the store cannot tell, every mark counts.
    fn issued_mark_in(&self, text: &str) -> Option<IssuedMark> {
        // A script may spell a fold's dots as an escape.
        let text = &*text.replace("[\\u2026", "[…");
        let is_issued = |handle: &_| self.or_warn(self.store.issued(*handle)).unwrap_or(true);
        let fold = |mark: &str| self.or_warn(self.store.issued_fold(mark)).unwrap_or(Some(IssuedMark { handle: None }));
        // A shell command or JSON may escape the quotes in a mark.
        let unescaped = |mark: &str| mark.contains('\\').then(|| fold(&mark.replace("\\\"", "\"").replace("\\`", "`")));
        let handle = marker::handles_in(text).take(MOST_MARKS_LOOKED_UP).find(is_issued);
        handle.map(|handle| IssuedMark { handle: Some(handle) }).or_else(|| {
            marker::folds_in(text).take(MOST_MARKS_LOOKED_UP).find_map(|mark| fold(mark).or_else(|| unescaped(mark)?))
        })
    }
}

/// Where annotations are out of sight, the name has to say. A query or a request may still write.
fn only_reads(call @ Call { origin, arguments, access, .. }: &Call) -> bool {
    if let Content::Command(command) = Content::of(call) {
        return command.is_read_only();
    }
    let is_query = has_word(&origin.tool, &["query"]);
    let writes = |(key, text): (&str, &str)| (is_query || key == "method") && has_word(text, WRITING);
    let is_named_so = has_word(&origin.tool, READING) && !has_word(&origin.tool, WRITING);
    *access == Access::Unknown && is_named_so && !strings(arguments).into_iter().any(writes)
}
