//! What Claude Code's hooks and the proxies tell each other about a call, in notes named after its tool-use id.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use shadowshield_engine::{Conversation, Host, Transcript};

use super::claude_code::TranscriptFile;

const ANNOUNCED: &str = "call";
const CLAIMED: &str = "claimed";
const CONTEXT: &str = "context";

/// Who makes a call. Claude Code tells only its hooks.
#[derive(Serialize, Deserialize)]
pub(crate) struct Caller {
    pub session: String,
    pub agent: Option<String>,
    pub prompt: Option<String>,
    /// The session's, also where a subagent calls.
    pub transcript: Option<PathBuf>,
}

impl Caller {
    /// A context that was emptied is a new conversation. So is each prompt, because a rewind fires no hook: only
    /// a transcript, `known` or the client's own, lets an answer lean on what came before.
    pub fn conversation(&self, host: &dyn Host, known: Option<&Arc<dyn Transcript>>) -> Conversation {
        let (speaker, emptied) = (self.agent.as_ref().or(self.prompt.as_ref()), host.note(&self.session, CONTEXT));
        let id = format!("{:?}", (&self.session, speaker, &emptied));
        let file = |session: &PathBuf| -> Arc<dyn Transcript> {
            let of_subagent = |agent| session.with_extension("").join("subagents").join(format!("agent-{agent}.jsonl"));
            Arc::new(TranscriptFile {
                path: self.agent.as_ref().map_or_else(|| session.clone(), of_subagent),
                is_subagent: self.agent.is_some(),
                prompt: self.prompt.clone(),
                emptied: emptied.map(|time| time.parse().unwrap_or(Timestamp::MAX)),
            })
        };
        match known.cloned().or_else(|| self.transcript.as_ref().map(file)) {
            Some(transcript) => Conversation::transcribed(&id, transcript),
            None => Conversation::new(&id),
        }
    }
}

/// What the hook knows of a call, and a proxy cannot.
#[derive(Serialize, Deserialize)]
pub(crate) struct Announcement {
    pub caller: Caller,
    /// It gets the proxy's answer, and might not find what it redacts in another form or in an expanded original.
    pub has_other_hook: bool,
}

pub(super) fn announce(host: &dyn Host, tool_use: &str, announcement: &Announcement) -> io::Result<()> {
    host.set_note(tool_use, ANNOUNCED, Some(&serde_json::to_string(announcement)?))
}

/// What was announced of a call. It also tells the hook that a proxy has the call.
pub(crate) fn claim(host: &dyn Host, tool_use: &str) -> Option<Announcement> {
    let announcement = serde_json::from_str(&host.note(tool_use, ANNOUNCED)?).ok()?;
    let _ = host.set_note(tool_use, CLAIMED, Some(""));
    Some(announcement)
}

/// Forgets a finished call, and returns whether a proxy had it.
pub(super) fn finish(host: &dyn Host, tool_use: &str) -> bool {
    let was_claimed = host.note(tool_use, CLAIMED).is_some();
    for kind in [ANNOUNCED, CLAIMED] {
        let _ = host.set_note(tool_use, kind, None);
    }
    was_claimed
}

/// Says that the session's model no longer has what came before.
pub(super) fn empty_context(host: &dyn Host, session: &str, now: Timestamp) -> io::Result<()> {
    host.set_note(session, CONTEXT, Some(&now.to_string()))
}
