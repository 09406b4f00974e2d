//! Which config files a command works on.

use std::path::PathBuf;

use anyhow::Context;
use clap::builder::PossibleValuesParser;
use shadowshield_engine::Home;
use shadowshield_install::{CLIENTS, Client, Machine, Target, recorded_targets};

#[derive(clap::Args)]
pub struct Scope {
    /// Only this client; may be repeated
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(CLIENTS.iter().map(|client| client.id)))]
    client: Vec<String>,
    /// Also the shared config files in this project folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

impl Scope {
    /// The files of the clients that are present or named, some of which may have to be made.
    pub fn to_install(&self, machine: &Machine) -> anyhow::Result<Vec<Target>> {
        let named = !self.client.is_empty();
        let mut targets: Vec<_> = self.clients().flat_map(|client| machine.targets(client, named)).collect();
        if let Some(project) = &self.project {
            let folder = dunce::canonicalize(project).ok().filter(|folder| folder.is_dir());
            let folder = folder.with_context(|| format!("--project {} is not a folder", project.display()))?;
            let shared: Vec<_> = self.clients().flat_map(|client| machine.project_targets(client, &folder)).collect();
            if shared.is_empty() {
                eprintln!("shadowshield: {} has no MCP config file, such as .mcp.json", folder.display());
            }
            targets.extend(shared);
        }
        Ok(distinct(targets))
    }

    /// The same, and every other file that `install` has changed.
    pub fn to_review(&self, machine: &Machine, home: &Home) -> anyhow::Result<Vec<Target>> {
        let recorded = recorded_targets(home.path()).into_iter().filter(|target| self.includes(target.client));
        Ok(distinct(self.to_install(machine)?.into_iter().chain(recorded)))
    }

    /// The shared files in the working folder that are not among `targets`, when `--project` does not name one.
    pub fn unnamed_project_files(&self, machine: &Machine, targets: &[Target]) -> Vec<Target> {
        let Some(folder) = std::env::current_dir().ok().filter(|_| self.project.is_none()) else { return Vec::new() };
        let shared = self.clients().flat_map(|client| machine.project_targets(client, &folder));
        distinct(shared.filter(|file| !targets.iter().any(|target| target.is_same_file(file))))
    }

    fn clients(&self) -> impl Iterator<Item = &'static Client> {
        CLIENTS.iter().filter(|client| self.includes(client))
    }

    fn includes(&self, client: &Client) -> bool {
        self.client.is_empty() || self.client.iter().any(|id| id == client.id)
    }
}

fn distinct(targets: impl IntoIterator<Item = Target>) -> Vec<Target> {
    let mut kept: Vec<Target> = Vec::new();
    for target in targets {
        if !kept.iter().any(|other| other.is_same_file(&target)) {
            kept.push(target);
        }
    }
    kept
}
