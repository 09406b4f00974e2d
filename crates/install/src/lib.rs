//! Puts ShadowShield into the config files of MCP clients, and takes it out again.
//!
//! A [`Machine`] says where each of the [`CLIENTS`] keeps its files, each a [`Target`]. An [`Installer`] changes one target at a
//! time: a pure text edit, then a backup and an atomic write. The edit moves only the bytes it must, so comments and layout
//! stay. [`survey`] reads a target without changing it, [`place_copy`] puts the executable where the entries point, and
//! [`purge`] empties the data folder. Nothing here starts a server: the caller does that, with a [`ServerCommand`].
//!
//! ```
//! use shadowshield_install::{Action, CLIENTS, Installer, Machine, Options, Os};
//!
//! let folder = tempfile::tempdir()?;
//! let home = folder.path().to_owned();
//! let machine = Machine { os: Os::Linux, root: home.clone(), home, variables: Default::default() };
//! let cursor = CLIENTS.iter().find(|client| client.id == "cursor").unwrap();
//! let target = &machine.targets(cursor, true)[0];
//!
//! let mut installer = Installer::new(&machine, &machine.home.join(".shadowshield"), false);
//! let change = installer.install(target, Options { wrap: true, remote: None, hooks: true })?;
//! assert_eq!(change.notes[0].action, Action::Added);
//! installer.uninstall(target)?;
//! assert!(!target.path.exists());
//! # Ok::<(), shadowshield_install::Error>(())
//! ```

mod clients;
mod copy;
mod diff;
mod document;
mod edit;
mod error;
mod file;
mod hook_files;
mod installer;
mod launcher;
mod machine;
mod note;
mod other_hooks;
mod policy;
mod purge;
mod receipts;
mod secrets;
mod survey;

pub use clients::{CLIENTS, Client, Dialect};
pub use copy::{copy_is_current, copy_path, place_copy};
pub use edit::{Options, RemoteChecks};
pub use error::Error;
pub use installer::{FileChange, Installer};
pub use launcher::shell_word;
pub use machine::{Machine, Os, Role, Target};
pub use note::{Action, Note, SkipReason};
pub use other_hooks::{OtherHook, other_hooks};
pub use purge::purge;
pub use receipts::recorded_targets;
pub use secrets::mask_secrets;
pub use survey::{Hooks, OAuthClient, RemoteServer, Server, ServerCommand, State, Survey, remote_servers, survey};
