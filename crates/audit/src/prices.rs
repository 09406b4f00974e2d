//! What models cost.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::Deserialize;

use crate::Usage;
use crate::usage::Cost;

/// When [`LIST_PRICES`] were last checked.
pub const PRICES_DATE: &str = "2026-12-30";

/// Input, cache read and output. A name must match in full, since the next version may cost something else.
const LIST_PRICES: &[(&[&str], [f64; 3])] = &[
    (&["claude-fable-5"], [10.0, 1.0, 50.0]),
    (&["claude-fable-5-1"], [10.0, 0.25, 50.0]),
    (&["claude-haiku-4-5"], [1.0, 0.1, 5.0]),
    (&["claude-opus-4", "claude-opus-4-1"], [15.0, 1.5, 75.0]),
    (&["claude-opus-4-5", "claude-opus-4-6", "claude-opus-4-7", "claude-opus-4-8", "claude-opus-5"], [5.0, 0.5, 25.0]),
    (&["claude-opus-5-6"], [4.0, 0.2, 20.0]),
    (&["claude-sonnet-4", "claude-sonnet-4-5", "claude-sonnet-4-6"], [3.0, 0.3, 15.0]),
    (&["claude-sonnet-5"], [2.0, 0.2, 10.0]),
    (&["gemini-2-5-flash"], [0.3, 0.03, 2.5]),
    (&["gemini-2-5-pro"], [1.25, 0.125, 10.0]),
    (&["gemini-3-flash-preview"], [0.5, 0.05, 3.0]),
    (&["gemini-3-pro-preview", "gemini-3-1-pro-preview"], [2.0, 0.2, 12.0]),
    (&["gpt-5", "gpt-5-codex", "gpt-5-1", "gpt-5-1-codex", "gpt-5-1-codex-max"], [1.25, 0.125, 10.0]),
    (&["gpt-5-2", "gpt-5-2-codex", "gpt-5-3-codex"], [1.75, 0.175, 14.0]),
    (&["gpt-5-4"], [2.5, 0.25, 15.0]),
    (&["gpt-5-5"], [5.0, 0.5, 30.0]),
    (&["gpt-5-6-sol"], [4.0, 0.4, 20.0]),
    (&["gpt-5-6-terra"], [2.0, 0.2, 12.0]),
    (&["gpt-6-astra"], [10.0, 1.0, 50.0]),
];

/// Dollars per million tokens. It parses from `INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// By default a tenth of `input`.
    pub cache_read: Option<f64>,
    /// By default 1.25 times `input`, and twice `input` for a write that is kept for an hour.
    pub cache_write: Option<f64>,
}

impl Price {
    pub(crate) fn is_plausible(&self) -> bool {
        let all = [self.input, self.output].into_iter().chain(self.cache_read).chain(self.cache_write);
        all.into_iter().all(|dollars| (0.0..=1e6).contains(&dollars))
    }

    /// What one token of each kind costs in a request of this usage.
    pub(crate) fn rates(self, usage: Usage) -> Rates {
        let rate = |dollars: f64| Cost { tokens: 1.0, dollars: dollars / 1e6 };
        let for_an_hour = usage.cache_write_for_an_hour.min(usage.cache_write);
        let write = |times: f64| self.cache_write.unwrap_or(self.input * times);
        let uncached = self.input * usage.input as f64
            + write(1.25) * (usage.cache_write - for_an_hour) as f64
            + write(2.0) * for_an_hour as f64;
        Rates {
            cached: rate(self.cache_read.unwrap_or(self.input / 10.0)),
            uncached: rate(uncached / (usage.input + usage.cache_write).max(1) as f64),
            output: rate(self.output),
        }
    }
}

impl FromStr for Price {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
        let price = match numbers.as_deref() {
            Ok(&[input, output, ref cache @ ..]) if cache.len() <= 2 => {
                Some(Self { input, output, cache_read: cache.first().copied(), cache_write: cache.get(1).copied() })
            }
            _ => None,
        };
        price
            .filter(Self::is_plausible)
            .ok_or("expected INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]] in dollars, such as 2.5,15")
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Rates {
    pub cached: Cost,
    /// The average of plain input and cache writes.
    pub uncached: Cost,
    pub output: Cost,
}

impl Rates {
    pub fn of_input(self, usage: Usage) -> Cost {
        self.cached * usage.cache_read as f64 + self.uncached * (usage.input + usage.cache_write) as f64
    }
}

/// The user's price for a model, or else its list price.
pub(crate) fn price_of(model: &str, own: &BTreeMap<String, Price>) -> Option<Price> {
    let plain = plain_name(model);
    let own = own.get(model).or_else(|| own.iter().find(|(name, _)| plain_name(name) == plain).map(|(_, price)| price));
    own.copied().or_else(|| {
        let &(_, [input, read, output]) = LIST_PRICES.iter().find(|(names, _)| names.contains(&plain.as_str()))?;
        Some(Price { input, output, cache_read: Some(read), cache_write: None })
    })
}

/// Clients write one model with dots or dashes, and with or without the date of its release.
fn plain_name(model: &str) -> String {
    let name = model.to_ascii_lowercase().replace(['.', '@'], "-");
    match name.rsplit_once('-') {
        Some((stem, date)) if date.len() == 8 && date.bytes().all(|byte| byte.is_ascii_digit()) => stem.into(),
        _ => name,
    }
}
