//! Installs into scratch home folders, through the crate's public interface.

mod files;
mod hooks;
mod keys;
mod layouts;
mod locations;
mod other_hooks;
mod remote;
mod servers;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use shadowshield_install::{
    Action, CLIENTS, Client, Error, FileChange, Installer, Machine, Options, Os, Target, copy_path, remote_servers,
};
use tempfile::TempDir;

fn client(id: &str) -> &'static Client {
    CLIENTS.iter().find(|client| client.id == id).unwrap()
}

fn json(text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default()).unwrap()
}

fn reason(change: &FileChange, subject: &str) -> String {
    match &change.notes.iter().find(|note| note.subject == subject).unwrap().action {
        Action::Left(reason) => reason.to_string(),
        other => panic!("{subject} was {other:?}"),
    }
}

/// A machine with one config file under test.
struct Fixture {
    _folder: TempDir,
    machine: Machine,
    data: PathBuf,
    target: Target,
}

impl Fixture {
    fn on(os: Os, id: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().join("Zoë O'Neil");
        fs::create_dir(&home).unwrap();
        let machine = Machine { os, home: home.clone(), root: folder.path().join("root"), variables: HashMap::new() };
        let target = machine.targets(client(id), true).remove(0);
        Self { _folder: folder, machine, data: home.join(".shadowshield"), target }
    }

    fn new(id: &str, content: &str) -> Self {
        let fixture = Self::on(Os::Linux, id);
        fixture.write(content);
        fixture
    }

    fn hooks(content: &str) -> Self {
        let mut fixture = Self::on(Os::Linux, "claude-code");
        fixture.target = fixture.machine.targets(client("claude-code"), true).remove(1);
        fixture.write(content);
        fixture
    }

    fn write(&self, content: &str) {
        save(&self.target.path, content);
    }

    fn read(&self) -> String {
        fs::read_to_string(&self.target.path).unwrap()
    }

    fn copy(&self) -> String {
        copy_path(&self.data).to_str().unwrap().to_owned()
    }

    /// Installs as if every remote server had answered.
    fn run_install(&self, dry_run: bool) -> Result<FileChange, Error> {
        let servers = remote_servers(&self.machine, &self.data, &self.target)?;
        let checks = servers.into_iter().map(|server| (server.label, Ok(()))).collect();
        let options = Options { wrap: true, remote: Some(&checks), hooks: true };
        Installer::new(&self.machine, &self.data, dry_run).install(&self.target, options)
    }

    fn try_install(&self) -> Result<FileChange, Error> {
        self.run_install(false)
    }

    fn install(&self) -> FileChange {
        self.try_install().unwrap_or_else(|error| panic!("{error} in:\n{}", self.read()))
    }

    fn uninstall(&self) -> FileChange {
        Installer::new(&self.machine, &self.data, false).uninstall(&self.target).unwrap()
    }

    fn forget(&self) {
        fs::remove_dir_all(&self.data).unwrap();
    }
}

fn save(path: &std::path::Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
