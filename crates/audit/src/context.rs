//! What one model's context holds, and so what each part of it costs in a request.
//!
//! A transcript gives the size of each request and the texts that came between two, but not in the model's own
//! tokens. So the growth of the context is shared among those texts, as far as they can explain it.

use std::collections::BTreeMap;
use std::mem;

use crate::Usage;
use crate::prices::Rates;
use crate::usage::Cost;

/// The range of tokens that a model may count for one of o200k_base. Growth outside it has another cause.
const PLAUSIBLE_RATIO: std::ops::RangeInclusive<f64> = 0.7..=1.9;

/// For a text whose tokens are not worth counting.
pub const BYTES_IN_A_TOKEN: usize = 4;

/// A tool's place among those of its conversation.
pub type ToolIndex = usize;

/// What tokens are charged to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Account {
    Start,
    Prompts,
    Output,
    Results(ToolIndex),
    Unattributed,
    // The others are no part of the bill. They follow tokens through the conversation, to find what those are worth.
    /// What ShadowShield would have left out of a tool's results.
    WouldSave(ToolIndex),
    /// What `keep` could leave out beyond that.
    HeavyKeys(ToolIndex),
    /// What ShadowShield did leave out.
    Saved,
    Retrievals,
    Repeats,
}

impl Account {
    pub fn is_billed(self) -> bool {
        self <= Self::Unattributed
    }
}

/// Tokens by account.
#[derive(Default)]
struct Tokens(BTreeMap<Account, f64>);

impl Tokens {
    fn billed(&self) -> f64 {
        self.0.iter().filter(|(account, _)| account.is_billed()).map(|(_, tokens)| tokens).sum()
    }

    fn add(&mut self, account: Account, tokens: f64) {
        *self.0.entry(account).or_default() += tokens;
    }

    fn add_all(&mut self, other: &Self, factor: f64) {
        other.0.iter().for_each(|(&account, tokens)| self.add(account, tokens * factor));
    }

    fn scale(&mut self, factor: f64) {
        self.0.values_mut().for_each(|tokens| *tokens *= factor);
    }
}

/// One agent's context, in the order that it is sent and cached: the start, the history, and what is new.
#[derive(Default)]
pub struct Context {
    start: Option<f64>,
    history: Tokens,
    /// The last answer, in the model's tokens, by its usage and by its length.
    answer: (f64, f64),
    /// Texts for the next request, in o200k_base tokens.
    waiting: Tokens,
    /// The texts of a request whose usage is still to come.
    sent: Option<Tokens>,
    /// The model's tokens and those of o200k_base in the texts where both are known.
    measured: (f64, f64),
    /// What requests without a count of their input are taken to have sent, in sum.
    uncounted: Tokens,
    uncounted_requests: f64,
}

impl Context {
    /// The size of the last request, or 0 after a reset.
    pub fn size(&self) -> f64 {
        self.start.unwrap_or_default() + self.history.billed()
    }

    /// A text of this many o200k_base tokens will be in the next request.
    pub fn add(&mut self, account: Account, tokens: f64) {
        self.waiting.add(account, tokens);
    }

    /// Texts that are added from now on were not in the next request to be charged.
    pub fn answer_began(&mut self) {
        self.sent.get_or_insert_with(|| mem::take(&mut self.waiting));
    }

    pub fn add_answer(&mut self, counted_tokens: u64, bytes: usize) {
        self.answer = (self.answer.0 + counted_tokens as f64, self.answer.1 + bytes as f64 / BYTES_IN_A_TOKEN as f64);
    }

    /// The history is gone. The start stays, and the summary that replaces the history is not attributed.
    pub fn reset(&mut self) {
        (self.history, self.answer, self.waiting, self.sent) = Default::default();
    }

    /// Shares out the input of a request, and returns what one token of the start cost in it.
    pub fn charge(&mut self, usage: Usage, rates: Rates, mut charge: impl FnMut(Account, Cost)) -> Cost {
        let new = self.fit(usage.context() as f64);
        let mut cached = usage.cache_read as f64;
        let mut rate_for = |tokens: f64| {
            let share = if tokens > 0.0 { (cached / tokens).min(1.0) } else { f64::from(u8::from(cached > 0.0)) };
            cached -= share * tokens;
            rates.cached * share + rates.uncached * (1.0 - share)
        };
        let start = self.start.unwrap_or_default();
        let start_rate = rate_for(start);
        charge(Account::Start, start_rate * start);
        for part in [&self.history, &new] {
            let rate = rate_for(part.billed());
            part.0.iter().for_each(|(&account, &tokens)| charge(account, rate * tokens));
        }
        self.history.add_all(&new, 1.0);
        start_rate
    }

