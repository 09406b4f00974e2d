//! Answers that point at lines which the model has already, from any tool or from its own hand.

use jiff::{SignedDuration, Timestamp};
use shadowshield_core::compress::Format;
use shadowshield_core::{marker, tokens};

use super::prepare::Draft;
use super::repeats::MAX_KEPT_BYTES;
use super::{PendingCall, Prepared};
use crate::call::Contents;
use crate::compressor::Candidate;
use crate::content::Content;
use crate::context::Subject;
use crate::dedup::pointers::Target;
use crate::dedup::{Base, Delivery, Sources, age_within};
use crate::store::Treatment;
use crate::{Call, Context, Engine, Exchange, Method, Purpose, Reader, ToolOutput, secrets};

/// The kind of the note that a conversation gets no more pointers.
const NO_POINTERS: &str = "no-pointers";
/// How late a client may write its transcript.
const TRANSCRIPT_LAG_SECONDS: u32 = 5;
/// A smaller saving does not pay for the risk that the model asks again.
const LEAST_SAVING_TOKENS: usize = 60;
/// Nor does a smaller share, since asking again costs the whole.
const LEAST_SAVING_SHARE: f64 = 0.03;

impl<O: ToolOutput> Draft<'_, O> {
    /// The output, or its `compressed` form, with pointers.
    pub fn pointers(&self, compressed: Option<&Candidate>) -> Option<Prepared<O::Replacement>> {
        let (compressor, text, call) = (self.compressor(), self.output.text(), self.call);
        let last_dedup = self.pending.claim.as_ref()?.last_dedup();
        let was_just_deduplicated = last_dedup.is_some_and(|it| it.0 == text.handle());
        let is_read_by_model = compressor.format == Format::Compact && call.profile.reader != Reader::Script;
        if !self.may_dedup() || !is_read_by_model || was_just_deduplicated || text.original().len() > MAX_KEPT_BYTES {
            return None;
        }
        let has_verdict = matches!(&self.content, Content::Command(command) if command.runs_program());
        let (context, subject) = (self.context()?, Subject::of(&call.arguments));
        // One text takes the place of all blocks, which would move them among images.
        self.output.digest()?;
        // Counting back goes wrong while the transcript lacks the last answer to this call.
        let is_late = last_dedup.zip(context.as_of).is_some_and(|((_, time), as_of)| as_of < time);
        if is_late || context.is_asked_again(&call.origin.tool, &subject, text.handle()) {
            return None;
        }
        let (first_number, is_file) = (self.output.first_line_number(), self.is_verbatim);
        let is_harmless = !self.pending.writes || matches!(&self.content, Content::Command(it) if it.is_read_only());
        let with_pointers = |form: Option<&Candidate>| {
            let body = form.map_or_else(|| text.original().into(), Candidate::body);
            let pointed =
                Target { text: &body, subject: &subject, first_number, is_file, has_verdict }.point_at(context)?;
            let mut notes = vec![pointed.note];
            // Equal forms may differ in their markers, which name the folder of their paths.
            let is_known = |note: &str| pointed.text.is_empty() && pointed.sources[0].exchange.shown.contains(note);
            let of_form = form.into_iter().flat_map(|it| &it.notes);
            notes.extend(of_form.filter(|note| *note != marker::NOTHING_LEFT_OUT && !is_known(note)).cloned());
            notes.extend(is_harmless.then(|| "call again for the whole".into()));
            let candidate = Candidate::new(pointed.text, notes, Treatment::Pointer, Method::Pointer);
            Some((self.render(&candidate).ok()?.1, candidate, pointed.sources))
        };
        // The model may have either form: a failing command's output reaches it unshortened.
        let forms = compressed.map(Some).into_iter().chain([None]);
        let (after, candidate, sources) = forms.filter_map(with_pointers).min_by_key(|(after, ..)| after.len())?;
        if self.has_had_enough_pointers(context) || self.keeps_being_expanded(Treatment::Dedup) {
            return None;
        }

        let before = compressed.map_or_else(|| self.output.shown().into(), |it| compressor.shown(it, text.handle()));
        let share = LEAST_SAVING_SHARE.max(LEAST_SAVING_TOKENS as f64 / tokens::estimate(&before).max(1) as f64);
        let (cap, names) = (call.profile.cap, sources.iter().map(|source| source.name()).collect());
        // A preview is shorter than nearly anything.
        let beats_preview = cap.admits(&before) || cap.count(&after) < cap.count(&before);
        if share >= 1.0 || !cap.admits(&after) || !beats_preview || !tokens::saves(&before, &after, share) {
            return None;
        }
        let points_at = Some(Sources { latest: context.latest_id()?.into(), names });
        Some(Prepared { points_at, ..self.send(&candidate).ok()? })
    }

    /// Whether an answer may lean on all of `base`, as far as the context is known.
    pub fn may_lean_on(&self, base: &Base) -> bool {
        let Some((context, conversation)) = self.context().zip(self.call.conversation.as_ref()) else { return true };
        let shown = base.call_id.as_ref().and_then(|id| context.shown_for(id));
        // A client that clears a result may leave a short notice under its id.
        let is_held = matches!(conversation.contents, Contents::Remembered)
            || shown.is_some_and(|shown| tokens::estimate(shown) * 10 >= base.tokens * 9);
        let subject = Subject::of(&self.call.arguments);
        let is_asked_again = context.is_asked_again(&self.call.origin.tool, &subject, self.output.text().handle());
        // "Unchanged" would hide that an edit has failed, or has been undone since.
        is_held
            && !is_asked_again
            && !(self.output.digest() == Some(base.digest) && context.latest_write_of(&subject).is_some())
    }

    /// `None` where it is not known what the model has.
    fn context(&self) -> Option<&Context> {
        let conversation = self.call.conversation.as_ref()?;
        let read = || match &conversation.contents {
            Contents::Unknown => None,
            Contents::Remembered => Some(self.engine.memory.context(conversation.id, self.now)),
            Contents::Transcript(transcript) => {
                let mut context = transcript.context(self.engine.host(), self.call.id.as_deref(), self.now);
                self.too_new_for(&context).into_iter().for_each(|exchange| context.push(exchange));
                Some(context)
            }
        };
        self.context.get_or_init(read).as_ref()
    }

    /// The last answer to this call, if it went out a moment ago and the transcript has not caught up with it.
    fn too_new_for(&self, context: &Context) -> Option<Exchange> {
        let Delivery::Whole(base) = &self.pending.claim.as_ref()?.last else { return None };
        age_within(base.time, self.now, TRANSCRIPT_LAG_SECONDS).filter(|_| context.as_of < Some(base.time))?;
        let (tool, arguments) = (self.call.origin.tool.clone(), self.call.arguments.clone());
        Some(Exchange { id: base.call_id.clone()?, tool, arguments, shown: base.shown.clone()?, failed: false })
    }

    /// The note outlasts the calls that show it, which in time leave the context.
    fn has_had_enough_pointers(&self, context: &Context) -> bool {
        let (host, times) = (self.engine.host(), self.rules.self_correct_after);
        let Some(conversation) = self.call.conversation.as_ref().filter(|_| times > 0) else { return false };
        let name = match &conversation.contents {
            Contents::Transcript(transcript) => transcript.name(),
            _ => conversation.id.to_string(),
        };
        let keeps_asking = context.keeps_asking_again(times);
        if keeps_asking {
            let _ = host.set_note(&name, NO_POINTERS, Some(""));
        }
        keeps_asking || host.note(&name, NO_POINTERS).is_some()
    }
}

