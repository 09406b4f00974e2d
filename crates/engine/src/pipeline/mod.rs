//! The three steps of every call. They are apart so that a large output holds up no other.

mod pointers;
mod prepare;
mod repeats;
mod wording;

use std::panic::{self, AssertUnwindSafe};

use jiff::{SignedDuration, Timestamp};
use prepare::Draft;
use shadowshield_core::Handle;
use shadowshield_core::compress::Level;

use crate::dedup::{Base, Claim, Delivery, Freshness, Sources};
use crate::{
    Access, Call, CallKey, Engine, Epoch, Method, Purpose, Record, Refusal, Replay, Rules, SkipReason, Stamp,
    ToolOutput,
};

/// What is to happen with a call.
pub enum Begin {
    Run(PendingCall),
    /// An earlier answer may do. Unless [`Engine::replay`] gives one, the call is run after all.
    Replay(PendingCall, Replay),
    Refuse(Refusal),
}

/// A call under way, with everything that was decided when it began. Dropping it leaves nothing to refer to.
pub struct PendingCall {
    pub call: Call,
    /// The rules, or why the output must pass unchanged.
    rules: Result<Rules, SkipReason>,
    writes: bool,
    claim: Option<Claim>,
    started: Timestamp,
    /// `None` without a data folder.
    stamp: Option<Stamp>,
    /// What a replay would be.
    freshness: Freshness,
}

impl PendingCall {
    pub fn may_write(&self) -> bool {
        self.writes
    }

    /// For [`Engine::forget_answer`].
    pub fn key(&self) -> Option<CallKey> {
        self.claim.as_ref().map(|claim| claim.key)
    }
}

/// What the client gets.
#[derive(Debug)]
pub enum Reply<R> {
    Unchanged(SkipReason),
    Replaced { output: R, method: Method, handle: Option<Handle> },
}

impl<R> Reply<R> {
    pub fn replacement(self) -> Option<R> {
        if let Self::Replaced { output, .. } = self { Some(output) } else { None }
    }
}

/// A reply whose original is stored, and what to remember once it is delivered.
pub struct Prepared<R> {
    reply: Reply<R>,
    record: Record,
    delivery: Delivery,
    relies_on: Vec<Base>,
    points_at: Option<Sources>,
    /// Whether the output may be written to disk.
    may_be_kept: bool,
    is_error: bool,
    replay: Option<Replay>,
}

impl<R> Prepared<R> {
    /// For an answer that has no output to read, such as a protocol error.
    pub fn skipped(pending: &PendingCall, reason: SkipReason, now: Timestamp) -> Self {
        Self::unchanged(pending, String::new(), reason, now)
    }

    /// The same with its replacement in another shape, so that the work of that is done before [`Engine::commit`].
    pub fn map<T>(self, change: impl FnOnce(R) -> T) -> Prepared<T> {
        let Self { reply, record, delivery, relies_on, points_at, may_be_kept, is_error, replay } = self;
        let reply = match reply {
            Reply::Unchanged(reason) => Reply::Unchanged(reason),
            Reply::Replaced { output, method, handle } => Reply::Replaced { output: change(output), method, handle },
        };
        Prepared { reply, record, delivery, relies_on, points_at, may_be_kept, is_error, replay }
    }

    fn unchanged(pending: &PendingCall, before: String, reason: SkipReason, now: Timestamp) -> Self {
        let Call { origin, profile, purpose, .. } = &pending.call;
        let mut record = Record { event: origin.event(reason, now), before, after: None, cap: profile.cap };
        record.event.requested = matches!(purpose, Purpose::Request(_));
        Self {
            reply: Reply::Unchanged(reason),
            record,
            delivery: Delivery::Other,
            relies_on: Vec::new(),
            points_at: None,
            may_be_kept: false,
            is_error: false,
            replay: None,
        }
    }
}

impl Engine {
    /// The first step, in the order of the calls: it refuses marked writes, resolves the settings and looks for a replay.
    pub fn begin(&self, call: Call, now: Timestamp) -> Begin {
        if let Some(refusal) = call.connection.and_then(|_| self.refusal(&call)) {
            return Begin::Refuse(refusal);
        }
        let mut pending = self.start(call, now);
        let earlier = self.replays.lock().take(&pending.call);
        match earlier.and_then(|earlier| Some((repeats::replayable(self, &pending, &earlier, now)?, earlier))) {
            Some((freshness, earlier)) => {
                pending.freshness = freshness;
                Begin::Replay(pending, earlier)
            }
            None => Begin::Run(pending),
        }
    }

