//! Two separate decisions: [`Replays`] skip the server, and [`Memory`] of what each conversation holds skips tokens.

mod diffs;
mod exchanges;
mod memory;
pub(crate) mod pointers;
mod replay;

use std::time::Duration;

pub(crate) use exchanges::Sources;
use jiff::Timestamp;
pub use memory::CallKey;
pub(crate) use memory::{Base, Claim, Delivery, Memory};
pub use replay::Replay;
pub(crate) use replay::{Freshness, Replays};

/// How long ago `then` was, if that is within the window. A clock that was set back makes everything too old.
pub(crate) fn age_within(then: Timestamp, now: Timestamp, seconds: u32) -> Option<Duration> {
    Duration::try_from(now.duration_since(then)).ok().filter(|age| *age <= Duration::from_secs(seconds.into()))
}
