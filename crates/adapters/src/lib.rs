//! Translations between what clients speak and the engine's calls and outputs.
//!
//! An adapter decides nothing, owns no transport, and reaches files only through the engine's host. An
//! [`mcp::Session`] follows one MCP connection in lines of [`jsonrpc`], [`hooks`] answers clients' hooks, and
//! [`command`] serves `run`.
//!
//! ```
//! use shadowshield_adapters::mcp::{Session, SessionOptions};
//! use shadowshield_engine::{Engine, InMemory, Timestamp};
//!
//! let (session, now) = (Session::new(Engine::new(InMemory::default()), SessionOptions::default()), Timestamp::now());
//! session.from_client(br#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#, now);
//! let list = session.pass_to_client(br#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#.to_vec(), now);
//! assert!(String::from_utf8(list).unwrap().contains("shadowshield_expand"));
//! ```

pub mod command;
pub mod hooks;
pub mod jsonrpc;
pub mod mcp;
