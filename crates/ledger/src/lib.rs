//! The savings log, its totals and the dashboard's data.
//!
//! A [`Ledger`] appends [`Event`]s to `savings-log.jsonl`, the only record. The totals are a cache of bounded size
//! that remembers how much of the log it has read. A [`Report`] is made from the totals; the dashboard reads one from
//! a script file beside it, because a page opened from disk may load a script but not fetch a file.

mod cache;
mod day;
mod event;
mod figures;
mod files;
mod ledger;
mod log;
mod report;
mod status;
mod text;
mod totals;

pub use event::{Event, Mechanism};
pub use figures::{ByMechanism, Figures};
pub use ledger::Ledger;
pub use report::{RecentCall, Report, Row};
pub use status::Status;
pub use text::{Table, grouped};
