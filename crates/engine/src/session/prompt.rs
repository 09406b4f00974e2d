//! Long prompts from `prompts/get`, optimised by the rules when the model is there to verify them.

use shadowshield_core::compress::Level;
use shadowshield_core::json::Value;
use shadowshield_core::{marker, tokens};
use shadowshield_ledger::{Event, Mechanism};

use super::Session;
use crate::Origin;
use crate::books::Entry;
use crate::engine::lock;
use crate::profile::Cap;
use crate::shorten::Text;
use crate::store::{Sending, Way};

impl Session {
    /// `None` if the prompt stays as it came, whatever `result` then holds.
    pub(super) fn optimize_prompt(&self, result: &mut Value, origin: &Origin, now: u64) -> Option<()> {
        let rules = self.engine.rules(origin, &self.options.overrides).ok()?;
        let rewrites = rules.level > Level::Lossless && rules.store && rules.verbatim != Some(true);
        let Value::Array(messages) =
            result.get_mut("messages").filter(|_| rewrites && !lock(&self.state).catalog.untouched)?
        else {
            return None;
        };
        let contents = messages.iter_mut().filter_map(|message| message.get_mut("content"));
        let mut texts: Vec<_> = contents
            .filter_map(|content| if let Value::String(text) = content.get_mut("text")? { Some(text) } else { None })
            .collect();
        let Text { original, handle, .. } = Text::new(texts.iter().map(|text| text.as_str()));
        if marker::ends(&original) || !tokens::exceeds(&original, rules.min_prompt_tokens) {
            return None;
        }

        let (settings, folder) = (self.engine.settings().ok()?, self.engine.home().path());
        for text in &mut texts {
            if let Some(shorter) = shadowshield_optimize::shorten_prompt(text, &settings.optimize, folder) {
                **text = shorter;
            }
        }
        let last = texts.last_mut()?;
        let line = marker::line(&["filler and repeats left out".into()], marker::EXPAND_TOOL, handle);
        **last = marker::append(std::mem::take(last), &line);
        let shown = Text::new(texts.iter().map(|text| text.as_str())).original;

        let (server, tool) = (&origin.server, &origin.tool);
        let sending = Sending { handle, original: &original, shown: &shown, server, tool, way: Way::Optimized };
        (tokens::saves(&original, &shown, rules.min_saving()) && self.engine.keep(&sending, now)).then_some(())?;
        let event = Event {
            mechanism: Mechanism::Optimization,
            handle: Some(handle.to_string()),
            ..origin.event("prompt", now)
        };
        self.engine.books.record(Entry { event, before: original, after: Some(shown), cap: Cap::NONE });
        Some(())
    }
}