    /// The second step, for any thread: it picks the shortest true form, and stores the original. It catches panics.
    pub fn prepare<O: ToolOutput>(
        &self,
        pending: &PendingCall,
        output: &O,
        now: Timestamp,
    ) -> Prepared<O::Replacement> {
        panic::catch_unwind(AssertUnwindSafe(|| Draft::prepare(self, pending, output, now)))
            .unwrap_or_else(|_| Prepared::skipped(pending, SkipReason::Unreadable, now))
    }

    /// The last step, in the order of delivery: it checks what the reply relies on, remembers it and records one event.
    pub fn commit<R>(&self, pending: &PendingCall, mut prepared: Prepared<R>, now: Timestamp) -> Reply<R> {
        if pending.writes && pending.call.connection.is_some() {
            self.invalidate_replays();
        }
        if !self.remember(pending, &mut prepared, now) {
            prepared = Prepared::unchanged(pending, prepared.record.before, SkipReason::Overtaken, now);
        }
        self.add_exchange(pending, &prepared, now);
        prepared.replay.into_iter().for_each(|replay| self.replays.lock().put(&pending.call, replay));
        let is_counted = !matches!((&pending.call.purpose, &prepared.reply), (Purpose::Prompt, Reply::Unchanged(_)));
        if is_counted && pending.stamp.is_some() {
            self.record_definitions();
            self.host().record(prepared.record);
        }
        prepared.reply
    }

    /// The reply to a [`Begin::Replay`], given its output. `None` if the server had better be asked.
    pub fn replay<O: ToolOutput>(&self, pending: &PendingCall, output: &O, now: Timestamp) -> Option<O::Replacement> {
        let mut prepared = Draft::new(self, pending, output, pending.freshness, now).ok()?.replay()?;
        if !self.remember(pending, &mut prepared, now) {
            return None;
        }
        self.add_exchange(pending, &prepared, now);
        self.host().record(prepared.record);
        prepared.reply.replacement()
    }

    /// All three steps, for a call that has been made already.
    pub fn process<O: ToolOutput>(&self, call: Call, output: &O, now: Timestamp) -> Reply<O::Replacement> {
        let pending = self.start(call, now);
        self.commit(&pending, self.prepare(&pending, output, now), now)
    }

    /// Takes note of a call that has been made, and whose output is out of reach.
    pub fn observe(&self, call: Call, now: Timestamp) {
        let pending = self.start(call, now);
        self.add_exchange(&pending, &Prepared::<()>::skipped(&pending, SkipReason::Unreadable, now), now);
    }

    fn start(&self, call: Call, now: Timestamp) -> PendingCall {
        self.remove_expired(now);
        let Call { origin, purpose, access, overrides, .. } = &call;
        let configured = self.rules(&origin.server, Some(&origin.tool), overrides);
        let writes = *access != Access::ReadOnly && !configured.declared_read_only;
        let stamp = if writes { self.host().renew(Epoch::Writes) } else { self.host().stamp(Epoch::Writes) };
        let stamp = self.write_stamp(stamp);
        let rules = match (purpose, call.skip) {
            (Purpose::Request(request), _) => Ok(request.rules(configured)),
            _ if stamp.is_none() => Err(SkipReason::NoDataFolder),
            (_, Some(reason)) => Err(reason),
            _ if origin.tool.starts_with("shadowshield_") => Err(SkipReason::OwnTool),
            _ if self.host().is_paused(&origin.server) => Err(SkipReason::Paused),
            _ if configured.level == Level::Off => Err(SkipReason::SwitchedOff),
            _ => Ok(configured),
        };
        // Even an answer that passes unchanged is now the call's latest.
        let claim = CallKey::of(&call, writes)
            .map(|key| self.memory.claim(key, &format!("{} {}", origin.server, origin.tool), now));
        PendingCall { call, rules, writes, claim, started: now, stamp, freshness: Freshness::FromServer }
    }

    /// Returns whether the reply is still true.
    fn remember<R>(&self, pending: &PendingCall, prepared: &mut Prepared<R>, now: Timestamp) -> bool {
        let Some(claim) = &pending.claim else { return true };
        let seconds = pending.rules.as_ref().map_or(0, |rules| repeats::window_seconds(&pending.call, rules));
        let (delivery, expires) =
            (std::mem::take(&mut prepared.delivery), now + SignedDuration::from_secs(seconds.into()));
        let holds = self.memory.commit(claim, delivery, &prepared.relies_on, expires, now);
        (holds || prepared.relies_on.is_empty()) && self.still_holds(&pending.call, prepared.points_at.as_ref())
    }
}
