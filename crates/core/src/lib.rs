//! The pure part of ShadowShield: no files, clock or environment.
//!
//! [`compress`] turns a text into a shorter form and says what it left out, within what [`shell`] knows of the command
//! that printed it. [`tokens`] judges whether that pays, and [`marker`] words the notice, which holds the [`Handle`] of
//! the original. [`fingerprint`] and [`delta`] serve dedup, and [`tools`] works on tool lists. All of them read JSON
//! through [`json`], which keeps digits and key order.
//!
//! ```
//! use shadowshield_core::compress::{Options, Source, compress};
//! use shadowshield_core::{Handle, marker, shell};
//!
//! let output: String = (0..40).map(|at| format!("test cart::case_{at} ... ok\n")).collect();
//! let command = shell::Command::parse("cargo test 2>&1 | tail -40");
//! let short = compress(&output, &Options { source: Source::Command(&command), ..Options::default() }).unwrap();
//! assert_eq!(short.text, "[… 40 passed]");
//!
//! let notice = marker::line(&short.notes, marker::EXPAND_TOOL, Handle::of(&output));
//! assert!(notice.starts_with("[shadowshield: left out passing tests."));
//! ```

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
