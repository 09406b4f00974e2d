use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use shadowshield_core::compress::Level;
use shadowshield_optimize::{Optimized, Optimizer};

use crate::dedup::{Memory, Replays, age_within};
use crate::definitions::BookedDefinitions;
use crate::store::Store;
use crate::{
    CallKey, DataFolder, Epoch, Home, Host, Origin, Overrides, Rules, Settings, SettingsError, Stamp, StoreError,
};

/// One process's pipeline, store and memory. Call [`flush`](Self::flush) before the process ends.
pub struct Engine {
    host: Arc<dyn Host>,
    pub(crate) store: Store,
    pub(crate) memory: Memory,
    pub(crate) replays: Mutex<Replays>,
    pub(crate) definitions: Mutex<BookedDefinitions>,
    /// When this process last removed what had expired.
    swept: Mutex<Option<Timestamp>>,
}

impl Engine {
    pub fn new(host: impl Host + 'static) -> Arc<Self> {
        let host: Arc<dyn Host> = Arc::new(host);
        let (store, memory) = (Store::new(host.clone()), Memory::new(host.clone()));
        let (replays, definitions, swept) = Default::default();
        Arc::new(Self { host, store, memory, replays, definitions, swept })
    }

    /// An engine on the data folder.
    pub fn open(home: Home) -> Arc<Self> {
        Self::new(DataFolder::new(home))
    }

    pub fn host(&self) -> &dyn Host {
        &*self.host
    }

    pub fn home(&self) -> &Home {
        self.host.home()
    }

    /// The settings as they are now.
    pub fn settings(&self) -> Result<Arc<Settings>, SettingsError> {
        self.host.settings()
    }

    /// The rules for a tool, or for a server as a whole. A bad config file switches everything off.
    pub fn rules(&self, server: &str, tool: Option<&str>, overrides: &Overrides) -> Rules {
        self.settings().map(|settings| settings.rules(server, tool, overrides)).unwrap_or_else(|error| {
            self.host.warn(format!("results pass unchanged until this is fixed: {error}"));
            Rules { level: Level::Off, ..Rules::default() }
        })
    }

    /// Whether the data folder can be written, without which results pass unchanged.
    pub fn is_writable(&self) -> bool {
        self.write_stamp(self.host.stamp(Epoch::Writes)).is_some()
    }

    /// Something may have been written, so no earlier answer may stand in for a call, in any process.
    pub fn invalidate_replays(&self) {
        self.write_stamp(self.host.renew(Epoch::Writes));
    }

    /// A message passed unseen. It may have been any call or any answer, so nothing earlier can be relied on.
    pub fn lose_track(&self) {
        self.memory.forget_all();
        self.invalidate_replays();
    }

    /// The client threw the latest answer to this call away.
    pub fn forget_answer(&self, key: CallKey, now: Timestamp) {
        self.memory.claim(key, "", now);
        key.conversation.into_iter().for_each(|conversation| self.memory.forget_exchanges(conversation));
    }

    /// Removes expired originals and memory. Nothing runs in the background, so every process does it as it works.
    pub fn remove_expired(&self, now: Timestamp) {
        const EVERY_SECONDS: u32 = 10 * 60;
        let mut swept = self.swept.lock();
        if swept.and_then(|time| age_within(time, now, EVERY_SECONDS)).is_none() {
            *swept = Some(now);
            // Any other fault is reported by whatever needs the database next.
            for removed in [self.store.remove_expired(now), self.memory.remove_expired(now)] {
                if let Err(error @ StoreError::Corrupt { .. }) = removed {
                    self.host.warn(error.to_string());
                }
            }
        }
    }

    /// Forgets all originals and conversations, and returns how many originals there were, if that is known.
    pub fn clear(&self) -> Result<Option<u32>, StoreError> {
        let originals = self.store.clear()?;
        self.memory.clear().map(|()| originals)
    }

    /// An optimiser with the settings as they are now.
    pub fn optimizer(&self) -> Result<Optimizer, SettingsError> {
        Ok(Optimizer::new(&self.settings()?.optimize, self.home().path()))
    }

    /// Adds what the optimiser saved to the ledger, in the background.
    pub fn record_rewrite(&self, rewrite: &Optimized, origin: &Origin, now: Timestamp) {
        rewrite.event(origin.event("", now)).into_iter().for_each(|event| self.host.record(event.into()));
    }

    /// Waits until every event is in the ledger and on the dashboard.
    pub fn flush(&self) {
        self.record_definitions();
        self.host.flush();
    }

    pub(crate) fn write_stamp(&self, stamp: std::io::Result<Stamp>) -> Option<Stamp> {
        let folder = self.home().path().display();
        stamp
            .map_err(|error| self.host.warn(format!("cannot write to {folder}, so results pass unchanged: {error}")))
            .ok()
    }

    /// For where a failing database must not fail the call.
    pub(crate) fn or_warn<T>(&self, result: Result<T, StoreError>) -> Option<T> {
        result.map_err(|error| self.host.warn(format!("results may pass unchanged: {error}"))).ok()
    }
}
