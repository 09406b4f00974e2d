//! The thread that analyses documents.

use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use lsp_server::{RequestId, Response};
use serde_json::json;
use shadowshield_core::compress::Level;
use shadowshield_optimize::{Finding, Language, Project, Suggestion, check_input, project_root};

use crate::analysis::Analysis;
use crate::document::{Document, Span};
use crate::server::Shared;

/// How long typing must pause before a document is analysed.
const PAUSE: Duration = Duration::from_millis(200);
/// How long the list of a project's files is trusted when nothing is saved.
const SCAN_LIFE: Duration = Duration::from_secs(30);

const NO_MODEL: &str = "ShadowShield suggests only changes of layout until its model is downloaded. \
                        Run \"shadowshield-mcp optimize\" once to get it.";

pub enum Job {
    /// A document was edited or closed.
    Changed(String),
    /// Files on disk may have changed, so every document is out of date.
    Rescan,
    /// `is_automatic` if the editor asks only because the cursor moved.
    Actions {
        id: RequestId,
        uri: String,
        span: Span,
        only: Option<Vec<String>>,
        is_automatic: bool,
    },
    Suggest {
        id: RequestId,
        uri: String,
    },
}

pub struct Worker {
    shared: Arc<Shared>,
    folders: Vec<PathBuf>,
    analyses: HashMap<String, Analysis>,
    outdated: BTreeSet<String>,
    projects: HashMap<PathBuf, (Instant, Project)>,
    /// What the user has been told already.
    warnings: BTreeSet<String>,
}

impl Worker {
    /// Works until the server drops its end of `jobs`.
    pub fn run(shared: Arc<Shared>, folders: Vec<PathBuf>, jobs: &Receiver<Job>) {
        let (analyses, outdated, projects, warnings) = Default::default();
        let mut worker = Self { shared, folders, analyses, outdated, projects, warnings };
        loop {
            let job =
                if worker.outdated.is_empty() { jobs.recv().map_err(Into::into) } else { jobs.recv_timeout(PAUSE) };
            match job {
                Ok(job) => worker.take(job),
                Err(RecvTimeoutError::Timeout) => worker.outdated.clone().iter().for_each(|uri| worker.refresh(uri)),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn take(&mut self, job: Job) {
        match job {
            Job::Changed(uri) => _ = self.outdated.insert(uri),
            Job::Rescan => {
                self.projects.clear();
                self.outdated.extend(self.shared.documents.lock().keys().cloned());
            }
            Job::Actions { id, uri, span, only, is_automatic } => {
                if !is_automatic && self.outdated.contains(&uri) {
                    self.refresh(&uri);
                }
                let current = self.analyses.get(&uri).filter(|analysis| self.shared.is_current(&analysis.document));
                let actions = current.map(|analysis| analysis.actions(analysis.document.range(span), only.as_deref()));
                self.shared.send(Response::new_ok(id, actions.unwrap_or_default()));
            }
            Job::Suggest { id, uri } => {
                self.refresh(&uri);
                let figures =
                    self.analyses.get(&uri).map(|it| json!({"suggestions": it.suggestions.len(), "saved": it.saved()}));
                self.shared.send(Response::new_ok(id, figures));
            }
        }
    }

    fn refresh(&mut self, uri: &str) {
        self.outdated.remove(uri);
        let document = self.shared.documents.lock().get(uri).cloned();
        let had_diagnostics = self.analyses.remove(uri).is_some_and(|analysis| analysis.document.is_wanted);
        let Some(document) = document else {
            if had_diagnostics {
                self.shared.notify("textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": []}));
            }
            return;
        };
        // A fault in one text must not end the help with the others.
        let found = document.is_wanted.then(|| catch_unwind(AssertUnwindSafe(|| self.analyse(&document))).ok());
        let (suggestions, findings) = found.flatten().unwrap_or_default();
        let analysis = Analysis { document, suggestions, findings };
        if analysis.document.is_wanted && self.shared.is_current(&analysis.document) {
            let params =
                json!({"uri": uri, "version": analysis.document.version, "diagnostics": analysis.diagnostics()});
            self.shared.notify("textDocument/publishDiagnostics", params);
        }
        self.analyses.insert(uri.into(), analysis);
    }

    fn analyse(&mut self, document: &Document) -> (Vec<Suggestion>, Vec<Finding>) {
        if let Err(cause) = check_input(&document.text) {
            self.warn(format!("ShadowShield has no suggestions for {}: {cause}", document.uri));
            return Default::default();
        }
        let is_prose = document.language == Language::Prose;
        // In source, which is analysed only on request, little but comments can go.
        let level = if is_prose { Level::Balanced } else { Level::Aggressive };
        let suggestions = self.shared.engine.optimizer().map_err(|cause| cause.to_string()).and_then(|optimizer| {
            if !optimizer.has_model() {
                self.warn(NO_MODEL.into());
            }
            optimizer.suggest(&document.text, document.language, level).map_err(|cause| cause.to_string())
        });
        let suggestions =
            suggestions.inspect_err(|cause| self.warn(format!("ShadowShield cannot suggest rewrites: {cause}")));
        let findings =
            document.path.as_deref().filter(|_| is_prose).and_then(|path| self.findings(path, &document.text));
        (suggestions.unwrap_or_default(), findings.unwrap_or_default())
    }

    fn findings(&mut self, path: &Path, text: &str) -> Option<Vec<Finding>> {
        let workspace = self.folders.iter().filter(|folder| path.starts_with(folder)).max();
        // A lone file, such as the one in the home folder that serves every project, has no project to be checked against.
        let root = match workspace {
            Some(folder) => project_root(folder),
            None => Some(project_root(path.parent()?)).filter(|root| root.join(".git").exists())?,
        };
        self.projects.retain(|_, (scanned, _)| scanned.elapsed() < SCAN_LIFE);
        let (_, project) =
            self.projects.entry(root.to_owned()).or_insert_with(|| (Instant::now(), Project::scan(root)));
        Some(project.report(path.strip_prefix(root).ok()?, text).findings)
    }

    fn warn(&mut self, message: String) {
        const WARNING: u8 = 2;
        if self.warnings.insert(message.clone()) {
            self.shared.notify("window/showMessage", json!({"type": WARNING, "message": message}));
        }
    }
}
