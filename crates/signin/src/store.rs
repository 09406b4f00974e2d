//! The folder of sign-ins. Each server has a private file, which holds its grant or says that the keychain does.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::Challenge;
use crate::grant::Grant;
use crate::keychain::Keychain;

/// The folder's name in the data folder.
pub const FOLDER: &str = "sign-ins";

/// Where a grant is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Keychain,
    File,
}

/// A server's file.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub names: Vec<String>,
    /// Left out if it has more than an origin and a path, since the rest may be a key.
    pub url: Option<String>,
    /// What the server has asked for since the last sign-in.
    pub challenge: Option<Challenge>,
    pub signed_in_at: Option<SystemTime>,
    /// Tells other processes that the tokens have changed.
    pub saved_at: Option<SystemTime>,
    secret: Option<Secret>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Secret {
    Keychain { account: String, items: usize },
    Grant(Box<Grant>),
}

impl Record {
    pub fn place(&self) -> Option<Place> {
        self.secret
            .as_ref()
            .map(|secret| if matches!(secret, Secret::Grant(_)) { Place::File } else { Place::Keychain })
    }
}

/// The path of a server's file.
#[derive(PartialEq)]
pub struct Store(PathBuf);

/// A server's file, while no other thread or process can change it.
pub struct Locked<'a> {
    store: &'a Store,
    pub record: Record,
    _lock: File,
}

impl Store {
    pub fn new(data_folder: &Path, key: &str) -> Self {
        Self(data_folder.join(FOLDER).join(format!("{}.json", digest(key))))
    }

    /// A missing or damaged file reads as no sign-in, so that a new one mends it.
    pub fn read(&self) -> Record {
        fs::read(&self.0).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    pub fn lock(&self) -> anyhow::Result<Locked<'_>> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        let lock = folder.recursive(true).create(self.folder()).and_then(|()| {
            let lock = File::options().write(true).create(true).truncate(false).open(self.0.with_extension("lock"))?;
            lock.lock().map(|()| lock)
        });
        let lock = lock.with_context(|| self.unwritable())?;
        Ok(Locked { store: self, record: self.read(), _lock: lock })
    }

    fn folder(&self) -> &Path {
        self.0.parent().unwrap_or(&self.0)
    }

    fn unwritable(&self) -> String {
        format!("{} cannot be written", self.folder().display())
    }
}

impl Locked<'_> {
    pub fn grant(&self) -> anyhow::Result<Option<Grant>> {
        match &self.record.secret {
            None => Ok(None),
            Some(Secret::Grant(grant)) => Ok(Some((**grant).clone())),
            Some(Secret::Keychain { account, items }) => match Keychain::open().and_then(|it| it.read(account, *items))
            {
                Ok(bytes) => Ok(serde_json::from_slice(&bytes).ok()),
                Err(keyring_core::Error::NoEntry) => Ok(None),
                Err(error) => Err(anyhow::anyhow!("the system's keychain cannot be read ({error})")),
            },
        }
    }

    /// Keeps a grant in `place`, or in the file if no keychain takes it.
    pub fn set_grant(&mut self, grant: &Grant, place: Place) -> anyhow::Result<Place> {
        // Named after the file, so that two data folders never share an item.
        let account = match &self.record.secret {
            Some(Secret::Keychain { account, .. }) => account.clone(),
            _ => digest(&self.store.0.to_string_lossy()),
        };
        let bytes = serde_json::to_vec(grant)?;
        let items = (place == Place::Keychain).then(|| Keychain::open()?.write(&account, &bytes)).and_then(Result::ok);
        if items.is_none() {
            _ = self.delete_items();
        }
        self.record.secret = Some(match items {
            Some(items) => Secret::Keychain { account, items },
            None => Secret::Grant(Box::new(grant.clone())),
        });
        self.record.saved_at = Some(SystemTime::now());
        self.save()?;
        Ok(items.map_or(Place::File, |_| Place::Keychain))
    }

    /// Replaces the file in one step. A temporary file is private to the user from the start.
    pub fn save(&self) -> anyhow::Result<()> {
        let saved = tempfile::NamedTempFile::new_in(self.store.folder()).and_then(|mut file| {
            file.write_all(&serde_json::to_vec(&self.record)?)?;
            file.as_file().sync_all()?;
            Ok(file.persist(&self.store.0)?)
        });
        saved.map(drop).with_context(|| self.store.unwritable())
    }

    /// Returns whether there was a grant. The lock's file stays, since another process may be waiting on it.
    pub fn delete(self) -> anyhow::Result<bool> {
        self.delete_items().map_err(|error| anyhow::anyhow!("the system's keychain cannot be changed ({error})"))?;
        match fs::remove_file(&self.store.0) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error).context(self.store.unwritable()),
            _ => Ok(self.record.secret.is_some()),
        }
    }

    fn delete_items(&self) -> keyring_core::Result<()> {
        match &self.record.secret {
            Some(Secret::Keychain { account, .. }) => Keychain::open()?.delete(account),
            _ => Ok(()),
        }
    }
}

fn digest(text: &str) -> String {
    format!("{:032x}", shadowshield_core::digest(text.as_bytes()))
}

fn stores(data_folder: &Path) -> impl Iterator<Item = Store> + use<> {
    let paths = fs::read_dir(data_folder.join(FOLDER)).into_iter().flatten().flatten().map(|file| file.path());
    paths
        .filter(|path| path.file_name().and_then(|name| name.to_str()?.strip_suffix(".json")).is_some_and(is_digest))
        .map(Store)
}

/// A server that has been signed in to, or has asked for that.
pub struct Known {
    pub url: String,
    pub is_asking: bool,
}

/// The servers that a proxy, the gateway or a sign-in has called `name`.
pub fn known_as(data_folder: &Path, name: &str) -> Vec<Known> {
    let records = stores(data_folder).map(|store| store.read());
    let named = records.filter(|record| record.names.iter().any(|known| known == name));
    named.filter_map(|record| Some(Known { url: record.url?, is_asking: record.challenge.is_some() })).collect()
}

/// Deletes every sign-in, from the keychain too.
pub fn forget_all(data_folder: &Path) -> anyhow::Result<()> {
    stores(data_folder).try_for_each(|store| store.lock()?.delete().map(drop))?;
    let folder = data_folder.join(FOLDER);
    // The folder may be older than ShadowShield, and hold files of others.
    for file in fs::read_dir(&folder).into_iter().flatten().flatten() {
        let name = file.file_name().to_string_lossy().into_owned();
        if name.starts_with(".tmp") || name.strip_suffix(".lock").is_some_and(is_digest) {
            fs::remove_file(file.path()).with_context(|| format!("{} cannot be deleted", file.path().display()))?;
        }
    }
    _ = fs::remove_dir(folder);
    Ok(())
}

fn is_digest(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
