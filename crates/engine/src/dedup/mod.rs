//! Two separate decisions: [`Replays`] skip the server, and [`Memory`] of what each conversation holds skips tokens.

mod memory;
mod replay;
mod wording;

pub(crate) use memory::{Base, Held, Key, Memory, Outcome, Turn};
pub(crate) use replay::{Replay, Replays};
pub(crate) use wording::Wording;

/// How long ago `then` was, if that is within the window. A clock that was set back makes everything too old.
fn age_within(then: u64, now: u64, seconds: u32) -> Option<u64> {
    now.checked_sub(then).filter(|age| *age <= u64::from(seconds) * 1000)
}
