use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::cache::Cache;
use crate::day::Day;
use crate::log::Log;
use crate::timeline::Timeline;
use crate::totals::Totals;
use crate::{Event, Report, Status, files};

const PAGE: &str = include_str!("../../../dashboard.html");
/// Long enough for another process to rebuild the totals of a large log.
const PUBLISH_PATIENCE: Duration = Duration::from_secs(5);

/// A file that the dashboard loads. A page opened from disk may load a script, but not fetch a file.
struct Script {
    path: &'static str,
    variable: &'static str,
}

const SAVINGS: Script = Script { path: "dashboard-data.js", variable: "shadowshieldReport" };
const STATUS: Script = Script { path: "ledger/status.js", variable: "shadowshieldStatus" };
const AUDIT: Script = Script { path: "ledger/audit.js", variable: "shadowshieldAudit" };

#[derive(Serialize)]
struct Published<'a> {
    #[serde(flatten)]
    report: Report,
    timeline: &'a Timeline,
}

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
        files::create_private_folder(&self.work_folder())?;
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
        self.write_script(STATUS, status)
    }

    /// Gives the dashboard the figures of an audit.
    pub fn publish_audit(&self, report: &impl Serialize) -> io::Result<()> {
        let _turn = self.take_turn()?;
        self.write_script(AUDIT, report)
    }

    /// How old the dashboard's audit is, if it has one.
    pub fn audit_age(&self) -> Option<Duration> {
        let file = self.folder.join(AUDIT.path).metadata().ok().filter(|file| file.len() > 0)?;
        file.modified().ok()?.elapsed().ok()
    }

    /// The savings as of `now`, which decides what "this week" is.
    ///
    /// It also publishes, but a folder that is read-only, full or locked still gives a report.
    pub fn report(&self, now: Timestamp) -> io::Result<Report> {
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

    /// Visits every event, oldest first.
    pub fn for_each(&self, mut visit: impl FnMut(Event)) -> io::Result<()> {
        self.log().snapshot()?.map_or(Ok(()), |log| log.scan(0, |event| event.into_iter().for_each(&mut visit)))
    }

    /// Publishers take turns, so that older figures never overwrite newer ones. Appends do not wait for them.
    fn take_turn(&self) -> io::Result<File> {
        files::create_private_folder(&self.work_folder())?;
        files::lock(&self.work_folder().join("publish.lock"), PUBLISH_PATIENCE)
    }

    fn read(&self, zone: &TimeZone) -> io::Result<Cache> {
        match self.log().snapshot()? {
            Some(log) => Cache::load(&self.cache_path(zone)).caught_up(&log, zone),
            None => Ok(Cache::default()),
        }
    }

    fn write(&self, cache: &Cache, zone: &TimeZone) -> io::Result<()> {
        let report = Report::new(&cache.totals, Day::of(Timestamp::now(), zone));
        self.replace(&self.cache_path(zone), &cache.to_bytes()?)?;
        self.write_script(SAVINGS, &Published { report, timeline: &cache.totals.timeline })?;
        // A browser reports a script that is missing as an error, every few seconds.
        for script in [STATUS, AUDIT] {
            files::private_file().append(true).open(self.folder.join(script.path))?;
        }
        self.replace(&self.dashboard(), PAGE.as_bytes())
    }

    fn write_script(&self, script: Script, value: &impl Serialize) -> io::Result<()> {
        let code = format!("globalThis.{} = {};\n", script.variable, serde_json::to_string(value)?);
        self.replace(&self.folder.join(script.path), code.as_bytes())
    }

    fn replace(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        files::replace(path, content, &self.work_folder().join("draft"))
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

    /// Locks, totals and the dashboard's lesser scripts: nothing in it needs keeping.
    fn work_folder(&self) -> PathBuf {
        self.folder.join("ledger")
    }
}
