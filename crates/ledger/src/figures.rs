//! The sums that every total and table row has.

use derive_more::{Add, AddAssign};
use serde::{Deserialize, Serialize};

use crate::{Event, Mechanism};

/// Net tokens saved by each mechanism. They add up to [`Figures::saved`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Add, AddAssign, Serialize, Deserialize)]
pub struct ByMechanism {
    pub dedup: i64,
    pub compression: i64,
    pub optimization: i64,
}

/// Sums over some calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Add, AddAssign, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// `before - after`. Retrievals can take it below zero.
    pub saved: i64,
    /// Tokens that would have been shown, untouched calls included.
    pub before: u64,
    /// Tokens that were shown, markers and retrievals included.
    pub after: u64,
    /// Every call: untouched, shortened or a retrieval. Tool definitions are none.
    pub calls: u64,
    /// Calls whose result was deduplicated, compressed or optimised.
    pub shortened: u64,
    /// Calls that fetched an original again.
    pub retrievals: u64,
    /// The part of `after` that retrievals cost.
    pub retrieved_tokens: u64,
    pub by_mechanism: ByMechanism,
}

impl Figures {
    /// The share of `before` that was saved, if there was anything to save.
    pub fn percent(&self) -> Option<f64> {
        (self.before > 0).then(|| 100.0 * self.saved as f64 / self.before as f64)
    }

    pub(crate) fn of(event: &Event) -> Self {
        let retrieval = event.mechanism == Mechanism::Retrieval;
        let mut by_mechanism = ByMechanism::default();
        let account = match event.charged_to.filter(|_| retrieval).unwrap_or(event.mechanism) {
            Mechanism::Dedup => &mut by_mechanism.dedup,
            Mechanism::Optimization => &mut by_mechanism.optimization,
            // A cost that names no mechanism must still be charged, or the parts would not add up.
            Mechanism::Compression | Mechanism::Untouched | Mechanism::Retrieval => &mut by_mechanism.compression,
        };
        *account = event.saved();
        let is_call = !event.is_tool_list();
        Self {
            saved: event.saved(),
            before: event.before,
            after: event.after,
            calls: u64::from(is_call),
            shortened: u64::from(is_call && !retrieval && event.mechanism != Mechanism::Untouched),
            retrievals: u64::from(retrieval),
            retrieved_tokens: if retrieval { event.after } else { 0 },
            by_mechanism,
        }
    }
}
