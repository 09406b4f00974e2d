//! What `install` remembers about each file. Uninstalling works without it, but could not tell `"args": []` from no `args`,
//! or an empty file from none, and would not know of project files. A receipt holds none of the file's values, which may be keys.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};
use xxhash_rust::xxh3::xxh3_128;

use crate::document::{Document, Format, KeyPath, Node};
use crate::{CLIENTS, Role, Target, file};

/// The paths of a file's maps and lists.
pub type Containers = BTreeSet<KeyPath>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(flatten)]
    pub file: ChangedFile,
    /// The digest of the file as `install` left it.
    digest: String,
    /// How to make the file without ShadowShield out of that one; nothing if there would be no file.
    pieces: Option<Vec<Piece>>,
    /// Those that the file has without ShadowShield, round its servers or hooks.
    pub containers: Containers,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ChangedFile {
    pub client: String,
    pub path: PathBuf,
    pub role: Role,
    pub key: String,
    /// The folders made for it, innermost first.
    pub folders: Vec<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Piece {
    /// A range of bytes in the file as `install` left it.
    Copy(usize, usize),
    Text(String),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum StoredReceipt {
    Current(Receipt),
    /// Version 0.1.0 kept both texts whole.
    Whole {
        #[serde(flatten)]
        file: ChangedFile,
        written: String,
        original: Option<String>,
    },
}

impl Receipt {
    pub fn new(file: ChangedFile, written: &str, original: Option<&str>) -> Self {
        let mut containers = Containers::new();
        if let Ok(document) = Document::parse(original.unwrap_or_default(), Format::of(&file.path)) {
            for (path, node) in document.sections(&file.key) {
                collect_containers(node, path, &mut containers);
            }
        }
        Self { file, digest: digest(written), pieces: original.map(|original| pieces(written, original)), containers }
    }

    pub fn made_the_file(&self) -> bool {
        self.pieces.is_none()
    }

    /// Whether the file is still as `install` left it.
    pub fn matches(&self, content: &str) -> bool {
        digest(content) == self.digest
    }

    /// The file without ShadowShield, given one that [`matches`](Self::matches).
    pub fn original(&self, written: &str) -> Option<String> {
        let text = |piece: &Piece| match piece {
            Piece::Copy(start, end) => written.get(*start..*end).map(str::to_owned),
            Piece::Text(text) => Some(text.clone()),
        };
        self.pieces.as_ref()?.iter().map(text).collect()
    }
}

fn digest(content: &str) -> String {
    format!("{:032x}", xxh3_128(content.as_bytes()))
}

fn collect_containers(node: &Node, path: KeyPath, containers: &mut Containers) {
    for child in node.children.iter().filter(|child| node.is_map() && !child.is_scalar()) {
        collect_containers(child, path.join(&child.key), containers);
    }
    containers.insert(path);
}

/// A word that an edit has moved is still copied, so that only punctuation and the names of removed keys are spelled out.
fn pieces(written: &str, original: &str) -> Vec<Piece> {
    let words = |text| str::split_inclusive(text, |sign: char| !sign.is_alphanumeric()).collect::<Vec<_>>();
    let (old, new) = (words(written), words(original));
    let mut pieces = Vec::new();
    let mut offset = 0;
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, in_old, in_new) = operation.as_tag_tuple();
        let start = offset;
        offset += old[in_old].iter().map(|word| word.len()).sum::<usize>();
        if tag == DiffTag::Equal {
            pieces.push(Piece::Copy(start, offset));
            continue;
        }
        for text in &new[in_new] {
            let word = text.trim_end_matches(|sign: char| !sign.is_alphanumeric());
            let copy = written.find(word).filter(|_| !word.is_empty()).map(|at| Piece::Copy(at, at + word.len()));
            let rest = if copy.is_some() { &text[word.len()..] } else { text };
            pieces.extend(copy.into_iter().chain([Piece::Text(rest.to_owned())]));
        }
    }
    pieces
}

pub struct Receipts {
    file: PathBuf,
    /// By the real path, since clients may share a file through a symlink.
    by_path: BTreeMap<PathBuf, Receipt>,
    /// Whether the file still holds whole texts, with their keys.
    pub is_outdated: bool,
}

impl Receipts {
    pub fn load(data: &Path) -> Self {
        let file = data.join("backups").join("receipts.json");
        let stored: BTreeMap<PathBuf, StoredReceipt> =
            fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let is_outdated = stored.values().any(|receipt| matches!(receipt, StoredReceipt::Whole { .. }));
        let current = |receipt| match receipt {
            StoredReceipt::Current(receipt) => receipt,
            StoredReceipt::Whole { file, written, original } => Receipt::new(file, &written, original.as_deref()),
        };
        Self {
            file,
            by_path: stored.into_iter().map(|(path, receipt)| (path, current(receipt))).collect(),
            is_outdated,
        }
    }

    pub fn get(&self, path: &Path) -> Option<&Receipt> {
        self.by_path.get(&file::resolve(path))
    }

    pub fn set(&mut self, path: &Path, receipt: Option<Receipt>) -> io::Result<()> {
        match receipt {
            Some(receipt) => self.by_path.insert(file::resolve(path), receipt),
            None => self.by_path.remove(&file::resolve(path)),
        };
        self.save()
    }

    pub fn save(&self) -> io::Result<()> {
        file::stage(&self.file, &serde_json::to_vec(&self.by_path)?, None)?.persist(&self.file)?;
        Ok(())
    }
}

/// The files that `install` has changed and that still exist, wherever they are.
pub fn recorded_targets(data: &Path) -> Vec<Target> {
    let target = |Receipt { file: ChangedFile { client, path, role, key, .. }, .. }| {
        Some(Target { client: CLIENTS.iter().find(|known| known.id == client)?, path, role, key })
    };
    Receipts::load(data).by_path.into_values().filter_map(target).filter(|target| target.path.exists()).collect()
}
