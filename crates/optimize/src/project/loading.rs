//! Which clients load an instruction file, and when.

use std::path::{Path, PathBuf};

use once_cell::sync::Lazy;
use regex::Regex;
use serde::Serialize;

use super::discovery::rule_folder;
use super::references::normalize;
use crate::prose;

/// When a file is in the model's context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loading {
    Always,
    /// For work in its folder, on the files that it names, or when it is asked for.
    OnDemand,
}

const CLAUDE: &str = "Claude Code";
const GEMINI: &str = "Gemini CLI";

/// Files that are loaded for their name.
pub const NAMES: &[(&str, &[&str])] = &[
    ("CLAUDE.md", &[CLAUDE, "Copilot"]),
    ("CLAUDE.local.md", &[CLAUDE]),
    ("AGENTS.md", &["Codex", "Copilot", "Cursor", "Windsurf", "Cline", "Roo", "Kiro"]),
    ("AGENTS.override.md", &["Codex"]),
    ("GEMINI.md", &[GEMINI]),
    ("copilot-instructions.md", &["Copilot"]),
    (".cursorrules", &["Cursor"]),
    (".windsurfrules", &["Windsurf"]),
    (".clinerules", &["Cline"]),
    (".rules", &["Zed"]),
];

/// Folders in which a client loads every file.
pub const RULE_FOLDERS: &[(&str, &str)] = &[
    (".claude/rules", CLAUDE),
    (".cursor/rules", "Cursor"),
    (".windsurf/rules", "Windsurf"),
    (".continue/rules", "Continue"),
    (".roo/rules", "Roo"),
    (".kiro/steering", "Kiro"),
    (".github/instructions", "Copilot"),
    (".clinerules", "Cline"),
];

#[derive(Clone, Debug)]
pub struct Readers {
    clients: Vec<&'static str>,
    /// The folder that the file speaks for, from the project's root.
    scope: PathBuf,
    /// Its front matter limits it to some files or tasks.
    is_conditional: bool,
    pub loading: Loading,
}

impl Readers {
    /// `None` unless `path` is that of an instruction file.
    pub fn of(path: &Path, text: &str) -> Option<Self> {
        let (clients, scope, is_conditional) = match rule_folder(path) {
            Some((scope, client)) => (vec![client], scope, is_conditional(client, text)),
            None => {
                let (_, clients) = NAMES.iter().find(|(name, _)| path.ends_with(name))?;
                let folder = path.parent()?;
                let is_hidden = folder.ends_with(".claude") || folder.ends_with(".github");
                (clients.to_vec(), if is_hidden { folder.parent()? } else { folder }, false)
            }
        };
        let loading = if scope == "" && !is_conditional { Loading::Always } else { Loading::OnDemand };
        Some(Self { clients, scope: scope.to_owned(), is_conditional, loading })
    }

    /// Adds the readers of a file that imports this one.
    pub fn join(&mut self, importer: &Self) {
        let new: Vec<_> = importer.clients.iter().filter(|client| !self.clients.contains(client)).collect();
        self.clients.extend(new);
        self.loading = self.loading.min(importer.loading);
    }

    /// Lower for a file that is loaded more widely.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.loading, self.scope.components().count(), self.is_conditional, usize::MAX - self.clients.len())
    }

    /// A client that has this file in its context whenever it has `other`.
    pub fn also_read_by(&self, other: &Self) -> Option<&'static str> {
        let covers = other.scope.starts_with(&self.scope) && !self.is_conditional;
        other.clients.iter().copied().find(|client| covers && self.clients.contains(client))
    }

    /// A client that reads this file and not `other`.
    pub fn without(&self, other: &Self) -> Option<&'static str> {
        self.clients.iter().copied().find(|client| !other.clients.contains(client))
    }

    pub fn on_demand_place(&self) -> &'static str {
        match self.clients[0] {
            CLAUDE => "a skill, or to a file in .claude/rules/ with `paths`",
            "Cursor" => "a file in .cursor/rules/ with `globs` or a `description`",
            "Copilot" => "a file in .github/instructions/ with `applyTo`",
            _ => "a file of its own, and say here when to read it",
        }
    }
}

fn is_conditional(client: &str, text: &str) -> bool {
    let front = text.trim_start_matches('\u{feff}').strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    let value = |key: &str| {
        let mut lines = front.into_iter().flat_map(|(front, _)| front.lines());
        lines.find_map(|line| Some(line.strip_prefix(key)?.strip_prefix(':')?.trim().trim_matches(['"', '\''])))
    };
    match client {
        "Cursor" => front.is_some() && value("alwaysApply") != Some("true"),
        "Copilot" => !matches!(value("applyTo"), Some("**" | "**/*")),
        "Windsurf" => value("trigger").is_some_and(|trigger| trigger != "always_on"),
        "Kiro" => value("inclusion").is_some_and(|inclusion| inclusion != "always"),
        "Continue" => value("alwaysApply").map_or(value("globs").is_some(), |always| always != "true"),
        _ => value("paths").is_some(),
    }
}

/// The files of the project that `@path` brings into a file of Claude Code or Gemini CLI.
pub fn imports(root: &Path, path: &Path, text: &str) -> Vec<PathBuf> {
    static IMPORT: Lazy<Regex> = Lazy::new(|| Regex::new(r"(?:^|\s)@([\w./-]*\w)").expect("a pattern"));
    let follows_imports = Readers::of(path, text).is_none_or(|readers| [CLAUDE, GEMINI].contains(&readers.clients[0]));
    let inside = |path: &PathBuf| {
        let [root, real] = [root, &root.join(path)].map(|path| path.canonicalize().ok());
        root.zip(real).is_some_and(|(root, real)| real.starts_with(root))
    };
    let paragraphs = prose::paragraphs(text).into_iter().filter(|_| follows_imports);
    let named = paragraphs.flat_map(|range| IMPORT.captures_iter(&text[range]));
    named.filter_map(|found| normalize(&path.parent()?.join(&found[1]))).filter(inside).collect()
}
