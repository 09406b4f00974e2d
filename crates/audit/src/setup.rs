//! How the clients on this machine are set up now: their servers, and their instruction files.

use std::fs;
use std::path::{Path, PathBuf};

use shadowshield_core::tokens;
use shadowshield_engine::Home;
use shadowshield_install::{Machine, Role, State, Survey, survey};

use crate::transcript::{Client, lossy};

const MAX_INSTRUCTION_BYTES: u64 = 2 << 20;

pub struct Setup<'a> {
    pub machine: Machine,
    pub home: &'a Home,
}

/// What one client's config files hold.
#[derive(Default)]
pub struct Configured {
    pub has_hook: bool,
    /// Whether ShadowShield is in any of them.
    pub is_installed: bool,
    /// Those that are on, but for ShadowShield's own.
    pub servers: Vec<Server>,
}

pub struct Server {
    pub name: String,
    /// The folder of the project that it belongs to.
    pub project: Option<String>,
    pub file: PathBuf,
    /// The flags with which `install` would wrap it. `None` if it is wrapped, or cannot be.
    pub install_flags: Option<String>,
}

impl Setup<'_> {
    /// A file that cannot be read gives no advice. `doctor` names it.
    pub fn configured(&self, client: Client, folders: &[&str]) -> Configured {
        let mut configured = Configured::default();
        let client = client.installable();
        let folders = folders.iter().map(Path::new).filter(|folder| folder.is_absolute());
        let shared = folders.flat_map(|folder| self.machine.project_targets(client, folder));
        for target in self.machine.targets(client, false).into_iter().chain(shared) {
            let servers = match survey(&self.machine, self.home.path(), &target) {
                Ok(Survey::Servers { servers, .. }) => servers,
                Ok(Survey::Hooks(hooks)) => {
                    configured.has_hook |= hooks.are_active();
                    continue;
                }
                Err(_) => continue,
            };
            for server in servers {
                configured.is_installed |= matches!(server.state, State::Own(_) | State::Wrapped(_));
                let install_flags = match server.state {
                    State::Own(_) | State::Disabled => continue,
                    State::Unwrapped { remote } => {
                        let project = server.project.as_deref().filter(|_| target.role == Role::Project);
                        let project =
                            project.map(|folder| format!(" --project {}", quoted(folder))).unwrap_or_default();
                        Some(format!("--client {}{}{project}", client.id, if remote { " --remote" } else { "" }))
                    }
                    _ => None,
                };
                let (name, project) = (server.name, server.project);
                configured.servers.push(Server { name, project, file: target.path.clone(), install_flags });
            }
        }
        configured.is_installed |= configured.has_hook;
        configured
    }

    /// The files that a client reads at the start of a conversation in this folder, with their tokens today.
    pub fn instruction_files(&self, client: Client, folder: &str) -> Vec<(PathBuf, u64)> {
        let (own, in_project): (&str, &[&str]) = match client {
            Client::ClaudeCode => (".claude/CLAUDE.md", &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"]),
            Client::Codex => (".codex/AGENTS.md", &["AGENTS.md"]),
            Client::Gemini => (".gemini/GEMINI.md", &["GEMINI.md"]),
            Client::Copilot => (".copilot/copilot-instructions.md", &["AGENTS.md", ".github/copilot-instructions.md"]),
        };
        // A folder that is not here means a transcript from another machine, which this one's files say nothing of.
        let Some(folder) = Some(Path::new(folder)).filter(|it| it.is_absolute() && it.is_dir()) else {
            return Vec::new();
        };
        let mut paths: Vec<_> =
            in_project.iter().map(|name| folder.join(name)).chain([self.machine.home.join(own)]).collect();
        paths.dedup();
        let measure = |path: PathBuf| {
            path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_INSTRUCTION_BYTES)?;
            let size = tokens::count(&lossy(&fs::read(&path).ok()?));
            Some((path, size as u64))
        };
        paths.into_iter().filter_map(measure).collect()
    }
}

/// A name as one word of a shell command.
pub fn quoted(word: &str) -> String {
    let is_plain = |sign: char| sign.is_alphanumeric() || "/._-:@".contains(sign) || (cfg!(windows) && sign == '\\');
    if word.chars().all(is_plain) { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
