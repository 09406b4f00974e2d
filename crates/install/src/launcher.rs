//! The words of a command that start ShadowShield.

use std::path::Path;

use crate::copy::INSTALLED;

const PACKAGE: &str = "shadowshield-mcp";

/// How the entries of one file start ShadowShield.
#[derive(Clone, Debug)]
pub enum Launcher {
    /// The copy in the data folder.
    Copy(String),
    /// `npx`, which means the same on a teammate's machine.
    Portable,
}

impl Launcher {
    pub fn words(&self) -> Vec<String> {
        match self {
            Self::Copy(path) => vec![path.clone()],
            Self::Portable => vec!["npx".into(), "-y".into(), format!("{PACKAGE}@{}", env!("CARGO_PKG_VERSION"))],
        }
    }

    /// Whether `install` wrote this command, now or with another data folder or version. One that the user wrote is theirs.
    pub fn wrote(&self, words: &[String]) -> bool {
        match (self, length(words)) {
            (Self::Portable, Some(3)) => words[0] == "npx" && words[1] == "-y" && words[2].contains('@'),
            (Self::Copy(copy), Some(1)) => {
                let path = Path::new(&words[0]);
                let is_copy = path.with_file_name(INSTALLED).exists() || !path.exists();
                path == Path::new(copy) || (path.is_absolute() && is_copy)
            }
            _ => false,
        }
    }
}

/// How many words it takes this command to start ShadowShield, if it does: directly, or through `npx`, `node` and the like.
pub fn length(words: &[String]) -> Option<usize> {
    let runners = ["npx", "node", "bunx", "bun", "pnpm", "dlx", "npm", "exec", "cmd"];
    let leads_on = |word: &str| word.starts_with('-') || word == "/c" || runners.contains(&program_name(word));
    let index = words.iter().position(|word| !leads_on(word))?;
    (program_name(&words[index]) == PACKAGE).then_some(index + 1)
}

/// Without folder, version and extension.
fn program_name(word: &str) -> &str {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word);
    file.split(['@', '.']).next().unwrap_or(file)
}

/// A name or path as one word of a command that the user may paste.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| format!("{text:?}"), String::from)
}
