//! What each conversation was sent whole. Forgetting is always safe: the next answer then goes whole.
//!
//! A call takes its slot's content when it begins, and may put something back only if nobody has touched the slot
//! since. So a process that dies, a cancelled call and calls that overlap all leave nothing to refer to.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};
use shadowshield_core::{Handle, digest, fingerprint};

use crate::database::{Database, Schema};
use crate::{Call, Epoch, Host, Stamp, StoreError};

const MAX_SLOTS: usize = 4096;
/// How long a slot waits for its call's answer.
const CLAIMED_FOR: SignedDuration = SignedDuration::from_hours(1);

/// Apart from `cache.db`, because raising that one's version would stop every older proxy that is still running.
static SCHEMA: Schema = Schema {
    file: "memory.db",
    version: 1,
    create: include_str!("schema.sql"),
    connect: "PRAGMA synchronous = OFF; PRAGMA journal_size_limit = 4194304; PRAGMA max_page_count = 32768;
              PRAGMA secure_delete = ON",
    patience: Duration::from_millis(500),
};

/// One call in one conversation or, without a conversation, on one connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallKey {
    id: u128,
    pub(crate) conversation: Option<u128>,
}

impl CallKey {
    /// `None` if nothing links the call to any other.
    pub(crate) fn of(call: &Call, writes: bool) -> Option<Self> {
        let conversation = call.conversation.as_ref().map(|conversation| conversation.id);
        // Without an id another chat may get the reference, and can ask again only where that is harmless.
        let scope = conversation.or(call.connection.filter(|_| !writes).map(|connection| connection.id))?;
        let call = fingerprint(&call.origin.server, &call.origin.tool, &call.arguments);
        Some(Self { id: digest(format!("{scope}{call}").as_bytes()), conversation })
    }
}

/// An answer that was delivered whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Base {
    pub key: CallKey,
    /// That of the slot, for as long as this is the call's latest answer.
    pub version: u64,
    /// The client's id of the call.
    pub call_id: Option<String>,
    /// The call's arguments, if they are short enough to name it by.
    pub arguments: Option<String>,
    pub time: Timestamp,
    /// Of the answer as the server gave it.
    pub digest: u128,
    /// Roughly what it cost.
    pub tokens: usize,
    /// The form shown, kept only where deltas or pointers may follow.
    pub shown: Option<String>,
}

/// How a call was answered.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) enum Delivery {
    Whole(Base),
    /// By a reference, delta or replay with this handle, so that the next answer must be whole.
    Deduplicated(String, Timestamp),
    /// In a way that nothing can refer to.
    #[default]
    Other,
}

/// A call's hold on its slot.
#[derive(Debug)]
pub(crate) struct Claim {
    pub key: CallKey,
    pub version: u64,
    /// How the same call was last answered.
    pub last: Delivery,
    tool: String,
}

impl Claim {
    /// The handle and time of the last answer, if that was not whole.
    pub fn last_dedup(&self) -> Option<(Handle, Timestamp)> {
        if let Delivery::Deduplicated(handle, time) = &self.last { Some((Handle::parse(handle)?, *time)) } else { None }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Slot {
    version: u64,
    last: Delivery,
}

/// What a change to a slot can see of the others.
type Versions<'a> = &'a dyn Fn(CallKey) -> Option<u64>;

pub(crate) struct Memory {
    host: Arc<dyn Host>,
    /// Conversations with an id, for all processes.
    shared: Mutex<Database>,
    /// Calls without one, each with its expiry.
    local: Mutex<HashMap<CallKey, (Timestamp, Slot)>>,
}

impl Memory {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self { shared: Mutex::new(Database::new(&SCHEMA, &*host)), host, local: Mutex::default() }
    }

    /// Begins a call of `tool`, which names the server too.
    pub fn claim(&self, key: CallKey, tool: &str, now: Timestamp) -> Claim {
        let version = fastrand::u64(1..);
        let take = |slot: &mut Slot, _: Versions| mem::replace(slot, Slot { version, last: Delivery::Other }).last;
        let last = self.update(key, tool, now + CLAIMED_FOR, now, take).unwrap_or_default();
        Claim { key, version, last, tool: tool.into() }
    }

    /// Ends a call, and returns whether an answer that relies on `bases` would be true if it were delivered now.
    pub fn commit(
        &self,
        claim: &Claim,
        delivery: Delivery,
        bases: &[Base],
        expires: Timestamp,
        now: Timestamp,
    ) -> bool {
        let swap = |slot: &mut Slot, versions: Versions| {
            let is_latest = |base: &Base| base.key == claim.key || versions(base.key) == Some(base.version);
            let holds = slot.version == claim.version && bases.iter().all(is_latest);
            *slot = if holds { Slot { version: claim.version, last: delivery } } else { Slot::default() };
            holds
        };
        self.update(claim.key, &claim.tool, expires, now, swap).unwrap_or(false)
    }

    /// The latest whole answer of the same tool in the same conversation.
    pub fn latest_of_tool(&self, claim: &Claim, now: Timestamp) -> Option<Base> {
        let conversation = claim.key.conversation?;
        let query = "SELECT slot FROM slots WHERE conversation = ? AND epoch = ? AND expires >= ? AND tool = ?
                     ORDER BY rowid DESC LIMIT 1";
        let slot = self.read(|db, epoch| {
            let key = params![conversation.to_le_bytes(), epoch.0, now.as_millisecond(), claim.tool];
            db.prepare_cached(query)?.query_row(key, read_slot).optional()
        });
        if let Delivery::Whole(base) = slot?.last { Some(base) } else { None }
    }

    pub fn forget_all(&self) {
        self.local.lock().clear();
        let _ = self.host.renew(Epoch::Memory);
    }

    /// Removes what has expired, and leaves none of it on disk.
    pub fn remove_expired(&self, now: Timestamp) -> Result<(), StoreError> {
        let mut database = self.shared.lock();
        database.remove_set_aside_before(now.as_millisecond());
        database.if_present(|db| {
            let remove = |table| db.execute(&format!("DELETE FROM {table} WHERE expires < ?"), [now.as_millisecond()]);
            match remove("slots")? + remove("exchanges")? {
                0 => Ok(()),
                _ => db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)"),
            }
        })
    }

