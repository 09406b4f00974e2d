//! Results that a model stores and looks up itself, through `shadowshield_dedup_cache`.

use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use shadowshield_core::Fingerprint;

use super::{DAY_MS, make_room};
use crate::{Engine, StoreError, secrets};

/// A result that a model stored.
#[derive(Debug, PartialEq, Eq)]
pub struct Memo {
    pub text: String,
    pub age: Duration,
}

impl Engine {
    /// Stores a result for a day at most, whatever window it is looked up with.
    pub fn put_memo(&self, call: Fingerprint, text: &str, now: Timestamp) -> Result<(), StoreError> {
        if secrets::holds_secret(text) {
            return Err(StoreError::Secret);
        }
        let now = now.as_millisecond();
        self.store.database.lock().with(|connection| {
            let db = connection.transaction()?;
            if !make_room(&db, text.len(), self.store.retention(), now)? {
                return Ok(Err(StoreError::Full));
            }
            db.execute("REPLACE INTO memos VALUES (?, ?, ?)", params![call.to_string(), now, text])?;
            db.commit().map(Ok)
        })?
    }

    pub fn memo(&self, call: Fingerprint, window: Duration, now: Timestamp) -> Result<Option<Memo>, StoreError> {
        self.store.database.lock().if_present(|db| {
            let query = "SELECT body, ?2 - time FROM memos WHERE fingerprint = ?1 AND ?2 - time BETWEEN 0 AND ?3";
            let key = params![call.to_string(), now.as_millisecond(), milliseconds(window)];
            let memo = db.query_row(query, key, |row| {
                Ok(Memo { text: row.get(0)?, age: Duration::from_millis(row.get::<_, u32>(1)?.into()) })
            });
            memo.optional()
        })
    }

    /// Removes one memo or all, and returns how many there were.
    pub fn remove_memos(&self, call: Option<Fingerprint>) -> Result<usize, StoreError> {
        let (query, call) = ("DELETE FROM memos WHERE ?1 IS NULL OR fingerprint = ?1", call.map(|it| it.to_string()));
        self.store.database.lock().if_present(|db| db.execute(query, [call]))
    }

    /// How many results [`memo`](Self::memo) would find.
    pub fn count_memos(&self, window: Duration, now: Timestamp) -> Result<u32, StoreError> {
        let (query, key) = (
            "SELECT count(*) FROM memos WHERE ?1 - time BETWEEN 0 AND ?2",
            [now.as_millisecond(), milliseconds(window)],
        );
        self.store.database.lock().if_present(|db| db.query_row(query, key, |row| row.get(0)))
    }
}

fn milliseconds(window: Duration) -> i64 {
    window.as_millis().min(DAY_MS as u128) as i64
}
