//! Verified rewriting of prompts and source files.

mod error;
mod language;
mod model;
mod optimizer;
mod report;
mod settings;

pub use error::Error;
pub use language::Language;
pub use model::{Progress, set_runtime_folder};
pub use optimizer::{MAX_BYTES, Optimizer, shorten_prompt};
pub use report::{Optimized, Rejection, Request, Verdict, diff};
pub use settings::{Endpoint, Settings};
