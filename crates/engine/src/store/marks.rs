//! The fold marks that were sent. They hold no handle, so only this table tells them from a user's own text.

use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use shadowshield_core::{Handle, digest};

use super::Store;
use crate::StoreError;

/// A mark that was issued from this data folder.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IssuedMark {
    /// `None` if the original was not stored.
    pub handle: Option<Handle>,
}

impl Store {
    pub fn put_marks(&self, marks: &[&str], handle: Option<Handle>, now: Timestamp) -> Result<(), StoreError> {
        self.database.lock().with(|connection| {
            let db = connection.transaction()?;
            for mark in marks {
                let row = params![key(mark), handle.map(|handle| handle.to_string()), now.as_millisecond()];
                db.prepare_cached("REPLACE INTO marks VALUES (?, ?, ?)")?.execute(row)?;
            }
            db.commit()
        })
    }

    pub fn issued_fold(&self, mark: &str) -> Result<Option<IssuedMark>, StoreError> {
        self.database.lock().if_present(|db| {
            let mut query = db.prepare_cached("SELECT handle FROM marks WHERE digest = ?")?;
            let handle = query.query_row([key(mark)], |row| row.get::<_, Option<String>>(0)).optional()?;
            Ok(handle.map(|handle| IssuedMark { handle: handle.as_deref().and_then(Handle::parse) }))
        })
    }
}

/// A mark can quote its result, so only a digest is kept.
fn key(mark: &str) -> i64 {
    digest(mark.as_bytes()) as i64
}
