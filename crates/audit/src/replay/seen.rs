//! What one of Claude Code's models would have had. The hook reads that from the transcript for each call, which would
//! be too slow here, and would find the results as they were without ShadowShield.

use jiff::Timestamp;
use parking_lot::Mutex;
use shadowshield_adapters::hooks::claude_code::{LONGEST_PAUSE, SHRINKING_TOKENS};
use shadowshield_engine::{Context, Exchange, Host, Transcript};

#[derive(Debug)]
pub struct Seen {
    name: String,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    context: Context,
    last_request_tokens: u64,
}

impl Seen {
    pub fn new(name: String) -> Self {
        Self { name, state: Mutex::default() }
    }

    /// Notes the time of a line.
    pub fn tick(&self, now: Timestamp) {
        let context = &mut self.state.lock().context;
        if context.as_of.is_some_and(|then| now.duration_since(then) > LONGEST_PAUSE) {
            *context = Context::default();
        }
        context.as_of = Some(now);
    }

    /// Notes the size of a request. One that is smaller than the last has lost something.
    pub fn request(&self, tokens: u64) {
        let mut state = self.state.lock();
        if state.last_request_tokens > tokens + SHRINKING_TOKENS {
            state.context = Context::default();
        }
        state.last_request_tokens = tokens;
    }

    pub fn pass(&self, tokens: usize) {
        self.state.lock().context.pass(tokens);
    }

    pub fn push(&self, exchange: Exchange) {
        self.state.lock().context.push(exchange);
    }

    pub fn clear(&self) {
        *self.state.lock() = State::default();
    }
}

impl Transcript for Seen {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn context(&self, _: &dyn Host, _: Option<&str>, _: Timestamp) -> Context {
        self.state.lock().context.clone()
    }
}
