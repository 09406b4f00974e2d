//! Everything outside the engine: the data folder, or memory for tests and for replaying transcripts.

mod folder;
mod in_memory;
mod ledger;

use std::io;
use std::path::Path;
use std::sync::Arc;

pub use folder::DataFolder;
pub use in_memory::InMemory;
use shadowshield_ledger::Event;

use crate::{Cap, Home, Settings, SettingsError};

/// The engine's and the adapters' only way to files.
pub trait Host: Send + Sync {
    /// The data folder, which holds the optimiser's model.
    fn home(&self) -> &Home;
    /// Whether the databases are files in the data folder, which other processes share.
    fn is_persistent(&self) -> bool;
    /// The settings as they are now.
    fn settings(&self) -> Result<Arc<Settings>, SettingsError>;
    fn is_paused(&self, server: &str) -> bool;

    /// The epoch's current stamp. Success also shows that the data folder can be written.
    fn stamp(&self, epoch: Epoch) -> io::Result<Stamp>;
    /// Begins a new epoch in every process. It waits for no lock and needs no free space.
    fn renew(&self, epoch: Epoch) -> io::Result<Stamp>;

    /// A short text that one process left for another, for a day at most.
    fn note(&self, id: &str, kind: &str) -> Option<String>;
    /// Leaves a note, or with `None` removes it.
    fn set_note(&self, id: &str, kind: &str, text: Option<&str>) -> io::Result<()>;
    fn remove_old_notes(&self);

    /// The text of a regular file whose size in bytes suits.
    fn read(&self, path: &Path, suits: &dyn Fn(usize) -> bool) -> Option<String>;
    /// The lines of a regular file, from the last to the first. One that is no text is empty.
    fn read_backwards(&self, path: &Path) -> Option<Box<dyn Iterator<Item = String>>>;

    /// Adds a record to the ledger, without making the caller wait.
    fn record(&self, record: Record);
    /// Waits until every record is in the ledger.
    fn flush(&self);
    /// Tells the user of a fault that does not fail the call.
    fn warn(&self, message: String);
}

/// A span of time during which something can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Epoch {
    /// Ends when anything may have been written, and with it all replays.
    Writes,
    /// Ends when an answer went unrecorded, and with it all memory of conversations.
    Memory,
}

/// The random name of one epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp(pub(crate) [u8; 16]);

impl Stamp {
    fn random() -> Self {
        Self(fastrand::u128(..).to_le_bytes())
    }
}

/// A ledger event whose tokens are still to be counted.
#[derive(Debug)]
pub struct Record {
    pub event: Event,
    pub before: String,
    /// `None` if it is the same.
    pub after: Option<String>,
    pub cap: Cap,
}

impl Record {
    /// The event with the tokens that the client shows of each text.
    pub fn count(mut self) -> Event {
        let before = self.cap.count(&self.before);
        self.event.before += before;
        self.event.after += self.after.map_or(before, |after| self.cap.count(&after));
        self.event
    }

    fn bytes(&self) -> usize {
        self.before.len() + self.after.as_ref().map_or(0, String::len)
    }
}

/// For an event that holds its counts already.
impl From<Event> for Record {
    fn from(event: Event) -> Self {
        Self { event, before: String::new(), after: None, cap: Cap::NONE }
    }
}
