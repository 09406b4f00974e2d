//! Fills in the `${…}` variables that clients expand before they start a server.

use std::env;

use shadowshield_install::ServerCommand;

/// Fails with the first variable that has no value here.
pub fn expand(start: &ServerCommand) -> Result<ServerCommand, String> {
    let fill = |text: &String| fill(text, start.project.as_deref());
    Ok(ServerCommand {
        words: start.words.iter().map(fill).collect::<Result<_, _>>()?,
        env: start.env.iter().map(|(name, value)| Ok((name.clone(), fill(value)?))).collect::<Result<_, String>>()?,
        cwd: start.cwd.as_ref().map(fill).transpose()?,
        ..start.clone()
    })
}

fn fill(text: &str, project: Option<&str>) -> Result<String, String> {
    let lookup = |name: &str| match name {
        "workspaceFolder" | "CLAUDE_PROJECT_DIR" => project.map(str::to_owned),
        "userHome" => env::home_dir().map(|home| home.display().to_string()),
        "/" | "pathSeparator" => Some(std::path::MAIN_SEPARATOR.to_string()),
        _ => env::var(name).ok(),
    };
    crate::variables::fill(text, lookup).map_err(|name| format!("${{{name}}}"))
}
