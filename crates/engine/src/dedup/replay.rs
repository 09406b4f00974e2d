//! Answers that may stand in for a call to the server.

use std::collections::VecDeque;
use std::path::PathBuf;

use shadowshield_core::Fingerprint;
use shadowshield_core::json::Value;

use super::age_within;
use crate::Rules;
use crate::arguments::{has_word, holds, names_path};
use crate::writes::Stamp;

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

#[derive(Debug)]
pub(crate) struct Replay {
    pub call: Fingerprint,
    pub result: Value,
    pub text: String,
    /// When the call went out, and the latest write before that.
    pub asked: (u64, Stamp),
    /// The file that holds exactly the text. With one, the replay is checked; without, it states its age.
    pub file: Option<PathBuf>,
}

impl Replay {
    /// Whether a read-only call with no file to check is worth skipping and safe to skip.
    pub fn suits(tool: &str, arguments: &Value, text: &str, took_ms: u64, rules: &Rules) -> bool {
        let is_live = |call: &str| has_word(call, LIVE) || has_word(call, LIVE_IN_CALL);
        took_ms >= u64::from(rules.slow_call_ms)
            && !names_path(arguments)
            && !is_live(tool)
            && !is_live(&arguments.to_string())
            && !has_word(text, LIVE)
    }

    /// The answer's age, if it may be used now.
    pub fn age(&self, stamp: Stamp, rules: &Rules, now: u64) -> Option<u64> {
        let age = age_within(self.asked.0, now, rules.replay_seconds).filter(|_| stamp == self.asked.1)?;
        self.file.as_ref().is_none_or(|file| holds(file, &self.text)).then_some(age)
    }
}

/// The oldest comes first.
#[derive(Default)]
pub(crate) struct Replays(VecDeque<Replay>);

impl Replays {
    /// Each answer is replayed once at most, so that asking again reaches the server.
    pub fn take(&mut self, call: Fingerprint) -> Option<Replay> {
        self.0.remove(self.0.iter().position(|replay| replay.call == call)?)
    }

    pub fn put(&mut self, replay: Replay) {
        self.take(replay.call);
        self.0.push_back(replay);
        while self.0.len() > MAX_ANSWERS || self.0.iter().map(|replay| replay.text.len()).sum::<usize>() > MAX_BYTES {
            self.0.pop_front();
        }
    }
}
