//! Answers to a call that was seen before: references, deltas and replays.

use jiff::Timestamp;
use shadowshield_core::compress::Format;
use shadowshield_core::{delta, digest, tokens};

use super::prepare::Draft;
use super::{PendingCall, Prepared, Reply};
use crate::compressor::{Candidate, Marker};
use crate::content::Content;
use crate::dedup::{Base, Delivery, Freshness, age_within};
use crate::store::Treatment;
use crate::{Call, Engine, Method, Reader, Replay, Rules, ToolOutput, secrets};

const MAX_REFERENCE_TOKENS: usize = 60;
/// Longer arguments are no use as a call's name.
const MAX_NAMING_BYTES: usize = 200;
/// Larger outputs are not kept for deltas, pointers and replays.
pub(super) const MAX_KEPT_BYTES: usize = 2 << 20;

/// How long a call's answer is taken to stay in the context.
pub(super) fn window_seconds(call: &Call, rules: &Rules) -> u32 {
    if call.conversation.is_some() { rules.conversation_seconds } else { rules.anonymous_seconds }
}

/// How current `earlier` is, if it may answer the call.
pub(super) fn replayable(
    engine: &Engine,
    pending: &PendingCall,
    earlier: &Replay,
    now: Timestamp,
) -> Option<Freshness> {
    let rules =
        pending.rules.as_ref().ok().filter(|rules| rules.dedup && rules.store && rules.replay != Some(false))?;
    if pending.writes || pending.call.is_unique || pending.claim.as_ref()?.last_dedup().is_some() {
        return None;
    }
    earlier.freshness(engine.host(), pending.stamp?, rules, now)
}

