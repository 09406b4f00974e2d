//! Clients' hooks. They replace results and refuse to write shortened text; they never change a command or allow one.

pub mod claude_code;
pub(crate) mod handoff;

use jiff::Timestamp;
use shadowshield_core::json::Value;
use shadowshield_engine::Engine;

/// Takes a hook's input, and returns its output if there is any.
pub type Adapter = fn(&Hook, &Value) -> Option<Value>;

/// Each client's adapter, by the argument of the `hook` command.
pub const CLIENTS: &[(&str, Adapter)] = &[("claude-code", claude_code::answer)];

/// One run of a hook.
pub struct Hook<'a> {
    pub engine: &'a Engine,
    pub now: Timestamp,
    /// The way to an original for a reader who has a shell, but perhaps none of ShadowShield's tools.
    pub expand_command: &'static str,
}
