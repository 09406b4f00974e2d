//! Installs into scratch home folders, through the crate's public interface.

mod files;
mod layouts;
mod locations;
mod rivals;
mod servers;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use shadowshield_install::{
    CLIENTS, Client, Error, Installer, Machine, Options, Os, Outcome, Target, Verdict, copy_path,
};
use tempfile::TempDir;

const EVERYTHING: Options = Options { wrap: true, remote: true, hooks: true };

fn client(id: &str) -> &'static Client {
    CLIENTS.iter().find(|client| client.id == id).unwrap()
}

fn json(text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default()).unwrap()
}

fn reason<'a>(outcome: &'a Outcome, subject: &str) -> &'a str {
    match &outcome.notes.iter().find(|note| note.subject == subject).unwrap().verdict {
        Verdict::Left(reason) => reason,
        other => panic!("{subject} was {other:?}"),
    }
}

/// A machine with one config file under test.
struct Scene {
    _folder: TempDir,
    machine: Machine,
    data: PathBuf,
    target: Target,
}

impl Scene {
    fn on(os: Os, id: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().join("Zoë O'Neil");
        fs::create_dir(&home).unwrap();
        let machine = Machine { os, home: home.clone(), root: folder.path().join("root"), variables: HashMap::new() };
        let target = machine.targets(client(id), true).remove(0);
        Self { _folder: folder, machine, data: home.join(".shadowshield"), target }
    }

    fn new(id: &str, content: &str) -> Self {
        let scene = Self::on(Os::Linux, id);
        scene.write(content);
        scene
    }

    fn hooks(content: &str) -> Self {
        let mut scene = Self::on(Os::Linux, "claude-code");
        scene.target = scene.machine.targets(client("claude-code"), true).remove(1);
        scene.write(content);
        scene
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

    fn try_install(&self) -> Result<Outcome, Error> {
        Installer::new(&self.machine, &self.data, false).install(&self.target, EVERYTHING)
    }

    fn install(&self) -> Outcome {
        self.try_install().unwrap_or_else(|error| panic!("{error} in:\n{}", self.read()))
    }

    fn uninstall(&self) -> Outcome {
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
