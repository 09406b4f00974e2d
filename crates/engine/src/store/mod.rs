//! `cache.db`: the originals behind the handles, and how often each tool's were fetched again.

mod database;
mod memos;
#[cfg(test)]
mod tests;

use std::sync::Mutex;
use std::{fs, io};

use database::Database;
pub use memos::Memo;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use shadowshield_core::Handle;
use shadowshield_ledger::Mechanism;

use crate::engine::lock;
use crate::settings::Retention;
use crate::{Home, Origin};

const HOUR: i64 = 60 * 60 * 1000;
const DAY: i64 = 24 * HOUR;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cache.db: {0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("cache.db: {0}")]
    Io(#[from] io::Error),
    #[error("cache.db has format {0}, from a newer ShadowShield; upgrade this one")]
    Newer(u32),
    #[error("cache.db was corrupt, and is now cache.db.corrupt; a new one takes its place")]
    Corrupt,
    #[error("cache.db is full of originals from the last hour; the setting cache.megabytes gives it more room")]
    Full,
    #[error("cache.db holds another original under {0}")]
    Collision(Handle),
}

/// How an original was replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Lossless,
    Lossy,
    Dedup,
    Optimized,
    Requested,
}

impl Way {
    const ALL: [Self; 5] = [Self::Lossless, Self::Lossy, Self::Dedup, Self::Optimized, Self::Requested];

    fn name(self) -> &'static str {
        match self {
            Self::Lossless => "lossless",
            Self::Lossy => "lossy",
            Self::Dedup => "dedup",
            Self::Optimized => "optimized",
            Self::Requested => "requested",
        }
    }

    pub fn mechanism(self) -> Mechanism {
        match self {
            Self::Lossless | Self::Lossy | Self::Requested => Mechanism::Compression,
            Self::Dedup => Mechanism::Dedup,
            Self::Optimized => Mechanism::Optimization,
        }
    }
}

/// An original, and what is about to be sent in its place.
pub(crate) struct Sending<'a> {
    pub handle: Handle,
    pub original: &'a str,
    pub shown: &'a str,
    pub server: &'a str,
    pub tool: &'a str,
    pub way: Way,
}

/// A stored original, and what was last sent in its place.
#[derive(Debug)]
pub struct Original {
    pub text: String,
    pub shown: String,
    pub server: String,
    pub tool: String,
    pub(crate) way: Way,
}

pub(crate) struct Store(Mutex<Database>);

impl Store {
    /// Nothing is opened yet.
    pub fn new(home: Home) -> Self {
        Self(Mutex::new(Database::new(home)))
    }

