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
use shadowshield_engine::{Engine, Origin, SkipReason, Transcript};

/// The server name that a client's own tools have in the settings and the ledger.
const BUILT_IN: &str = "built-in";
/// What an image is taken to cost.
const IMAGE_TOKENS: usize = 1600;

/// Takes a hook's input, and returns its output if there is any.
pub type Adapter = fn(&Hook, &Value) -> Option<Value>;

/// Each client's adapter, by the argument of the `hook` command.
pub const CLIENTS: &[(&str, Adapter)] =
    &[("claude-code", claude_code::answer), ("copilot", copilot::answer), ("opencode", opencode::answer)];

/// Gives the commands of the client's other hooks that see the result of a tool, in a project's folder.
pub type OtherHooks<'a> = &'a dyn Fn(&Path, &str) -> Vec<String>;

/// One run of a hook.
pub struct Hook<'a> {
    pub engine: &'a Engine,
    pub now: Timestamp,
    /// The way to an original for a reader who has a shell, but perhaps none of ShadowShield's tools.
    pub expand_command: &'static str,
    pub other_hooks: OtherHooks<'a>,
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
            other_hooks: &|_, _| Vec::new(),
            transcript: None,
        }
    }

    /// Forbids any change if one of these other hooks may redact a result, as all may that are not declared harmless.
    fn give_way_to(&self, commands: &[String]) -> Option<SkipReason> {
        let is_harmless = |command| self.engine.settings().is_ok_and(|it| it.harmless_hooks.contains(command));
        (!commands.iter().all(is_harmless)).then_some(SkipReason::OtherHook)
    }

    /// The same for the hooks in the client's settings that see the result of `tool`.
    fn give_way_on(&self, tool: &str, origin: &Origin) -> Option<SkipReason> {
        self.give_way_to(&(self.other_hooks)(Path::new(&origin.folder), tool))
    }
}
