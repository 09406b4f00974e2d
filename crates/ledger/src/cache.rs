//! The totals on disk, with the place in the log up to which they hold.

use std::path::Path;
use std::{fs, io};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::log::Snapshot;
use crate::totals::Totals;

const VERSION: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
pub struct Cache {
    log_length: u64,
    log_fingerprint: u64,
    pub totals: Totals,
}

/// The checksum catches damage that still parses.
#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    v: u32,
    checksum: u64,
    #[serde(borrow)]
    cache: &'a RawValue,
}

impl Cache {
    /// Each version and time zone has its own file. Clients often start servers without the shell's `TZ`, and
    /// processes that disagreed over one file would rebuild it in turns.
    pub fn file_name(zone: &TimeZone) -> String {
        const YEAR_2020: Timestamp = Timestamp::constant(1_577_836_800, 0);
        let mut rules = Xxh3::new();
        rules.update(&zone.to_offset(YEAR_2020).seconds().to_le_bytes());
        for change in zone.following(YEAR_2020).take(64) {
            rules.update(&change.timestamp().as_second().to_le_bytes());
            rules.update(&change.offset().seconds().to_le_bytes());
        }
        format!("totals-v{VERSION}-{:016x}.json", rules.digest())
    }

    /// The stored totals, or empty ones if they are missing or unsound.
    pub fn load(path: &Path) -> Self {
        let read = || {
            let text = fs::read_to_string(path).ok()?;
            let stored: Stored = serde_json::from_str(&text).ok()?;
            let sound = stored.v == VERSION && stored.checksum == xxh3_64(stored.cache.get().as_bytes());
            sound.then(|| serde_json::from_str(stored.cache.get()).ok())?
        };
        read().unwrap_or_default()
    }

    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let cache = serde_json::value::to_raw_value(self)?;
        Ok(serde_json::to_vec(&Stored { v: VERSION, checksum: xxh3_64(cache.get().as_bytes()), cache: &cache })?)
    }

    /// Adds what is new in the log, or starts again if it is not the log that was read before.
    pub fn caught_up(mut self, log: &Snapshot, zone: &TimeZone) -> io::Result<Self> {
        if self.log_length > log.length || self.log_fingerprint != log.fingerprint(self.log_length)? {
            self = Self::default();
        }
        // Taken first: if the log is cut during the scan, the next reader sees that and starts again.
        let log_fingerprint = log.fingerprint(log.length)?;
        log.scan(self.log_length, |line| match line {
            Some(event) => self.totals.add(event, zone),
            None => self.totals.skipped_lines += 1,
        })?;
        Ok(Self { log_length: log.length, log_fingerprint, totals: self.totals })
    }
}
