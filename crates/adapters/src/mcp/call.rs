//! From a `tools/call` request to the engine's call.

use shadowshield_core::json::Value;
use shadowshield_engine::{Access, Call, Cap, Conversation, Origin, PendingCall, Profile, SkipReason};

use super::{Session, Tool, ToolResult};
use crate::hooks::handoff::{self, Announcement};
use crate::jsonrpc::Id;

type NewConversation = fn(id: &str) -> Conversation;

/// Where clients put a conversation's id, in a request's `_meta`. Only our own key comes with a promise to change it.
const CONVERSATION_KEYS: &[(&str, NewConversation)] = &[
    ("shadowshield/conversation", Conversation::remembered),
    ("vscode.conversationId", Conversation::new),
    ("threadId", Conversation::new),
];

/// A tool call under way.
pub(super) struct ToolCall {
    pub id: Id,
    pub tool: Tool,
    pub pending: PendingCall,
}

impl ToolCall {
    pub fn read(&self, result: Value) -> ToolResult {
        ToolResult::new(result, self.pending.call.profile, self.tool)
    }
}

impl Session {
    /// A call of the tool or prompt `name` by this session's client.
    pub(super) fn call(&self, name: &str) -> Call {
        let state = self.state.lock();
        Call {
            overrides: self.options.overrides.clone(),
            skip: state.catalog.untouched.then_some(SkipReason::ToolListUntouched),
            ..Call::new(Origin { tool: name.into(), ..state.origin.clone() })
        }
    }

    pub(super) fn tool_call(&self, name: &str, params: &Value, announced: Option<Announcement>) -> (Call, Tool) {
        let (mut call, tool) = (self.call(name), self.state.lock().catalog.get(name).unwrap_or_default());
        if let Some(chars) = tool.max_chars.filter(|_| call.origin.client == Profile::CLAUDE_CODE) {
            call.profile.cap.chars = chars.clamp(call.profile.cap.chars, Cap::NONE.chars);
        }
        call.profile = call.profile.for_call(params.get("_meta").unwrap_or(&Value::Null));
        call.arguments = params.get("arguments").cloned().unwrap_or_default();
        call.access = if tool.read_only { Access::ReadOnly } else { Access::Writes };
        call.connection = Some(self.connection);
        call.skip = call.skip.or(announced.as_ref().and_then(|it| it.has_other_hook.then_some(SkipReason::OtherHook)));
        let announced = announced.map(|it| it.caller.conversation(self.engine.host(), None));
        // An App's page may make the same call, and the model does not see that answer.
        call.conversation = stated_conversation(params).or(announced).filter(|_| !tool.is_app);
        call.id = params.get("_meta").and_then(|meta| meta.text("claudecode/toolUseId")).map(Into::into);
        call.is_unique = ["inputResponses", "requestState", "task"].iter().any(|key| params.get(key).is_some());
        self.book_expand_tool(&call);
        (call, tool)
    }

    /// What Claude Code's hook has announced. The hook then leaves this call's answer alone.
    pub(super) fn claim(&self, params: &Value) -> Option<Announcement> {
        handoff::claim(self.engine.host(), params.get("_meta")?.text("claudecode/toolUseId")?)
    }
}

fn stated_conversation(params: &Value) -> Option<Conversation> {
    let meta = params.get("_meta")?;
    CONVERSATION_KEYS.iter().find_map(|(key, conversation)| match meta.get(key)? {
        Value::String(id) | Value::Number(id) if !id.is_empty() => Some(conversation(id)),
        _ => None,
    })
}
