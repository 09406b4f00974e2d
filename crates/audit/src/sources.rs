//! Finds transcripts on disk, and gives their lines.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use shadowshield_install::Machine;
use walkdir::WalkDir;

use crate::Error;
use crate::transcript::{document_lines, lossy};

/// A longer line is skipped without being held in memory.
const MAX_LINE_BYTES: u64 = 32 << 20;

/// The variable that moves a client's folder, that folder in the home folder, and the transcripts' folder in it.
const USUAL_FOLDERS: [(&str, &str, &str); 6] = [
    ("CLAUDE_CONFIG_DIR", ".claude", "projects"),
    ("CLAUDE_CONFIG_DIR", ".config/claude", "projects"),
    ("CODEX_HOME", ".codex", "sessions"),
    ("CODEX_HOME", ".codex", "archived_sessions"),
    ("GEMINI_CLI_HOME", "", ".gemini/tmp"),
    ("COPILOT_HOME", ".copilot", "session-state"),
];

/// A file that may be a transcript.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub bytes: u64,
    pub path: PathBuf,
    pub modified: Option<Timestamp>,
}

pub fn usual_folders(machine: &Machine) -> Vec<PathBuf> {
    let folders = USUAL_FOLDERS.map(|(variable, usual, inside)| {
        machine.variables.get(variable).cloned().unwrap_or_else(|| machine.home.join(usual)).join(inside)
    });
    folders.into_iter().filter(|folder| folder.is_dir()).collect()
}

/// Each file once, largest first, and the number of entries that could not be looked at.
pub fn find(paths: &[PathBuf]) -> Result<(Vec<Source>, u64), Error> {
    let (mut sources, mut unreadable) = (BTreeSet::new(), 0);
    for path in paths {
        let root = path.canonicalize().map_err(|cause| Error::Unreadable { path: path.clone(), cause })?;
        for entry in WalkDir::new(root).follow_links(true) {
            match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
                Ok((file, entry)) if file.is_file() && (entry.depth() == 0 || has_transcript_name(entry.path())) => {
                    let path = entry.path().canonicalize().unwrap_or_else(|_| entry.into_path());
                    sources.insert(Source {
                        bytes: file.len(),
                        modified: file.modified().ok().and_then(|time| time.try_into().ok()),
                        path,
                    });
                }
                Ok(_) => {}
                Err(_) => unreadable += 1,
            }
        }
    }
    Ok((sources.into_iter().rev().collect(), unreadable))
}

fn has_transcript_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".jsonl") || name.ends_with(".jsonl.zst") || is_document(path)
}

fn is_document(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("session-") && name.ends_with(".json")
}

impl Source {
    fn is_compressed(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "zst")
    }

    /// Gemini CLI names the project in a file above its transcripts, and not in them.
    pub fn project_root(&self) -> Option<String> {
        let chats = self.path.ancestors().take(3).find(|folder| folder.ends_with("chats"))?;
        fs::read_to_string(chats.with_file_name(".project_root")).ok().map(|folder| folder.trim().to_owned())
    }

    /// Visits each line that is not blank, and adds the file's bytes to `progress` on the way.
    /// A line that is too long is given as an empty one.
    pub fn lines(&self, progress: &AtomicU64, mut visit: impl FnMut(&str) -> ControlFlow<()>) -> io::Result<()> {
        let file = Metered { file: File::open(&self.path)?, progress };
        let mut reader: Box<dyn BufRead> = if self.is_compressed() {
            Box::new(BufReader::new(zstd::Decoder::new(file)?))
        } else {
            Box::new(BufReader::with_capacity(256 << 10, file))
        };
        let mut line = Vec::new();
        if is_document(&self.path) {
            reader.take(2 * MAX_LINE_BYTES).read_to_end(&mut line)?;
            let _ = document_lines(&lossy(&line)).into_iter().try_for_each(visit);
            return Ok(());
        }
        while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
            let too_long =
                line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") && reader.skip_until(b'\n')? > 0;
            if !line.trim_ascii().is_empty() && visit(&lossy(if too_long { &[] } else { &line })).is_break() {
                break;
            }
            line.clear();
        }
        Ok(())
    }
}

struct Metered<'a> {
    file: File,
    progress: &'a AtomicU64,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).inspect(|&bytes| _ = self.progress.fetch_add(bytes as u64, Ordering::Relaxed))
    }
}
