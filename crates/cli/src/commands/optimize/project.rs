//! The instruction files that clients load, and where a copy of one will not be loaded too.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

const REVIEW_FOLDER: &str = ".shadowshield-review";
const MAX_DEPTH: usize = 6;

const NAMES: &[&str] = &[
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "GEMINI.md",
    "copilot-instructions.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".rules",
];

/// A client loads every file in these.
const RULE_FOLDERS: &[&str] = &[
    ".claude/rules",
    ".cursor/rules",
    ".windsurf/rules",
    ".continue/rules",
    ".roo/rules",
    ".kiro/steering",
    ".github/instructions",
    ".clinerules",
];

const FOREIGN_FOLDERS: &[&str] = &["node_modules", "target", "vendor", "dist", "build", "venv", "worktrees"];

/// The instruction files in and under the working folder. A file with two names is listed once.
pub fn instruction_files() -> Vec<PathBuf> {
    let mut found = Vec::new();
    collect(Path::new("."), 0, &mut found);
    found.sort_by_key(|path| (path.is_symlink(), path.clone()));
    let root = fs::canonicalize(".").unwrap_or_default();
    let mut seen = HashSet::new();
    // A link out of the project leads to a file that nobody asked to have rewritten.
    found.retain(|path| fs::canonicalize(path).is_ok_and(|real| real.starts_with(&root) && seen.insert(real)));
    found.iter().map(|path| path.strip_prefix(".").unwrap_or(path).to_owned()).collect()
}

fn collect(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        let name = name.to_string_lossy();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let holds_rules = RULE_FOLDERS.iter().any(|rules| Path::new(rules).starts_with(&*name));
            if depth < MAX_DEPTH && (holds_rules || !name.starts_with('.')) && !FOREIGN_FOLDERS.contains(&&*name) {
                collect(&path, depth + 1, found);
            }
        } else if path.is_file() {
            let is_text =
                path.extension().is_some_and(|extension| ["md", "mdc", "txt"].iter().any(|e| extension == *e));
            if NAMES.contains(&&*name) || (is_text && rule_folder_parent(&path).is_some()) {
                found.push(path);
            }
        }
    }
}

/// The project folder of a file that lies in a folder of rules.
fn rule_folder_parent(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find_map(|folder| {
        let rules = RULE_FOLDERS.iter().find(|rules| folder.ends_with(rules))?;
        folder.ancestors().nth(Path::new(rules).components().count())
    })
}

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
