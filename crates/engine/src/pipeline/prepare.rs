//! Chooses what is sent for an output, and stores its original.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::PathBuf;

use jiff::Timestamp;
use shadowshield_core::compress::{self, Format, Level};
use shadowshield_core::json::{self, Value};
use shadowshield_core::{marker, tokens};
use shadowshield_ledger::Mechanism;

use super::{PendingCall, Prepared, Reply};
use crate::compressor::{Candidate, Compressor, Marker};
use crate::content::Content;
use crate::dedup::{Delivery, Freshness};
use crate::store::{Sending, Treatment};
use crate::{
    Call, Context, Engine, MAX_RESULT_BYTES, Method, Purpose, Rewritten, Rules, SkipReason, ToolOutput, arguments,
    secrets,
};

/// An output that may be changed, and what is known of it.
pub(super) struct Draft<'a, O> {
    pub engine: &'a Engine,
    pub pending: &'a PendingCall,
    pub call: &'a Call,
    pub output: &'a O,
    pub rules: Rules,
    pub content: Content,
    /// The local file that holds exactly the output's text.
    pub file: Option<PathBuf>,
    pub is_verbatim: bool,
    is_wanted_whole: OnceCell<bool>,
    pub freshness: Freshness,
    pub now: Timestamp,
    /// What the model has, once it is needed.
    pub context: OnceCell<Option<Context>>,
}

impl<'a, O: ToolOutput> Draft<'a, O> {
    /// For an output that has just come.
    pub fn prepare(engine: &Engine, pending: &PendingCall, output: &O, now: Timestamp) -> Prepared<O::Replacement> {
        let draft = match Draft::new(engine, pending, output, Freshness::FromServer, now) {
            Ok(draft) => draft,
            Err(reason) => return unchanged(pending, output, reason, now),
        };
        match &pending.call.purpose {
            Purpose::Result => {
                let may_be_kept = draft.rules.store && draft.rules.dedup;
                Prepared { may_be_kept, is_error: output.is_error(), ..draft.result() }
            }
            Purpose::Prompt => draft.send_or_pass(draft.optimized_prompt().as_ref()),
            Purpose::Request(request) => {
                let candidate = request.compress(&draft.rules, pending.call.profile, output.text());
                draft.send_or_pass(candidate.as_ref().ok_or(&SkipReason::NothingToSave))
            }
        }
    }

    pub fn new(
        engine: &'a Engine,
        pending: &'a PendingCall,
        output: &'a O,
        freshness: Freshness,
        now: Timestamp,
    ) -> Result<Self, SkipReason> {
        let (call, original) = (&pending.call, output.text().original());
        let mut rules = pending.rules.clone()?;
        if let Some(reason) = output.skip() {
            return Err(reason);
        } else if original.len() > MAX_RESULT_BYTES && !matches!(call.purpose, Purpose::Request(_)) {
            return Err(SkipReason::TooLarge);
        } else if original.contains("[shadowshield: ") && original.lines().any(marker::ends) {
            return Err(SkipReason::AlreadyShortened);
        }
        // What the model gets may hold more than the text, and is stored too.
        let holds_more = output.first_line_number().is_none() && output.shown() != original;
        let holds_secret = || {
            [original, if holds_more { output.shown() } else { "" }, &output.attachments()]
                .into_iter()
                .any(secrets::holds_secret)
        };
        if rules.store && (secrets::names_credential_file(&call.arguments) || holds_secret()) {
            rules.store = false;
            if matches!(call.purpose, Purpose::Request(_)) {
                engine.host().warn("the text holds a key, token or password, so it is neither stored nor cut".into());
            }
        }
        let content = Content::of(call);
        let file = arguments::file_holding(engine.host(), &call.arguments, original);
        let wraps_file =
            || wrapped_text(original).and_then(|text| arguments::file_holding(engine.host(), &call.arguments, &text));
        let is_verbatim =
            rules.verbatim.unwrap_or_else(|| file.is_some() || content.is_file() || wraps_file().is_some());
        Ok(Self {
            engine,
            pending,
            call,
            output,
            rules,
            content,
            file,
            is_verbatim,
            is_wanted_whole: OnceCell::new(),
            freshness,
            now,
            context: OnceCell::new(),
        })
    }

