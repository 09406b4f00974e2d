//! An open file, and the protocol's positions in it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shadowshield_optimize::{Language, is_instruction_file};
use url::Url;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Position {
    pub line: usize,
    /// In UTF-16 code units.
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

/// One version of a file. It is cheap to copy, so the worker takes its own.
#[derive(Clone)]
pub struct Document {
    pub uri: String,
    pub path: Option<PathBuf>,
    pub language: Language,
    pub version: i64,
    /// Whether it gets suggestions: a prompt always, any other file on request.
    pub is_wanted: bool,
    pub text: Arc<str>,
    line_starts: Arc<[usize]>,
}

impl Document {
    pub fn open(uri: String, language_id: &str, version: i64, text: &str) -> Self {
        let path = file_path(&uri);
        let is_prompt = path.as_deref().is_some_and(is_prompt);
        let language = match (language_id, path.as_deref().and_then(Language::of_file)) {
            (_, Some(language)) if language != Language::Other => language,
            ("plaintext" | "prompt" | "instructions" | "chatagent" | "skill", _) => Language::Prose,
            ("javascriptreact", _) => Language::JavaScript,
            ("typescriptreact", _) => Language::Tsx,
            _ if path.as_ref().is_some_and(|path| path.extension().is_none()) && is_prompt => Language::Prose,
            (name, _) => Language::named(name),
        };
        let is_wanted = is_prompt && language == Language::Prose;
        Self { uri, path, language, version, is_wanted, text: text.into(), line_starts: line_starts(text) }
    }

    /// Replaces a span, or with none the whole text.
    pub fn edit(&mut self, span: Option<Span>, new: &str) {
        let range = span.map_or(0..self.text.len(), |span| self.range(span));
        self.text = [&self.text[..range.start], new, &self.text[range.end..]].concat().into();
        self.line_starts = line_starts(&self.text);
    }

    pub fn range(&self, span: Span) -> Range<usize> {
        let start = self.offset(span.start);
        start..self.offset(span.end).max(start)
    }

    /// A position past the end of its line or of the text means that end.
    fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.line_starts.get(line) else { return self.text.len() };
        let mut units = 0;
        let reached = self.text[start..].find(|c: char| {
            units += c.len_utf16();
            units > character || c == '\n' || c == '\r'
        });
        reached.map_or(self.text.len(), |length| start + length)
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        let position = |offset: usize| {
            let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
            Position { line, character: self.text[self.line_starts[line]..offset].encode_utf16().count() }
        };
        Span { start: position(range.start), end: position(range.end) }
    }
}

fn line_starts(text: &str) -> Arc<[usize]> {
    let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect()
}

pub fn file_path(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

/// Whether a file's name or folder says that it is written for a model.
fn is_prompt(path: &Path) -> bool {
    const FOLDERS: [&str; 5] = [".claude/commands", ".claude/agents", ".cursor/commands", ".github/agents", "prompts"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    is_instruction_file(path)
        || name == "skill.md"
        || ["prompt", ".instructions.", ".agent."].iter().any(|part| name.contains(part))
        || path.ancestors().skip(1).take(2).any(|folder| FOLDERS.iter().any(|known| folder.ends_with(known)))
}
