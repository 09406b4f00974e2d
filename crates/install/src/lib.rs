//! Puts ShadowShield into the config files of MCP clients, and takes it out again.
//!
//! A [`Machine`] says where each of the [`CLIENTS`] keeps its files, each a [`Target`]. An [`Installer`] changes one target at a
//! time: a pure text edit, then a backup and an atomic write. The edit moves only the bytes it must, so comments and layout
//! stay. [`survey`] reads a target without changing it, and [`place_copy`] puts the executable where the entries point.

mod clients;
mod copy;
mod diff;
mod document;
mod edit;
mod error;
mod file;
mod installer;
mod launcher;
mod machine;
mod policy;
mod receipts;
mod rivals;
mod survey;

pub use clients::{CLIENTS, Client};
pub use copy::{copy_is_current, copy_path, place_copy, purge};
pub use edit::{Action, Note, Options};
pub use error::Error;
pub use installer::{FileChange, Installer};
pub use machine::{Machine, Os, Role, Target};
pub use receipts::recorded_targets;
pub use rivals::{RivalHook, rival_hooks};
pub use survey::{Hooks, Server, ServerCommand, State, Survey, survey};
