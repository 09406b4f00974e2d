//! Calls of a client's own tools, and their result where a hook gets it as the one text that the model would read.

use std::path::Path;

use shadowshield_core::json::Value;
use shadowshield_engine::{Access, Call, Cap, MAX_RESULT_BYTES, Origin, Rewritten, Text, ToolOutput};

use super::{BUILT_IN, Hook};

/// What a tool does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Shell,
    Search,
    Read,
    Other,
}

impl Hook<'_> {
    /// A call of one of `client`'s own tools, which the hook's `input` places in a folder.
    pub(super) fn call(&self, client: &str, input: &Value, tool: &str, role: Role, in_subagent: bool) -> Call {
        let folder = input.text("cwd").unwrap_or_default().into();
        let origin = Origin { folder, client: client.into(), server: BUILT_IN.into(), tool: tool.into() };
        let access = if matches!(role, Role::Search | Role::Read) { Access::ReadOnly } else { Access::Writes };
        let mut call = Call { access, is_shell: role == Role::Shell, ..Call::new(origin) };
        // A subagent may have no MCP tools, but one that has run a command can run another. A read it can repeat.
        if call.is_shell && in_subagent {
            call.profile.way_back = self.expand_command;
        }
        call
    }

    /// What to send in place of an output that the client cuts by this cap. Without one, the call is only noted.
    pub(super) fn shorten<O: ToolOutput>(&self, mut call: Call, output: Option<(O, Cap)>) -> Option<O::Replacement> {
        let Some((output, cap)) = output else {
            self.engine.observe(call, self.now);
            return None;
        };
        call.profile.cap = cap;
        self.engine.process(call, &output, self.now).replacement()
    }
}

/// What a tool printed, and the client's own words after it, which stay.
pub(super) struct Output<'a> {
    text: Text,
    status: &'a str,
    failed: bool,
}

impl<'a> Output<'a> {
    pub fn new(text: &str, status: &'a str, failed: bool) -> Self {
        Self { text: Text::new([text]), status, failed }
    }

    /// The whole output from the client's file. `cap` says how that was cut, or that the file is not this output's.
    pub fn saved_at(self, hook: &Hook, path: &str, cap: impl FnOnce(&str) -> Option<Cap>) -> Option<(Self, Cap)> {
        let whole = hook.engine.host().read(Path::new(path), &|size| size <= MAX_RESULT_BYTES)?;
        cap(&whole).map(|cap| (Self { text: Text::new([&*whole]), ..self }, cap))
    }
}

impl ToolOutput for Output<'_> {
    type Replacement = String;

    fn text(&self) -> &Text {
        &self.text
    }

    fn replace(&self, rewritten: Rewritten) -> Option<(String, String)> {
        let (_, shown) = self.text.replace(rewritten)?;
        Some((shown.clone() + self.status, shown))
    }

    fn is_error(&self) -> bool {
        self.failed
    }
}
