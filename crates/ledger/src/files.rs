//! Private files that many processes share.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

/// Options to read and write a file that is created, if missing, for the user alone, whatever its folder's mode is.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true);
    options
}

/// Makes a folder, and those above it, for the user alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}

/// Holds a lock until the file is dropped or the process dies. The wait is bounded, as the holder may be suspended.
pub fn lock(path: &Path, patience: Duration) -> io::Result<File> {
    let file = private_file().open(path)?;
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if start.elapsed() < patience => thread::sleep(Duration::from_millis(2)),
            Err(TryLockError::WouldBlock) => {
                return Err(io::Error::new(io::ErrorKind::TimedOut, format!("{} stays locked", path.display())));
            }
        }
    }
}

/// Gives `path` this content, unless it has it, so that readers see the old file or the new and never a part.
///
/// The caller holds the lock for `draft`. Its name is fixed so that killed processes leave no growing litter.
pub fn replace(path: &Path, content: &[u8], draft: &Path) -> io::Result<()> {
    let same_length = fs::metadata(path).is_ok_and(|file| file.len() == content.len() as u64);
    if same_length && fs::read(path).is_ok_and(|current| current == content) {
        return Ok(());
    }
    private_file().truncate(true).open(draft)?.write_all(content)?;
    fs::rename(draft, path)
}
