//! Shortening on request: the `compress` command, tool and function.

use jiff::Timestamp;
use serde::Serialize;
use shadowshield_core::compress::budget::Budget;
use shadowshield_core::compress::{Format, Level, Source};
use shadowshield_core::tokens;

use crate::compressor::{Candidate, Compressor};
use crate::{
    Access, Call, Engine, Method, Origin, Profile, Purpose, Reader, Reply, Rules, SettingsError, Shortened, Text,
};

/// How a text is to be shortened. What is not given comes from the settings.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub level: Option<Level>,
    pub format: Option<Format>,
    pub keep: Option<Vec<String>>,
    pub drop: Option<Vec<String>>,
    /// Cuts the result to this many tokens.
    pub max_tokens: Option<usize>,
    /// The result goes straight to a model, so the budget applies.
    pub for_model: bool,
    /// What the marker names as the way to the original, if not `shadowshield_expand`.
    pub way_back: Option<&'static str>,
}

/// The answer to a [`Request`].
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Compressed {
    pub text: String,
    pub tokens_before: usize,
    /// Of the text alone.
    pub tokens_after: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handle: Option<String>,
    /// To be shown beside the text. `None` if only whitespace went, or nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marker: Option<String>,
}

impl Engine {
    /// Shortens `original` however small it is. It comes back unchanged if nothing is gained or it cannot be stored.
    pub fn compress(
        &self,
        original: &str,
        request: Request,
        origin: &Origin,
        now: Timestamp,
    ) -> Result<Compressed, SettingsError> {
        self.settings()?;
        let usual = Profile::of(&origin.client);
        let profile = Profile { reader: Reader::Text, way_back: request.way_back.unwrap_or(usual.way_back), ..usual };
        let call =
            Call { purpose: Purpose::Request(request), profile, access: Access::ReadOnly, ..Call::new(origin.clone()) };
        let tokens_before = tokens::count(original);
        let (tokens_after, Shortened { text, marker }, handle) = match self.process(call, &Text::new([original]), now) {
            Reply::Replaced { output, handle, .. } => (tokens::count(&output.text), output, handle),
            Reply::Unchanged(_) => (tokens_before, Shortened { text: original.into(), marker: None }, None),
        };
        Ok(Compressed { text, tokens_before, tokens_after, handle: handle.map(|handle| handle.to_string()), marker })
    }
}

impl Request {
    /// The configured rules, with what was asked for in their place.
    pub(crate) fn rules(&self, configured: Rules) -> Rules {
        Rules {
            level: self.level.unwrap_or(configured.level),
            format: self.format.or(configured.format),
            keep: self.keep.clone().unwrap_or(configured.keep),
            drop: self.drop.clone().unwrap_or(configured.drop),
            budget: if self.for_model { configured.budget } else { Some(0) },
            ..configured
        }
        .settled()
    }

    /// The shorter form, if it has fewer tokens at all.
    pub(crate) fn compress(&self, rules: &Rules, profile: Profile, text: &Text) -> Option<Candidate> {
        let usual = Compressor::new(rules, profile, Source::Unknown);
        let limit = self.max_tokens.filter(|_| rules.store);
        let budget = limit.map(|tokens| Budget { tokens: tokens.min(profile.cap.tokens), chars: profile.cap.chars });
        let compressor = Compressor { budget: budget.or(usual.budget), cuts_anything: true, explicit: true, ..usual };
        within_limit(compressor, text, limit).filter(|shorter| tokens::saves(text.original(), &shorter.body(), 0.0))
    }
}

/// A budget includes the marker, so nothing fits a very small one. Such a limit then holds for the text alone.
fn within_limit(compressor: Compressor, text: &Text, limit: Option<usize>) -> Option<Candidate> {
    const LONGEST_MARKER: usize = 200;
    const STEP: usize = 16;
    let candidate = compressor.compress(text);
    let Some((limit, budget)) = limit.zip(compressor.budget).filter(|(limit, _)| *limit < LONGEST_MARKER) else {
        return candidate;
    };
    if !tokens::exceeds(&candidate.as_ref().map_or_else(|| text.original().into(), Candidate::body), limit) {
        return candidate;
    }
    let widened = (limit + STEP..limit + LONGEST_MARKER).step_by(STEP).map(|tokens| Budget { tokens, ..budget });
    let cuts = widened.filter_map(|budget| Compressor { budget: Some(budget), ..compressor }.compress(text));
    let mut cuts = cuts.filter(|cut| cut.method == Method::Budget);
    let shortest = cuts.next();
    cuts.take_while(|cut| !tokens::exceeds(&cut.body(), limit)).last().or(shortest).or(candidate)
}
