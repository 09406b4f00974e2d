//! Shortening of text that reaches a model outside an MCP session: a command's output, or a result seen by a hook.

use shadowshield_core::compress::Kind;
use shadowshield_core::{marker, tokens};
use shadowshield_ledger::Event;

use crate::books::{self, Entry};
use crate::profile::Cap;
use crate::shorten::{Plan, Text};
use crate::store::Sending;
use crate::{Engine, MAX_MESSAGE_BYTES, Origin, Overrides, verbatim};

/// From a shell only these are rewritten: its JSON and HTML may well be a file.
pub(crate) const SHELL_KINDS: &[Kind] = &[Kind::Listing, Kind::Log];

pub(crate) struct Output<'a> {
    pub text: Text,
    /// What the model would get instead, where that is not the text itself.
    pub preview: Option<&'a str>,
    pub is_file: bool,
    pub kinds: &'a [Kind],
    pub cap: Cap,
    /// Whether text of no known kind may be cut to the budget.
    pub cut_unrecognised: bool,
    pub way_back: &'a str,
}

impl Engine {
    /// The shortened output of `command`, marker included, or `None` if it is to be shown as it is.
    pub fn shorten_command_output(
        &self,
        command: &str,
        output: &str,
        way_back: &str,
        own: &Overrides,
        origin: &Origin,
        now: u64,
    ) -> Option<String> {
        let (text, is_file) = (Text::new([output]), verbatim::prints_file(command));
        let output = Output {
            text,
            preview: None,
            is_file,
            kinds: SHELL_KINDS,
            cap: Cap::NONE,
            cut_unrecognised: false,
            way_back,
        };
        self.shorten_output(&output, own, origin, now)
    }

    pub(crate) fn shorten_output(&self, output: &Output, own: &Overrides, origin: &Origin, now: u64) -> Option<String> {
        let before = output.preview.unwrap_or(&output.text.original);
        match self.try_to_shorten(output, own, origin, now) {
            Ok((shown, event)) => {
                self.books.record(Entry { event, before: before.into(), after: Some(shown.clone()), cap: output.cap });
                Some(shown)
            }
            Err(reason) => {
                // Loading the tokenizer would cost this short-lived process several times its run, to count no saving.
                let tokens = tokens::estimate(output.cap.head(before)) as u64;
                self.record(Event { before: tokens, after: tokens, ..origin.event(reason, now) });
                None
            }
        }
    }

    fn try_to_shorten(
        &self,
        output: &Output,
        own: &Overrides,
        origin: &Origin,
        now: u64,
    ) -> Result<(String, Event), &'static str> {
        let rules = self.rules(origin, own)?;
        let Text { original, handle, .. } = &output.text;
        if rules.verbatim.unwrap_or(output.is_file) {
            return Err("file contents");
        } else if original.len() > MAX_MESSAGE_BYTES {
            return Err("too large");
        } else if marker::ends(original) {
            return Err("already shortened");
        } else if tokens::estimate(original) < rules.min_tokens {
            return Err("small");
        }
        let plan = Plan { kinds: output.kinds, way_back: output.way_back, ..Plan::new(&rules) };
        if !output.cut_unrecognised && plan.form(&output.text).is_none() {
            return Err("not recognised");
        }
        books::warm_up();
        let plan = plan.within(output.cap).corrected(self, origin, now);
        let form = plan.paying_form(&output.text, original, output.cap)?;
        if !tokens::exceeds(original, rules.min_tokens.saturating_sub(1)) {
            return Err("small");
        }
        let shown = plan.shown(&form, *handle);
        let mut event =
            Event { mechanism: shadowshield_ledger::Mechanism::Compression, ..origin.event(form.reason, now) };
        if let Some(way) = form.way.filter(|_| rules.store) {
            let sending =
                Sending { handle: *handle, original, shown: &shown, server: &origin.server, tool: &origin.tool, way };
            self.keep(&sending, now).then_some(()).ok_or("could not be stored")?;
            event.handle = Some(handle.to_string());
        }
        Ok((shown, event))
    }
}
