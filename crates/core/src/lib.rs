//! The pure part of ShadowShield: no files, clock or environment.
//!
//! [`compress`] turns a text into a shorter form and says what it left out; [`tokens`] judges whether that pays;
//! [`marker`] words the notice, which holds the [`Handle`] of the original. [`fingerprint`] and [`delta`] serve dedup,
//! and [`tools`] works on tool lists. All of them read JSON through [`json`], which keeps digits and key order.

pub mod compress;
pub mod delta;
mod fingerprint;
mod handle;
pub mod json;
pub mod marker;
pub mod shell;
pub mod tokens;
pub mod tools;

pub use fingerprint::{Fingerprint, digest, fingerprint};
pub use handle::Handle;
