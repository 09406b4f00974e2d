//! The project of a client that gives no roots.

use std::env;
use std::path::Path;

use serde_json::{Map, Value};
use url::Url;

/// Codex sends its sandbox under this key in a call's `_meta`, to a server that claims the capability of that name.
pub const CODEX_SANDBOX: &str = "codex/sandbox-state-meta";

/// The project's folder, as a `file:` URI.
pub fn root(client: &str, meta: &Map<String, Value>) -> Option<String> {
    let stated = meta.get(CODEX_SANDBOX).and_then(|sandbox| sandbox["sandboxCwd"].as_str());
    let folder = match stated {
        Some(uri) if uri.starts_with("file:") => Url::parse(uri).ok()?.to_file_path().ok()?,
        Some(path) => path.into(),
        // Codex starts its servers in the project. Other clients may start them anywhere.
        None if client.starts_with("codex") => env::current_dir().ok()?,
        None => return None,
    };
    Url::from_file_path(&folder).ok().filter(|_| is_project(&folder)).map(String::from)
}

/// The home folder, and those above it, hold far more than a project.
fn is_project(folder: &Path) -> bool {
    let home = env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    dunce::canonicalize(folder).is_ok_and(|it| it.parent().is_some() && !home.is_some_and(|home| home.starts_with(&it)))
}
