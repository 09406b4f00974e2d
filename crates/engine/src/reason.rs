//! What was done with an output, or why nothing was. The labels go into the ledger, so they never change.

use shadowshield_core::compress::Kind;
use strum::{Display, EnumIter, EnumMessage};

/// Why an output passed as it came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumMessage)]
pub enum SkipReason {
    /// Under `minTokens`
    #[strum(to_string = "small")]
    Small,
    /// An error under `minErrorTokens`
    #[strum(to_string = "short error")]
    ShortError,
    /// A file's contents, which stay exact
    #[strum(to_string = "file contents")]
    FileContents,
    /// No format has a shorter form for it
    #[strum(to_string = "not recognised")]
    NotRecognised,
    /// The shorter form would save less than `minSavingPercent`
    #[strum(to_string = "too little to save")]
    TooLittleToSave,
    /// `compress` found no shorter form
    #[strum(to_string = "nothing to save")]
    NothingToSave,
    /// The client saves it to a file and shows a preview, which is shorter than our form
    #[strum(to_string = "over the cap")]
    OverTheCap,
    /// `pause` is in force
    #[strum(to_string = "paused")]
    Paused,
    /// The level is `off`, or `config.json` is invalid
    #[strum(to_string = "switched off")]
    SwitchedOff,
    /// An MCP App's page reads it
    #[strum(to_string = "app")]
    App,
    /// Another hook may redact it; see `harmlessHooks`
    #[strum(to_string = "other hook")]
    OtherHook,
    /// It comes from one of ShadowShield's own tools
    #[strum(to_string = "own tool")]
    OwnTool,
    /// It asks for input, or is a task's handle
    #[strum(to_string = "not finished")]
    NotFinished,
    /// It holds a marker already
    #[strum(to_string = "already shortened")]
    AlreadyShortened,
    /// Its text blocks are meant for different readers
    #[strum(to_string = "mixed audiences")]
    MixedAudiences,
    /// A protocol error, or a message that cannot be read
    #[strum(to_string = "no readable result")]
    Unreadable,
    /// Over the size limit
    #[strum(to_string = "too large")]
    TooLarge,
    /// `cache.db` did not take the original; stderr has the cause
    #[strum(to_string = "could not be stored")]
    NotStored,
    /// The data folder cannot be written; stderr has the cause
    #[strum(to_string = "no data folder")]
    NoDataFolder,
    /// The server's tool list could not be given `shadowshield_expand`, so no handle may be sent
    #[strum(to_string = "tool list untouched")]
    ToolListUntouched,
    /// Another call made a reference, delta or pointer unsafe
    #[strum(to_string = "overtaken")]
    Overtaken,
    /// The model gets `structuredContent`, so a shorter text would change nothing
    #[strum(to_string = "the client shows the structured part")]
    StructuredPartShown,
}

/// How an output was replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display(rename_all = "lowercase")]
pub enum Method {
    #[display("{}", _0.name())]
    Format(Kind),
    Budget,
    Replay,
    Reference,
    Delta,
    Pointer,
    Prompt,
    /// The text is unchanged, for this reason, but goes without a structured part that would hide it.
    #[display("{_0}, sent as text alone")]
    TextAlone(SkipReason),
}
