//! Says where the tokens of a user's own conversations went, and what would save most.
//!
//! [`audit`] finds the clients' transcripts and streams each through its client's reader, which turns its lines
//! into records. A conversation shares each request's [`Usage`] among the [`Part`]s of its context at the model's
//! [`Price`], and replays each tool result through the engine, in memory. The sums become a [`Report`], with the
//! [`Advice`] that they support.
//!
//! ```no_run
//! use shadowshield_audit::{Options, audit};
//! use shadowshield_engine::Home;
//!
//! let options = Options { since: Some("2026-12-01".parse()?), ..Options::default() };
//! let report = audit(&options, &Home::locate()?, |_progress| {})?;
//! println!("{} of {} result tokens could go", report.would_save, report.result_tokens);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod booked;
mod context;
mod conversation;
mod json_keys;
mod prices;
mod replay;
mod report;
mod run;
mod setup;
mod sources;
mod tally;
mod text;
mod transcript;
mod usage;

pub use advice::{Advice, AdviceKind};
pub use prices::Price;
pub use report::{Amount, Calls, Measure, Part, Report, Row, Shielded, Skipped, Spending, ToolRow};
pub use run::{Error, Options, Progress, audit};
pub use usage::Usage;
