//! Finds the instruction files that clients load.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::loading::{NAMES, RULE_FOLDERS};

const MAX_DEPTH: usize = 6;

const FOREIGN_FOLDERS: &[&str] = &["node_modules", "target", "vendor", "dist", "build", "venv", "worktrees"];

/// The repository that `folder` is in, or else `folder`. Instruction files name paths from there.
pub fn project_root(folder: &Path) -> &Path {
    let home = std::env::home_dir();
    // A repository of dotfiles does not make everything in the home folder one project.
    let mut outer = folder.ancestors().take_while(|outer| Some(*outer) != home.as_deref());
    outer.find(|outer| outer.join(".git").exists()).unwrap_or(folder)
}

/// The instruction files in and under `root`, as paths from it. A file with two names is listed once.
pub fn instruction_files(root: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    collect(root, 0, &mut found);
    found.sort_by_key(|path| (path.is_symlink(), path.clone()));
    let real_root = fs::canonicalize(root).unwrap_or_default();
    let mut seen = HashSet::new();
    // A link out of the project leads to a file that nobody asked to have rewritten.
    found.retain(|path| fs::canonicalize(path).is_ok_and(|real| real.starts_with(&real_root) && seen.insert(real)));
    found.iter().map(|path| path.strip_prefix(root).unwrap_or(path).to_owned()).collect()
}

fn collect(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        let name = name.to_string_lossy();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let holds_rules = RULE_FOLDERS.iter().any(|(rules, _)| Path::new(rules).starts_with(&*name));
            if depth < MAX_DEPTH && (holds_rules || !name.starts_with('.')) && !FOREIGN_FOLDERS.contains(&&*name) {
                collect(&path, depth + 1, found);
            }
        } else if is_instruction_file(&path) && path.is_file() {
            found.push(path);
        }
    }
}

/// Whether a client would load a file of this name and folder.
pub fn is_instruction_file(path: &Path) -> bool {
    let is_text = path.extension().is_some_and(|extension| ["md", "mdc", "txt"].iter().any(|text| extension == *text));
    NAMES.iter().any(|(name, _)| path.ends_with(name)) || (is_text && rule_folder(path).is_some())
}

/// The project folder of a file that lies in a folder of rules.
pub fn rule_folder_parent(path: &Path) -> Option<&Path> {
    rule_folder(path).map(|(project, _)| project)
}

/// That folder, and the client that reads those rules.
pub fn rule_folder(path: &Path) -> Option<(&Path, &'static str)> {
    path.ancestors().skip(1).find_map(|folder| {
        let (rules, client) = RULE_FOLDERS.iter().find(|(rules, _)| folder.ends_with(rules))?;
        Some((folder.ancestors().nth(Path::new(rules).components().count())?, *client))
    })
}
