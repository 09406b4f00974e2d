//! The savings log, its totals and the dashboard's data.
//!
//! A [`Ledger`] appends [`Event`]s to `savings-log.jsonl`, the only record. The totals are a cache of bounded size
//! that remembers how much of the log it has read. A [`Report`] of [`Figures`] is made from the totals, for `stats`
//! and for the dashboard, which the ledger also tells of the [`Status`] and of the latest audit.
//!
//! ```
//! use shadowshield_ledger::{Event, Ledger, Mechanism};
//!
//! let folder = tempfile::tempdir()?;
//! let ledger = Ledger::at(folder.path());
//! ledger.append(&[Event { mechanism: Mechanism::Compression, before: 900, after: 300, ..Event::default() }])?;
//! assert_eq!(ledger.report(jiff::Timestamp::now())?.total.saved, 600);
//! # Ok::<(), std::io::Error>(())
//! ```

mod cache;
mod day;
mod event;
mod figures;
mod files;
mod ledger;
mod log;
mod names;
mod report;
mod status;
mod terminal;
mod text;
mod timeline;
mod totals;

pub use day::Day;
pub use event::{Event, Mechanism};
pub use figures::{ByMechanism, Figures};
pub use files::{create_private_folder, private_file};
pub use ledger::Ledger;
pub use report::{RecentCall, Report, Row};
pub use status::Status;
pub use terminal::{columns, counted, dollars, grouped, printable};
pub use text::Table;
