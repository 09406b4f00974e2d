//! Reading within the limit, and writing so that nothing is lost.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use shadowshield_optimize::{Error, MAX_BYTES, check_input};
use tempfile::NamedTempFile;

use super::copies::create_folder;
use crate::input::read_bytes;

pub fn read(path: &Path) -> anyhow::Result<String> {
    let read = || {
        let bytes = read_bytes(Some(path).filter(|path| *path != super::STDIO), MAX_BYTES)?;
        ensure!(bytes.len() <= MAX_BYTES, Error::TooLarge);
        let text = String::from_utf8(bytes).ok().context("the input is binary, or text that is not UTF-8")?;
        check_input(&text)?;
        Ok(text)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn are_same(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}

/// Writes `target` whole or not at all, with the permissions of `like`. A link at `target` is replaced, not followed.
pub fn save(target: &Path, text: &str, like: &Path) -> anyhow::Result<()> {
    let save = || -> io::Result<()> {
        if fs::metadata(target).is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it is not a regular file; --out - prints the result"));
        }
        let folder = target.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        create_folder(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        if let Ok(metadata) = fs::metadata(like) {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(target)?;
        Ok(())
    };
    save().with_context(|| format!("cannot write {}", target.display()))
}

/// Replaces the file that `path` leads to, and returns where its backup is.
pub fn replace(path: &Path, original: &str, text: &str, backups: &Path) -> anyhow::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    ensure!(read(&real)? == original, "{} changed meanwhile, so it was left alone", path.display());
    ensure!(!fs::metadata(&real)?.permissions().readonly(), "{} is read-only", path.display());
    let back_up = || -> io::Result<PathBuf> {
        create_folder(backups)?;
        let prefix = format!("optimize-{}-", jiff::Timestamp::now().as_millisecond());
        let suffix = format!("-{}", real.file_name().unwrap_or_default().display());
        let (mut file, backup) =
            tempfile::Builder::new().prefix(&prefix).suffix(&suffix).tempfile_in(backups)?.keep()?;
        file.write_all(original.as_bytes())?;
        file.sync_all()?;
        Ok(backup)
    };
    let backup = back_up().with_context(|| format!("cannot back up {} in {}", path.display(), backups.display()))?;
    save(&real, text, &real)?;
    Ok(backup)
}
