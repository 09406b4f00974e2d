//! Answers that may stand in for a call to the server.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use shadowshield_core::json::Value;
use shadowshield_core::{Fingerprint, digest, fingerprint};

use super::age_within;
use crate::arguments::{has_word, names_path};
use crate::{Call, Host, Rules, Stamp};

const MAX_ANSWERS: usize = 256;
const MAX_BYTES: usize = 8 << 20;

/// Words that suggest a result which changes by itself, wherever they stand.
const LIVE: &[&str] = &[
    "status",
    "statuses",
    "conclusion",
    "progress",
    "wait",
    "waiting",
    "log",
    "logs",
    "snapshot",
    "snapshots",
    "pending",
    "queued",
    "running",
];
/// Too common in results to mean anything there, but telling in a tool's name or arguments.
const LIVE_IN_CALL: &[&str] = &[
    "poll",
    "watch",
    "tail",
    "state",
    "current",
    "now",
    "time",
    "latest",
    "live",
    "health",
    "metrics",
    "queue",
    "job",
    "jobs",
    "run",
    "runs",
    "check",
    "checks",
    "build",
    "pipeline",
    "deployment",
    "events",
    "messages",
    "notifications",
    "browser",
    "console",
    "screenshot",
    "output",
    "random",
];

/// An earlier answer to a call.
#[derive(Debug)]
pub struct Replay {
    /// As the adapter [serialized](crate::ToolOutput::serialize) it.
    pub output: String,
    /// When the call went out, and the latest write before that.
    pub(crate) asked: (Timestamp, Stamp),
    /// The file that holds exactly the text, with the text's length and digest.
    pub(crate) file: Option<(PathBuf, usize, u128)>,
}

/// How far an answer is known to be current.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Freshness {
    FromServer,
    /// Replayed, and compared with the file that it came from.
    Verified,
    /// Replayed, and this old.
    Aged(Duration),
}

impl Replay {
    /// Whether a read-only call with no file to check is one that the user has chosen to skip.
    pub(crate) fn suits(tool: &str, arguments: &Value, text: &str, took: Duration, rules: &Rules) -> bool {
        let is_live = |call: &str| has_word(call, LIVE) || has_word(call, LIVE_IN_CALL);
        rules.slow_call_ms.is_some_and(|slow| took >= Duration::from_millis(slow.into()))
            && !names_path(arguments)
            && !is_live(tool)
            && !is_live(&arguments.to_string())
            && !has_word(text, LIVE)
    }

    /// `None` if it may not be used now. A file's bytes are compared, since an edit can keep both size and time.
    pub(crate) fn freshness(&self, host: &dyn Host, stamp: Stamp, rules: &Rules, now: Timestamp) -> Option<Freshness> {
        let age = age_within(self.asked.0, now, rules.replay_seconds).filter(|_| stamp == self.asked.1)?;
        let Some((path, length, expected)) = &self.file else { return Some(Freshness::Aged(age)) };
        let text = host.read(path, &|size| size == *length)?;
        (digest(text.as_bytes()) == *expected).then_some(Freshness::Verified)
    }
}

/// The oldest comes first. Each belongs to one connection, since another may be another user's.
#[derive(Default)]
pub(crate) struct Replays(VecDeque<((u128, Fingerprint), Replay)>);

impl Replays {
    /// Each answer is replayed once at most, so that asking again reaches the server.
    pub fn take(&mut self, call: &Call) -> Option<Replay> {
        let key = key(call).filter(|_| !self.0.is_empty())?;
        Some(self.0.remove(self.0.iter().position(|(other, _)| *other == key)?)?.1)
    }

    pub fn put(&mut self, call: &Call, replay: Replay) {
        self.take(call);
        self.0.extend(key(call).zip(Some(replay)));
        while self.0.len() > MAX_ANSWERS || self.0.iter().map(|(_, it)| it.output.len()).sum::<usize>() > MAX_BYTES {
            self.0.pop_front();
        }
    }
}

fn key(call: &Call) -> Option<(u128, Fingerprint)> {
    Some((call.connection?.id, fingerprint(&call.origin.server, &call.origin.tool, &call.arguments)))
}
