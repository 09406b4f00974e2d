//! What each conversation was sent whole. Forgetting is always safe: the next answer then goes whole.

use std::collections::HashMap;
use std::sync::Arc;

use shadowshield_core::json::Value;
use shadowshield_core::{Fingerprint, Handle};

use super::age_within;
use crate::Rules;

const MAX_SLOTS: usize = 2048;
const MAX_BYTES: usize = 16 << 20;

/// One call in one conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    /// `None` stands for all of this process's conversations that have no id.
    pub conversation: Option<u128>,
    pub call: Fingerprint,
}

/// An answer that was delivered whole.
#[derive(Debug)]
pub(crate) struct Base {
    pub request: Value,
    pub tool: String,
    /// The call's arguments, if they are short enough to name it by.
    pub arguments: Option<String>,
    pub time: u64,
    /// Of the answer as the server gave it.
    pub digest: u128,
    /// Roughly the tokens that it took.
    pub cost: usize,
    /// The form shown, kept only where deltas may follow.
    pub shown: Option<String>,
}

/// A base, and the call that it answered.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    pub key: Key,
    pub base: Arc<Base>,
}

/// A call under way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    pub key: Key,
    /// Set if the last answer to this call was not whole, so that this one must be: its handle and time.
    pub owed: Option<(Handle, u64)>,
}

/// How a call was answered.
#[derive(Debug)]
pub(crate) enum Outcome {
    Whole(Base),
    /// By a reference, delta or replay that carries this handle.
    Deduplicated(Handle),
    /// In a way that nothing can refer to.
    Other,
}

#[derive(Default)]
struct Slot {
    under_way: usize,
    /// Calls overlapped, so nobody knows which answer the reader takes for the latest.
    contested: bool,
    base: Option<Arc<Base>>,
    owed: Option<(Handle, u64)>,
    /// When the slot was last answered, as a count of answers.
    order: u64,
}

impl Slot {
    fn bytes(&self) -> usize {
        self.base.as_ref().and_then(|base| base.shown.as_ref()).map_or(0, String::len)
    }
}

#[derive(Default)]
pub(crate) struct Memory {
    slots: HashMap<Key, Slot>,
    answers: u64,
    /// At least what the slots hold; it is recounted when it passes the limit.
    bytes: usize,
}

impl Memory {
    pub fn begin(&mut self, key: Key) -> Turn {
        let slot = self.slots.entry(key).or_default();
        slot.contested |= slot.under_way > 0;
        slot.under_way += 1;
        Turn { key, owed: slot.owed }
    }

    /// The latest whole answer to this call or, failing that and in a conversation with an id, to this tool.
    pub fn base_for(&self, turn: Turn, tool: &str, rules: &Rules, now: u64) -> Option<Held> {
        let slot = self.slots.get(&turn.key).filter(|slot| !slot.contested && turn.owed.is_none())?;
        let conversation = turn.key.conversation;
        let window = if conversation.is_some() { rules.conversation_seconds } else { rules.anonymous_seconds };
        let held = |key: Key, slot: &Slot| {
            let base = slot.base.clone().filter(|base| age_within(base.time, now, window).is_some())?;
            Some(Held { key, base })
        };
        held(turn.key, slot).or_else(|| {
            conversation?;
            let of_tool = |slot: &Slot| slot.base.as_ref().is_some_and(|base| base.tool == tool);
            let others = self.slots.iter().filter(|(key, slot)| key.conversation == conversation && of_tool(slot));
            let (key, latest) = others.max_by_key(|(_, slot)| slot.order)?;
            held(*key, latest).filter(|held| held.base.arguments.is_some())
        })
    }

    /// Whether an answer that relies on `held` would still be true if it were delivered now.
    pub fn still_holds(&self, turn: Turn, held: &Held) -> bool {
        let is_latest = |slot: &Slot| slot.base.as_ref().is_some_and(|base| Arc::ptr_eq(base, &held.base));
        let own_calls = usize::from(held.key == turn.key);
        self.slots.get(&turn.key).is_some_and(|slot| !slot.contested)
            && self.slots.get(&held.key).is_some_and(|slot| is_latest(slot) && slot.under_way == own_calls)
    }

    pub fn finish(&mut self, turn: Turn, outcome: Outcome, now: u64) {
        let Some(slot) = self.slots.get_mut(&turn.key) else { return };
        self.answers += 1;
        (slot.base, slot.owed) = match outcome {
            Outcome::Whole(base) if !slot.contested => (Some(Arc::new(base)), None),
            Outcome::Deduplicated(handle) => (None, Some((handle, now))),
            Outcome::Whole(_) | Outcome::Other => (None, None),
        };
        slot.order = self.answers;
        slot.under_way -= 1;
        slot.contested &= slot.under_way > 0;
        self.bytes += slot.bytes();
        if slot.under_way == 0 && slot.base.is_none() && slot.owed.is_none() {
            self.slots.remove(&turn.key);
        }
        if self.slots.len() > MAX_SLOTS || self.bytes > MAX_BYTES {
            self.forget_older_half();
        }
    }

    /// A cancellation can cross its answer, which the client then throws away.
    pub fn forget_answer_to(&mut self, request: &Value) {
        self.slots.values_mut().for_each(|slot| _ = slot.base.take_if(|base| base.request == *request));
    }

    pub fn forget_all(&mut self) {
        for slot in self.slots.values_mut() {
            (slot.base, slot.contested) = (None, slot.under_way > 0);
        }
    }

    fn forget_older_half(&mut self) {
        let mut newest_first: Vec<_> = self.slots.iter().map(|(key, slot)| (slot.order, slot.bytes(), *key)).collect();
        newest_first.sort_unstable_by_key(|(order, ..)| std::cmp::Reverse(*order));
        self.bytes = 0;
        for (rank, (_, bytes, key)) in newest_first.into_iter().enumerate() {
            if (rank < MAX_SLOTS / 2 && self.bytes + bytes <= MAX_BYTES / 2) || self.slots[&key].under_way > 0 {
                self.bytes += bytes;
            } else {
                self.slots.remove(&key);
            }
        }
    }
}
