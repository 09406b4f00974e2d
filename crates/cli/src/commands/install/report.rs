//! Tells the user what became of each file.

use std::path::Path;
use std::process::ExitCode;

use shadowshield_engine::Home;
use shadowshield_install::{Action, Error, FileChange, Machine, Note, Role, Target};

/// Prints a line. A reader that has gone away must not stop the work halfway.
macro_rules! print_line {
    ($($format:tt)*) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stdout(), $($format)*);
    }};
}
pub(crate) use print_line as say;

pub struct Report<'a> {
    pub machine: &'a Machine,
    pub home: &'a Home,
    pub dry_run: bool,
    changed_clients: Vec<&'static str>,
    pub copy_changed: bool,
    backed_up: bool,
    failures: usize,
}

impl<'a> Report<'a> {
    pub fn new(machine: &'a Machine, home: &'a Home, dry_run: bool) -> Self {
        let (changed_clients, copy_changed, backed_up, failures) = Default::default();
        Self { machine, home, dry_run, changed_clients, copy_changed, backed_up, failures }
    }

    /// The path with `~` for the home folder.
    pub fn short(&self, path: &Path) -> String {
        path.strip_prefix(&self.machine.home)
            .map_or(path.to_owned(), |rest| Path::new("~").join(rest))
            .display()
            .to_string()
    }

    pub fn heading(&self, target: &Target) {
        let names: Vec<_> = self.machine.readers(target).iter().map(|client| client.name).collect();
        say!("{}: {}", names.join(" and "), self.short(&target.path));
    }

    pub fn skipped(&self, target: &Target, reason: &str) {
        self.heading(target);
        say!("  left       {reason}\n");
    }

    pub fn file(&mut self, target: &Target, result: Result<FileChange, Error>, cautions: &[String]) {
        let change = match result {
            Ok(change) if change.notes.is_empty() && !change.changed => return,
            Ok(change) => change,
            Err(error) => {
                self.failures += 1;
                return eprintln!("shadowshield: {} was left untouched: {error}\n", target.path.display());
            }
        };
        self.heading(target);
        for note in &change.notes {
            say!("  {}", describe(note));
        }
        for caution in cautions {
            say!("  caution    {}", caution.replace('\n', "\n             "));
        }
        if target.role == Role::Project && change.notes.iter().any(|note| note.action == Action::Wrapped) {
            say!("  These start through npx, so each teammate's npm must be able to find shadowshield-mcp.");
        }
        say!("{}", change.diff.map(|diff| format!("\n{diff}")).unwrap_or_default());
        self.backed_up |= change.backup.is_some();
        for client in self.machine.readers(target) {
            if change.changed && !self.changed_clients.contains(&client.name) {
                self.changed_clients.push(client.name);
            }
        }
    }

    /// Prints the last word. True if a client's file was changed.
    pub fn conclude(&self) -> bool {
        if self.backed_up {
            say!("Backups, with their keys masked, are in {}", self.short(&self.home.path().join("backups")));
        }
        if !self.is_clean() {
            say!("{} of the files could not be changed. Fix what is named above, and run this again.", self.failures);
        }
        if self.dry_run {
            say!("This was a dry run: nothing was written.");
        } else if !self.changed_clients.is_empty() {
            say!("Next, restart {}.", self.changed_clients.join(", "));
            return true;
        } else if self.copy_changed {
            say!("Clients use the new copy from their next start.");
        } else if self.is_clean() {
            say!("Nothing to change.");
        }
        false
    }

    fn is_clean(&self) -> bool {
        self.failures == 0
    }

    pub fn exit_code(&self) -> ExitCode {
        if self.is_clean() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn describe(Note { subject, action }: &Note) -> String {
    match action {
        Action::Left(reason) => format!("{action:<10} {subject}: {reason}"),
        _ => format!("{action:<10} {subject}"),
    }
}
