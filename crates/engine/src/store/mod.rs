//! `cache.db`: the originals behind the handles, and how often each tool's were expanded.

mod marks;
mod memos;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
pub(crate) use marks::IssuedMark;
pub use memos::Memo;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, params};
use shadowshield_core::Handle;
use shadowshield_ledger::Mechanism;
use strum::{EnumString, IntoStaticStr};

use crate::database::{Database, Schema};
use crate::settings::Retention;
use crate::{Host, Origin, StoreError};

const HOUR_MS: i64 = 60 * 60 * 1000;
const DAY_MS: i64 = 24 * HOUR_MS;

static SCHEMA: Schema = Schema {
    file: "cache.db",
    version: 1,
    create: include_str!("schema.sql"),
    connect: include_str!("connect.sql"),
    patience: Duration::from_secs(2),
};

/// How an original was replaced. Self-correction keeps a tally for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Treatment {
    Lossless,
    Lossy,
    Dedup,
    Pointer,
    Optimized,
    Requested,
}

impl Treatment {
    pub fn mechanism(self) -> Mechanism {
        match self {
            Self::Lossless | Self::Lossy | Self::Requested => Mechanism::Compression,
            Self::Dedup | Self::Pointer => Mechanism::Dedup,
            Self::Optimized => Mechanism::Optimization,
        }
    }
}

/// An original, and what is about to be sent in its place.
pub(crate) struct Sending<'a> {
    pub handle: Handle,
    pub original: &'a str,
    pub shown: &'a str,
    pub origin: &'a Origin,
    pub treatment: Treatment,
}

/// A stored original, and what was last sent in its place.
#[derive(Debug)]
pub struct Original {
    pub text: String,
    pub shown: String,
    pub server: String,
    pub tool: String,
    pub(crate) treatment: Treatment,
}

pub(crate) struct Store {
    database: Mutex<Database>,
    host: Arc<dyn Host>,
}

