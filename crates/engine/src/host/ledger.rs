//! Counts tokens and writes the ledger on a thread of its own, so that no answer waits for either.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{mem, panic, thread};

use parking_lot::{Condvar, Mutex, MutexGuard};
use shadowshield_ledger::Ledger;

use super::Record;
use super::folder::Warnings;
use crate::Home;

/// Records gather until none has come for this long, so that a run of calls costs one write and keeps the processor.
const GATHER: Duration = Duration::from_millis(25);
const LONGEST_GATHER: Duration = Duration::from_millis(500);
const PUBLISH_EVERY: Duration = Duration::from_secs(1);
/// Past this, callers count for themselves, which bounds the memory that waiting texts hold.
const MAX_BACKLOG_BYTES: usize = 8 << 20;
const TRIM_AFTER_BYTES: usize = 256 << 10;

#[derive(Default)]
struct Queue {
    records: Vec<Record>,
    bytes: usize,
    /// The thread stays once started.
    started: bool,
    /// Whether there is anything left to write or publish.
    busy: bool,
    flushing: bool,
}

pub(super) struct LedgerWriter {
    home: Home,
    warnings: Arc<Warnings>,
    queue: Mutex<Queue>,
    changed: Condvar,
}

impl LedgerWriter {
    pub fn new(home: Home, warnings: Arc<Warnings>) -> Arc<Self> {
        Arc::new(Self { home, warnings, queue: Mutex::default(), changed: Condvar::new() })
    }

    pub fn record(self: &Arc<Self>, record: Record) {
        let behind = self.queue.lock().bytes > MAX_BACKLOG_BYTES && record.bytes() > 4096;
        let record = if behind { record.count().into() } else { record };
        let mut queue = self.queue.lock();
        queue.bytes += record.bytes();
        queue.records.push(record);
        if !queue.started {
            let writer = Arc::clone(self);
            queue.started = thread::Builder::new().spawn(move || writer.run()).is_ok();
        }
        if !queue.busy {
            queue.busy = queue.started;
            self.changed.notify_all();
        }
    }

    /// Returns when everything recorded so far is in the ledger and on the dashboard.
    pub fn flush(&self) {
        let mut queue = self.queue.lock();
        queue.flushing = queue.busy;
        self.changed.notify_all();
        self.changed.wait_while(&mut queue, |queue| queue.flushing);
    }

    fn run(&self) {
        let ledger = Ledger::at(self.home.path());
        let (mut published, mut unpublished, mut bytes) = (None::<Instant>, false, 0);
        loop {
            let mut queue = self.queue.lock();
            let (begun, mut gathered) = (Instant::now(), usize::MAX);
            while gathered != queue.records.len()
                && queue.bytes < MAX_BACKLOG_BYTES / 2
                && begun.elapsed() < LONGEST_GATHER
            {
                gathered = queue.records.len();
                self.changed.wait_while_for(&mut queue, |queue| !queue.flushing, GATHER);
            }
            let rested = queue.flushing || published.is_none_or(|time| time.elapsed() >= PUBLISH_EVERY);
            if queue.records.is_empty() && !unpublished && rested {
                if !queue.flushing && mem::take(&mut bytes) > TRIM_AFTER_BYTES {
                    MutexGuard::unlocked(&mut queue, give_memory_back);
                    continue;
                }
                (queue.busy, queue.flushing) = (false, false);
                self.changed.notify_all();
                self.changed.wait_while(&mut queue, |queue| !queue.busy);
                continue;
            }
            let records = mem::take(&mut queue.records);
            bytes += mem::take(&mut queue.bytes);
            drop(queue);

            unpublished |= !records.is_empty();
            let publish = unpublished && rested;
            let written = panic::catch_unwind(panic::AssertUnwindSafe(|| {
                let events: Vec<_> = records.into_iter().map(Record::count).collect();
                self.home.ensure()?;
                ledger.append(&events)?;
                if publish { ledger.publish().and_then(|()| self.home.publish_status()) } else { Ok(()) }
            }));
            if let Ok(Err(error)) = written {
                self.warnings.say(format!("savings are not being recorded: {error}"));
            }
            if publish {
                (published, unpublished) = (Some(Instant::now()), false);
            }
        }
    }
}

/// This thread is the last to hold a result. glibc would keep what a large one took for as long as the process lives.
fn give_memory_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "malloc_trim has no preconditions")]
    unsafe {
        libc::malloc_trim(0);
    }
}
