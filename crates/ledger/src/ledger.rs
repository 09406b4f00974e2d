use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::cache::Cache;
use crate::day::Day;
use crate::log::Log;
use crate::totals::Totals;
use crate::{Event, Report, Status, files};

const PAGE: &str = include_str!("../../../dashboard.html");
/// Long enough for another process to rebuild the totals of a large log.
const PUBLISH_PATIENCE: Duration = Duration::from_secs(5);

/// The savings in one data folder, which any number of threads and processes may use at once.
///
/// It keeps no file open between calls, so a deleted folder is simply made again.
#[derive(Clone, Debug)]
pub struct Ledger {
    folder: PathBuf,
    zone: Option<TimeZone>,
}

impl Ledger {
    /// The ledger in a data folder. Nothing is opened yet.
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), zone: None }
    }

    /// Counts days in this time zone rather than the system's.
    pub fn in_zone(self, zone: TimeZone) -> Self {
        Self { zone: Some(zone), ..self }
    }

    /// The page that [`publish`](Self::publish) keeps current.
    pub fn dashboard(&self) -> PathBuf {
        self.folder.join("dashboard.html")
    }

    /// Adds events to the log. A failed write is undone, so the same batch can be tried again.
    pub fn append(&self, events: &[Event]) -> io::Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        files::create_folder(&self.work_folder())?;
        self.log().append(events)
    }

    /// Brings the totals, the dashboard and its data up to date with the log.
    pub fn publish(&self) -> io::Result<()> {
        let zone = self.zone();
        let _turn = self.take_turn()?;
        self.write(&self.read(&zone)?, &zone)
    }

    /// Tells the dashboard what keeps ShadowShield from its work, or that nothing does any longer.
    pub fn publish_status(&self, status: &Status) -> io::Result<()> {
        let _turn = self.take_turn()?;
        let script = format!("globalThis.shadowshieldStatus = {};\n", serde_json::to_string(status)?);
        files::replace(&self.work_folder().join("status.js"), script.as_bytes(), &self.work_folder().join("draft"))
    }

    /// The savings as of `now`, in milliseconds since the Unix epoch, which decides what "this week" is.
    ///
    /// It also publishes, but a folder that is read-only, full or locked still gives a report.
    pub fn report(&self, now: u64) -> io::Result<Report> {
        let zone = self.zone();
        let today = Day::of(now, &zone);
        if !self.folder.try_exists()? {
            return Ok(Report::new(&Totals::default(), today));
        }
        let turn = self.take_turn();
        let cache = self.read(&zone)?;
        if turn.is_ok() {
            let _ = self.write(&cache, &zone);
        }
        Ok(Report::new(&cache.totals, today))
    }

    /// The last `count` events, newest last. Only the end of the log is read.
    pub fn recent(&self, count: usize) -> io::Result<Vec<Event>> {
        self.log().snapshot()?.map_or(Ok(Vec::new()), |log| log.last(count))
    }

    /// Publishers take turns, so that older figures never overwrite newer ones. Appends do not wait for them.
    fn take_turn(&self) -> io::Result<File> {
        files::create_folder(&self.work_folder())?;
        files::lock(&self.work_folder().join("publish.lock"), PUBLISH_PATIENCE)
    }

    fn read(&self, zone: &TimeZone) -> io::Result<Cache> {
        match self.log().snapshot()? {
            Some(log) => Cache::load(&self.cache_path(zone)).caught_up(&log, zone),
            None => Ok(Cache::default()),
        }
    }

    fn write(&self, cache: &Cache, zone: &TimeZone) -> io::Result<()> {
        let report = Report::new(&cache.totals, Day::of(Timestamp::now().as_millisecond().max(0) as u64, zone));
        let data = format!("globalThis.shadowshieldReport = {};\n", serde_json::to_string(&report)?);
        let draft = self.work_folder().join("draft");
        files::replace(&self.cache_path(zone), &cache.to_bytes()?, &draft)?;
        files::replace(&self.folder.join("dashboard-data.js"), data.as_bytes(), &draft)?;
        files::replace(&self.dashboard(), PAGE.as_bytes(), &draft)
    }

    fn zone(&self) -> TimeZone {
        self.zone.clone().unwrap_or_else(TimeZone::system)
    }

    fn log(&self) -> Log {
        Log { path: self.folder.join("savings-log.jsonl"), lock: self.work_folder().join("append.lock") }
    }

    fn cache_path(&self, zone: &TimeZone) -> PathBuf {
        self.work_folder().join(Cache::file_name(zone))
    }

    /// Locks and totals: nothing in it needs keeping.
    fn work_folder(&self) -> PathBuf {
        self.folder.join("ledger")
    }
}