impl Store {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self { database: Mutex::new(Database::new(&SCHEMA, &*host)), host }
    }

    /// A config file that cannot be read may have asked for more, so then nothing is removed.
    fn retention(&self) -> Retention {
        self.host.settings().map_or(Retention { days: u32::MAX, megabytes: u32::MAX }, |settings| settings.cache)
    }

    /// Removes what has expired, and leaves none of it in the file or its log.
    pub fn remove_expired(&self, now: Timestamp) -> Result<(), StoreError> {
        let (expiry, now) = (expiry(self.retention(), now.as_millisecond()), now.as_millisecond());
        let mut database = self.database.lock();
        database.remove_set_aside_before(expiry);
        database.if_present(|db| {
            let query = "SELECT 1 FROM sendings WHERE time < ? UNION ALL SELECT 1 FROM memos WHERE time < ?";
            if db.prepare(query)?.exists([expiry, now - DAY_MS])? {
                let removal = db.transaction()?;
                remove_expired(&removal, expiry, now)?;
                removal.execute("DELETE FROM marks WHERE time < ?", [expiry])?;
                removal.commit()?;
                db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
            }
            // A file without this id may have been written without secure_delete, and hold removed text.
            if db.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0))? == 0 {
                db.execute_batch("VACUUM; PRAGMA application_id = 0x53534d43; PRAGMA wal_checkpoint(TRUNCATE)")?;
            }
            Ok(())
        })
    }

    /// Stores an original. Its handle may be sent only if this succeeds.
    pub fn put(&self, sending: &Sending, now: Timestamp) -> Result<(), StoreError> {
        let Sending { original, shown, origin: Origin { server, tool, .. }, .. } = *sending;
        let (handle, way, now) = (sending.handle.to_string(), <&str>::from(sending.treatment), now.as_millisecond());
        self.database.lock().with(|connection| {
            let db = connection.transaction()?;
            if !make_room(&db, original.len() + shown.len(), self.retention(), now)? {
                return Ok(Err(StoreError::Full));
            }
            let mut compare = db.prepare_cached("SELECT body = ?2 FROM originals WHERE handle = ?1")?;
            match compare.query_row([&handle, original], |row| row.get(0)).optional()? {
                Some(true) => {}
                Some(false) => return Ok(Err(StoreError::Collision(sending.handle))),
                None => _ = db.prepare_cached("INSERT INTO originals VALUES (?, ?)")?.execute([&handle, original])?,
            }
            drop(compare);
            db.prepare_cached("REPLACE INTO sendings VALUES (?, ?, ?, ?, ?, 0, ?)")?
                .execute(params![handle, now, server, tool, way, shown])?;
            db.prepare_cached(
                "INSERT INTO feedback VALUES (?1, ?2, ?3, ?4, 0) ON CONFLICT DO UPDATE
                 SET history = iif(time < ?5, 0, (history << 1) & 0xfffffffffffffff), time = ?4",
            )?
            .execute(params![server, tool, way, now, now - DAY_MS])?;
            db.commit().map(Ok)
        })?
    }

    pub fn get(&self, handle: Handle, now: Timestamp) -> Result<Option<Original>, StoreError> {
        let key = params![handle.to_string(), expiry(self.retention(), now.as_millisecond())];
        self.database.lock().if_present(|db| {
            let query = "SELECT body, shown, server, tool, way FROM originals JOIN sendings USING (handle)
                         WHERE handle = ? AND time >= ?";
            let original = db.prepare_cached(query)?.query_row(key, |row| {
                let treatment = row.get::<_, String>(4)?.parse().unwrap_or(Treatment::Lossy);
                Ok(Original {
                    text: row.get(0)?,
                    shown: row.get(1)?,
                    server: row.get(2)?,
                    tool: row.get(3)?,
                    treatment,
                })
            });
            original.optional()
        })
    }

    pub fn issued(&self, handle: Handle) -> Result<bool, StoreError> {
        let query = "SELECT 1 FROM sendings WHERE handle = ?";
        self.database.lock().if_present(|db| db.prepare_cached(query)?.exists([handle.to_string()]))
    }

    /// Notes that the model needed the original after all. Paging through it counts once.
    pub fn mark_expanded(&self, handle: Handle) -> Result<(), StoreError> {
        let handle = handle.to_string();
        self.database.lock().if_present(|connection| {
            let db = connection.transaction()?;
            db.execute(
                "UPDATE feedback SET history = (history | (history + 1)) & 0xfffffffffffffff
                 WHERE (server, tool, way) = (SELECT server, tool, way FROM sendings WHERE handle = ? AND NOT redeemed)",
                [&handle],
            )?;
            db.execute("UPDATE sendings SET redeemed = 1 WHERE handle = ? AND NOT redeemed", [&handle])?;
            db.commit()
        })
    }

    /// Whether `times` of the tool's last `2 * times` results so treated were expanded, within the last day.
    pub fn keeps_being_expanded(&self, origin: &Origin, treatment: Treatment, times: u8, now: Timestamp) -> bool {
        let history = self.database.lock().if_present(|db| {
            let query = "SELECT history FROM feedback WHERE server = ? AND tool = ? AND way = ? AND time >= ?";
            let key = params![origin.server, origin.tool, <&str>::from(treatment), now.as_millisecond() - DAY_MS];
            db.prepare_cached(query)?.query_row(key, |row| row.get::<_, i64>(0)).optional()
        });
        let history = history.unwrap_or_else(|error| {
            self.host.warn(format!("results may pass unchanged: {error}"));
            None
        });
        let recent = history.unwrap_or(0) & ((1 << (2 * times)) - 1);
        times > 0 && recent.count_ones() >= u32::from(times)
    }

    /// Forgets everything, and returns how many originals there were. A full disk can prevent the counting.
    pub fn clear(&self) -> Result<Option<u32>, StoreError> {
        let mut database = self.database.lock();
        let count = |db: &mut Connection| db.query_row("SELECT count(*) FROM originals", [], |row| row.get(0));
        let originals = database.if_present(count).ok();
        database.erase(
            "DELETE FROM originals; DELETE FROM sendings; DELETE FROM feedback; DELETE FROM memos; DELETE FROM marks",
        )?;
        Ok(originals)
    }
}

/// The time before which originals have expired.
fn expiry(retention: Retention, now: i64) -> i64 {
    now - (i64::from(retention.days) * DAY_MS).max(HOUR_MS)
}

fn remove_expired(db: &Connection, expiry: i64, now: i64) -> rusqlite::Result<()> {
    while remove_oldest(db, expiry)? {}
    db.prepare_cached("DELETE FROM memos WHERE time < ?")?.execute([now - DAY_MS]).map(drop)
}

/// Removes what has expired, then memos and the least recently stored originals. Returns whether `bytes` more fit.
fn make_room(db: &Connection, bytes: usize, retention: Retention, now: i64) -> rusqlite::Result<bool> {
    remove_expired(db, expiry(retention, now), now)?;
    let mut used = db.prepare_cached(
        "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
    )?;
    let room = (i64::from(retention.megabytes) << 20) - bytes as i64;
    while used.query_row([], |row| row.get::<_, i64>(0))? > room {
        let oldest_memo = "DELETE FROM memos WHERE rowid = (SELECT min(rowid) FROM memos)";
        if db.execute(oldest_memo, [])? == 0 && !remove_oldest(db, now - HOUR_MS)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Returns whether there was an original from before `time`.
fn remove_oldest(db: &Connection, time: i64) -> rusqlite::Result<bool> {
    let mut oldest = db.prepare_cached("SELECT handle FROM sendings WHERE time < ? ORDER BY time LIMIT 1")?;
    let Some(handle) = oldest.query_row([time], |row| row.get::<_, String>(0)).optional()? else { return Ok(false) };
    db.prepare_cached("DELETE FROM originals WHERE handle = ?")?.execute([&handle])?;
    db.prepare_cached("DELETE FROM sendings WHERE handle = ?")?.execute([&handle])?;
    Ok(true)
}
