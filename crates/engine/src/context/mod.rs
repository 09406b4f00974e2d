//! What a model has in its context, and which lines of a new text are among it.

mod asking_again;
mod passage;
mod runs;
mod subject;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
pub(crate) use passage::{Lines, Passage, is_diff};
pub(crate) use runs::{Run, SHORTEST_RUN};
use shadowshield_core::json::Value;
use shadowshield_core::tokens;
pub(crate) use subject::Subject;

/// One call and its result, as the model has them.
#[derive(Clone, Debug, Default)]
pub struct Exchange {
    /// The client's id of the call.
    pub id: String,
    pub tool: String,
    pub arguments: Value,
    /// Empty where it is not known.
    pub shown: String,
    pub failed: bool,
}

/// An exchange with what has been worked out about it.
#[derive(Debug)]
pub(crate) struct Indexed {
    pub exchange: Exchange,
    pub subject: Subject,
    passages: OnceLock<Vec<Passage>>,
}

impl Indexed {
    fn passages(&self) -> &[Passage] {
        self.passages.get_or_init(|| Passage::all_of(&self.exchange))
    }

    pub fn tool(&self) -> &str {
        subject::without_server(&self.exchange.tool)
    }

    /// What a pointer calls it. Exchanges of one name are told apart by counting back.
    pub fn name(&self) -> String {
        self.subject.name(&self.exchange.tool)
    }
}

/// The exchanges that a model still has and is likely to attend to, oldest first. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// Each with the count of tokens before it.
    exchanges: VecDeque<(usize, Arc<Indexed>)>,
    tokens: usize,
    /// When the transcript that it was read from was last added to. A client writes that a moment late.
    pub as_of: Option<Timestamp>,
}

impl Context {
    /// How far back a pointer may reach. Models find text less reliably the further back it is.
    pub const REACH_TOKENS: usize = 60_000;

    /// Adds the latest exchange. It takes the place of an earlier one with its id.
    pub fn push(&mut self, exchange: Exchange) {
        self.exchanges.retain(|(_, held)| exchange.id.is_empty() || held.exchange.id != exchange.id);
        let (tokens, subject) = (exchange.tokens(), Subject::of(&exchange.arguments));
        self.exchanges.push_back((self.tokens, Arc::new(Indexed { exchange, subject, passages: OnceLock::new() })));
        self.pass(tokens);
    }

    /// Adds something that cannot be pointed at, such as a prompt or the model's prose.
    pub fn pass(&mut self, tokens: usize) {
        self.tokens += tokens;
        while self.exchanges.front().is_some_and(|(start, _)| self.tokens - start > Self::REACH_TOKENS) {
            self.exchanges.pop_front();
        }
    }

    /// The result of the call with this id, as the model has it.
    pub(crate) fn shown_for(&self, id: &str) -> Option<&str> {
        self.iter().find(|held| held.exchange.id == id).map(|held| &*held.exchange.shown)
    }

    pub(crate) fn latest_id(&self) -> Option<&str> {
        self.iter().next_back().map(|held| &*held.exchange.id)
    }

    /// The exchanges of the same name that came after this one.
    pub(crate) fn namesakes_after(&self, source: &Indexed) -> impl Iterator<Item = &Indexed> {
        let (name, later) = (source.name(), self.iter().rev().position(|held| std::ptr::eq(held, source)));
        self.iter().rev().take(later.unwrap_or(0)).filter(move |held| held.name() == name)
    }

    fn iter(&self) -> impl DoubleEndedIterator<Item = &Indexed> + Clone {
        self.exchanges.iter().map(|(_, held)| &**held)
    }
}

impl Exchange {
    pub(crate) fn tokens(&self) -> usize {
        const FRAMING_TOKENS: usize = 30;
        let written = crate::arguments::strings(&self.arguments).into_iter().map(|(_, text)| tokens::estimate(text));
        FRAMING_TOKENS + written.sum::<usize>() + tokens::estimate(&self.shown)
    }
}
