//! The Node.js addon: conversions between JavaScript's values and the engine's.
//!
//! `host` reads the arguments, and keeps one engine for each data folder. The functions in `text` call it at once; those
//! in `optimize` and `audit` return a promise, whose work is a `Job`. `connection` gives `shield()` in `bin/` the MCP
//! session that a proxy has. Any failure becomes an `Error` with a code.
//!
//! Every export catches panics, which would otherwise abort Node. `index.d.ts` is generated from this crate.

// napi registers no export in a test build, where all of this would be dead code.
#![cfg(not(test))]

mod audit;
mod connection;
mod error;
mod host;
mod job;
mod optimize;
mod text;
