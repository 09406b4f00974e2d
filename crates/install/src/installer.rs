//! Changes one file at a time: read, edit, check, back up, write.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::document::{Document, Format};
use crate::edit::{self, OWN_NAME, Options};
use crate::launcher::Launcher;
use crate::receipts::{ChangedFile, Receipt, Receipts};
use crate::{Action, Error, Machine, Note, Role, SkipReason, Target, copy_path};
use crate::{diff, file, hook_files, policy, secrets};

/// How often to start again when a client writes its file in the middle of a change.
const ATTEMPTS: usize = 4;

pub struct Installer<'a> {
    machine: &'a Machine,
    data: PathBuf,
    dry_run: bool,
    receipts: Receipts,
}

/// What became of one file.
#[derive(Debug, Default)]
pub struct FileChange {
    pub notes: Vec<Note>,
    pub changed: bool,
    /// A policy forbids changes; the notes say which.
    pub restricted: bool,
    /// The change with its secrets masked, in a dry run.
    pub diff: Option<String>,
    pub backup: Option<PathBuf>,
}

impl<'a> Installer<'a> {
    /// An installer that keeps its backups in the folder `data`. In a dry run nothing is written.
    pub fn new(machine: &'a Machine, data: &Path, dry_run: bool) -> Self {
        let receipts = Receipts::load(data);
        if receipts.is_outdated && !dry_run {
            // Tried again with each change.
            let _ = receipts.save();
        }
        Self { machine, data: data.to_owned(), dry_run, receipts }
    }

    pub fn install(&mut self, target: &Target, options: Options) -> Result<FileChange, Error> {
        let (subject, restriction) = match target.role {
            Role::Hooks => ("hooks", policy::hook_ban(self.machine, target.client)),
            _ => ("all servers", policy::restriction(self.machine, target.client)),
        };
        if let Some(rule) = restriction {
            let notes = vec![Note::new(subject, Action::Left(SkipReason::Policy(rule)))];
            return Ok(FileChange { notes, restricted: true, ..FileChange::default() });
        }
        retry(|| self.install_once(target, options))
    }

    pub fn uninstall(&mut self, target: &Target) -> Result<FileChange, Error> {
        // A broken file that never names ShadowShield has nothing to undo, and must not hold up the rest.
        let is_unrelated = || file::read(&target.path).is_ok_and(|text| !text.unwrap_or_default().contains(OWN_NAME));
        match retry(|| self.uninstall_once(target)) {
            Err(Error::Invalid { .. }) if is_unrelated() => Ok(FileChange::default()),
            result => result,
        }
    }

