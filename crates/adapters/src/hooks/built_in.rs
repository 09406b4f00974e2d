//! Calls of a client's own tools, for the clients whose hooks get a result as the one text that the model would read.

use std::path::Path;

use shadowshield_core::json::Value;
use shadowshield_engine::{
    Access, Call, Cap, Conversation, MAX_RESULT_BYTES, Origin, Rewritten, SkipReason, Text, ToolOutput,
};

use super::{BUILT_IN, Hook};

/// What a tool does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Shell,
    Search,
    Read,
    Other,
}

/// A call, as a hook's input describes it.
pub(super) struct ToolUse<'a> {
    pub client: &'static str,
    pub folder: &'a str,
    pub tool: &'a str,
    pub role: Role,
    pub arguments: Value,
    pub in_subagent: bool,
    pub conversation: Option<Conversation>,
}

impl ToolUse<'_> {
    /// Why the call must not be made.
    pub fn refusal(self, hook: &Hook) -> Option<String> {
        hook.engine.refusal(&self.into_call(hook)).map(|refusal| refusal.to_string())
    }

    /// What to send in place of an output that the client cuts by this cap. `other_hooks` may have yet to redact it.
    pub fn shorten<O: ToolOutput>(
        self,
        hook: &Hook,
        output: Option<(O, Cap)>,
        other_hooks: &[String],
    ) -> Option<O::Replacement> {
        let mut call = self.into_call(hook);
        let Some((output, cap)) = output else {
            hook.engine.observe(call, hook.now);
            return None;
        };
        call.skip = hook.may_be_redacted_by(other_hooks).then_some(SkipReason::OtherHook);
        call.profile.cap = cap;
        hook.engine.process(call, &output, hook.now).replacement()
    }

    fn into_call(self, hook: &Hook) -> Call {
        let Self { client, folder, tool, role, arguments, in_subagent, conversation } = self;
        let origin =
            Origin { folder: folder.into(), client: client.into(), server: BUILT_IN.into(), tool: tool.into() };
        let access = if matches!(role, Role::Search | Role::Read) { Access::ReadOnly } else { Access::Writes };
        let mut call = Call { arguments, access, conversation, is_shell: role == Role::Shell, ..Call::new(origin) };
        // A subagent may have no MCP tools, but one that has run a command can run another.
        if call.is_shell && in_subagent {
            call.profile.way_back = hook.expand_command;
        }
        call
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
