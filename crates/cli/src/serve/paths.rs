//! Which files the tools may read: those in the client's roots or the `allowedFolders` setting, and no secrets.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf, Prefix};

use anyhow::{Context, bail, ensure};
use url::Url;

const SECRET_FOLDERS: &[&str] = &[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker"];
const SECRET_EXTENSIONS: &[&str] = &["env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "gpg"];
const SECRET_NAMES: &[&str] = &[
    ".envrc",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    "credentials",
    "credentials.json",
    "credentials.toml",
    ".credentials.json",
];
const SECRET_BEGINNINGS: &[&str] = &[".env.", ".env-", ".env_", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];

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
            Some(real) if self.holds(&real) && (is_secret(&named) || is_secret(&real)) => Err(secret(path)),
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

fn is_secret(path: &Path) -> bool {
    let lowercase = |part: Component| part.as_os_str().to_string_lossy().to_lowercase();
    let mut parts = path.components().map(lowercase);
    let name = parts.next_back().unwrap_or_default();
    SECRET_NAMES.contains(&&*name)
        || SECRET_BEGINNINGS.iter().any(|beginning| name.starts_with(beginning))
        || name.rsplit_once('.').is_some_and(|(_, extension)| SECRET_EXTENSIONS.contains(&extension))
        || parts.any(|folder| SECRET_FOLDERS.contains(&&*folder))
}

/// A PEM key under any name, also inside JSON. Code that merely names the header has no key after it.
fn holds_private_key(text: &str) -> bool {
    const SHORTEST_KEY_LINE: usize = 40;
    ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"].iter().flat_map(|header| text.split(header).skip(1)).any(|rest| {
        let mut lines = rest.split(['\n', '\\']).take(8).map(str::trim);
        let is_base64 = |line: &str| line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        lines.any(|line| line.len() >= SHORTEST_KEY_LINE && is_base64(line))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_known_by_name_in_any_case() {
        for path in [".env", "a/.ENV.local", "prod.env", "tls/site.Pem", "id_ed25519", "h/.ssh/config", ".npmrc"] {
            assert!(is_secret(Path::new(path)), "{path}");
        }
        for path in ["env.js", ".environment.md", "keys.json", "monkey", "key", ".env/notes.md", "credentials.rs"] {
            assert!(!is_secret(Path::new(path)), "{path}");
        }
    }

    #[test]
    fn a_key_is_known_by_its_body() {
        let (header, body) = ("-----BEGIN PRIVATE KEY-----", "Ab0+".repeat(16));
        assert!(holds_private_key(&format!("{header}\r\n{body}\r\n")));
        assert!(holds_private_key(&format!(r#"{{"private_key": "{header}\n{body}\n"}}"#)));
        assert!(!holds_private_key(&format!("if (pem.startsWith('{header}')) {{\n  return parse(pem);\n}}")));
    }
}
