//! The one pipeline that decides what a model gets in place of a tool's output.
//!
//! An adapter describes a [`Call`] and wraps what came back as a [`ToolOutput`]. The [`Engine`] takes them through
//! [`begin`](Engine::begin), [`prepare`](Engine::prepare) and [`commit`](Engine::commit), or through all three with
//! [`process`](Engine::process), and gives a [`Reply`]. Entry points differ only in the [`Profile`] that a call carries.
//! Settings, files and the ledger are behind a [`Host`], and time is always an argument.
//!
//! ```
//! use shadowshield_engine::{Call, Engine, InMemory, Origin, Reply, Selection, Text, Timestamp};
//!
//! let (engine, now) = (Engine::new(InMemory::default()), Timestamp::UNIX_EPOCH);
//! let origin = Origin::new("cursor", "shop", "list_orders");
//! let rows: Vec<_> = (0..50).map(|id| format!(r#"{{"id": {id}, "customer": "c{id}"}}"#)).collect();
//! let original = format!("[{}]", rows.join(", "));
//!
//! let reply = engine.process(Call::new(origin.clone()), &Text::new([&*original]), now);
//! let Reply::Replaced { output, handle: Some(handle), .. } = reply else { panic!("a table is shorter") };
//! assert!(output.text.len() < original.len() / 2);
//! assert_eq!(engine.expand(&handle.to_string(), &Selection::default(), &origin, now).unwrap(), original);
//! ```

mod arguments;
mod call;
mod compressor;
mod content;
mod context;
mod database;
mod dedup;
mod definitions;
mod engine;
mod expand;
#[cfg(test)]
mod generated;
mod guard;
mod home;
mod host;
mod output;
pub mod pause;
mod pipeline;
mod profile;
mod reason;
mod request;
pub mod secrets;
mod settings;
mod store;

pub use call::{Access, Call, Connection, Conversation, Origin, Purpose, Transcript};
pub use context::{Context, Exchange};
pub use database::StoreError;
pub use dedup::pointers::pointer_lines;
pub use dedup::{CallKey, Replay};
pub use definitions::SentTools;
pub use engine::Engine;
pub use expand::{ExpandError, Selection, expand_tool};
pub use guard::Refusal;
pub use home::{Home, expand_command};
pub use host::{DataFolder, Epoch, Host, InMemory, Record, Stamp};
pub use jiff::Timestamp;
pub use output::{Rewritten, Shortened, Text, ToolOutput};
pub use pipeline::{Begin, PendingCall, Prepared, Reply};
pub use profile::{Cap, Definitions, Profile, Reader};
pub use reason::{Method, SkipReason};
pub use request::{Compressed, Request};
pub use settings::{Overrides, Rules, Settings, SettingsError};
pub use store::{Memo, Original};

/// A longer message is relayed untouched, without being held in memory.
pub const MAX_MESSAGE_BYTES: usize = 64 << 20;
/// A longer result passes unchanged, because shortening it takes about ten times its size in memory.
pub const MAX_RESULT_BYTES: usize = 32 << 20;
