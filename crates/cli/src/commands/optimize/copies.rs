//! Where the copies of a file go, so that no client loads them beside the original and no key travels with them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use shadowshield_engine::{Home, secrets};
use shadowshield_optimize::rule_folder_parent;

const REVIEW_FOLDER: &str = ".shadowshield-review";

/// `NAME.optimized.EXT`: beside the file, unless it was `discovered` or a client would load the copy from there.
pub fn review_copy(path: &Path, discovered: bool) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(".optimized");
    if let Some(extension) = path.extension() {
        name.extend([OsStr::new("."), extension]);
    }
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let (project, inside) = if discovered {
        (Path::new(""), path)
    } else if let Some(project) = rule_folder_parent(&absolute) {
        (project, absolute.strip_prefix(project).unwrap_or(path))
    } else {
        return path.with_file_name(name);
    };
    // Clients also look for `.cursor/rules` in subfolders, so the copy's folders lose their dots.
    let folders = inside.parent().into_iter().flatten().map(|folder| folder.to_string_lossy().replace('.', "_"));
    project.join(REVIEW_FOLDER).join(folders.collect::<PathBuf>()).join(name)
}

/// The folder for a backup of `path`. Keys never go into the data folder, so a file with one is backed up near itself.
pub fn backup_folder(home: &Home, path: &Path, text: &str) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    if !secrets::is_credential_file(path) && !secrets::is_credential_file(&real) && !secrets::holds_secret(text) {
        return Ok(home.path().join("backups"));
    }
    Ok(rule_folder_parent(&real).or(real.parent()).unwrap_or(&real).join(REVIEW_FOLDER))
}

/// Makes `folder`. A review folder hides itself from git: the originals of its copies may be ignored for their keys.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let Some(review) = folder.ancestors().find(|outer| outer.ends_with(REVIEW_FOLDER)) else { return Ok(()) };
    let ignore = review.join(".gitignore");
    if ignore.symlink_metadata().is_ok() { Ok(()) } else { fs::write(ignore, "*\n") }
}
