//! Verified rewriting of prompts and source files.
//!
//! An [`Optimizer`] gets edits from the rules in `prose` or `code`, from a caller's candidate or from the `endpoint`.
//! Whatever their source, the `verifier` compares the result with the original: first by the exact checks, which accept
//! only differences known to be harmless, then by the `model`. An edit that fails either is taken back.

mod code;
mod edit;
mod endpoint;
mod error;
mod input;
mod language;
mod model;
mod optimizer;
mod prose;
mod report;
mod settings;
mod verifier;

pub use error::Error;
pub use input::{MAX_BYTES, check_input};
pub use language::Language;
pub use model::{Progress, set_runtime_folder};
pub use optimizer::{Optimizer, shorten_prompt};
pub use report::{Optimized, Options, Rejection, Verification, diff};
pub use settings::{Endpoint, Settings};
