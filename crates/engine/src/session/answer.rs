//! Decides what is sent for a tool result: a reference, a delta, a shorter form, or the result itself.

use std::path::PathBuf;

use shadowshield_core::compress::Format;
use shadowshield_core::json::Value;
use shadowshield_core::{delta, marker, tokens};
use shadowshield_ledger::{Event, Mechanism};

use super::Session;
use super::call::Call;
use super::view::View;
use crate::books::Entry;
use crate::dedup::{Base, Held, Outcome, Replay, Wording};
use crate::profile::Reader;
use crate::shorten::{Form, Plan};
use crate::store::{Sending, Way};
use crate::{Rules, arguments, verbatim};

const MAX_REFERENCE_TOKENS: usize = 60;
/// Longer arguments are no use as a call's name.
const MAX_NAMING_BYTES: usize = 200;
/// Larger results are not held in memory for deltas and replays.
const MAX_HELD_BYTES: usize = 2 << 20;

/// What to send, and what to remember once it is delivered.
pub(super) struct Verdict {
    /// `None` if the result passes as it came.
    pub result: Option<Value>,
    pub entry: Entry,
    pub outcome: Outcome,
    pub relies_on: Option<Held>,
    pub replay: Option<Replay>,
}

impl Verdict {
    fn untouched(call: &Call, before: String, reason: &str, now: u64) -> Self {
        let entry = Entry { event: call.origin.event(reason, now), before, after: None, cap: call.profile.cap };
        Self { result: None, entry, outcome: Outcome::Other, relies_on: None, replay: None }
    }

    /// For a protocol error, or an answer that cannot be read.
    pub fn unread(call: &Call, now: u64) -> Self {
        Self::untouched(call, String::new(), "no readable result", now)
    }

    /// The result passes as it came after all.
    pub fn withdrawn(self) -> Self {
        let event =
            Event { mechanism: Mechanism::Untouched, reason: "overtaken".into(), handle: None, ..self.entry.event };
        let entry = Entry { event, after: None, ..self.entry };
        Self { result: None, entry, outcome: Outcome::Other, relies_on: None, replay: None }
    }
}

pub(super) struct Answer<'a> {
    pub session: &'a Session,
    pub call: &'a Call,
    /// What the conversation holds that this answer may refer to.
    pub held: Option<&'a Held>,
    pub now: u64,
}

/// A result that is large enough to be worth the work.
struct Subject<'a> {
    view: &'a View,
    rules: &'a Rules,
    plan: Plan<'a>,
    digest: u128,
    file: Option<PathBuf>,
    verbatim: bool,
    wording: Wording<'a>,
}

