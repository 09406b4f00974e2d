//! What references, deltas and replays say.

use std::time::Duration;

use super::prepare::Draft;
use crate::dedup::{Base, Freshness};

impl<O> Draft<'_, O> {
    /// The marker's clauses for a result that equals `base`, with the tool's name or, to be brief, without.
    pub fn reference_notes(&self, base: &Base) -> [Vec<String>; 2] {
        let (named, is_same_call) = (&*self.call.origin.tool, self.is_same_call(base));
        let way_out = match self.freshness {
            _ if self.pending.writes => "if you can't see that result, expand it",
            Freshness::Aged(_) => "call again for a fresh, full result",
            _ => "if you can't see that result, call again",
        };
        [named, ""].map(|tool| {
            let claim = match self.freshness {
                Freshness::Aged(age) if !is_same_call => {
                    format!("cached {} ago: same result as {}", rough(age), self.name(base, named))
                }
                Freshness::Aged(age) => format!("not run again: same as the identical {tool} call {} ago", rough(age)),
                _ if self.call.conversation.is_none() => {
                    let age = self.now.duration_since(base.time).unsigned_abs();
                    format!("unchanged since an identical {tool} call {} ago", rough(age))
                }
                _ if is_same_call => format!("unchanged since {}", self.name(base, tool)),
                _ => format!("same result as {}", self.name(base, named)),
            };
            vec![claim.replace("  ", " "), way_out.into()]
        })
    }

    /// The line above a delta's hunks.
    pub fn delta_heading(&self, base: &Base) -> String {
        format!("Same as the result of {}, except for this diff:", self.name(base, &self.call.origin.tool))
    }

    pub fn delta_note(&self) -> String {
        format!("changes only{}", if self.pending.writes { "" } else { "; call again for the full result" })
    }

    /// The clause for a replay that is sent whole.
    pub fn replay_note(age: Duration) -> String {
        format!("cached {} ago; call again for a fresh result", rough(age))
    }

    /// Whether `base` answered the same arguments, and not merely the same tool.
    pub fn is_same_call(&self, base: &Base) -> bool {
        self.pending.key() == Some(base.key)
    }

    fn name(&self, base: &Base, tool: &str) -> String {
        match &base.arguments {
            Some(arguments) if !self.is_same_call(base) => format!("your last call of {tool} {arguments}"),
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
