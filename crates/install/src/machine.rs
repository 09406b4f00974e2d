//! Where a machine keeps the clients' files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use crate::clients::{Base, CLIENTS, Client, HookKind, Location};
use crate::hook_files::HookFile;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Os {
    Linux,
    MacOs,
    Windows,
}

#[derive(Clone, Debug)]
pub struct Machine {
    pub os: Os,
    pub home: PathBuf,
    /// The root of the file system, under which administrators keep policies.
    pub root: PathBuf,
    pub variables: HashMap<String, PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The user's own servers.
    User,
    /// Servers that a team shares.
    Project,
    Hooks,
}

/// One config file, which may not exist yet.
#[derive(Clone, Debug)]
pub struct Target {
    pub client: &'static Client,
    pub path: PathBuf,
    pub role: Role,
    /// The top-level key that holds the servers or hooks.
    pub key: String,
}

impl Machine {
    pub fn current() -> io::Result<Self> {
        let os = match env::consts::OS {
            "macos" => Os::MacOs,
            "windows" => Os::Windows,
            _ => Os::Linux,
        };
        let home = env::home_dir().ok_or_else(|| io::Error::other("there is no home folder; set HOME"))?;
        let variables: HashMap<_, PathBuf> = env::vars_os()
            .filter(|(_, value)| !value.is_empty())
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into())))
            .collect();
        let root = variables.get("SHADOWSHIELD_SYSTEM_ROOT").cloned();
        let root = root.unwrap_or_else(|| if os == Os::Windows { r"C:\" } else { "/" }.into());
        Ok(Self { os, home: std::path::absolute(home)?, root, variables })
    }

    /// Every place where the client may keep the user's servers.
    pub fn candidates(&self, client: &'static Client) -> Vec<Target> {
        let targets = |&(location, key)| {
            self.expand(location).into_iter().map(move |path| Target::new(client, path, Role::User, key))
        };
        client.files.iter().flat_map(targets).collect()
    }

    /// The client's files, servers before hooks. Empty if there is no sign of the client, unless it is `wanted` anyway.
    pub fn targets(&self, client: &'static Client, wanted: bool) -> Vec<Target> {
        let candidates = self.candidates(client);
        let hooks = client.hooks.into_iter().flat_map(|(location, _)| self.expand(location));
        let hooks: Vec<_> = hooks.map(|path| Target::new(client, path, Role::Hooks, "hooks")).collect();
        let has_folder = |target: &&Target| target.path.parent().is_some_and(|it| it != self.home && it.is_dir());

        let mut found: Vec<_> =
            candidates.iter().filter(|target| target.path.is_symlink() || target.path.exists()).collect();
        if found.is_empty() {
            let fallback = candidates.first().filter(|_| wanted || hooks.iter().any(|target| has_folder(&target)));
            found.extend(candidates.iter().find(has_folder).or(fallback));
        }
        if !found.is_empty() {
            found.extend(&hooks);
        }
        found.into_iter().cloned().collect()
    }

    /// The clients that read a file: Copilot CLI and VS Code share one.
    pub fn readers(&self, target: &Target) -> Vec<&'static Client> {
        let reads = |client: &&'static Client| {
            client.id == target.client.id || self.candidates(client).iter().any(|own| own.is_same_file(target))
        };
        CLIENTS.iter().filter(reads).collect()
    }

    /// The client's shared files that exist in a project.
    pub fn project_targets(&self, client: &'static Client, project: &Path) -> Vec<Target> {
        let target = |&(file, key)| Target::new(client, descend(project, file), Role::Project, key);
        // In the home folder, the same names are the user's own files.
        let own = self.candidates(client);
        let shared = |target: &Target| target.path.is_file() && !own.iter().any(|own| own.is_same_file(target));
        client.project_files.iter().map(target).filter(shared).collect()
    }

    pub(crate) fn expand(&self, Location(base, path): Location) -> Vec<PathBuf> {
        self.folder(base).map(|folder| expand_in(&folder, path)).unwrap_or_default()
    }

    fn folder(&self, base: Base) -> Option<PathBuf> {
        let chosen = |variable: &str, default: &str| {
            let folder = self.variables.get(variable).and_then(|folder| std::path::absolute(folder).ok());
            folder.unwrap_or_else(|| descend(&self.home, default))
        };
        Some(match (base, self.os) {
            (Base::Home, _) => self.home.clone(),
            (Base::Apps | Base::DotConfig, Os::Windows) => chosen("APPDATA", "AppData/Roaming"),
            (Base::Apps | Base::DotConfig, Os::Linux) | (Base::Xdg, _) => chosen("XDG_CONFIG_HOME", ".config"),
            (Base::Apps, Os::MacOs) => descend(&self.home, "Library/Application Support"),
            (Base::DotConfig, Os::MacOs) => self.home.join(".config"),
            (Base::WindowsLocal, Os::Windows) => chosen("LOCALAPPDATA", "AppData/Local"),
            (Base::WindowsLocal, _) => return None,
            (Base::Variable(variable, default), _) => chosen(variable, default),
            (Base::FirstVariable(variables, default), _) => {
                match variables.iter().find(|(variable, _)| self.variables.contains_key(*variable)) {
                    Some((variable, rest)) => descend(&chosen(variable, ""), rest),
                    None => descend(&self.home, default),
                }
            }
            (Base::System(folders), os) => descend(&self.root, folders[os as usize]),
        })
    }
}

impl Target {
    fn new(client: &'static Client, path: PathBuf, role: Role, key: &str) -> Self {
        Self { client, path, role, key: key.into() }
    }

    /// The folder that a project's file belongs to.
    pub fn project(&self) -> Option<&Path> {
        let names = self.client.project_files.iter().map(|(name, _)| Path::new(name));
        let fitting = names.filter(|name| self.role == Role::Project && self.path.ends_with(name));
        self.path.ancestors().nth(fitting.map(|name| name.components().count()).max()?)
    }

    /// What the file is, if it is wholly ShadowShield's.
    pub(crate) fn hook_file(&self) -> Option<HookFile> {
        match self.client.hooks {
            Some((_, HookKind::OwnFile(file))) if self.role == Role::Hooks => Some(file),
            _ => None,
        }
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        crate::file::resolve(&self.path) == crate::file::resolve(&other.path)
    }
}

/// The paths that a pattern stands for in a folder. Only names with a `*` are checked to exist.
pub(crate) fn expand_in(folder: &Path, path: &str) -> Vec<PathBuf> {
    let step = |folders: Vec<PathBuf>, name: &str| match name.split_once('*') {
        None => folders.iter().map(|folder| folder.join(name)).collect(),
        Some((start, end)) => {
            let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
            let fits = |name: &str| name.starts_with(start) && name.ends_with(end);
            let matching = entries.filter(|entry| entry.file_name().to_str().is_some_and(fits));
            let mut paths: Vec<_> = matching.map(|entry| entry.path()).collect();
            paths.sort();
            paths
        }
    };
    path.split_terminator('/').fold(vec![folder.to_owned()], step)
}

/// Joins name by name, so that the result has the platform's separators.
fn descend(folder: &Path, path: &str) -> PathBuf {
    path.split('/').filter(|name| !name.is_empty()).fold(folder.to_owned(), |folder, name| folder.join(name))
}
