//! The host for real calls. What every call must check is in small files, so that none waits for a database.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use shadowshield_ledger::private_file;

use super::ledger::LedgerWriter;
use super::{Epoch, Host, Record, Stamp};
use crate::home::file_name;
use crate::{Home, Settings, SettingsError, pause};

const NOTES: &str = "conversations";
const NOTES_KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// The settings, with the time and size of the file that they came from.
type LoadedSettings = (Option<(SystemTime, u64)>, Result<Arc<Settings>, SettingsError>);

/// A [`Host`] on the data folder. Nothing on disk is touched until it is needed.
pub struct DataFolder {
    home: Home,
    settings: Mutex<Option<LoadedSettings>>,
    ledger: Arc<LedgerWriter>,
    warnings: Arc<Warnings>,
}

impl DataFolder {
    pub fn new(home: Home) -> Self {
        let warnings = Arc::<Warnings>::default();
        Self { ledger: LedgerWriter::new(home.clone(), warnings.clone()), home, settings: Mutex::default(), warnings }
    }

    fn open(&self, epoch: Epoch) -> io::Result<File> {
        self.home.ensure()?;
        private_file().open(self.home.path().join(match epoch {
            Epoch::Writes => "last-write",
            Epoch::Memory => "memory-epoch",
        }))
    }
}

impl Host for DataFolder {
    fn home(&self) -> &Home {
        &self.home
    }

    fn is_persistent(&self) -> bool {
        true
    }

    fn settings(&self) -> Result<Arc<Settings>, SettingsError> {
        let file = fs::metadata(Settings::path(&self.home)).ok();
        let version = file.and_then(|file| Some((file.modified().ok()?, file.len())));
        let mut loaded = self.settings.lock();
        loaded.take_if(|(known, _)| *known != version);
        loaded.get_or_insert_with(|| (version, Settings::load(&self.home).map(Arc::new))).1.clone()
    }

    fn is_paused(&self, server: &str) -> bool {
        pause::is_paused(&self.home, server)
    }

    fn stamp(&self, epoch: Epoch) -> io::Result<Stamp> {
        let mut stamp = Stamp::default();
        self.open(epoch)?.read_exact(&mut stamp.0).map(|()| stamp).or_else(|_| self.renew(epoch))
    }

    fn renew(&self, epoch: Epoch) -> io::Result<Stamp> {
        let stamp = Stamp::random();
        self.open(epoch)?.write_all(&stamp.0).map(|()| stamp)
    }

    fn note(&self, id: &str, kind: &str) -> Option<String> {
        fs::read_to_string(self.home.path().join(NOTES).join(file_name(id)).with_extension(kind)).ok()
    }

    fn set_note(&self, id: &str, kind: &str, text: Option<&str>) -> io::Result<()> {
        let path = self.home.subfolder(NOTES)?.join(file_name(id)).with_extension(kind);
        match text {
            Some(text) => private_file().truncate(true).open(path)?.write_all(text.as_bytes()),
            None => fs::remove_file(path),
        }
    }

    fn remove_old_notes(&self) {
        for file in fs::read_dir(self.home.path().join(NOTES)).into_iter().flatten().flatten() {
            let modified = file.metadata().and_then(|metadata| metadata.modified());
            if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > NOTES_KEPT_FOR)) {
                let _ = fs::remove_file(file.path());
            }
        }
    }

    fn read(&self, path: &Path, suits: &dyn Fn(usize) -> bool) -> Option<String> {
        fs::metadata(path).ok().filter(|file| file.is_file() && suits(file.len() as usize))?;
        fs::read_to_string(path).ok()
    }

    fn read_backwards(&self, path: &Path) -> Option<Box<dyn Iterator<Item = String>>> {
        // Not rev_buf_reader: it copies byte by byte, which is too slow for a hook.
        const CHUNK_BYTES: usize = 256 << 10;
        let mut file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
        let (mut unread, mut tail) = (file.metadata().ok()?.len(), Vec::new());
        Some(Box::new(std::iter::from_fn(move || {
            loop {
                let line_start = memchr::memrchr(b'\n', &tail).map(|at| at + 1);
                if line_start.is_some() || unread == 0 {
                    let line = (!tail.is_empty()).then(|| tail.split_off(line_start.unwrap_or(0)))?;
                    tail.pop();
                    return Some(String::from_utf8(line).unwrap_or_default());
                }
                let mut chunk = vec![0; unread.min(CHUNK_BYTES.max(tail.len()) as u64) as usize];
                unread = file.seek(SeekFrom::Start(unread - chunk.len() as u64)).ok()?;
                file.read_exact(&mut chunk).ok()?;
                chunk.append(&mut tail);
                tail = chunk;
            }
        })))
    }

    fn record(&self, record: Record) {
        self.ledger.record(record);
    }

    fn flush(&self) {
        self.ledger.flush();
    }

    fn warn(&self, message: String) {
        self.warnings.say(message);
    }
}

/// Says each thing once on stderr.
#[derive(Default)]
pub(super) struct Warnings(Mutex<HashSet<String>>);

impl Warnings {
    pub fn say(&self, message: String) {
        const ENOUGH: usize = 100;
        let mut said = self.0.lock();
        if said.len() < ENOUGH && said.insert(message.clone()) {
            let _ = writeln!(io::stderr(), "shadowshield: {message}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_come_backwards_whole_however_long() {
        let folder = tempfile::tempdir().unwrap();
        let (path, lines) =
            (folder.path().join("rows"), ["first".into(), "é".repeat(400_000), String::new(), "last".into()]);
        fs::write(&path, lines.join("\n")).unwrap();
        let read: Vec<_> = DataFolder::new(Home::at(folder.path())).read_backwards(&path).unwrap().collect();
        assert!(read.iter().rev().eq(&lines));
    }
}
