//! The connection to `cache.db`, which outlives the file's deletion, corruption and locking by others.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};

use super::StoreError;
use crate::Home;
use crate::home::private_file;

const VERSION: u32 = 1;
const SCHEMA: &str = include_str!("schema.sql");
/// Long enough for many processes to take turns.
const PATIENCE: Duration = Duration::from_secs(2);
/// After a wait in vain, so that a lock that is never released does not slow every call.
const IMPATIENCE: Duration = Duration::from_millis(20);

pub(super) struct Database {
    home: Home,
    open: Option<(Connection, FileId)>,
    patience: Duration,
}

impl Database {
    pub fn new(home: Home) -> Self {
        Self { home, open: None, patience: PATIENCE }
    }

    pub fn path(&self) -> PathBuf {
        self.home.path().join("cache.db")
    }

    pub fn with<T>(&mut self, work: impl FnOnce(&mut Connection) -> Result<T, StoreError>) -> Result<T, StoreError> {
        let before = FileId::of(&self.path()).ok();
        let outcome = self.connection(before).and_then(work);
        let code = if let Err(StoreError::Sqlite(error)) = &outcome { error.sqlite_error_code() } else { None };
        self.patience = if code == Some(ErrorCode::DatabaseBusy) { IMPATIENCE } else { PATIENCE };
        if matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) {
            self.open = None;
            self.set_aside(before)?;
            return Err(StoreError::Corrupt);
        }
        outcome
    }

    fn connection(&mut self, on_disk: Option<FileId>) -> Result<&mut Connection, StoreError> {
        let current = self.open.take().filter(|(_, id)| Some(*id) == on_disk);
        let (connection, _) = match current {
            Some(open) => self.open.insert(open),
            None => self.open.insert(self.connect()?),
        };
        connection.busy_timeout(self.patience)?;
        Ok(connection)
    }

    fn connect(&self) -> Result<(Connection, FileId), StoreError> {
        self.home.ensure()?;
        let path = self.path();
        if !path.exists() {
            // SQLite would make it readable by everyone. Opening an existing file would release this process's locks.
            let _ = private_file().create_new(true).open(&path);
        }
        let id = FileId::of(&path)?;
        let connection = Connection::open(&path)?;
        connection.busy_timeout(self.patience)?;
        let version = || connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
        if version()? == 0 {
            let _turn = self.take_turn()?;
            if version()? == 0 {
                connection.execute_batch(SCHEMA)?;
            }
        }
        match version()? {
            VERSION => connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4194304")?,
            newer => return Err(StoreError::Newer(newer)),
        }
        Ok((connection, id))
    }

    /// Moves a corrupt file out of the way, unless another process has replaced it meanwhile.
    fn set_aside(&self, corrupt: Option<FileId>) -> io::Result<()> {
        let _turn = self.take_turn()?;
        let path = self.path();
        if FileId::of(&path).ok() != corrupt {
            return Ok(());
        }
        for companion in ["db-wal", "db-shm"] {
            let _ = fs::remove_file(path.with_extension(companion));
        }
        fs::rename(&path, path.with_extension("db.corrupt"))
    }

    /// SQLite's own waiting does not cover the switch to WAL mode, nor the replacing of the file.
    fn take_turn(&self) -> io::Result<File> {
        let lock = private_file().open(self.home.path().join("cache.lock"))?;
        lock.lock()?;
        Ok(lock)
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
