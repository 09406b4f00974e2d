//! One audit: the transcripts are shared out among threads, and their sums added up.

use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{io, panic, thread};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use shadowshield_engine::{Home, Settings};
use shadowshield_install::Machine;
use shadowshield_ledger::Ledger;

use crate::booked::Booked;
use crate::conversation::Conversation;
use crate::replay::Replay;
use crate::setup::Setup;
use crate::sources::{self, Source};
use crate::tally::Tally;
use crate::transcript::{Key, Reader, Unreadable};
use crate::{Price, Report, Usage, advice};

/// Each thread holds a line and an engine, so their number bounds the memory.
const MAX_THREADS: usize = 4;
const PROGRESS_EVERY: Duration = Duration::from_millis(250);

/// What to audit. The default is everything that the clients keep on this machine.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Transcripts, or folders that hold them at any depth.
    pub paths: Vec<PathBuf>,
    /// The first local day to count.
    pub since: Option<Date>,
    /// Only the conversations that began in this folder or below it.
    pub project: Option<PathBuf>,
    /// By model. They add to the list prices, and beat them.
    pub prices: BTreeMap<String, Price>,
}

/// How many of the transcripts' bytes have been read.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error(
        "found no transcript of Claude Code, Codex, Gemini CLI or Copilot CLI in {0}; they are JSON lines in UTF-8"
    )]
    NoTranscript(String),
    #[error("the price of {0} must be from 0 to 1000000 dollars per million tokens")]
    Price(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What the conversations of one audit share.
pub(crate) struct Run<'a> {
    pub options: &'a Options,
    pub zone: TimeZone,
    pub since: Option<Timestamp>,
    pub booked: Booked,
    pub settings: Arc<Settings>,
    /// The project's folder as it was given and as it really is.
    project: Vec<String>,
    claims: Mutex<HashMap<Key, Usage>>,
    bytes_read: AtomicU64,
    transcripts: AtomicUsize,
}

/// Reads transcripts and reports on them. It writes nothing. `progress` is called a few times a second.
pub fn audit(options: &Options, home: &Home, progress: impl FnMut(Progress)) -> Result<Report, Error> {
    if let Some((model, _)) = options.prices.iter().find(|(_, price)| !price.is_plausible()) {
        return Err(Error::Price(model.clone()));
    }
    let (machine, zone) = (Machine::current()?, TimeZone::system());
    let roots = if options.paths.is_empty() { &sources::usual_folders(&machine) } else { &options.paths };
    let (mut sources, unreadable) = sources::find(roots)?;
    let since = options.since.map(|day| zone.to_timestamp(day.into()).unwrap_or(Timestamp::MAX));
    let found = sources.len();
    sources.retain(|source| source.modified.zip(since).is_none_or(|(changed, since)| changed >= since));

    let settings = Settings::load(home);
    let mut project = Vec::new();
    if let Some(folder) = &options.project {
        let forms = [std::path::absolute(folder)?, folder.clone()].into_iter().chain(dunce::canonicalize(folder));
        project.extend(forms.map(|form| with_slashes(&form.to_string_lossy())));
    }
    let run = Run {
        options,
        zone,
        since,
        // Without the ledger, shortened results are reported as missing from it.
        booked: Booked::read(&Ledger::at(home.path())).unwrap_or_default(),
        settings: Arc::new(settings.clone().unwrap_or_default()),
        project,
        claims: Mutex::default(),
        bytes_read: AtomicU64::new(0),
        transcripts: AtomicUsize::new(found - sources.len()),
    };
    let mut tally = run.read_all(&sources, progress);
    tally.skipped.files += unreadable;
    if run.transcripts.load(Ordering::Relaxed) == 0 && !options.paths.is_empty() {
        let paths: Vec<_> = options.paths.iter().map(|path| path.to_string_lossy()).collect();
        return Err(Error::NoTranscript(paths.join(", ")));
    }
    let mut report = Report::new(&tally, &run);
    report.config_error = settings.err().map(|error| error.to_string());
    report.advice = advice::advise(&tally, &run, &Setup { machine, home }, &report);
    Ok(report)
}

impl Run<'_> {
    /// `None` the first time that a key is seen, and after that what this usage adds to the earlier ones.
    pub fn claim(&self, key: Key, usage: Usage) -> Option<Usage> {
        let mut claims = self.claims.lock();
        let more = claims.get(&key).map(|counted| usage.beyond(*counted));
        *claims.entry(key).or_default() += more.unwrap_or(usage);
        more
    }

    fn read_all(&self, sources: &[Source], mut progress: impl FnMut(Progress)) -> Tally {
        let (total, next) = (sources.iter().map(|source| source.bytes).sum(), AtomicUsize::new(0));
        let work = |_running: mpsc::Sender<()>| {
            let mut tally = Tally::default();
            while let Some(source) = sources.get(next.fetch_add(1, Ordering::Relaxed)) {
                tally += self.read(source);
            }
            tally
        };
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel();
            let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
            let workers: Vec<_> =
                std::iter::repeat_n(running, threads).map(|it| scope.spawn(move || work(it))).collect();
            while ended.recv_timeout(PROGRESS_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
                progress(Progress { done: self.bytes_read.load(Ordering::Relaxed).min(total), total });
            }
            let mut tally = Tally::default();
            workers.into_iter().for_each(|worker| tally += worker.join().unwrap_or_else(|it| panic::resume_unwind(it)));
            tally
        })
    }

    fn read(&self, source: &Source) -> Tally {
        let (mut reader, mut conversation, mut tally) = (Reader::default(), None, Tally::default());
        let read = source.lines(&self.bytes_read, |line| {
            match reader.read(line) {
                Err(Unreadable::Torn) => tally.skipped.torn_lines += 1,
                Err(Unreadable::UnknownType) => tally.skipped.unknown_records += 1,
                Ok((client, line)) => {
                    let conversation = conversation.get_or_insert_with(|| {
                        let replay = Replay::new(client, &self.settings, &source.path);
                        Conversation::new(self, client, source.project_root().unwrap_or_default(), replay)
                    });
                    conversation.add(line);
                    if !conversation.folder.is_empty() && !self.includes(&conversation.folder) {
                        return ControlFlow::Break(());
                    }
                }
            }
            ControlFlow::Continue(())
        });
        let Some(conversation) = conversation else {
            // Its lines are not a transcript's, so they are not counted as skipped ones.
            tally = Tally::default();
            tally.skipped.files = u64::from(source.bytes > 0);
            return tally;
        };
        self.transcripts.fetch_add(1, Ordering::Relaxed);
        if !self.includes(&conversation.folder) {
            return Tally::default();
        }
        tally.skipped.torn_lines += u64::from(read.is_err());
        tally += conversation.finish();
        tally
    }

    fn includes(&self, folder: &str) -> bool {
        self.project.is_empty() || self.project.iter().any(|project| is_within(folder, project))
    }
}

/// A transcript may come from another system, so its paths are compared by their text.
pub(crate) fn is_within(folder: &str, project: &str) -> bool {
    Path::new(&with_slashes(folder)).starts_with(with_slashes(project))
}

fn with_slashes(path: &str) -> String {
    path.replace('\\', "/")
}
