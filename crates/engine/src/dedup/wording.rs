//! What references, deltas and replays say.

use std::time::Duration;

use jiff::Timestamp;

use super::{Base, CallKey, Freshness};

/// The call that is being answered.
pub(crate) struct Wording<'a> {
    pub key: Option<CallKey>,
    pub tool: &'a str,
    pub has_conversation: bool,
    pub read_only: bool,
    pub freshness: Freshness,
}

impl Wording<'_> {
    /// The marker's clauses for a result that equals `base`, with the tool's name or, to be brief, without.
    pub fn references(&self, base: &Base, now: Timestamp) -> [Vec<String>; 2] {
        let way_out = match self.freshness {
            _ if !self.read_only => "if you can't see that result, expand it",
            Freshness::Aged(_) => "call again for a fresh, full result",
            _ => "if you can't see that result, call again",
        };
        [self.tool, ""].map(|tool| {
            let claim = match self.freshness {
                Freshness::Aged(age) if Some(base.key) != self.key => {
                    format!("cached {} ago: same result as {}", rough(age), self.name(base, self.tool))
                }
                Freshness::Aged(age) => format!("not run again: same as the identical {tool} call {} ago", rough(age)),
                _ if !self.has_conversation => {
                    let age = now.duration_since(base.time).unsigned_abs();
                    format!("unchanged since an identical {tool} call {} ago", rough(age))
                }
                _ if Some(base.key) == self.key => format!("unchanged since {}", self.name(base, tool)),
                _ => format!("same result as {}", self.name(base, self.tool)),
            };
            vec![claim.replace("  ", " "), way_out.into()]
        })
    }

    /// The line above a delta's hunks.
    pub fn delta_heading(&self, base: &Base) -> String {
        format!("Same as the result of {}, except for this diff:", self.name(base, self.tool))
    }

    pub fn delta_note(&self) -> String {
        format!("changes only{}", if self.read_only { "; call again for the full result" } else { "" })
    }

    /// The clause for a replay that is sent whole.
    pub fn replay_note(age: Duration) -> String {
        format!("cached {} ago; call again for a fresh result", rough(age))
    }

    fn name(&self, base: &Base, tool: &str) -> String {
        match &base.arguments {
            Some(arguments) if Some(base.key) != self.key => format!("your last call of {tool} {arguments}"),
            _ => format!("your last {tool} call with these arguments"),
        }
    }
}

fn rough(duration: Duration) -> String {
    match duration.as_millis().div_ceil(1000) {
        seconds @ ..120 => format!("{seconds} s"),
        seconds => format!("{} min", seconds / 60),
    }
}
