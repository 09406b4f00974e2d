//! One agent of a conversation, and what its model would have had. Claude Code's hook reads that from the transcript
//! for each call, which would be too slow here, and would find the results as they were without ShadowShield.

use jiff::Timestamp;
use shadowshield_adapters::hooks::claude_code::{has_shrunk, is_long_pause};
use shadowshield_engine::{Context, Host, Transcript};

use crate::transcript::Key;

/// The main agent or a subagent, as its client would describe it to ShadowShield.
#[derive(Clone, Debug, Default)]
pub struct Speaker {
    pub subagent: Option<Key>,
    pub resets: u64,
    pub prompts: u64,
    pub now: Timestamp,
    pub seen: Context,
    last_request_tokens: u64,
}

impl Speaker {
    /// Says when its next records were written.
    pub fn tick(&mut self, now: Timestamp) {
        if self.seen.as_of.is_some_and(|then| is_long_pause(then, now)) {
            self.seen = Context::default();
        }
        (self.now, self.seen.as_of) = (now, Some(now));
    }

    /// Notes the size of a request.
    pub fn request(&mut self, tokens: u64) {
        if has_shrunk(self.last_request_tokens, tokens) {
            self.seen = Context::default();
        }
        self.last_request_tokens = tokens;
    }

    pub fn reset(&mut self) {
        self.resets += 1;
        (self.seen, self.last_request_tokens) = Default::default();
    }
}

impl Transcript for Speaker {
    fn name(&self) -> String {
        format!("{:?}", self.subagent)
    }

    fn context(&self, _: &dyn Host, _: Option<&str>, _: Timestamp) -> Context {
        self.seen.clone()
    }
}
