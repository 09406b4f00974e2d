//! A connection to an SQLite file, which outlives the file's deletion, corruption and locking by others.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};
use shadowshield_core::Handle;
use shadowshield_ledger::private_file;

use crate::{Home, Host};

/// After a wait in vain, so that a lock that is never released does not slow every call.
const IMPATIENCE: Duration = Duration::from_millis(20);

/// Why a database did not do what was asked.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{0}: {1}")]
    Sqlite(&'static str, rusqlite::Error),
    #[error("{0}: {1}")]
    Io(&'static str, io::Error),
    #[error("{0} has format {1}, from a newer ShadowShield; upgrade this one")]
    Newer(&'static str, u32),
    #[error("{0} was corrupt, and is now {0}.corrupt; a new one takes its place")]
    Corrupt(&'static str),
    #[error("cache.db is full of originals from the last hour; the setting cache.megabytes gives it more room")]
    Full,
    #[error("cache.db holds another original under {0}")]
    Collision(Handle),
    #[error("nothing was stored, because the text holds a key, token or password")]
    Secret,
}

/// What one database is made of.
pub(crate) struct Schema {
    pub file: &'static str,
    pub version: u32,
    /// Makes the tables, and sets the version.
    pub create: &'static str,
    /// Runs on each new connection.
    pub connect: &'static str,
    /// How long to wait for other processes' turns.
    pub patience: Duration,
}

pub(crate) struct Database {
    schema: &'static Schema,
    /// `None` for a database in memory.
    home: Option<Home>,
    open: Option<(Connection, Option<FileId>)>,
    patience: Duration,
}

impl Database {
    /// Nothing is opened yet.
    pub fn new(schema: &'static Schema, host: &dyn Host) -> Self {
        Self { schema, home: host.is_persistent().then(|| host.home().clone()), open: None, patience: schema.patience }
    }

    pub fn with<T>(&mut self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        let (file, before) = (self.schema.file, self.file_id());
        let done = self.connection(before).and_then(|db| work(db).map_err(|error| StoreError::Sqlite(file, error)));
        // A batch that failed halfway must not keep its lock.
        self.open.take_if(|(db, _)| !db.is_autocommit());
        let code = if let Err(StoreError::Sqlite(_, error)) = &done { error.sqlite_error_code() } else { None };
        self.patience = if code == Some(ErrorCode::DatabaseBusy) { IMPATIENCE } else { self.schema.patience };
        if matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) {
            self.open = None;
            self.set_aside(before).map_err(|error| StoreError::Io(file, error))?;
            return Err(StoreError::Corrupt(file));
        }
        done
    }

    /// As [`with`](Self::with), but it makes no database where there is none.
    pub fn if_present<T: Default>(
        &mut self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let is_present = if self.home.is_some() { self.file_id().is_some() } else { self.open.is_some() };
        if is_present { self.with(work) } else { Ok(T::default()) }
    }

    /// Runs the `deletions`, and leaves none of what they delete in any file.
    pub fn erase(&mut self, deletions: &str) -> Result<(), StoreError> {
        let erase = format!("BEGIN IMMEDIATE; {deletions}; COMMIT; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
        let erased = self.if_present(|db| db.execute_batch(&erase));
        let _ = self.path("db.corrupt").map(fs::remove_file);
        match erased {
            Err(StoreError::Corrupt(_)) => Ok(()),
            // Deleting rows takes space, which a full disk does not have.
            Err(StoreError::Sqlite(file, error)) if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) => {
                self.remove_files().map_err(|error| StoreError::Io(file, error))
            }
            erased => erased,
        }
    }

    /// Removes a corrupt file that was set aside before this time in milliseconds.
    pub fn remove_set_aside_before(&self, time: i64) {
        let is_old = |path: &PathBuf| {
            let modified = path.metadata().and_then(|file| file.modified()).ok();
            modified.and_then(|it| Timestamp::try_from(it).ok()).is_some_and(|it| it.as_millisecond() < time)
        };
        let _ = self.path("db.corrupt").filter(is_old).map(fs::remove_file);
    }

    /// Other processes may hold the files open, so those with content are emptied first.
    fn remove_files(&mut self) -> io::Result<()> {
        self.open = None;
        let _turn = self.take_turn();
        for extension in ["db-wal", "db-shm", "db"] {
            let Some(path) = self.path(extension).filter(|path| path.exists()) else { continue };
            if extension != "db-shm" {
                File::create(&path)?;
            }
            fs::remove_file(path)?;
        }
        Ok(())
    }

    fn path(&self, extension: &str) -> Option<PathBuf> {
        Some(self.home.as_ref()?.path().join(self.schema.file).with_extension(extension))
    }

    fn file_id(&self) -> Option<FileId> {
        FileId::of(&self.path("db")?).ok()
    }

    fn connection(&mut self, on_disk: Option<FileId>) -> Result<&mut Connection, StoreError> {
        let (connection, _) = match self.open.take().filter(|(_, id)| *id == on_disk) {
            Some(open) => self.open.insert(open),
            None => self.open.insert(self.connect()?),
        };
        connection.busy_timeout(self.patience).map_err(|error| StoreError::Sqlite(self.schema.file, error))?;
        Ok(connection)
    }

    fn connect(&self) -> Result<(Connection, Option<FileId>), StoreError> {
        let Schema { file, version, create, connect, .. } = *self.schema;
        let (io, sqlite) = (|error| StoreError::Io(file, error), |error| StoreError::Sqlite(file, error));
        let path = self.path("db");
        if let Some((home, path)) = self.home.as_ref().zip(path.as_ref()).filter(|(_, path)| !path.exists()) {
            home.ensure().map_err(io)?;
            // SQLite would make it readable by everyone. Opening an existing file would release this process's locks.
            let _ = private_file().create_new(true).open(path);
        }
        let id = self.file_id();
        let mut db = path.map_or_else(Connection::open_in_memory, Connection::open).map_err(sqlite)?;
        // Every transaction writes, and one that began by reading could not wait for its turn.
        db.set_transaction_behavior(TransactionBehavior::Immediate);
        db.busy_timeout(self.patience).map_err(sqlite)?;
        let found = || db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).map_err(sqlite);
        if found()? == 0 {
            let _turn = self.take_turn().map_err(io)?;
            if found()? == 0 {
                db.execute_batch(create).map_err(sqlite)?;
            }
        }
        match found()? {
            same if same == version => db.execute_batch(connect).map_err(sqlite)?,
            newer => return Err(StoreError::Newer(file, newer)),
        }
        Ok((db, id))
    }

    /// Moves a corrupt file out of the way, unless another process has replaced it meanwhile.
    fn set_aside(&self, corrupt: Option<FileId>) -> io::Result<()> {
        let _turn = self.take_turn()?;
        let Some(path) = self.path("db").filter(|_| self.file_id() == corrupt) else { return Ok(()) };
        for companion in ["db-wal", "db-shm"] {
            let _ = fs::remove_file(path.with_extension(companion));
        }
        fs::rename(&path, path.with_extension("db.corrupt"))
    }

    /// SQLite's own waiting does not cover the switch to WAL mode, nor the replacing of the file.
    fn take_turn(&self) -> io::Result<Option<File>> {
        let Some(home) = &self.home else { return Ok(None) };
        let lock = private_file().open(home.path().join("cache.lock"))?;
        lock.lock().map(|()| Some(lock))
    }
}

/// Tells a file from a later one of the same name.
#[derive(Clone, Copy, PartialEq, Eq)]
struct FileId(u64);

impl FileId {
    #[cfg(unix)]
    fn of(path: &Path) -> io::Result<Self> {
        Ok(Self(std::os::unix::fs::MetadataExt::ino(&fs::metadata(path)?)))
    }

    /// Windows does not let an open database be deleted.
    #[cfg(not(unix))]
    fn of(path: &Path) -> io::Result<Self> {
        fs::metadata(path).map(|_| Self(0))
    }
}