impl<O: ToolOutput> Draft<'_, O> {
    /// The latest whole answer to this call or, failing that and in a conversation with an id, to this tool.
    pub fn base(&self) -> Option<Base> {
        let claim = self.pending.claim.as_ref().filter(|_| self.may_dedup())?;
        let is_recent = |base: &Base| age_within(base.time, self.now, window_seconds(self.call, &self.rules)).is_some();
        let base = match &claim.last {
            Delivery::Deduplicated(..) => None,
            Delivery::Whole(base) if is_recent(base) => Some(base.clone()),
            // Two commands or searches have no more in common than two tools.
            _ if matches!(self.content, Content::Command(_) | Content::Search) => None,
            _ => {
                self.engine.memory.latest_of_tool(claim, self.now).filter(|it| is_recent(it) && it.arguments.is_some())
            }
        };
        base.filter(|base| self.may_lean_on(base))
    }

    pub fn reference(&self, base: &Base) -> Option<Prepared<O::Replacement>> {
        if base.tokens <= MAX_REFERENCE_TOKENS * 3 / 2 || Some(base.digest) != self.output.digest() {
            return None;
        }
        // A program would take a reference for the data. A client that names its conversation is more than that.
        let (compressor, text) = (self.compressor(), self.output.text());
        let is_parsed = compressor.format != Format::Compact && text.original().trim_start().starts_with(['{', '[']);
        if is_parsed && self.call.conversation.is_none() {
            return None;
        }
        let body = if is_parsed { r#"{"unchanged":true}"# } else { "" };
        let method = if self.freshness == Freshness::FromServer { Method::Reference } else { Method::Replay };
        let wordings = self.reference_notes(base);
        let mut candidates =
            wordings.into_iter().map(|notes| Candidate::new(body.into(), notes, Treatment::Dedup, method));
        let short =
            candidates.find(|it| tokens::count(&compressor.shown(it, text.handle())) <= MAX_REFERENCE_TOKENS)?;
        self.send_relying_on(&short, vec![base.clone()])
    }

    pub fn delta(&self, base: Base, compressed: Option<&Candidate>) -> Option<Prepared<O::Replacement>> {
        let (compressor, text) = (self.compressor(), self.output.text());
        // A file is never described by its differences from another file, a command may print a diff itself, and a
        // client's line numbers would be those of the diff.
        let is_other_file = self.is_verbatim && !self.is_same_call(&base);
        let has_own_lines = matches!(self.content, Content::Command(_)) || self.output.first_line_number().is_some();
        if is_other_file || compressor.format != Format::Compact || has_own_lines {
            return None;
        }
        let old = base.shown.as_deref()?;
        let new = compressed.map_or_else(|| text.original().into(), Candidate::body);
        let share = f64::from(self.rules.max_delta_percent) / 100.0;
        // Lines of a file often repeat, while rows and page elements have ids that place them.
        let context_lines = if compressed.is_some() { 1 } else { 2 };
        let hunks = delta::between(old, &new, context_lines, (new.len() as f64 * share) as usize)?;

        let notes = [self.delta_note()].into_iter().chain(compressed.into_iter().flat_map(|it| it.notes.clone()));
        let body = format!("{}\n{hunks}", self.delta_heading(&base));
        let candidate = Candidate::new(body, notes.collect(), Treatment::Dedup, Method::Delta);
        let shown = compressor.shown(&candidate, text.handle());
        let pays = self.call.profile.cap.admits(&shown) && tokens::saves(&new, &shown, 1.0 - share);
        if pays { self.send_relying_on(&candidate, vec![base]) } else { None }
    }

    /// For an earlier output in place of a new one: a reference to it, or itself with its age.
    pub fn replay(&self) -> Option<Prepared<O::Replacement>> {
        if let Some(reference) = self.base().and_then(|base| self.reference(&base)) {
            return Some(reference);
        }
        let (Freshness::Aged(age), text) = (self.freshness, self.output.text()) else { return None };
        let as_it_came = || (text.blocks().map(Into::into).collect(), Vec::new());
        let (blocks, mut notes) = self.compressed().map_or_else(|_| as_it_came(), |it| (it.blocks, it.notes));
        notes.push(Self::replay_note(age));
        let candidate = Candidate { blocks, notes, marker: Marker::Line(Treatment::Dedup), method: Method::Replay };
        // Only the user's setting can make a replay worth more tokens than the result had.
        let pays = tokens::saves(self.output.shown(), &self.compressor().shown(&candidate, text.handle()), 0.0);
        if pays || self.rules.replay == Some(true) { self.send(&candidate).ok() } else { None }
    }

    /// What later answers may rely on, given that `prepared` holds all of this one.
    pub fn delivered_whole(&self, prepared: &Prepared<O::Replacement>, compressed: Option<Candidate>) -> Delivery {
        let (Call { profile, arguments, conversation, .. }, original) = (self.call, self.output.text().original());
        let shown = prepared.record.after.as_ref().unwrap_or(&prepared.record.before);
        let is_held = || self.may_dedup() && profile.reader != Reader::Script && profile.cap.admits(shown);
        let Some((claim, digest)) = self.pending.claim.as_ref().filter(|_| is_held()).zip(self.output.digest()) else {
            return Delivery::Other;
        };
        // A delta is between texts, so the model must have been shown the text.
        let text = match &prepared.reply {
            _ if conversation.is_none() || shown.len() > MAX_KEPT_BYTES => None,
            Reply::Replaced { method: Method::TextAlone(_), .. } => Some(original.into()),
            Reply::Replaced { .. } => compressed.as_ref().map(Candidate::body),
            Reply::Unchanged(_) => {
                (shown == original || self.output.first_line_number().is_some()).then(|| shown.clone())
            }
        };
        Delivery::Whole(Base {
            key: claim.key,
            version: claim.version,
            call_id: self.call.id.clone(),
            arguments: Some(arguments.to_string())
                .filter(|arguments| arguments.len() <= MAX_NAMING_BYTES && !secrets::holds_secret(arguments)),
            time: self.now,
            digest,
            tokens: tokens::estimate(shown),
            shown: text,
        })
    }

    /// The output, if it may answer the same call again.
    pub fn for_replay(&self) -> Option<Replay> {
        let (PendingCall { call, started, stamp, writes, .. }, text) = (self.pending, self.output.text().original());
        let connection = call.connection.filter(|_| !writes && self.may_dedup() && text.len() <= MAX_KEPT_BYTES)?;
        // A relative path may mean another file to the server.
        let file = self.file.clone().filter(|file| file.is_absolute() && !connection.is_remote);
        let took = self.now.duration_since(*started).try_into().unwrap_or_default();
        let suits = || file.is_some() || Replay::suits(&call.origin.tool, &call.arguments, text, took, &self.rules);
        if !self.rules.replay.unwrap_or_else(suits) || self.output.digest().is_none() {
            return None;
        }
        let output = self.output.serialize().filter(|output| output.len() <= 2 * MAX_KEPT_BYTES)?;
        let file = file.map(|file| (file, text.len(), digest(text.as_bytes())));
        Some(Replay { output, asked: (*started, (*stamp)?), file })
    }

    /// Asking again at once for the very result that was referred to is a way of expanding the reference.
    pub fn note_asking_again(&self) {
        const AT_ONCE_SECONDS: u32 = 60;
        let PendingCall { claim, writes, started, .. } = self.pending;
        if let Some((handle, time)) = claim.as_ref().and_then(|claim| claim.last_dedup())
            && !writes
            && handle == self.output.text().handle()
            && age_within(time, *started, AT_ONCE_SECONDS).is_some()
        {
            self.engine.or_warn(self.engine.store.mark_expanded(handle));
        }
    }

    pub fn may_dedup(&self) -> bool {
        self.rules.dedup && self.rules.store && !self.call.is_unique && !self.is_wanted_whole()
    }

    /// `None` for a tool whose references keep being expanded.
    fn send_relying_on(&self, candidate: &Candidate, relies_on: Vec<Base>) -> Option<Prepared<O::Replacement>> {
        if self.keeps_being_expanded(Treatment::Dedup) {
            return None;
        }
        Some(Prepared { relies_on, ..self.send(candidate).ok()? })
    }
}
