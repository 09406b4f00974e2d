//! Keeps a shortened text from being written over real data.

use shadowshield_core::json::Value;
use shadowshield_core::marker::{self, EXPAND_TOOL};

use crate::{Engine, arguments, pause};

const MOST_MARKS_LOOKED_UP: usize = 1000;

impl Engine {
    /// Why a call that may write must not be made, if its arguments hold a mark that was issued from this data folder.
    pub(crate) fn refusal(&self, server: &str, tool: &str, arguments: &Value) -> Option<String> {
        // An edit's old text is what it replaces, and is how a stray mark gets removed.
        let written = arguments::strings(arguments).into_iter().filter(|(key, _)| !arguments::has_word(key, &["old"]));
        let mut marks = written.flat_map(|(_, text)| marker::handles_in(text)).take(MOST_MARKS_LOOKED_UP);
        let handle = marks.find(|handle| self.or_warn(self.store.issued(*handle)).unwrap_or(true))?;
        (!tool.starts_with("shadowshield_") && !pause::is_paused(self.home(), server)).then(|| {
            format!(
                "shadowshield: this call was not made. Its arguments hold a marker or cut mark from a shortened result, \
                 so it would write incomplete text. Get the original with {EXPAND_TOOL} {handle}, and use that."
            )
        })
    }
}