    /// Whether it is a failure, or lines that were asked for by number. Only dedup needs the scan that tells.
    pub fn is_wanted_whole(&self) -> bool {
        *self.is_wanted_whole.get_or_init(|| {
            // A pipe hides a program's exit code, so its output has to say whether it failed.
            let may_report = matches!(&self.content, Content::Command(it) if it.runs_program() || !it.prints_file());
            self.content.is_ranged(&self.call.arguments)
                || self.output.is_error()
                || (may_report && compress::ends_in_trouble(self.output.text().original()))
        })
    }

    pub fn compressor(&self) -> Compressor<'_> {
        Compressor::new(&self.rules, self.call.profile, self.content.source())
    }

    /// The output in a shorter format.
    pub fn compressed(&self) -> Result<Candidate, SkipReason> {
        if self.is_verbatim {
            return Err(SkipReason::FileContents);
        }
        let mut compressor = self.compressor();
        if compressor.level > Level::Lossless && self.keeps_being_expanded(Treatment::Lossy) {
            compressor.level = Level::Lossless;
        }
        compressor.compress_if_it_pays(self.output.text(), self.output.shown())
    }

    pub fn keeps_being_expanded(&self, treatment: Treatment) -> bool {
        self.engine.store.keeps_being_expanded(&self.call.origin, treatment, self.rules.self_correct_after, self.now)
    }

    /// The candidate in the client's shape, and what the model then gets.
    pub fn render(&self, candidate: &Candidate) -> Result<(O::Replacement, String), SkipReason> {
        let compressor = self.compressor();
        let marker = compressor.marker(candidate, self.output.text().handle());
        let marker_apart = compressor.format != Format::Compact;
        let rewritten = Rewritten { blocks: &candidate.blocks, marker: marker.as_deref(), marker_apart };
        self.output.replace(rewritten).ok_or(SkipReason::StructuredPartShown)
    }

    /// Stores the original, and only then puts the candidate in its place.
    pub fn send(&self, candidate: &Candidate) -> Result<Prepared<O::Replacement>, SkipReason> {
        let ((output, shown), text, method) = (self.render(candidate)?, self.output.text(), candidate.method);
        // The client's wrapping can undo a saving, as when it escapes the text.
        let before = self.output.shown();
        if before != text.original() && shown.len() > before.len() && !self.call.profile.cap.spills(before) {
            return Err(SkipReason::TooLittleToSave);
        }

        let (mut mechanism, mut handle) = (Mechanism::Compression, None);
        if let Marker::Line(treatment) = candidate.marker
            && self.rules.store
        {
            let origin = &self.call.origin;
            let sending =
                Sending { handle: text.handle(), original: text.original(), shown: &shown, origin, treatment };
            self.engine.or_warn(self.engine.store.put(&sending, self.now)).ok_or(SkipReason::NotStored)?;
            (mechanism, handle) = (treatment.mechanism(), Some(text.handle()));
        }
        let mut folds: Vec<_> = marker::folds_in(&shown).collect();
        if !folds.is_empty() {
            let own: HashSet<_> = marker::folds_in(text.original()).collect();
            folds.retain(|fold| !own.contains(fold));
        }
        if !folds.is_empty() {
            let stored = self.engine.store.put_marks(&folds, handle, self.now);
            self.engine.or_warn(stored).ok_or(SkipReason::NotStored)?;
        }
        let mut prepared =
            replaced(self.pending, self.output, Reply::Replaced { output, method, handle }, shown, self.now);
        prepared.record.event.mechanism = mechanism;
        if mechanism == Mechanism::Dedup {
            prepared.delivery = Delivery::Deduplicated(text.handle().to_string(), self.now);
        }
        Ok(prepared)
    }

    fn send_or_pass(&self, candidate: Result<&Candidate, &SkipReason>) -> Prepared<O::Replacement> {
        candidate
            .map_err(|reason| *reason)
            .and_then(|candidate| self.send(candidate))
            .unwrap_or_else(|why| self.pass(why))
    }

    /// The output's own text: untouched, or without a structured part that would hide it or cost more.
    fn pass(&self, reason: SkipReason) -> Prepared<O::Replacement> {
        let (pending, original) = (self.pending, self.output.text().original());
        let is_better = self.is_verbatim || original.len() <= self.output.shown().len();
        let Some(output) = is_better.then(|| self.output.text_alone()).flatten() else {
            return unchanged(pending, self.output, reason, self.now);
        };
        let reply = Reply::Replaced { output, method: Method::TextAlone(reason), handle: None };
        replaced(pending, self.output, reply, original.into(), self.now)
    }

    fn result(&self) -> Prepared<O::Replacement> {
        let (Rules { min_tokens, min_error_tokens, replay, .. }, is_error) = (&self.rules, self.output.is_error());
        let floor = if is_error { min_error_tokens.max(min_tokens) } else { min_tokens };
        if !tokens::exceeds(self.output.shown(), floor.saturating_sub(1)) {
            let passed = self.pass(if is_error { SkipReason::ShortError } else { SkipReason::Small });
            return Prepared { replay: replay.and_then(|_| self.for_replay()), ..passed };
        }
        self.note_asking_again();
        let base = self.base();
        if let Some(reference) = base.as_ref().and_then(|base| self.reference(base)) {
            return reference;
        }
        let compressed = self.compressed();
        if let Some(delta) = base.and_then(|base| self.delta(base, compressed.as_ref().ok())) {
            return delta;
        }
        if let Some(pointers) = self.pointers(compressed.as_ref().ok()) {
            return pointers;
        }
        let whole = self.send_or_pass(compressed.as_ref());
        Prepared { delivery: self.delivered_whole(&whole, compressed.ok()), replay: self.for_replay(), ..whole }
    }

    /// A long prompt, optimised by the rules when the model is there to verify them.
    fn optimized_prompt(&self) -> Result<Candidate, SkipReason> {
        let (text, rules, compressor) = (self.output.text(), &self.rules, self.compressor());
        if self.is_verbatim || compressor.level <= Level::Lossless {
            return Err(SkipReason::FileContents);
        } else if !tokens::exceeds(text.original(), rules.min_prompt_tokens) {
            return Err(SkipReason::Small);
        }
        let settings = self.engine.settings().map_err(|_| SkipReason::SwitchedOff)?;
        let shorten =
            |block| shadowshield_optimize::shorten_prompt(block, &settings.optimize, self.engine.home().path());
        let candidate = Candidate {
            blocks: text.blocks().map(|block| shorten(block).unwrap_or_else(|| block.into())).collect(),
            notes: vec!["filler and repeats left out".into()],
            marker: Marker::Line(Treatment::Optimized),
            method: Method::Prompt,
        };
        let pays = tokens::saves(
            text.original(),
            &compressor.shown(&candidate, text.handle()),
            compressor.min_saving(&candidate),
        );
        if pays { Ok(candidate) } else { Err(SkipReason::TooLittleToSave) }
    }
}