    /// Reading does not make a database where there is none.
    fn if_present<T: Default>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let mut database = lock(&self.0);
        if database.path().exists() { database.with(work) } else { Ok(T::default()) }
    }

    pub fn put(&self, sending: &Sending, retention: Retention, now: u64) -> Result<(), StoreError> {
        let Sending { original, shown, server, tool, .. } = *sending;
        let (handle, way, now) = (sending.handle.to_string(), sending.way.name(), now as i64);
        lock(&self.0).with(|connection| {
            let db = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            make_room(&db, original.len() + shown.len(), retention, now)?;
            let mut compare = db.prepare_cached("SELECT body = ?2 FROM originals WHERE handle = ?1")?;
            match compare.query_row([&handle, original], |row| row.get(0)).optional()? {
                Some(true) => {}
                Some(false) => return Err(StoreError::Collision(sending.handle)),
                None => _ = db.prepare_cached("INSERT INTO originals VALUES (?, ?)")?.execute([&handle, original])?,
            }
            drop(compare);
            db.prepare_cached("REPLACE INTO sendings VALUES (?, ?, ?, ?, ?, 0, ?)")?
                .execute(params![handle, now, server, tool, way, shown])?;
            db.prepare_cached(
                "INSERT INTO feedback VALUES (?1, ?2, ?3, ?4, 0) ON CONFLICT DO UPDATE
                 SET history = iif(time < ?5, 0, (history << 1) & 0xfffffffffffffff), time = ?4",
            )?
            .execute(params![server, tool, way, now, now - DAY])?;
            Ok(db.commit()?)
        })
    }

    pub fn get(&self, handle: Handle) -> Result<Option<Original>, StoreError> {
        self.if_present(|db| {
            let query =
                "SELECT body, shown, server, tool, way FROM originals JOIN sendings USING (handle) WHERE handle = ?";
            let original = db.prepare_cached(query)?.query_row([handle.to_string()], |row| {
                let name: String = row.get(4)?;
                let way = Way::ALL.into_iter().find(|way| way.name() == name).unwrap_or(Way::Lossy);
                Ok(Original { text: row.get(0)?, shown: row.get(1)?, server: row.get(2)?, tool: row.get(3)?, way })
            });
            Ok(original.optional()?)
        })
    }

    pub fn issued(&self, handle: Handle) -> Result<bool, StoreError> {
        self.if_present(|db| {
            Ok(db.prepare_cached("SELECT 1 FROM sendings WHERE handle = ?")?.exists([handle.to_string()])?)
        })
    }

    /// Notes that the model needed the original after all. Paging through it counts once.
    pub fn mark_redeemed(&self, handle: Handle) -> Result<(), StoreError> {
        let handle = handle.to_string();
        self.if_present(|connection| {
            let db = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            db.execute(
                "UPDATE feedback SET history = (history | (history + 1)) & 0xfffffffffffffff
                 WHERE (server, tool, way) = (SELECT server, tool, way FROM sendings WHERE handle = ? AND NOT redeemed)",
                [&handle],
            )?;
            db.execute("UPDATE sendings SET redeemed = 1 WHERE handle = ? AND NOT redeemed", [&handle])?;
            Ok(db.commit()?)
        })
    }

    /// Whether `times` of the tool's last `2 * times` sendings in this way were redeemed, within the last day.
    pub fn keeps_being_redeemed(&self, origin: &Origin, way: Way, times: u8, now: u64) -> Result<bool, StoreError> {
        let history = self.if_present(|db| {
            let query = "SELECT history FROM feedback WHERE server = ? AND tool = ? AND way = ? AND time >= ?";
            let key = params![origin.server, origin.tool, way.name(), now as i64 - DAY];
            Ok(db.prepare_cached(query)?.query_row(key, |row| row.get::<_, i64>(0)).optional()?)
        })?;
        let recent = history.unwrap_or(0) & ((1 << (2 * times)) - 1);
        Ok(times > 0 && recent.count_ones() >= u32::from(times))
    }

    /// Forgets everything, leaving none of it in the file, and returns how many originals there were.
    pub fn clear(&self) -> Result<usize, StoreError> {
        let cleared = self.if_present(|connection| {
            let db = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let originals = db.execute("DELETE FROM originals", [])?;
            db.execute_batch("DELETE FROM sendings; DELETE FROM feedback; DELETE FROM memos")?;
            db.commit()?;
            connection.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")?;
            Ok(originals)
        });
        let _ = fs::remove_file(lock(&self.0).path().with_extension("db.corrupt"));
        if matches!(cleared, Err(StoreError::Corrupt)) { Ok(0) } else { cleared }
    }
}

/// Removes what has expired, then memos and the least recently stored originals until `bytes` more fit.
fn make_room(db: &Connection, bytes: usize, retention: Retention, now: i64) -> Result<(), StoreError> {
    let expiry = now - (i64::from(retention.days) * DAY).max(HOUR);
    while remove_oldest(db, expiry)? {}
    db.prepare_cached("DELETE FROM memos WHERE time < ?")?.execute([now - DAY])?;
    let mut used = db.prepare_cached(
        "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
    )?;
    let room = (i64::from(retention.megabytes) << 20) - bytes as i64;
    while used.query_row([], |row| row.get::<_, i64>(0))? > room {
        let oldest_memo = "DELETE FROM memos WHERE rowid = (SELECT min(rowid) FROM memos)";
        if db.execute(oldest_memo, [])? == 0 && !remove_oldest(db, now - HOUR)? {
            return Err(StoreError::Full);
        }
    }
    Ok(())
}

/// Returns whether there was an original from before `time`.
fn remove_oldest(db: &Connection, time: i64) -> rusqlite::Result<bool> {
    let mut oldest = db.prepare_cached("SELECT handle FROM sendings WHERE time < ? ORDER BY time LIMIT 1")?;
    let Some(handle) = oldest.query_row([time], |row| row.get::<_, String>(0)).optional()? else { return Ok(false) };
    db.prepare_cached("DELETE FROM originals WHERE handle = ?")?.execute([&handle])?;
    db.prepare_cached("DELETE FROM sendings WHERE handle = ?")?.execute([&handle])?;
    Ok(true)
}
