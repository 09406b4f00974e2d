//! The Node.js addon: conversions between JavaScript's values and the engine's.
//!
//! Every export catches panics, which would otherwise abort Node. `index.d.ts` is generated from this crate.

// napi registers no export in a test build, where all of this would be dead code.
#![cfg(not(test))]

mod audit;
mod connection;
mod error;
mod host;
mod optimize;
mod text;
