//! What Claude Code's hooks tell a proxy: which conversation a call belongs to.
//!
//! Each call under way has a small file, named after its tool-use id. A session's context has a generation, which is
//! part of the conversation's id, so that an emptied context is simply a new conversation.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use crate::Home;
use crate::home::file_name;

const FOLDER: &str = "conversations";
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

fn path(home: &Home, key: &str, extension: &str) -> PathBuf {
    home.path().join(FOLDER).join(file_name(key)).with_extension(extension)
}

/// Notes, before a call, who makes it.
pub(crate) fn announce(home: &Home, tool_use: &str, session: &str, speaker: &str) -> io::Result<()> {
    home.subfolder(FOLDER)?;
    let generation = fs::read_to_string(path(home, session, "context")).or_else(|_| empty_context(home, session))?;
    fs::write(path(home, tool_use, "call"), file_name(&format!("{session}\n{speaker}\n{generation}")))
}

/// The conversation of an announced call. It also tells the hook that a proxy has the call.
pub(crate) fn claim(home: &Home, tool_use: &str) -> Option<String> {
    let claimed = path(home, tool_use, "claimed");
    // A call that is retried with the user's input has been claimed before.
    let _ = fs::rename(path(home, tool_use, "call"), &claimed);
    fs::read_to_string(claimed).ok().filter(|id| !id.is_empty())
}

/// Forgets a finished call, and returns whether a proxy had it.
pub(crate) fn finish(home: &Home, tool_use: &str) -> bool {
    let _ = fs::remove_file(path(home, tool_use, "call"));
    fs::remove_file(path(home, tool_use, "claimed")).is_ok()
}

/// Starts a new generation of the session's context, and returns it.
pub(crate) fn empty_context(home: &Home, session: &str) -> io::Result<String> {
    home.subfolder(FOLDER)?;
    let generation = fastrand::u128(..).to_string();
    fs::write(path(home, session, "context"), &generation)?;
    Ok(generation)
}

/// Removes what old sessions and denied calls left behind.
pub(crate) fn sweep(home: &Home) {
    for file in fs::read_dir(home.path().join(FOLDER)).into_iter().flatten().flatten() {
        let age = file.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            let _ = fs::remove_file(file.path());
        }
    }
}