impl Answer<'_> {
    /// For a result that the server has just given.
    pub fn fresh(&self, result: Value) -> Verdict {
        let view = View::new(result, self.call);
        let subject = match self.subject(&view, None) {
            Ok(subject) => subject,
            Err(reason) => {
                let mut verdict = self.as_it_came(
                    &view,
                    verbatim::returns_file(&self.call.origin.tool, &self.call.arguments),
                    reason,
                );
                if let (Ok(rules), "small") = (&self.call.rules, reason) {
                    verdict.replay = self.to_replay(&view, rules, None).filter(|_| rules.replay == Some(true));
                }
                return verdict;
            }
        };
        self.note_asking_again(&subject);
        let mut verdict = self.reference(&subject).unwrap_or_else(|| {
            let form = self.form(&subject);
            self.delta(&subject, form.as_ref().ok()).unwrap_or_else(|| self.whole(&subject, form))
        });
        if !matches!(verdict.outcome, Outcome::Deduplicated(_)) {
            verdict.replay = self.to_replay(&view, subject.rules, subject.file.clone());
        }
        verdict
    }

    /// For an earlier result in place of a new one. `None` if the server had better be asked.
    pub fn replayed(&self, earlier: &Replay, age_ms: u64) -> Option<Verdict> {
        let view = View::new(earlier.result.clone(), self.call);
        let subject = self.subject(&view, Some(earlier.file.is_none().then_some(age_ms))).ok()?;
        let mut verdict = self.reference(&subject).or_else(|| {
            let note = subject.wording.replay_note()?;
            let blocks = || view.text.blocks().map(Into::into).collect();
            let mut form = self.form(&subject).unwrap_or_else(|_| Form {
                blocks: blocks(),
                notes: Vec::new(),
                way: None,
                reason: "",
            });
            form.notes.push(note);
            form.way = Some(Way::Dedup);
            // Only the user's setting can make a replay worth more tokens than the result had.
            let pays = tokens::saves(view.baseline(), &subject.plan.shown(&form, view.text.handle), 0.0);
            (pays || subject.rules.replay == Some(true)).then(|| self.send(&subject, &form).ok())?
        })?;
        verdict.entry.event.reason = "replay".into();
        Some(verdict)
    }

    /// `replay` is set for a replayed result, and holds its age unless a file vouches for it.
    fn subject<'a>(&'a self, view: &'a View, replay: Option<Option<u64>>) -> Result<Subject<'a>, &'static str> {
        let Call { origin, arguments, profile, .. } = self.call;
        let rules = self.call.rules.as_ref().map_err(|reason| *reason)?;
        let floor = if view.is_error { rules.min_error_tokens.max(rules.min_tokens) } else { rules.min_tokens };
        if !view.is_complete() {
            return Err("not finished");
        } else if view.has_mixed_audiences() {
            return Err("mixed audiences");
        } else if marker::ends(&view.text.original) {
            return Err("already shortened");
        } else if replay.is_none() && !tokens::exceeds(view.baseline(), floor.saturating_sub(1)) {
            return Err(if view.is_error { "short error" } else { "small" });
        }
        let file = arguments::file_holding(arguments, &view.text.original);
        let verbatim =
            rules.verbatim.unwrap_or_else(|| file.is_some() || verbatim::returns_file(&origin.tool, arguments));
        let plan = Plan { kinds: profile.kinds(), ..Plan::new(rules) };
        let plan = if profile.reader == Reader::Script { plan } else { plan.within(profile.cap) };
        let wording = Wording {
            key: self.call.turn.key,
            tool: &origin.tool,
            read_only: !self.call.writes,
            replayed_age_ms: replay.flatten(),
        };
        Ok(Subject { view, rules, plan, digest: view.digest(), file, verbatim, wording })
    }

    fn form(&self, subject: &Subject) -> Result<Form, &'static str> {
        if subject.verbatim {
            return Err("file contents");
        }
        let plan = subject.plan.corrected(&self.session.engine, &self.call.origin, self.now);
        plan.paying_form(&subject.view.text, subject.view.baseline(), self.call.profile.cap)
    }

    fn may_dedup(&self, view: &View, rules: &Rules) -> bool {
        rules.dedup && rules.store && view.only_text && !view.is_error && !self.call.unique
    }

    /// The base to refer to, unless this tool's references keep being redeemed.
    fn base(&self, subject: &Subject) -> Option<&Held> {
        let redeemed =
            || self.session.engine.keeps_being_redeemed(&self.call.origin, Way::Dedup, subject.rules, self.now);
        self.held.filter(|_| self.may_dedup(subject.view, subject.rules) && !redeemed())
    }

    fn reference(&self, subject: &Subject) -> Option<Verdict> {
        self.held.filter(|held| held.base.digest == subject.digest && held.base.cost > MAX_REFERENCE_TOKENS * 3 / 2)?;
        // A program would take a reference for the data. A client that names its conversation is more than that.
        let is_parsed =
            subject.plan.format != Format::Compact && subject.view.text.original.trim_start().starts_with(['{', '[']);
        let held = self.base(subject).filter(|held| !is_parsed || held.key.conversation.is_some())?;
        let body = if is_parsed { r#"{"unchanged":true}"# } else { "" };
        let form = [false, true].into_iter().find_map(|brief| {
            let notes = subject.wording.reference(held, brief, self.now);
            let form = Form { blocks: vec![body.into()], notes, way: Some(Way::Dedup), reason: "reference" };
            (tokens::count(&subject.plan.shown(&form, subject.view.text.handle)) <= MAX_REFERENCE_TOKENS)
                .then_some(form)
        })?;
        Some(Verdict { relies_on: Some(held.clone()), ..self.send(subject, &form).ok()? })
    }

    fn delta(&self, subject: &Subject, form: Option<&Form>) -> Option<Verdict> {
        let text = &subject.view.text;
        // A file is never described by its differences from another file.
        let comparable = |held: &&Held| held.key == self.call.turn.key || !subject.verbatim;
        let old =
            self.held.filter(comparable)?.base.shown.as_deref().filter(|_| subject.plan.format == Format::Compact)?;
        let new = form.map_or_else(|| text.original.clone(), Form::body);
        let share = f64::from(subject.rules.max_delta_percent) / 100.0;
        // Lines of a file often repeat, while rows and page elements have ids that place them.
        let context_lines = if form.is_some() { 1 } else { 2 };
        let hunks = delta::between(old, &new, context_lines, (new.len() as f64 * share) as usize)?;
        let held = self.base(subject)?;

        let mut notes = form.map(|form| form.notes.clone()).unwrap_or_default();
        notes.insert(0, subject.wording.delta_note());
        let blocks = vec![format!("{}\n{hunks}", subject.wording.delta_heading(held))];
        let form = Form { blocks, notes, way: Some(Way::Dedup), reason: "delta" };
        let shown = subject.plan.shown(&form, text.handle);
        (self.call.profile.cap.admits(&shown) && tokens::saves(&new, &shown, 1.0 - share)).then_some(())?;
        Some(Verdict { relies_on: Some(held.clone()), ..self.send(subject, &form).ok()? })
    }

    fn whole(&self, subject: &Subject, form: Result<Form, &'static str>) -> Verdict {
        let Subject { view, rules, .. } = *subject;
        let sent = form.and_then(|form| Ok((self.send(subject, &form)?, Some(form.body()))));
        let (mut verdict, body) = sent.unwrap_or_else(|reason| (self.as_it_came(view, subject.verbatim, reason), None));

        let Entry { before, after, cap, .. } = &verdict.entry;
        let shown = after.as_ref().unwrap_or(before);
        if self.may_dedup(view, rules) && self.call.profile.reader != Reader::Script && cap.admits(shown) {
            // A delta is between texts, so the model must have been shown the text.
            let saw_text = body.is_some() || verdict.result.is_some() || *shown == view.text.original;
            let keeps_text = saw_text && self.call.turn.key.conversation.is_some() && shown.len() <= MAX_HELD_BYTES;
            verdict.outcome = Outcome::Whole(Base {
                request: self.call.id.clone(),
                tool: self.call.origin.tool.clone(),
                arguments: Some(self.call.arguments.to_string())
                    .filter(|arguments| arguments.len() <= MAX_NAMING_BYTES),
                time: self.now,
                digest: subject.digest,
                cost: tokens::estimate(shown),
                shown: keeps_text.then(|| body.unwrap_or_else(|| view.text.original.clone())),
            });
        }
        verdict
    }

    /// The result's own text: untouched, or without a structured part that would hide it or cost more.
    fn as_it_came(&self, view: &View, is_file: bool, reason: &str) -> Verdict {
        let mut verdict = Verdict::untouched(self.call, view.before().to_owned() + &view.resources(), reason, self.now);
        if view.unwraps && view.is_complete() && (is_file || view.text.original.len() <= view.before().len()) {
            verdict.result = Some(view.unwrapped());
            verdict.entry.after = Some(view.text.original.clone());
            verdict.entry.event.mechanism = Mechanism::Compression;
            verdict.entry.event.reason = format!("{reason}, sent as text alone");
        }
        verdict
    }

    /// Stores the original, and only then puts the form in its place.
    fn send(&self, subject: &Subject, form: &Form) -> Result<Verdict, &'static str> {
        let (Subject { view, plan, .. }, origin) = (subject, &self.call.origin);
        let (handle, apart) = (view.text.handle, plan.format != Format::Compact);
        let (result, shown) = view
            .rewritten(&form.blocks, plan.marker(form, handle).as_deref(), apart, self.call)
            .ok_or("the client shows the structured part")?;

        let resources = view.resources();
        let mut verdict = Verdict::untouched(self.call, view.before().to_owned() + &resources, form.reason, self.now);
        verdict.entry.event.mechanism = form.way.map_or(Mechanism::Compression, Way::mechanism);
        if let Some(way) = form.way.filter(|_| subject.rules.store) {
            let (server, tool) = (&origin.server, &origin.tool);
            let sending = Sending { handle, original: &view.text.original, shown: &shown, server, tool, way };
            self.session.engine.keep(&sending, self.now).then_some(()).ok_or("could not be stored")?;
            verdict.entry.event.handle = Some(handle.to_string());
        }
        if form.way == Some(Way::Dedup) {
            verdict.outcome = Outcome::Deduplicated(handle);
        }
        (verdict.result, verdict.entry.after) = (Some(result), Some(shown + &resources));
        Ok(verdict)
    }

    /// The result, if it may answer the same call again.
    fn to_replay(&self, view: &View, rules: &Rules, file: Option<PathBuf>) -> Option<Replay> {
        let Call { origin, arguments, started, .. } = self.call;
        let text = &view.text.original;
        // A relative path may mean another file to the server.
        let file = file.filter(|file| file.is_absolute() && !self.session.options.remote);
        let suits =
            || file.is_some() || Replay::suits(&origin.tool, arguments, text, self.now.saturating_sub(*started), rules);
        let allowed = !self.call.writes && self.may_dedup(view, rules) && text.len() <= MAX_HELD_BYTES;
        let asked = (*started, self.call.stamp?);
        (allowed && rules.replay.unwrap_or_else(suits)).then(|| Replay {
            call: self.call.turn.key.call,
            result: view.server_result(),
            text: text.clone(),
            asked,
            file,
        })
    }

    /// Asking again at once for the very result that was referred to is a way of redeeming the reference.
    fn note_asking_again(&self, subject: &Subject) {
        const AT_ONCE_MS: u64 = 60_000;
        let Some((handle, time)) = self.call.turn.owed.filter(|_| !self.call.writes) else { return };
        if handle == subject.view.text.handle && self.call.started.saturating_sub(time) <= AT_ONCE_MS {
            self.session.engine.or_warn(self.session.engine.store.mark_redeemed(handle));
        }
    }
}