impl Engine {
    /// Remembers a delivered result, in a conversation that has no transcript to do so.
    pub(super) fn add_exchange<R>(&self, pending: &PendingCall, prepared: &Prepared<R>, now: Timestamp) {
        let (call, record) = (&pending.call, &prepared.record);
        let Some(conversation) = remembered(call).filter(|_| pending.stamp.is_some()) else { return };
        let shown = record.after.as_ref().unwrap_or(&record.before);
        let exchange = Exchange {
            tool: call.origin.tool.clone(),
            arguments: call.arguments.clone(),
            shown: call.profile.cap.head(shown).into(),
            failed: prepared.is_error,
            ..Exchange::default()
        };
        let may_be_kept = prepared.may_be_kept
            && call.profile.cap.admits(shown)
            && !secrets::holds_secret(&call.arguments.to_string());
        let seconds = self.rules(&call.origin.server, Some(&call.origin.tool), &call.overrides).conversation_seconds;
        self.memory.add_exchange(conversation, &exchange, may_be_kept, now + SignedDuration::from_secs(seconds.into()));
    }

    pub(super) fn still_holds(&self, call: &Call, sources: Option<&Sources>) -> bool {
        remembered(call).zip(sources).is_none_or(|(conversation, it)| self.memory.still_holds(conversation, it))
    }
}

fn remembered(call: &Call) -> Option<u128> {
    let conversation = call.conversation.as_ref().filter(|_| matches!(call.purpose, Purpose::Result))?;
    matches!(conversation.contents, Contents::Remembered).then_some(conversation.id)
}
