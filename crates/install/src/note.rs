//! What `install` and `uninstall` have to tell.

/// What became of one server, or of the hooks.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub subject: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Added,
    Wrapped,
    /// Brought to today's form, or pointed at a data folder that has moved.
    Updated,
    Unchanged,
    Left(SkipReason),
    Unwrapped,
    Removed,
}

/// Why something stays as it is.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SkipReason {
    #[error("--no-wrap")]
    NoWrapFlag,
    #[error("remote; --remote wraps it")]
    NoRemoteFlag,
    #[error("it is disabled")]
    Disabled,
    /// A remote server did not answer through the proxy, for this cause.
    #[error("{0}")]
    NoAnswer(String),
    /// A file of rules, and what it says.
    #[error("{0}")]
    Policy(String),
    #[error("it already runs ShadowShield, set up by hand")]
    HandWritten,
    #[error("a file of yours has this name")]
    NameTaken,
    #[error("it has no command to wrap")]
    NoCommand,
    #[error("its \"args\" is not a list")]
    ArgsNotAList,
    #[error("its \"command\" has spaces and is not a file; move the arguments to \"args\"")]
    SpacesInCommand,
    #[error("it runs in a sandbox, out of reach of the data folder")]
    Sandboxed,
    #[error("it runs on another machine")]
    OtherMachine,
    #[error("remote, over another transport than HTTP or SSE")]
    OtherTransport,
    #[error("remote, with credentials that only the client can work out")]
    ClientCredentials,
    #[error("it mixes the keys of a remote and a local server")]
    MixedKeys,
    #[error("remote, with headers that are not a table of strings")]
    OddHeaders,
    #[error("it does not say what it wraps; edit it by hand")]
    UnknownOrigin,
}

impl Note {
    pub(crate) fn new(subject: impl Into<String>, action: Action) -> Self {
        Self { subject: subject.into(), action }
    }
}
