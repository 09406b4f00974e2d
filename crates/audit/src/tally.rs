//! Sums over conversations. Their size depends on the number of names, not on the length of the transcripts.

use std::collections::{BTreeMap, BTreeSet};

use derive_more::with_trait::AddAssign;
use shadowshield_ledger::Day;
use strum::VariantArray;

use crate::context::Account;
use crate::json_keys::KeySizes;
use crate::report::Skipped;
use crate::transcript::{Client, Preamble, Tool};
use crate::usage::Cost;
use crate::{Part, Usage};

#[derive(Default)]
pub struct Tally {
    /// By client and working folder.
    pub projects: BTreeMap<(Client, String), Project>,
    pub days: BTreeMap<Option<Day>, Spend>,
    pub models: BTreeMap<String, Spend>,
    pub shielded: Shielded,
    /// Conversations with requests whose input was never counted.
    pub without_input: u64,
    pub skipped: Skipped,
}

/// What some requests cost.
#[derive(Clone, Copy, Default)]
pub struct Spend {
    pub requests: u64,
    pub usage: Usage,
    /// In the order of [`Part`].
    pub parts: [Cost; Part::VARIANTS.len()],
    pub would_save: Cost,
}

/// The conversations of one client in one folder.
#[derive(Default)]
pub struct Project {
    pub conversations: u64,
    pub spend: Spend,
    pub tools: BTreeMap<Tool, ToolUse>,
    /// By [`plain_server`] names.
    pub servers_called: BTreeSet<String>,
    pub preambles: BTreeMap<Preamble, Resent>,
    /// What one more token in the starting context would have cost.
    pub start_token: Cost,
    /// The same, over the conversations whose transcripts do not show their instruction files.
    pub unseen_instruction_token: Cost,
    /// Conversations that grew too long, and what the tokens past that length cost.
    pub overlong: Counted,
    pub longest_context: u64,
    /// Requests that paid in full for what had been cached, and what they paid too much.
    pub cache_misses: BTreeMap<MissCause, Counted>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MissCause {
    /// The cache had expired.
    Break,
    OtherModel,
    Unknown,
}

#[derive(Clone, Default, AddAssign)]
pub struct ToolUse {
    pub calls: u64,
    pub result_tokens: u64,
    pub cost: Cost,
    pub would_save_tokens: i64,
    pub would_save: Cost,
    pub keys: KeySizes,
    pub heavy_keys: Cost,
}

/// A text that is sent again and again.
#[derive(Clone, Copy, Default)]
pub struct Resent {
    /// At its largest.
    pub tokens: u64,
    pub conversations: u64,
    pub cost: Cost,
}

#[derive(Clone, Copy, Default, AddAssign)]
pub struct Counted {
    pub count: u64,
    /// Each counted once.
    pub tokens: i64,
    pub cost: Cost,
}

/// Work that was done with ShadowShield on.
#[derive(Clone, Copy, Default, AddAssign)]
pub struct Shielded {
    pub saved: Counted,
    /// Results with a marker that the ledger does not know.
    pub not_in_ledger: u64,
    pub retrievals: Counted,
    pub repeats: Counted,
}

/// Clients replace the signs in a server's name, each in its own way.
pub fn plain_server(name: &str) -> String {
    name.replace(|sign: char| !sign.is_ascii_alphanumeric(), "_")
}

impl Spend {
    pub fn cost(&self) -> Cost {
        self.parts.into_iter().sum()
    }

    pub fn charge(&mut self, account: Account, cost: Cost) {
        let part = match account {
            Account::Start => Part::StartingContext,
            Account::Prompts => Part::Prompts,
            Account::Output => Part::Output,
            Account::Results(_) => Part::ToolResults,
            Account::Unattributed => Part::Unattributed,
            Account::WouldSave(_) => return self.would_save += cost,
            _ => return,
        };
        self.parts[part as usize] += cost;
    }
}

impl Counted {
    pub fn add(&mut self, tokens: i64) {
        self.count += 1;
        self.tokens += tokens;
    }
}

pub fn merge<K: Ord, V: Default + AddAssign>(into: &mut BTreeMap<K, V>, from: impl IntoIterator<Item = (K, V)>) {
    from.into_iter().for_each(|(key, value)| *into.entry(key).or_default() += value);
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        merge(&mut self.projects, other.projects);
        merge(&mut self.days, other.days);
        merge(&mut self.models, other.models);
        self.shielded += other.shielded;
        self.without_input += other.without_input;
        self.skipped += other.skipped;
    }
}

impl AddAssign for Spend {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.usage += other.usage;
        self.parts.iter_mut().zip(other.parts).for_each(|(part, cost)| *part += cost);
        self.would_save += other.would_save;
    }
}

impl AddAssign for Project {
    fn add_assign(&mut self, other: Self) {
        self.conversations += other.conversations;
        self.spend += other.spend;
        merge(&mut self.tools, other.tools);
        self.servers_called.extend(other.servers_called);
        merge(&mut self.preambles, other.preambles);
        self.start_token += other.start_token;
        self.unseen_instruction_token += other.unseen_instruction_token;
        self.overlong += other.overlong;
        self.longest_context = self.longest_context.max(other.longest_context);
        merge(&mut self.cache_misses, other.cache_misses);
    }
}

impl AddAssign for Resent {
    fn add_assign(&mut self, other: Self) {
        self.tokens = self.tokens.max(other.tokens);
        self.conversations += other.conversations;
        self.cost += other.cost;
    }
}
