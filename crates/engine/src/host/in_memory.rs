use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::{io, mem};

use parking_lot::Mutex;

use super::{Epoch, Host, Record, Stamp};
use crate::{Home, Settings, SettingsError};

/// A [`Host`] that reads and writes no file. Its clones share their state, so one can be kept to take the records.
#[derive(Clone, Default)]
pub struct InMemory {
    home: Home,
    settings: Arc<Settings>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    stamps: HashMap<Epoch, Stamp>,
    notes: HashMap<[String; 2], Option<String>>,
    records: Vec<Record>,
}

impl InMemory {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self { settings, ..Self::default() }
    }

    /// What would have gone into the ledger since the last call.
    pub fn take_records(&self) -> Vec<Record> {
        mem::take(&mut self.state.lock().records)
    }
}

impl Host for InMemory {
    fn home(&self) -> &Home {
        &self.home
    }

    fn is_persistent(&self) -> bool {
        false
    }

    fn settings(&self) -> Result<Arc<Settings>, SettingsError> {
        Ok(self.settings.clone())
    }

    fn is_paused(&self, _: &str) -> bool {
        false
    }

    fn stamp(&self, epoch: Epoch) -> io::Result<Stamp> {
        Ok(*self.state.lock().stamps.entry(epoch).or_default())
    }

    fn renew(&self, epoch: Epoch) -> io::Result<Stamp> {
        Ok(*self.state.lock().stamps.entry(epoch).insert_entry(Stamp::random()).get())
    }

    fn note(&self, id: &str, kind: &str) -> Option<String> {
        self.state.lock().notes.get(&[id.into(), kind.into()])?.clone()
    }

    fn set_note(&self, id: &str, kind: &str, text: Option<&str>) -> io::Result<()> {
        self.state.lock().notes.insert([id.into(), kind.into()], text.map(Into::into));
        Ok(())
    }

    fn remove_old_notes(&self) {}

    fn read(&self, _: &Path, _: &dyn Fn(usize) -> bool) -> Option<String> {
        None
    }

    fn read_backwards(&self, _: &Path) -> Option<Box<dyn Iterator<Item = String>>> {
        None
    }

    fn record(&self, record: Record) {
        self.state.lock().records.push(record);
    }

    fn flush(&self) {}

    fn warn(&self, _: String) {}
}