    fn install_once(&mut self, target: &Target, options: Options) -> Result<FileChange, Error> {
        let launcher = launcher(&self.data, target)?;
        let old = file::read(&target.path)?;
        let (new, notes) = match target.hook_file() {
            Some(hook_file) => hook_files::install(hook_file, old.as_deref(), &launcher, options.hooks),
            None => {
                let mut document = parse(target, old.as_deref())?;
                let notes = edit::install(&mut document, target, &launcher, options)?;
                (document.content(), notes)
            }
        };
        if new == old.as_deref().unwrap_or_default() {
            return Ok(FileChange { notes, ..FileChange::default() });
        }

        let (original, _) = self.without_shield(target, old.as_deref())?;
        if target.hook_file().is_none() {
            // A change that could not be undone is not made.
            let mut undone = parse(target, Some(&new))?;
            edit::uninstall(&mut undone, target, &launcher, None)?;
            if undone.root().meaning() != parse(target, original.as_deref())?.root().meaning() {
                return Err(Error::Layout);
            }
        }

        let missing = target.path.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned);
        let file = ChangedFile {
            client: target.client.id.into(),
            path: target.path.clone(),
            role: target.role,
            key: target.key.clone(),
            folders: missing.chain(self.folders_made_for(target)).collect(),
        };
        let receipt = Receipt::new(file, &new, original.as_deref());
        Ok(FileChange { notes, ..self.commit(target, old.as_deref(), Some(&new), Some(receipt))? })
    }

    fn uninstall_once(&mut self, target: &Target) -> Result<FileChange, Error> {
        let old = file::read(&target.path)?;
        let (new, notes) = self.without_shield(target, old.as_deref())?;
        if new == old {
            return Ok(FileChange { notes, ..FileChange::default() });
        }
        let folders = self.folders_made_for(target);
        let change = self.commit(target, old.as_deref(), new.as_deref(), None)?;
        for folder in folders.iter().filter(|_| !self.dry_run) {
            // Fails, as it should, if the client has put something there since.
            let _ = fs::remove_dir(folder);
        }
        Ok(FileChange { notes, ..change })
    }

    fn folders_made_for(&self, target: &Target) -> Vec<PathBuf> {
        self.receipts.get(&target.path).map(|receipt| receipt.file.folders.clone()).unwrap_or_default()
    }

    /// The content with ShadowShield taken out; nothing if the file should then not exist.
    fn without_shield(&self, target: &Target, content: Option<&str>) -> Result<(Option<String>, Vec<Note>), Error> {
        let Some(content) = content else { return Ok((None, Vec::new())) };
        if target.hook_file().is_some() {
            return Ok(hook_files::uninstall(content));
        }
        let receipt = self.receipts.get(&target.path);
        let containers = receipt.map(|receipt| &receipt.containers);
        let mut document = parse(target, Some(content))?;
        let notes = edit::uninstall(&mut document, target, &launcher(&self.data, target)?, containers)?;
        let is_blank = matches!(document.text().trim(), "" | "{}") && !notes.is_empty();
        let restored = match receipt {
            Some(receipt) if receipt.made_the_file() && (is_blank || receipt.matches(content)) => None,
            Some(receipt) if receipt.matches(content) => receipt.original(content).or(Some(document.content())),
            _ => Some(document.content()),
        };
        Ok((restored, notes))
    }

    fn commit(
        &mut self,
        target: &Target,
        old: Option<&str>,
        new: Option<&str>,
        receipt: Option<Receipt>,
    ) -> Result<FileChange, Error> {
        let is_ours = target.hook_file().is_some();
        if self.dry_run {
            let diff = if is_ours { None } else { Some(diff::masked(&parse(target, old)?, &parse(target, new)?)) };
            return Ok(FileChange { changed: true, diff, ..FileChange::default() });
        }
        let backups = self.data.join("backups");
        fs::create_dir_all(&backups)?;
        let masked = match old {
            Some(old) if is_ours => Some(secrets::mask_secrets(old)),
            Some(_) => Some(secrets::without_secrets(&parse(target, old)?)),
            None => None,
        };
        let backup = masked.map(|text| file::back_up(&backups, target.client.id, &target.path, &text)).transpose()?;
        file::replace(&target.path, old, new).inspect_err(|_| drop(backup.as_ref().map(fs::remove_file)))?;
        // The file is changed by now, and can be changed back without a receipt.
        let _ = self.receipts.set(&target.path, receipt);
        Ok(FileChange { changed: true, backup, ..FileChange::default() })
    }
}

fn retry(mut attempt: impl FnMut() -> Result<FileChange, Error>) -> Result<FileChange, Error> {
    (0..ATTEMPTS).map(|_| attempt()).find(|result| !matches!(result, Err(Error::Busy))).unwrap_or(Err(Error::Busy))
}

pub(crate) fn parse(target: &Target, content: Option<&str>) -> Result<Document, Error> {
    Document::parse(content.unwrap_or_default(), Format::of(&target.path))
}

pub(crate) fn launcher(data: &Path, target: &Target) -> io::Result<Launcher> {
    if target.role == Role::Project {
        return Ok(Launcher::Portable);
    }
    let copy = copy_path(data).into_os_string().into_string();
    copy.map(Launcher::Copy)
        .map_err(|_| io::Error::other("the data folder's path is not Unicode; set SHADOWSHIELD_HOME"))
}