    /// Forgets everything, and leaves none of it on disk.
    pub fn clear(&self) -> Result<(), StoreError> {
        self.shared.lock().erase("DELETE FROM slots; DELETE FROM exchanges")
    }

    /// `None` if the change could not be made.
    fn update<T>(
        &self,
        key: CallKey,
        tool: &str,
        expires: Timestamp,
        now: Timestamp,
        change: impl FnOnce(&mut Slot, Versions) -> T,
    ) -> Option<T> {
        let Some(conversation) = key.conversation else {
            let mut slots = self.local.lock();
            if slots.len() >= MAX_SLOTS {
                slots.retain(|_, (expires, slot)| *expires >= now && !matches!(slot.last, Delivery::Other));
                if slots.len() > MAX_SLOTS / 2 {
                    slots.clear();
                }
            }
            let entry = slots.entry(key).or_default();
            entry.0 = expires;
            return Some(change(&mut entry.1, &|_| None));
        };
        self.write(|connection, epoch| {
            let db = connection.transaction()?;
            db.prepare_cached("DELETE FROM slots WHERE expires < ? OR rowid < (SELECT max(rowid) FROM slots) - ?")?
                .execute([now.as_millisecond(), 2 * MAX_SLOTS as i64])?;
            let mut slot = find(&db, key, epoch)?.unwrap_or_default();
            let value = change(&mut slot, &|other| Some(find(&db, other, epoch).ok()??.version));
            let tool = matches!(slot.last, Delivery::Whole(_)).then_some(tool);
            let slot = serde_json::to_string(&slot).expect("a slot is plain data");
            let row = params![
                key.id.to_le_bytes(),
                conversation.to_le_bytes(),
                epoch.0,
                expires.as_millisecond(),
                tool,
                slot
            ];
            db.prepare_cached("REPLACE INTO slots VALUES (?, ?, ?, ?, ?, ?)")?.execute(row)?;
            db.commit().map(|()| value)
        })
    }

    /// What cannot be read is taken to be forgotten.
    pub(super) fn read<T: Default>(&self, query: impl FnOnce(&mut Connection, Stamp) -> rusqlite::Result<T>) -> T {
        let Ok(epoch) = self.host.stamp(Epoch::Memory) else { return T::default() };
        self.shared.lock().if_present(|db| query(db, epoch)).unwrap_or_default()
    }

    /// `None` if the change could not be made, and then all that was remembered is void.
    pub(super) fn write<T>(&self, change: impl FnOnce(&mut Connection, Stamp) -> rusqlite::Result<T>) -> Option<T> {
        let epoch = self.host.stamp(Epoch::Memory).ok()?;
        let updated = self.shared.lock().with(|db| change(db, epoch));
        // Otherwise A, B (not recorded), A would be called unchanged.
        let void_all = |error| {
            self.host.warn(format!("repeated results may be sent whole: {error}"));
            let _ = self.host.renew(Epoch::Memory);
        };
        updated.map_err(void_all).ok()
    }
}

fn find(db: &Connection, key: CallKey, epoch: Stamp) -> rusqlite::Result<Option<Slot>> {
    let mut query = db.prepare_cached("SELECT slot FROM slots WHERE key = ? AND epoch = ?")?;
    query.query_row([key.id.to_le_bytes(), epoch.0], read_slot).optional()
}

fn read_slot(row: &rusqlite::Row) -> rusqlite::Result<Slot> {
    Ok(serde_json::from_str(row.get_ref(0)?.as_str()?).unwrap_or_default())
}
