//! What requests used, and what that cost.

use derive_more::{Add, AddAssign, Mul, Sub, Sum};
use serde::Serialize;

/// Tokens as the model's provider counted them. No token is in two of the four public counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// Input that was neither read from the cache nor written to it.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// The part of `cache_write` that is kept for an hour, at a higher price.
    #[serde(skip)]
    pub(crate) cache_write_for_an_hour: u64,
    /// Reasoning included.
    pub output: u64,
}

impl Usage {
    /// For providers whose count of input includes the cache's share.
    pub(crate) fn from_whole_input(whole: u64, cache_read: u64, cache_write: u64, output: u64) -> Self {
        let input = whole.saturating_sub(cache_read + cache_write);
        Self { input, cache_read, cache_write, cache_write_for_an_hour: 0, output }
    }

    /// All that the model was sent.
    pub(crate) fn context(self) -> u64 {
        self.input + self.cache_read + self.cache_write
    }

    pub(crate) fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// By how much each count exceeds the other's.
    pub(crate) fn beyond(self, other: Self) -> Self {
        self.combine(other, u64::saturating_sub)
    }

    fn combine(self, other: Self, with: fn(u64, u64) -> u64) -> Self {
        Self {
            input: with(self.input, other.input),
            cache_read: with(self.cache_read, other.cache_read),
            cache_write: with(self.cache_write, other.cache_write),
            cache_write_for_an_hour: with(self.cache_write_for_an_hour, other.cache_write_for_an_hour),
            output: with(self.output, other.output),
        }
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = self.combine(other, u64::saturating_add);
    }
}

/// A piece of the bill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Add, AddAssign, Mul, Sub, Sum)]
pub(crate) struct Cost {
    /// A token counts each time that it is sent.
    pub tokens: f64,
    /// For those of the tokens whose model has a price.
    pub dollars: f64,
}
