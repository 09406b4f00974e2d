//! What an adapter knows of a call.

use std::env;
use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use shadowshield_core::digest;
use shadowshield_core::json::Value;
use shadowshield_ledger::Event;

use crate::{Context, Host, Overrides, Profile, Request, SkipReason};

/// One use of a tool, a command or a prompt.
#[derive(Clone, Debug)]
pub struct Call {
    /// The client's id of the call, as its transcript has it.
    pub id: Option<String>,
    pub origin: Origin,
    pub arguments: Value,
    pub purpose: Purpose,
    pub profile: Profile,
    pub access: Access,
    /// The tool runs the shell command in its arguments, whatever its name suggests.
    pub is_shell: bool,
    /// Set where the call has yet to reach its server, so that it can be refused or replayed.
    pub connection: Option<Connection>,
    pub conversation: Option<Conversation>,
    /// It continues an earlier call or starts a task, so its answer is its own.
    pub is_unique: bool,
    /// Rules from a flag or a library option.
    pub overrides: Overrides,
    /// What the adapter knows that forbids any change.
    pub skip: Option<SkipReason>,
}

impl Call {
    /// A finished call without arguments, for the client that `origin` names.
    pub fn new(origin: Origin) -> Self {
        Self {
            id: None,
            profile: Profile::of(&origin.client),
            origin,
            arguments: Value::Null,
            purpose: Purpose::Result,
            access: Access::Unknown,
            is_shell: false,
            connection: None,
            conversation: None,
            is_unique: false,
            overrides: Overrides::default(),
            skip: None,
        }
    }
}

/// What the output is for.
#[derive(Clone, Debug)]
pub enum Purpose {
    /// A result on its way to a model.
    Result,
    /// A prompt from `prompts/get`.
    Prompt,
    /// A text that someone asked to have shortened.
    Request(Request),
}

/// Whether a call changes anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    Writes,
    /// The tool's annotations are out of sight, as they are for a hook.
    Unknown,
}

/// The link between one client and one server.
#[derive(Clone, Copy, Debug)]
pub struct Connection {
    pub(crate) id: u128,
    pub(crate) is_remote: bool,
}

impl Connection {
    /// A local file says nothing about the answers of a server that `is_remote`.
    pub fn new(is_remote: bool) -> Self {
        Self { id: fastrand::u128(..), is_remote }
    }
}

/// One model's context, which every process knows by the same id.
#[derive(Clone, Debug)]
pub struct Conversation {
    pub(crate) id: u128,
    pub(crate) contents: Contents,
}

/// How it is known what the model still has.
#[derive(Clone, Debug)]
pub(crate) enum Contents {
    Unknown,
    Remembered,
    Transcript(Arc<dyn Transcript>),
}

/// A client's own record of a conversation.
pub trait Transcript: Debug + Send + Sync {
    /// The same for as long as the conversation lasts.
    fn name(&self) -> String;
    /// What the model has before it gets the result of the call with this id. It is empty when in doubt.
    fn context(&self, host: &dyn Host, call_id: Option<&str>, now: Timestamp) -> Context;
}

impl Conversation {
    /// One whose client may drop results without a word. It gets references and deltas, and no pointers.
    pub fn new(id: &str) -> Self {
        Self { id: digest(id.as_bytes()), contents: Contents::Unknown }
    }

    /// One whose id changes whenever its client drops a result.
    pub fn remembered(id: &str) -> Self {
        Self { contents: Contents::Remembered, ..Self::new(id) }
    }

    /// One whose transcript says what may be referred to.
    pub fn transcribed(id: &str, transcript: Arc<dyn Transcript>) -> Self {
        Self { contents: Contents::Transcript(transcript), ..Self::new(id) }
    }
}

/// Whose call it is, for the settings and the ledger.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The project's folder.
    pub folder: String,
    pub client: String,
    pub server: String,
    pub tool: String,
}

impl Origin {
    /// A call made in the working folder.
    pub fn new(client: &str, server: &str, tool: &str) -> Self {
        let folder = env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
        Self { folder, client: client.into(), server: server.into(), tool: tool.into() }
    }

    /// An untouched call of no tokens, to be filled in.
    pub(crate) fn event(&self, reason: impl ToString, now: Timestamp) -> Event {
        let Self { folder, client, server, tool } = self.clone();
        let project = Path::new(&folder).file_name().unwrap_or_default().to_string_lossy().into_owned();
        Event { time: now, project, folder, client, server, tool, reason: reason.to_string(), ..Event::default() }
    }
}
