//! Which files the tools may read: those in the client's roots or the `allowedFolders` setting, and no secrets.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf, Prefix};

use anyhow::{Context, bail, ensure};
use shadowshield_engine::secrets::{holds_private_key, is_credential_file};
use url::Url;

/// The folders that may be read.
pub struct Allowed {
    /// As they were given, which is how a model will spell paths.
    given: Vec<PathBuf>,
    resolved: Vec<PathBuf>,
}

impl Allowed {
    /// `roots` are `file:` URIs. Relative folders are ignored, since a server's working folder is arbitrary.
    pub fn new(roots: &[String], folders: &[PathBuf]) -> Self {
        let roots = roots.iter().filter(|root| root.starts_with("file:")).map(|root| interpret(root));
        let folders = folders.iter().map(|folder| interpret(&folder.to_string_lossy()));
        let given: Vec<_> = roots.chain(folders).filter(|folder| folder.is_absolute()).collect();
        Self { resolved: given.iter().filter_map(|folder| dunce::canonicalize(folder).ok()).collect(), given }
    }

    /// A text file's real path and contents. A relative path is looked for in each allowed folder.
    pub fn read(&self, path: &str, max_bytes: usize) -> anyhow::Result<(PathBuf, String)> {
        let real = self.resolve(path)?;
        // Checked before opening, which would block on a named pipe.
        let metadata = fs::metadata(&real).with_context(|| format!("{path} cannot be read"))?;
        ensure!(metadata.is_file(), "{path} is not a file");
        ensure!(metadata.len() <= max_bytes as u64, "{path} is over the limit of {} MB", max_bytes / 1_000_000);
        let mut bytes = Vec::new();
        let read = File::open(&real).and_then(|file| file.take(max_bytes as u64).read_to_end(&mut bytes));
        read.with_context(|| format!("{path} cannot be read"))?;
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let text = text.with_context(|| format!("{path} is binary, or text in another encoding than UTF-8"))?;
        if holds_private_key(&text) {
            return Err(secret(path));
        }
        Ok((real, text))
    }

    fn resolve(&self, path: &str) -> anyhow::Result<PathBuf> {
        let named = interpret(path);
        let places: Vec<_> = self.given.iter().map(|folder| folder.join(&named)).collect();
        // On Windows, merely looking up a network path signs the user in to that host.
        let is_remote = is_network_path(&named) && !self.given.iter().any(|at| named.starts_with(at));
        let real = places.iter().filter(|_| !is_remote).find_map(|place| dunce::canonicalize(place).ok());
        match real {
            Some(real) if self.holds(&real) && (is_credential_file(&named) || is_credential_file(&real)) => {
                Err(secret(path))
            }
            Some(real) if self.holds(&real) => Ok(real),
            // Whether a file exists outside is not told either.
            None if !is_remote && places.iter().any(|place| self.would_hold(place)) => bail!("{path} does not exist"),
            _ => {
                let folders: Vec<_> = self.resolved.iter().map(|folder| folder.to_string_lossy()).collect();
                let folders = if folders.is_empty() { "there are none".into() } else { folders.join(", ") };
                bail!(
                    "{path} is outside the client's roots and the folders in the `allowedFolders` setting ({folders}). \
                     The user can add its folder to that setting in ShadowShield's config.json"
                )
            }
        }
    }

    fn holds(&self, real: &Path) -> bool {
        self.resolved.iter().any(|folder| real.starts_with(folder))
    }

    fn would_hold(&self, missing: &Path) -> bool {
        let nearest = missing.ancestors().find_map(|folder| dunce::canonicalize(folder).ok());
        nearest.is_some_and(|folder| self.holds(&folder))
    }
}

/// Reads a path as models and people write it: plain, as a `file:` URI, or starting with `~`.
fn interpret(path: &str) -> PathBuf {
    let from_uri = || Url::parse(path).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok();
    let from_home = || Some(std::env::home_dir()?.join(Path::new(path).strip_prefix("~").ok()?));
    from_uri().or_else(from_home).unwrap_or_else(|| path.into())
}

fn is_network_path(path: &Path) -> bool {
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    !matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_))
}

fn secret(path: &str) -> anyhow::Error {
    anyhow::anyhow!("{path} looks like an .env or key file. Those are never read, even inside `allowedFolders`")
}
