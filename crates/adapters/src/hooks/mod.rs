//! Clients' hooks. They replace results and refuse to write shortened text; they never change a command or allow one.

mod built_in;
pub mod claude_code;
pub mod copilot;
pub(crate) mod handoff;
pub mod opencode;

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use shadowshield_core::json::Value;
use shadowshield_engine::{Engine, Transcript};

/// The server name that a client's own tools have in the settings and the ledger.
const BUILT_IN: &str = "built-in";
/// What an image is taken to cost.
const IMAGE_TOKENS: usize = 1600;

/// Takes a hook's input, and returns its output if there is any.
pub type Adapter = fn(&Hook, &Value) -> Option<Value>;

/// Each client's adapter, by the argument of the `hook` command.
pub const CLIENTS: &[(&str, Adapter)] =
    &[("claude-code", claude_code::answer), ("copilot", copilot::answer), ("opencode", opencode::answer)];

/// Gives the commands of the other hooks that see the result of a tool, in a project's folder.
pub type OtherHooks = fn(folder: &Path, tool: &str) -> Vec<String>;

/// One run of a hook.
pub struct Hook<'a> {
    pub engine: &'a Engine,
    pub now: Timestamp,
    /// The way to an original for a reader who has a shell, but perhaps none of ShadowShield's tools.
    pub expand_command: &'static str,
    pub other_hooks: OtherHooks,
    /// Takes the place of the client's transcript, when an old conversation is played again.
    pub transcript: Option<Arc<dyn Transcript>>,
}

impl<'a> Hook<'a> {
    /// A hook that runs alone.
    pub fn new(engine: &'a Engine, now: Timestamp) -> Self {
        Self {
            engine,
            now,
            expand_command: "npx shadowshield-mcp expand",
            other_hooks: |_, _| Vec::new(),
            transcript: None,
        }
    }

    /// Whether any of these other hooks may redact a result, as all may that the user has not declared harmless.
    fn may_be_redacted_by(&self, commands: &[String]) -> bool {
        let is_harmless = |command| self.engine.settings().is_ok_and(|it| it.harmless_hooks.contains(command));
        !commands.iter().all(is_harmless)
    }
}
