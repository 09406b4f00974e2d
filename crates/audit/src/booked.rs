//! What the ledger says that ShadowShield saved. A transcript holds only what was left.

use std::collections::HashMap;
use std::io;
use std::sync::OnceLock;

use jiff::{SignedDuration, Timestamp};
use shadowshield_core::{Handle, marker};
use shadowshield_ledger::{Event, Ledger, Mechanism};
use strum::VariantArray;

use crate::transcript::{Client, Key, key};

/// How far the ledger's clock and the transcript's may differ over one call.
const SLACK: SignedDuration = SignedDuration::from_secs(1);

#[derive(Default)]
pub struct Booked {
    /// By client and tool, oldest first.
    savings: HashMap<Key, Vec<Saving>>,
    /// The size of the tool definitions that ShadowShield last changed or added for a client, by server.
    pub tool_lists: HashMap<(Client, String), u64>,
}

struct Saving {
    time: Timestamp,
    handle: Option<Handle>,
    tokens: i64,
    /// The result that it was found to be.
    owner: OnceLock<Key>,
}

impl Booked {
    pub fn read(ledger: &Ledger) -> io::Result<Self> {
        let mut booked = Self::default();
        ledger.for_each(|event| booked.add(event))?;
        booked.savings.values_mut().for_each(|savings| savings.sort_by_key(|saving| saving.time));
        Ok(booked)
    }

    fn add(&mut self, event: Event) {
        let Some(&client) = Client::VARIANTS.iter().find(|it| event.client.starts_with(it.id())) else { return };
        if event.is_tool_list() {
            self.tool_lists.insert((client, event.server), event.after);
        } else if matches!(event.mechanism, Mechanism::Compression | Mechanism::Dedup) && !event.requested {
            self.savings.entry(key((client, event.tool.as_str()))).or_default().push(Saving {
                time: event.time,
                handle: event.handle.as_deref().and_then(Handle::parse),
                tokens: event.saved(),
                owner: OnceLock::new(),
            });
        }
    }

    /// The tokens saved on a result. It is known by its handle, or, where it shows none, by when its call ran.
    pub fn saved(
        &self,
        client: Client,
        tool: &str,
        result: Key,
        text: &str,
        [called, answered]: [Option<Timestamp>; 2],
    ) -> Option<i64> {
        let savings = self.savings.get(&key((client, tool)))?;
        let (earlier, later) = savings.split_at(savings.partition_point(|s| Some(s.time + SLACK) < called));
        let claim = |saving: &&Saving| *saving.owner.get_or_init(|| result) == result;
        let found = match marker::handles_in(text).last() {
            Some(handle) => later.iter().chain(earlier).filter(|saving| saving.handle == Some(handle)).find(claim),
            None => {
                let meanwhile = later.iter().take_while(|saving| Some(saving.time - SLACK) <= answered);
                meanwhile.filter(|saving| saving.handle.is_none()).find(claim)
            }
        };
        found.map(|saving| saving.tokens)
    }
}