fn unchanged<O: ToolOutput, R>(pending: &PendingCall, output: &O, reason: SkipReason, now: Timestamp) -> Prepared<R> {
    Prepared::unchanged(pending, output.shown().to_owned() + &output.attachments(), reason, now)
}

fn replaced<O: ToolOutput, R>(
    pending: &PendingCall,
    output: &O,
    reply: Reply<R>,
    shown: String,
    now: Timestamp,
) -> Prepared<R> {
    let mut prepared = unchanged(pending, output, SkipReason::NothingToSave, now);
    if let Reply::Replaced { method, handle, .. } = &reply {
        let event = &mut prepared.record.event;
        (event.mechanism, event.reason) = (Mechanism::Compression, method.to_string());
        event.handle = handle.map(|handle| handle.to_string());
    }
    prepared.record.after = Some(shown + &output.attachments());
    Prepared { reply, ..prepared }
}

/// The text in `{"content": "…"}`, which is how a hook sees a structured result that holds a file.
fn wrapped_text(original: &str) -> Option<String> {
    let (_, rest) = original.strip_prefix("{\"")?.split_once('"')?;
    let first_value = rest.strip_prefix(':').filter(|value| value.starts_with('"'))?;
    if let (Value::String(text), _) = json::parse_prefix(first_value).ok()? { Some(text) } else { None }
}
