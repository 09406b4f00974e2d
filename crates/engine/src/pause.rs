//! The off switch: a file per paused server, which running processes look for on every call.

use std::{fs, io};

use crate::Home;
use crate::home::file_name;

const FOLDER: &str = "paused";
const EVERYTHING: &str = "all";

/// Pauses one server, or everything.
pub fn pause(home: &Home, server: Option<&str>) -> io::Result<()> {
    let name = server.map_or(EVERYTHING.into(), file_name);
    fs::write(home.subfolder(FOLDER)?.join(name), server.unwrap_or_default())?;
    // The pause holds even if the dashboard cannot show it.
    let _ = home.publish_status();
    Ok(())
}

/// Lifts the pause of one server, or every pause.
pub fn resume(home: &Home, server: Option<&str>) -> io::Result<()> {
    let folder = home.path().join(FOLDER);
    let removed = match server {
        Some(server) => fs::remove_file(folder.join(file_name(server))),
        None => fs::remove_dir_all(folder),
    };
    if removed.is_ok() {
        let _ = home.publish_status();
    }
    removed.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

pub fn everything_is_paused(home: &Home) -> bool {
    home.path().join(FOLDER).join(EVERYTHING).exists()
}

pub fn is_paused(home: &Home, server: &str) -> bool {
    let folder = home.path().join(FOLDER);
    folder.exists() && (everything_is_paused(home) || folder.join(file_name(server)).exists())
}

/// The servers that were paused by name.
pub fn paused_servers(home: &Home) -> Vec<String> {
    let files = fs::read_dir(home.path().join(FOLDER)).into_iter().flatten().flatten();
    let mut names: Vec<_> = files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect();
    names.retain(|name| !name.is_empty());
    names.sort();
    names
}
