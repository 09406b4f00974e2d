use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs};

use shadowshield_core::compress::Level;
use shadowshield_core::{Fingerprint, Handle};
use shadowshield_ledger::Event;

use crate::books::{Books, Entry};
use crate::settings::Retention;
use crate::store::{Sending, Store, Way};
use crate::writes::{self, Stamp};
use crate::{Home, Memo, Original, Overrides, Rules, Settings, SettingsError, StoreError, pause};

/// Milliseconds since the Unix epoch. The wall clock, because a monotonic one stands still while a laptop sleeps.
pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as u64)
}

/// A panic is caught and its message forwarded whole, so the other messages must still get at the state.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whose call it is, for the settings and the ledger.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub project: String,
    pub client: String,
    pub server: String,
    pub tool: String,
}

impl Origin {
    /// A call made in the working folder, which names the project.
    pub fn new(client: &str, server: &str, tool: &str) -> Self {
        let project = env::current_dir().map(|folder| project_name(&folder)).unwrap_or_default();
        Self { project, client: client.into(), server: server.into(), tool: tool.into() }
    }

    /// An untouched call of no tokens, to be filled in.
    pub fn event(&self, reason: &str, now: u64) -> Event {
        let Self { project, client, server, tool } = self.clone();
        Event { time: now, project, client, server, tool, reason: reason.into(), ..Event::default() }
    }
}

pub(crate) fn project_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Says each thing once on stderr.
#[derive(Default)]
pub(crate) struct Warnings(Mutex<HashSet<String>>);

impl Warnings {
    pub fn say(&self, message: String) {
        const ENOUGH: usize = 100;
        let mut said = lock(&self.0);
        if said.len() < ENOUGH && said.insert(message.clone()) {
            let _ = writeln!(io::stderr(), "shadowshield: {message}");
        }
    }
}

type Loaded = (Option<(SystemTime, u64)>, Result<Arc<Settings>, SettingsError>);

/// One process's view of the data folder. Call [`flush`](Self::flush) before the process ends.
pub struct Engine {
    home: Home,
    settings: Mutex<Option<Loaded>>,
    pub(crate) store: Store,
    pub(crate) books: Arc<Books>,
    pub(crate) warnings: Arc<Warnings>,
}

impl Engine {
    /// Nothing on disk is touched until it is needed.
    pub fn open(home: Home) -> Arc<Self> {
        let warnings = Arc::<Warnings>::default();
        let (store, books) = (Store::new(home.clone()), Books::new(home.clone(), Arc::clone(&warnings)));
        Arc::new(Self { home, settings: Mutex::default(), store, books, warnings })
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The settings as they are on disk now.
    pub fn settings(&self) -> Result<Arc<Settings>, SettingsError> {
        let file = fs::metadata(Settings::path(&self.home)).ok();
        let version = file.and_then(|file| Some((file.modified().ok()?, file.len())));
        let mut loaded = lock(&self.settings);
        loaded.take_if(|(known, _)| *known != version);
        loaded.get_or_insert_with(|| (version, Settings::load(&self.home).map(Arc::new))).1.clone()
    }

    /// The rules by the settings alone. A bad config file switches everything off.
    pub(crate) fn configured(&self, server: &str, tool: Option<&str>, own: &Overrides) -> Rules {
        self.settings().map(|settings| settings.rules(server, tool, own)).unwrap_or_else(|error| {
            self.warnings.say(format!("results pass unchanged until this is fixed: {error}"));
            Rules { level: Level::Off, ..Rules::default() }
        })
    }

    /// The rules for a call, or why its result must pass unchanged.
    pub(crate) fn rules(&self, origin: &Origin, own: &Overrides) -> Result<Rules, &'static str> {
        if pause::is_paused(&self.home, &origin.server) {
            return Err("paused");
        }
        let rules = self.configured(&origin.server, Some(&origin.tool), own);
        if rules.level == Level::Off { Err("switched off") } else { Ok(rules) }
    }

    /// The stamp of the latest write anywhere, renewed if this is one. `None` if the data folder cannot be written.
    pub(crate) fn stamp(&self, writing: bool) -> Option<Stamp> {
        let stamp = if writing { writes::renew(&self.home) } else { writes::current(&self.home) };
        let folder = self.home.path().display();
        stamp
            .map_err(|error| self.warnings.say(format!("cannot write to {folder}, so results pass unchanged: {error}")))
            .ok()
    }

    /// Stores an original. Its handle may be sent only if this returns true.
    #[must_use]
    pub(crate) fn keep(&self, sending: &Sending, now: u64) -> bool {
        self.or_warn(self.store.put(sending, self.retention(), now)).is_some()
    }

    fn retention(&self) -> Retention {
        self.settings().map(|settings| settings.cache).unwrap_or_default()
    }

    /// For where a failing database must not fail the call.
    pub(crate) fn or_warn<T>(&self, outcome: Result<T, StoreError>) -> Option<T> {
        outcome.map_err(|error| self.warnings.say(format!("results may pass unchanged: {error}"))).ok()
    }

    /// Whether the model keeps fetching again what this tool's results left out in this way.
    pub(crate) fn keeps_being_redeemed(&self, origin: &Origin, way: Way, rules: &Rules, now: u64) -> bool {
        self.or_warn(self.store.keeps_being_redeemed(origin, way, rules.self_correct_after, now)).unwrap_or(false)
    }

    pub fn original(&self, handle: Handle) -> Result<Option<Original>, StoreError> {
        self.store.get(handle)
    }

    /// Forgets all originals, and returns how many there were.
    pub fn clear(&self) -> Result<usize, StoreError> {
        self.store.clear()
    }

    /// Stores a result for [`recall`](Self::recall), for a day at most.
    pub fn remember(&self, call: Fingerprint, text: &str, now: u64) -> Result<(), StoreError> {
        self.store.remember(call, text, self.retention(), now)
    }

    pub fn recall(&self, call: Fingerprint, window_ms: u64, now: u64) -> Result<Option<Memo>, StoreError> {
        self.store.recall(call, window_ms, now)
    }

    /// Forgets one remembered result or all, and returns how many there were.
    pub fn forget(&self, call: Option<Fingerprint>) -> Result<usize, StoreError> {
        self.store.forget(call)
    }

    /// How many results [`recall`](Self::recall) would find.
    pub fn remembered(&self, window_ms: u64, now: u64) -> Result<usize, StoreError> {
        self.store.count_memos(window_ms, now)
    }

    /// Adds an event to the ledger, in the background.
    pub fn record(&self, event: Event) {
        self.books.record(Entry::counted(event));
    }

    /// Waits until every event is in the ledger and on the dashboard.
    pub fn flush(&self) {
        self.books.flush();
    }
}
