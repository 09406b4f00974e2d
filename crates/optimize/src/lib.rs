//! Verified rewriting of prompts and source files, and advice on a project's instruction files.
//!
//! An [`Optimizer`] gets edits from its rules, from a caller's candidate or from an [`Endpoint`]. Whatever their source,
//! the result is compared with the original: first by exact checks, which accept only differences known to be
//! harmless, then by an embedding model. An edit that fails either is taken back. A rewrite too bold for those checks
//! gets a [`Review`] instead, for a person to approve. A [`Project`] needs no model: it reports what instruction files
//! cost, and its [`Finding`]s say what is repeated or stale in them.
//!
//! ```no_run
//! use std::path::Path;
//!
//! use shadowshield_optimize::{Optimizer, Options, Settings};
//!
//! let optimizer = Optimizer::new(&Settings::default(), Path::new("data"));
//! let optimized = optimizer.optimize("Please make sure to run the tests.", &Options::default())?;
//! assert_eq!(optimized.text, "Run the tests.");
//!
//! let verification = optimizer.verify("Run the tests. Never push to main.", "Test it.", None)?;
//! assert_eq!(verification.review.missing, ["Never push to main."]);
//! # Ok::<(), shadowshield_optimize::Error>(())
//! ```

mod code;
mod edit;
mod endpoint;
mod error;
mod input;
mod language;
mod model;
mod optimizer;
mod project;
mod prose;
mod report;
mod settings;
mod suggestion;
mod verifier;

pub use error::Error;
pub use input::{MAX_BYTES, check_input};
pub use language::Language;
pub use model::{Progress, set_runtime_folder};
pub use optimizer::{Optimizer, shorten_prompt};
pub use project::{
    FileReport, Finding, FindingKind, Loading, Project, instruction_files, is_instruction_file, project_root,
    rule_folder_parent,
};
pub use prose::{ChangedStatement, DifferenceKind, Review, Section, outline};
pub use report::{Optimized, Options, Rejection, Verification, diff};
pub use settings::{Endpoint, Settings};
pub use suggestion::Suggestion;
