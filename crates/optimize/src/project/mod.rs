//! A project's instruction files: what they cost, and what in them is repeated, stale or too large to load always.
//!
//! [`discovery`] finds the files and [`loading`] tells which clients read each one and when. Nothing here needs the
//! model, and nothing is changed: a [`Finding`] is a suggestion.

mod discovery;
mod loading;
mod references;

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;
use shadowshield_ledger::grouped;

use crate::MAX_BYTES;
use crate::prose::{self, Section};
pub use discovery::{instruction_files, is_instruction_file, project_root, rule_folder_parent};
pub use loading::Loading;
use loading::Readers;
use references::Index;

/// A section of this many tokens is worth a file of its own.
const LARGE_SECTION_TOKENS: usize = 500;

/// The instruction files under a folder, and the files and scripts that they can refer to.
pub struct Project {
    root: PathBuf,
    files: Vec<InstructionFile>,
    index: Index,
}

struct InstructionFile {
    /// From the root.
    path: PathBuf,
    readers: Readers,
    text: String,
    /// The line of each rule, by its words.
    rules: HashMap<String, usize>,
}

/// What one file costs, and what could be better in it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FileReport {
    pub path: PathBuf,
    /// `None` for a file that no client loads as instructions.
    pub loads: Option<Loading>,
    pub tokens: usize,
    pub sections: Vec<Section>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    /// From 1.
    pub line: usize,
    /// In bytes.
    #[serde(skip)]
    pub range: Range<usize>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    RepeatedRule,
    MissingPath,
    MissingScript,
    LargeSection,
}

impl Project {
    /// Reads the project at `root`. Files that cannot be read are left out.
    pub fn scan(root: &Path) -> Self {
        let mut project = Self { root: root.to_owned(), files: Vec::new(), index: Index::of(root) };
        for path in instruction_files(root) {
            project.add(path, None);
        }
        let mut at = 0;
        while let Some(file) = project.files.get(at) {
            let (readers, imports) = (file.readers.clone(), loading::imports(root, &file.path, &file.text));
            imports.into_iter().for_each(|path| project.add(path, Some(&readers)));
            at += 1;
        }
        project
    }

    fn add(&mut self, path: PathBuf, importer: Option<&Readers>) {
        if let Some(known) = self.files.iter_mut().find(|file| file.path == path) {
            return importer.into_iter().for_each(|importer| known.readers.join(importer));
        }
        let full = self.root.join(&path);
        let fits = fs::metadata(&full).is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES as u64);
        let Some(text) = fits.then(|| fs::read_to_string(&full).ok()).flatten() else { return };
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let Some(readers) = importer.cloned().or_else(|| Readers::of(&path, &text)) else { return };
        let rules = prose::rules(&text).into_iter().rev().map(|rule| (rule.key, rule.line)).collect();
        self.files.push(InstructionFile { path, readers, text, rules });
    }

    /// A report on each file, imported ones included.
    pub fn reports(&self) -> Vec<FileReport> {
        self.files.iter().map(|file| self.report(&file.path, &file.text)).collect()
    }

    /// A report on the file at `path` from the root, as if it held `text`.
    pub fn report(&self, path: &Path, text: &str) -> FileReport {
        let known = self.files.iter().find(|file| file.path == path);
        let readers = known.map(|file| file.readers.clone()).or_else(|| Readers::of(path, text));
        let sections = prose::outline(text);
        let mut findings = Vec::new();
        if let Some(readers) = &readers {
            findings.extend(self.repeats(path, readers, text));
            findings.extend(references::stale(&self.index, path, text));
            if readers.loading == Loading::Always {
                findings.extend(sections.iter().filter_map(|section| large(section, readers)));
            }
        }
        findings.sort_by_key(|finding| finding.range.start);
        let (path, tokens) = (path.to_owned(), sections.iter().map(|section| section.tokens).sum());
        FileReport { path, loads: readers.map(|readers| readers.loading), tokens, sections, findings }
    }

    /// Of two copies of a rule, the one in the file that is loaded less widely is the repeat.
    fn repeats(&self, path: &Path, readers: &Readers, text: &str) -> Vec<Finding> {
        let wider = |other: &&InstructionFile| (other.readers.rank(), &*other.path) < (readers.rank(), path);
        let others = self.files.iter().filter(wider);
        let others: Vec<_> = others.filter_map(|other| Some((other, other.readers.also_read_by(readers)?))).collect();
        let finding = |rule: prose::Rule| {
            let (other, client, line) =
                others.iter().find_map(|(other, client)| Some((other, client, other.rules.get(&rule.key)?)))?;
            let alone = readers.without(&other.readers).map(|client| format!(", though {client} reads only this one"));
            let (place, alone) = (other.path.display(), alone.unwrap_or_default());
            let message = format!("This rule is also in {place}:{line}. {client} loads both files{alone}.");
            Some(Finding { kind: FindingKind::RepeatedRule, line: rule.line, range: rule.range, message })
        };
        if others.is_empty() { Vec::new() } else { prose::rules(text).into_iter().filter_map(finding).collect() }
    }
}

fn large(section: &Section, readers: &Readers) -> Option<Finding> {
    (section.tokens >= LARGE_SECTION_TOKENS && !section.heading.is_empty()).then(|| Finding {
        kind: FindingKind::LargeSection,
        line: section.line,
        range: section.title.clone(),
        message: format!(
            "\"{}\" costs {} tokens on every request. If only some tasks need it, move it to {}.",
            section.heading,
            grouped(section.tokens as u64),
            readers.on_demand_place(),
        ),
    })
}
