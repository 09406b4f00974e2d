//! Results that a model stores and looks up itself, through `shadowshield_dedup_cache`.

use rusqlite::{OptionalExtension, TransactionBehavior, params};
use shadowshield_core::Fingerprint;

use super::{DAY, Store, StoreError, make_room};
use crate::engine::lock;
use crate::settings::Retention;

#[derive(Debug, PartialEq, Eq)]
pub struct Memo {
    pub text: String,
    pub age_ms: u64,
}

impl Store {
    /// A memo is kept for a day at most, whatever window it is looked up with.
    pub fn remember(&self, call: Fingerprint, text: &str, retention: Retention, now: u64) -> Result<(), StoreError> {
        let now = now as i64;
        lock(&self.0).with(|connection| {
            let db = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            make_room(&db, text.len(), retention, now)?;
            db.execute("REPLACE INTO memos VALUES (?, ?, ?)", params![call.to_string(), now, text])?;
            Ok(db.commit()?)
        })
    }

    pub fn recall(&self, call: Fingerprint, window_ms: u64, now: u64) -> Result<Option<Memo>, StoreError> {
        self.if_present(|db| {
            let query = "SELECT body, ?2 - time FROM memos WHERE fingerprint = ?1 AND ?2 - time BETWEEN 0 AND ?3";
            let key = params![call.to_string(), now as i64, window_ms.min(DAY as u64) as i64];
            let memo =
                db.query_row(query, key, |row| Ok(Memo { text: row.get(0)?, age_ms: row.get::<_, i64>(1)? as u64 }));
            Ok(memo.optional()?)
        })
    }

    /// Forgets one memo or all, and returns how many there were.
    pub fn forget(&self, call: Option<Fingerprint>) -> Result<usize, StoreError> {
        let call = call.map(|call| call.to_string());
        self.if_present(|db| Ok(db.execute("DELETE FROM memos WHERE ?1 IS NULL OR fingerprint = ?1", [call])?))
    }

    pub fn count_memos(&self, window_ms: u64, now: u64) -> Result<usize, StoreError> {
        let key = [now as i64, window_ms.min(DAY as u64) as i64];
        let query = "SELECT count(*) FROM memos WHERE ?1 - time BETWEEN 0 AND ?2";
        self.if_present(|db| Ok(db.query_row(query, key, |row| row.get::<_, i64>(0))? as usize))
    }
}
