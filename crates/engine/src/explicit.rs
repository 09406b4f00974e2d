//! Shortening on request: the `compress` command, tool and function.

use shadowshield_core::compress::budget::Budget;
use shadowshield_core::compress::{Format, Level};
use shadowshield_core::{Handle, marker, tokens};
use shadowshield_ledger::{Event, Mechanism};

use crate::profile::{Cap, Profile};
use crate::shorten::{Form, Plan, Text};
use crate::store::{Sending, Way};
use crate::{Engine, MAX_MESSAGE_BYTES, Origin, Overrides, Rules, SettingsError, books};

/// What is not given comes from the settings.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub level: Option<Level>,
    pub format: Option<Format>,
    pub keep: Option<Vec<String>>,
    pub drop: Option<Vec<String>>,
    /// Cuts the result to this many tokens.
    pub max_tokens: Option<usize>,
    /// What the marker names as the way to the original, if not `shadowshield_expand`.
    pub way_back: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Compressed {
    pub text: String,
    /// To be shown beside the text. `None` if only whitespace went, or nothing.
    pub marker: Option<String>,
    pub handle: Option<Handle>,
    pub tokens_before: usize,
    /// Of the text alone.
    pub tokens_after: usize,
}

impl Engine {
    /// Shortens `original` however small it is. It comes back unchanged if nothing is gained or it cannot be stored.
    pub fn compress(
        &self,
        original: &str,
        request: Request,
        origin: &Origin,
        now: u64,
    ) -> Result<Compressed, SettingsError> {
        self.compress_within(None, original, request, origin, now)
    }

    /// Answers a call of the tool: the same, but within the budget and the cap of the client named in `origin`.
    pub fn compress_call(
        &self,
        original: &str,
        request: Request,
        origin: &Origin,
        now: u64,
    ) -> Result<Compressed, SettingsError> {
        self.compress_within(Some(Profile::of(&origin.client).cap), original, request, origin, now)
    }

    fn compress_within(
        &self,
        cap: Option<Cap>,
        original: &str,
        request: Request,
        origin: &Origin,
        now: u64,
    ) -> Result<Compressed, SettingsError> {
        books::warm_up();
        let configured = self.settings()?.rules(&origin.server, Some(&origin.tool), &Overrides::level(request.level));
        let rules = Rules {
            level: request.level.unwrap_or(configured.level),
            format: request.format.or(configured.format),
            keep: request.keep.unwrap_or_else(|| configured.keep.clone()),
            drop: request.drop.unwrap_or_else(|| configured.drop.clone()),
            ..configured
        };
        let usual = cap.and_then(|cap| Plan::new(&rules).within(cap).budget);
        let cap = cap.unwrap_or(Cap::NONE);
        let asked = request.max_tokens.filter(|_| rules.store);
        let budget = asked.map(|tokens| Budget { tokens: tokens.min(cap.tokens), chars: cap.chars }).or(usual);
        let way_back = request.way_back.unwrap_or(marker::EXPAND_TOOL);
        let plan = Plan { budget, explicit: true, way_back, ..Plan::new(&rules) };

        let text = Text::new([original]);
        let form = (original.len() <= MAX_MESSAGE_BYTES && !marker::ends(original))
            .then(|| limited_form(plan, &text, asked))
            .flatten();
        let tokens_before = tokens::count(original);
        let shortened = form.and_then(|form| {
            let body = form.body();
            let tokens_after = Some(tokens::count(&body)).filter(|after| *after < tokens_before)?;
            let handle = (form.way.is_some() && rules.store).then_some(text.handle);
            let shown = plan.shown(&form, text.handle);
            let (server, tool) = (&origin.server, &origin.tool);
            let stored = |handle| {
                self.keep(&Sending { handle, original, shown: &shown, server, tool, way: Way::Requested }, now)
            };
            let marker = plan.marker(&form, text.handle);
            handle
                .is_none_or(stored)
                .then_some((Compressed { text: body, marker, handle, tokens_before, tokens_after }, form.reason))
        });

        let mechanism = if shortened.is_some() { Mechanism::Compression } else { Mechanism::Untouched };
        let (compressed, reason) = shortened.unwrap_or_else(|| {
            let unchanged = Compressed {
                text: text.original,
                marker: None,
                handle: None,
                tokens_before,
                tokens_after: tokens_before,
            };
            (unchanged, "nothing to save")
        });
        let after = compressed.tokens_after + compressed.marker.as_deref().map_or(0, tokens::count);
        let before = if cap == Cap::NONE { tokens_before as u64 } else { cap.count(original) };
        self.record(Event {
            mechanism,
            before,
            after: if mechanism == Mechanism::Untouched { before } else { after as u64 },
            requested: true,
            handle: compressed.handle.map(|handle| handle.to_string()),
            ..origin.event(reason, now)
        });
        Ok(compressed)
    }
}

/// A budget includes the marker, so nothing fits a very small one. Such a limit then holds for the text alone.
fn limited_form(plan: Plan, text: &Text, limit: Option<usize>) -> Option<Form> {
    const LONGEST_MARKER: usize = 200;
    const STEP: usize = 16;
    let form = plan.form(text);
    let Some((limit, budget)) = limit.zip(plan.budget).filter(|(limit, _)| *limit < LONGEST_MARKER) else {
        return form;
    };
    if !tokens::exceeds(&form.as_ref().map_or_else(|| text.original.clone(), Form::body), limit) {
        return form;
    }
    let widened = (limit + STEP..limit + LONGEST_MARKER).step_by(STEP).map(|tokens| Budget { tokens, ..budget });
    let cuts = widened.filter_map(|budget| Plan { budget: Some(budget), ..plan }.form(text));
    let mut cuts = cuts.filter(|cut| cut.reason == "budget");
    let shortest = cuts.next();
    cuts.take_while(|cut| !tokens::exceeds(&cut.body(), limit)).last().or(shortest).or(form)
}