    /// Notes a request whose input was not counted, for [`charge_totals`](Self::charge_totals).
    pub fn defer(&mut self) {
        let (answer, texts) = self.take_new();
        self.history.add(Account::Output, answer);
        self.history.add_all(&texts, 1.0);
        self.uncounted.add_all(&self.history, 1.0);
        self.uncounted_requests += 1.0;
    }

    /// Shares out the input of the deferred requests. What their texts do not explain is their start, which is
    /// mostly tool definitions that the transcript lacks. Returns what one token of the start cost in them all.
    pub fn charge_totals(&mut self, usage: Usage, rates: Rates, mut charge: impl FnMut(Account, Cost)) -> Cost {
        let (texts, requests) = (mem::take(&mut self.uncounted), mem::take(&mut self.uncounted_requests));
        let size = usage.context() as f64;
        let rate = rates.of_input(usage) * size.max(1.0).recip();
        let factor = (size / texts.billed().max(1.0)).min(1.0);
        texts.0.iter().for_each(|(&account, tokens)| charge(account, rate * (tokens * factor)));
        let rest = if requests > 0.0 { Account::Start } else { Account::Unattributed };
        charge(rest, rate * (size - texts.billed() * factor));
        rate * requests
    }

    fn ratio(&self) -> f64 {
        if self.measured.1 > 0.0 { self.measured.0 / self.measured.1 } else { 1.0 }
    }

    fn take_new(&mut self) -> (f64, Tokens) {
        let (counted, by_length) = mem::take(&mut self.answer);
        // A count that was written before the answer ended is far too low. Any other is better than the length.
        let answer = if counted < by_length / 2.0 { by_length * self.ratio() } else { counted };
        (answer, self.sent.take().unwrap_or_else(|| mem::take(&mut self.waiting)))
    }

    /// Returns what is new in a request of this size, and makes the three parts add up to it.
    fn fit(&mut self, size: f64) -> Tokens {
        let (answer, mut new) = self.take_new();
        let texts = new.billed();
        let ratio = (size - self.size() - answer) / texts;
        if self.start.is_some() && PLAUSIBLE_RATIO.contains(&ratio) {
            self.measured = (self.measured.0 + texts * ratio, self.measured.1 + texts);
            new.scale(ratio);
        } else {
            new.scale(self.ratio());
        }
        new.add(Account::Output, answer);

        let start = self.start.unwrap_or(size - new.billed()).clamp(0.0, size);
        self.start = Some(start);
        let room = size - start;
        let mut excess = self.history.billed() + new.billed() - room;
        if excess <= 0.0 {
            new.add(Account::Unattributed, -excess);
            return new;
        }
        // Reasoning is the first thing that clients drop. After that, nothing tells what went.
        for part in [&mut new, &mut self.history] {
            let output = part.0.entry(Account::Output).or_default();
            let dropped = excess.min(*output);
            (*output, excess) = (*output - dropped, excess - dropped);
        }
        if excess > 0.0 {
            new.scale(room / (room + excess));
            self.history.scale(room / (room + excess));
        }
        new
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Price;

    #[test]
    fn the_parts_add_up_to_each_request_however_its_size_jumps() {
        let (mut context, mut random) = (Context::default(), fastrand::Rng::with_seed(17));
        let price = Price { input: 3.0, output: 15.0, ..Price::default() };
        let mut size = 20_000_u64;
        for _ in 0..2000 {
            let tokens = random.u64(..3000);
            context.add(Account::Results(random.usize(..3)), tokens as f64);
            context.add(Account::WouldSave(0), 100.0);
            context.add_answer(random.u64(..500), random.usize(..4000));
            match random.u8(..40) {
                0 => context.reset(),
                1 => size = random.u64(1..=size),
                _ => size += tokens * random.u64(..3),
            }
            let cached = random.u64(..=size);
            let usage = Usage::from_whole_input(size, cached, random.u64(..=size - cached), 0);
            let (rates, mut sum) = (price.rates(usage), Cost::default());
            context.charge(usage, rates, |account, cost| {
                assert!(cost.tokens >= 0.0, "{account:?}");
                sum += if account.is_billed() { cost } else { Cost::default() };
            });
            assert!(
                (sum.tokens - size as f64).abs() < 1e-3 && (sum.dollars - rates.of_input(usage).dollars).abs() < 1e-9
            );
        }
    }
}
