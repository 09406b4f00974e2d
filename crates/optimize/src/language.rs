use std::path::Path;
use std::str::FromStr;

use crate::Error;

/// What a text is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    /// Markdown or plain text.
    Prose,
    JavaScript,
    TypeScript,
    Tsx,
    Python,
    Rust,
    Go,
    /// Anything else, which is never changed.
    Other,
}

impl Language {
    /// The language that a file's name gives away, if any.
    pub fn of_file(path: &Path) -> Option<Self> {
        match path.extension() {
            Some(extension) => Some(Self::named(&extension.to_string_lossy())),
            None => match path.file_name()?.to_str()? {
                ".cursorrules" | ".windsurfrules" | ".clinerules" | ".rules" => Some(Self::Prose),
                "Makefile" | "Dockerfile" | "Gemfile" | "Rakefile" | "Justfile" | "justfile" => Some(Self::Other),
                name => name.starts_with('.').then_some(Self::Other),
            },
        }
    }

    /// The language of this name, or [`Language::Other`].
    pub fn named(name: &str) -> Self {
        name.parse().unwrap_or(Self::Other)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for Language {
    type Err = Error;

    /// Reads a language's name or file extension.
    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "prose" | "prompt" | "markdown" | "md" | "mdc" | "text" | "txt" => Self::Prose,
            "javascript" | "js" | "mjs" | "cjs" | "jsx" => Self::JavaScript,
            "typescript" | "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "python" | "py" | "pyi" => Self::Python,
            "rust" | "rs" => Self::Rust,
            "go" => Self::Go,
            _ => {
                let known = "prose, javascript, typescript, tsx, python, rust or go";
                return Err(Error::Invalid(format!("{name:?} is not a supported language; use {known}")));
            }
        })
    }
}
