//! What references, deltas and replays say.

use super::{Held, Key};

pub(crate) struct Wording<'a> {
    pub key: Key,
    pub tool: &'a str,
    pub read_only: bool,
    /// How old the answer is, if the server was skipped and nothing could check it.
    pub replayed_age_ms: Option<u64>,
}

impl Wording<'_> {
    /// The marker's clauses for a result that equals `held`. `brief` leaves a long tool name out.
    pub fn reference(&self, held: &Held, brief: bool, now: u64) -> Vec<String> {
        let tool = if brief { "" } else { self.tool };
        let claim = match (self.key.conversation, self.replayed_age_ms) {
            (_, Some(age)) => format!("not run again: same as the identical {tool} call {} ago", duration(age)),
            (Some(_), None) if held.key == self.key => format!("unchanged since {}", self.name(held, tool)),
            (Some(_), None) => format!("same result as {}", self.name(held, self.tool)),
            (None, None) => {
                format!("unchanged since an identical {tool} call {} ago", duration(now.saturating_sub(held.base.time)))
            }
        };
        let way_out = match (self.read_only, self.replayed_age_ms) {
            (true, Some(_)) => "call again for a fresh, full result",
            (true, None) => "if you can't see that result, call again",
            (false, _) => "if you can't see that result, expand it",
        };
        vec![claim.replace("  ", " "), way_out.into()]
    }

    /// The line above a delta's hunks.
    pub fn delta_heading(&self, held: &Held) -> String {
        format!("Same as the result of {}, except for this diff:", self.name(held, self.tool))
    }

    pub fn delta_note(&self) -> String {
        format!("changes only{}", if self.read_only { "; call again for the full result" } else { "" })
    }

    /// The clause for a replay that is sent whole.
    pub fn replay_note(&self) -> Option<String> {
        self.replayed_age_ms.map(|age| format!("cached {} ago; call again for a fresh result", duration(age)))
    }

    fn name(&self, held: &Held, tool: &str) -> String {
        match &held.base.arguments {
            Some(arguments) if held.key != self.key => format!("your last call of {tool} {arguments}"),
            _ => format!("your last {tool} call with these arguments"),
        }
    }
}

fn duration(milliseconds: u64) -> String {
    match milliseconds.div_ceil(1000) {
        seconds @ ..120 => format!("{seconds} s"),
        seconds => format!("{} min", seconds / 60),
    }
}
