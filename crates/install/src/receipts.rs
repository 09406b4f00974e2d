//! What `install` remembers about each file. Uninstalling works without it, but could not tell `"args": []` from no `args`,
//! or an empty file from none, and would not know of project files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::{CLIENTS, Role, Target, file};

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub client: String,
    pub path: PathBuf,
    pub role: Role,
    pub key: String,
    /// The file as `install` left it.
    pub written: String,
    /// The same without ShadowShield; nothing if there would be no file.
    pub original: Option<String>,
    /// The folders made for it, innermost first.
    pub folders: Vec<PathBuf>,
}

pub struct Receipts {
    file: PathBuf,
    /// By the real path, since clients may share a file through a symlink.
    by_path: BTreeMap<PathBuf, Receipt>,
}

impl Receipts {
    pub fn load(data: &Path) -> Self {
        let file = data.join("backups").join("receipts.json");
        let by_path = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Self { file, by_path }
    }

    pub fn get(&self, path: &Path) -> Option<&Receipt> {
        self.by_path.get(&file::resolve(path))
    }

    pub fn set(&mut self, path: &Path, receipt: Option<Receipt>) -> io::Result<()> {
        match receipt {
            Some(receipt) => self.by_path.insert(file::resolve(path), receipt),
            None => self.by_path.remove(&file::resolve(path)),
        };
        file::stage(&self.file, &serde_json::to_vec(&self.by_path)?, None)?.persist(&self.file)?;
        Ok(())
    }
}

/// The files that `install` has changed and that still exist, wherever they are.
pub fn recorded_targets(data: &Path) -> Vec<Target> {
    let target = |Receipt { client, path, role, key, .. }| {
        Some(Target { client: CLIENTS.iter().find(|known| known.id == client)?, path, role, key })
    };
    Receipts::load(data).by_path.into_values().filter_map(target).filter(|target| target.path.exists()).collect()
}
