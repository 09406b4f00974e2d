//! Reads and replaces files that other programs own.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use crate::Error;

const MAX_LINKS: usize = 40;

/// The content, or nothing if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>, Error> {
    match fs::read(path) {
        Ok(bytes) => String::from_utf8(bytes).map(Some).map_err(|_| Error::Encoding),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// The file behind any symlinks, even if it does not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(link) => path.set_file_name(link),
            Err(_) => break,
        }
    }
    let real = |ancestor: &Path| Some(dunce::canonicalize(ancestor).ok()?.join(path.strip_prefix(ancestor).ok()?));
    path.ancestors().skip(1).find_map(real).unwrap_or_else(|| path.clone())
}

/// Puts `new` in the place of `old` in one step, where nothing means no file. Fails as busy if `old` is no longer there.
pub fn replace(path: &Path, old: Option<&str>, new: Option<&str>) -> Result<(), Error> {
    let path = resolve(path);
    let metadata = fs::metadata(&path).ok();
    if metadata.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(Error::ReadOnly);
    }
    let staged = new.map(|new| stage(&path, new.as_bytes(), metadata.as_ref())).transpose()?;
    // As late as possible: clients take no lock that this could share.
    if read(&path)?.as_deref() != old {
        return Err(Error::Busy);
    }
    match staged {
        Some(staged) => staged.persist(&path).map(drop).map_err(|failure| failure.error.into()),
        None => Ok(fs::remove_file(&path)?),
    }
}

/// A finished temporary file beside `path`: private to the user, or with the mode and owner of `like`.
pub fn stage(path: &Path, content: &[u8], like: Option<&fs::Metadata>) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::Builder::new().prefix(".shadowshield-").tempfile_in(folder)?;
    staged.write_all(content)?;
    if let Some(like) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only under sudo is there a need to.
            let _ = fchown(staged.as_file(), Some(like.uid()), Some(like.gid()));
        }
        staged.as_file().set_permissions(like.permissions())?;
    }
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// Keeps `content` in a new private file in `folder`.
pub fn back_up(folder: &Path, client: &str, path: &Path, content: &str) -> io::Result<PathBuf> {
    let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (prefix, suffix) = (format!("{client}-{seconds}-"), format!("-{}", name.trim_start_matches('.')));
    let (mut file, backup) = tempfile::Builder::new().prefix(&prefix).suffix(&suffix).tempfile_in(folder)?.keep()?;
    file.write_all(content.as_bytes())?;
    file.sync_all()?;
    Ok(backup)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_by_the_client_in_between_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.json");
        fs::write(&path, "theirs").unwrap();
        for old in [Some("as read"), None] {
            assert!(matches!(replace(&path, old, Some("ours")), Err(Error::Busy)));
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
