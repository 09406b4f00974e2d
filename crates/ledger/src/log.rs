//! The log file: appending to it and reading parts of it.

use std::collections::VecDeque;
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3;

use crate::{Event, files};

const LOCK_PATIENCE: Duration = Duration::from_secs(2);
/// Far more than any event needs. Longer lines are skipped without being held in memory.
const MAX_LINE_BYTES: u64 = 64 * 1024;
const FINGERPRINT_BYTES: u64 = 4096;

pub struct Log {
    pub path: PathBuf,
    /// A file of its own, because on Windows a lock on the log would shut out its readers.
    pub lock: PathBuf,
}

impl Log {
    pub fn append(&self, events: &[Event]) -> io::Result<()> {
        let mut lines = vec![b'\n'];
        for event in events {
            event.write_line(&mut lines)?;
        }
        // Without the lock an append still lands whole; it only cannot be undone. That beats losing the events.
        let lock = files::lock(&self.lock, LOCK_PATIENCE);
        let mut file = files::private_file().append(true).open(&self.path)?;
        let length = file.metadata()?.len();
        let torn = read_before(&file, length, 1)?.first().is_some_and(|last| *last != b'\n');
        file.write_all(if torn { &lines } else { &lines[1..] }).inspect_err(|_| {
            if lock.is_ok() {
                // Part of a batch on a full disk would be counted twice when the caller tries again.
                let _ = OpenOptions::new().write(true).open(&self.path).and_then(|file| file.set_len(length));
            }
        })
    }

    /// The log as it stands between two appends, if there is one.
    pub fn snapshot(&self) -> io::Result<Option<Snapshot>> {
        let file = match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let lock = files::lock(&self.lock, LOCK_PATIENCE);
        let mut length = file.metadata()?.len();
        if lock.is_err() {
            // An unfinished last line may then be a write in progress, so it is left for the next reader.
            let tail = read_before(&file, length, MAX_LINE_BYTES)?;
            length -= tail.iter().rev().take_while(|byte| **byte != b'\n').count() as u64;
        }
        Ok(Some(Snapshot { file, length }))
    }
}

pub struct Snapshot {
    file: File,
    pub length: u64,
}

impl Snapshot {
    /// Visits each line from `start` on that is not blank, with `None` for one that holds no event.
    pub fn scan(&self, start: u64, mut visit: impl FnMut(Option<Event>)) -> io::Result<()> {
        (&self.file).seek(SeekFrom::Start(start))?;
        let mut reader = BufReader::with_capacity(64 * 1024, (&self.file).take(self.length - start));
        let mut line = Vec::new();
        while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
            if !line.ends_with(b"\n") && reader.skip_until(b'\n')? > 0 {
                visit(None);
            } else if !line.trim_ascii().is_empty() {
                visit(Event::from_line(&line));
            }
            line.clear();
        }
        Ok(())
    }

    /// The last `count` events, from a window at the end that widens until it holds them.
    pub fn last(&self, count: usize) -> io::Result<Vec<Event>> {
        let mut window = 16 * 1024;
        loop {
            // The window's first line is most likely a fragment, which reads as no event.
            let start = self.length.saturating_sub(window);
            let mut events = VecDeque::new();
            self.scan(start, |event| {
                events.extend(event);
                if events.len() > count {
                    events.pop_front();
                }
            })?;
            if events.len() == count || start == 0 {
                return Ok(events.into());
            }
            window *= 4;
        }
    }

    /// Stands for the log up to `end`: it changes when the file is replaced, cut short or has lines taken out.
    pub fn fingerprint(&self, end: u64) -> io::Result<u64> {
        let mut hash = Xxh3::new();
        #[cfg(unix)]
        hash.update(&std::os::unix::fs::MetadataExt::ino(&self.file.metadata()?).to_le_bytes());
        hash.update(&read_before(&self.file, end.min(FINGERPRINT_BYTES), FINGERPRINT_BYTES)?);
        hash.update(&read_before(&self.file, end, FINGERPRINT_BYTES)?);
        Ok(hash.digest())
    }
}

/// Up to `count` bytes that end at `end`.
fn read_before(mut file: &File, end: u64, count: u64) -> io::Result<Vec<u8>> {
    let count = count.min(end);
    let mut bytes = Vec::with_capacity(count as usize);
    file.seek(SeekFrom::Start(end - count))?;
    file.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}
