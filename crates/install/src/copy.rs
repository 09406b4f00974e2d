//! The copy of the executable in the data folder, which outlives an emptied npx cache or a switched Node version.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::file;

/// An executable with this file beside it takes the folder above as its data folder.
pub const INSTALLED: &str = ".installed";
const RETIRED: &str = ".retired-";

/// Where the copy is, given the data folder.
pub fn copy_path(data: &Path) -> PathBuf {
    data.join("bin").join(format!("shadowshield-mcp{EXE_SUFFIX}"))
}

pub fn copy_is_current(data: &Path, executable: &Path) -> bool {
    same_content(executable, &copy_path(data))
}

/// Copies the executable, and the ONNX Runtime library beside it. True if anything was new.
pub fn place_copy(data: &Path, executable: &Path) -> io::Result<bool> {
    let bin = data.join("bin");
    fs::create_dir_all(&bin)?;
    fs::write(bin.join(INSTALLED), "")?;
    for entry in fs::read_dir(&bin)?.flatten().filter(|entry| entry.file_name().to_string_lossy().starts_with(RETIRED))
    {
        // Fails while that copy still runs; the next install tries again.
        let _ = fs::remove_file(entry.path());
    }
    let mut changed = false;
    for name in [&format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}"), "LICENSE-onnxruntime"] {
        if executable.with_file_name(name).exists() {
            changed |= place(&executable.with_file_name(name), &bin.join(name))?;
        }
    }
    Ok(place(executable, &copy_path(data))? | changed)
}

/// By rename, so that a running copy keeps its own file.
fn place(source: &Path, target: &Path) -> io::Result<bool> {
    if same_content(source, target) {
        return Ok(false);
    }
    let staged = file::stage(target, &fs::read(source)?, None)?.into_temp_path();
    fs::set_permissions(&staged, fs::metadata(source)?.permissions())?;
    if let Err(failure) = staged.persist(target) {
        // Windows will not replace a running program, but lets it be renamed.
        let name = failure.path.file_name().unwrap_or_default().to_string_lossy();
        let retired = target.with_file_name(format!("{RETIRED}{name}"));
        fs::rename(target, &retired).map_err(|_| failure.error)?;
        failure.path.persist(target).inspect_err(|_| drop(fs::rename(&retired, target)))?;
    }
    Ok(true)
}

fn same_content(one: &Path, other: &Path) -> bool {
    let size = |path| fs::metadata(path).map(|metadata| metadata.len()).ok();
    size(one) == size(other) && matches!((fs::read(one), fs::read(other)), (Ok(one), Ok(other)) if one == other)
}
