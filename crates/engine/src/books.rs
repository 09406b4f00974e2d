//! Counts tokens and keeps the ledger on a thread of its own, so that no answer waits for either.

use std::sync::{Arc, Condvar, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};
use std::{mem, panic, thread};

use shadowshield_core::tokens;
use shadowshield_ledger::{Event, Ledger};

use crate::Home;
use crate::engine::{Warnings, lock};
use crate::profile::Cap;

/// Entries gather for this long, so that a run of small calls costs one write.
const GATHER: Duration = Duration::from_millis(25);
const PUBLISH_EVERY: Duration = Duration::from_secs(1);
/// Past this, callers count for themselves, which bounds the memory that waiting texts hold.
const MAX_BACKLOG_BYTES: usize = 8 << 20;

/// An event whose tokens are still to be counted.
pub(crate) struct Entry {
    pub event: Event,
    pub before: String,
    /// `None` if it is the same.
    pub after: Option<String>,
    pub cap: Cap,
}

impl Entry {
    /// An event that holds its counts already.
    pub fn counted(event: Event) -> Self {
        Self { event, before: String::new(), after: None, cap: Cap::NONE }
    }

    fn bytes(&self) -> usize {
        self.before.len() + self.after.as_ref().map_or(0, String::len)
    }

    fn count(mut self) -> Event {
        let before = self.cap.count(&self.before);
        self.event.before += before;
        self.event.after += self.after.map_or(before, |after| self.cap.count(&after));
        self.event
    }
}

#[derive(Default)]
struct Queue {
    entries: Vec<Entry>,
    bytes: usize,
    /// The keeper thread stays once started.
    started: bool,
    /// Whether there is anything left to write or publish.
    busy: bool,
    flushing: bool,
}

pub(crate) struct Books {
    home: Home,
    warnings: Arc<Warnings>,
    queue: Mutex<Queue>,
    changed: Condvar,
}

/// Starts loading the tokenizer, so that it is there when an answer needs an exact count.
pub(crate) fn warm_up() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| _ = thread::Builder::new().spawn(tokens::warm_up));
}

impl Books {
    pub fn new(home: Home, warnings: Arc<Warnings>) -> Arc<Self> {
        Arc::new(Self { home, warnings, queue: Mutex::default(), changed: Condvar::new() })
    }

    pub fn record(self: &Arc<Self>, entry: Entry) {
        let behind = lock(&self.queue).bytes > MAX_BACKLOG_BYTES && entry.bytes() > 4096;
        let entry = if behind { Entry::counted(entry.count()) } else { entry };
        let mut queue = lock(&self.queue);
        queue.bytes += entry.bytes();
        queue.entries.push(entry);
        if !queue.started {
            let books = Arc::clone(self);
            queue.started = thread::Builder::new().spawn(move || books.keep()).is_ok();
        }
        if !queue.busy {
            queue.busy = queue.started;
            self.changed.notify_all();
        }
    }

    /// Returns when everything recorded so far is in the ledger and on the dashboard.
    pub fn flush(&self) {
        let mut queue = lock(&self.queue);
        queue.flushing = queue.busy;
        self.changed.notify_all();
        drop(self.changed.wait_while(queue, |queue| queue.flushing));
    }

    fn keep(&self) {
        let ledger = Ledger::at(self.home.path());
        let (mut published, mut unpublished) = (None::<Instant>, false);
        loop {
            let waited = self.changed.wait_timeout_while(lock(&self.queue), GATHER, |queue| !queue.flushing);
            let mut queue = waited.unwrap_or_else(PoisonError::into_inner).0;
            let rested = queue.flushing || published.is_none_or(|time| time.elapsed() >= PUBLISH_EVERY);
            if queue.entries.is_empty() && !unpublished && rested {
                (queue.busy, queue.flushing) = (false, false);
                self.changed.notify_all();
                drop(self.changed.wait_while(queue, |queue| !queue.busy));
                continue;
            }
            let entries = mem::take(&mut queue.entries);
            queue.bytes = 0;
            drop(queue);

            unpublished |= !entries.is_empty();
            let publish = unpublished && rested;
            let written = panic::catch_unwind(panic::AssertUnwindSafe(|| {
                let events: Vec<_> = entries.into_iter().map(Entry::count).collect();
                self.home.ensure()?;
                ledger.append(&events)?;
                if publish { ledger.publish() } else { Ok(()) }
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
