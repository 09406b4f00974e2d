//! Empties the data folder. `SHADOWSHIELD_HOME` may name one that holds other things, so only known names go.

use std::path::{Path, PathBuf};
use std::{fs, io};

use regress::Regex;

use crate::CLIENTS;

/// Each folder that any release makes, innermost first, with a pattern for the whole name of its files.
const FILES: &[(&str, &str)] = &[
    ("backups", r"receipts\.json|(CLIENT|optimize)-\d{10,}-[A-Za-z0-9]{6}-.+"),
    ("bin", r"shadowshield-mcp(\.exe)?|(lib)?onnxruntime\.(so|dylib|dll)|LICENSE-onnxruntime|\.installed"),
    ("conversations", r"[0-9a-f]{32}\.\w+"),
    ("ledger", r"totals-v\d+-[0-9a-f]{16}\.json|(append|publish)\.lock|(status|audit)\.js|draft"),
    ("models/all-MiniLM-L6-v2/onnx", r"model_quantized\.onnx"),
    ("models/all-MiniLM-L6-v2", r"tokenizer\.json"),
    ("models", ""),
    ("paused", r"all|[0-9a-f]{32}"),
    ("", r"(cache|memory)\.db(\.corrupt)?(-wal|-shm|-journal)?|cache\.lock|memory-epoch|last-write"),
    ("", r"config\.schema\.json|savings-log\.jsonl|dashboard\.html|dashboard-data\.js"),
];
/// What an interrupted write, or the upgrade of a running copy, leaves in those folders.
const LEFTOVERS: &str = r"\.shadowshield-[A-Za-z0-9]{6}|\.retired-\.(tmp|shadowshield-)[A-Za-z0-9]{6}";

/// Deletes ShadowShield's files, and each folder that is then empty. Returns what is left.
pub fn purge(data: &Path) -> io::Result<Vec<PathBuf>> {
    let clients = CLIENTS.iter().map(|client| client.id).collect::<Vec<_>>().join("|");
    for (folder, names) in FILES {
        let pattern = format!("^(?:{}|{LEFTOVERS})$", names.replace("CLIENT", &clients));
        let pattern = Regex::new(&pattern).map_err(io::Error::other)?;
        let folder = data.join(folder);
        for file in list(&folder)? {
            if !file.is_dir() && file.file_name().is_some_and(|name| pattern.find(&name.to_string_lossy()).is_some()) {
                let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", file.display()));
                fs::remove_file(&file).map_err(named)?;
            }
        }
        // Fails, as it should, while the folder holds anything else.
        let _ = fs::remove_dir(folder);
    }
    list(data)
}

fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
