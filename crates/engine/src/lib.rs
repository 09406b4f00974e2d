//! The engine: a message in, messages out.
//!
//! A [`Engine`] is one process's view of the data folder ([`Home`]): its [`Settings`], the stored originals and the
//! ledger. It answers explicit requests itself. A [`Session`] follows one MCP connection line by line, and [`hook`]
//! answers Claude Code's hooks; both shorten results through the same code. Time is always an argument, in
//! milliseconds since the Unix epoch, and [`now`] is for the callers.

mod arguments;
mod books;
mod conversations;
mod dedup;
mod engine;
mod expand;
mod explicit;
mod home;
pub mod hook;
mod output;
pub mod pause;
mod profile;
mod refusal;
mod session;
mod settings;
mod shorten;
mod store;
mod verbatim;
mod writes;

pub use engine::{Engine, Origin, now};
pub use expand::{ExpandError, Page, Selection, expand_tool};
pub use explicit::{Compressed, Request};
pub use home::{Home, expand_command};
pub use session::{Arrival, MAX_MESSAGE_BYTES, Prepared, Routed, Session, SessionOptions};
pub use settings::{Overrides, Rules, Settings, SettingsError};
pub use store::{Memo, Original, StoreError};
