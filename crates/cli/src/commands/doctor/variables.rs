//! Fills in the variables that clients expand before they start a server.

use std::env;

use shadowshield_install::{Dialect, ServerCommand};

/// Fails with the first variable that has no value here.
pub fn expand(command: &ServerCommand) -> Result<ServerCommand, String> {
    let fill = |text: &String| fill(text, command);
    let variable = |(name, value): &(String, String)| Ok((name.clone(), fill(value)?));
    Ok(ServerCommand {
        words: command.words.iter().map(fill).collect::<Result<_, _>>()?,
        env: command.env.iter().map(variable).collect::<Result<_, String>>()?,
        cwd: command.cwd.as_ref().map(fill).transpose()?,
        ..command.clone()
    })
}

/// One value, as the client that would run `command` reads it.
pub fn fill(text: &str, command: &ServerCommand) -> Result<String, String> {
    let lookup = |name: &str| match name {
        "workspaceFolder" | "CLAUDE_PROJECT_DIR" => command.project.clone(),
        "userHome" => env::home_dir().map(|home| home.display().to_string()),
        "/" | "pathSeparator" => Some(std::path::MAIN_SEPARATOR.to_string()),
        _ => env::var(name).ok(),
    };
    let text = match command.dialect {
        Dialect::Codex => return Ok(text.to_owned()),
        Dialect::OpenCode => &text.replace("{env:", "${env:").replace("{file:", "${file:"),
        Dialect::BareVariables => &with_braces(text),
        Dialect::Common => text,
    };
    crate::variables::fill(text, lookup).map_err(|name| format!("${{{name}}}"))
}

/// Turns `$VAR` into `${VAR}` where it is set. Otherwise it may be part of a password.
fn with_braces(text: &str) -> String {
    let mut parts = text.split('$');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |done, part| {
        let (name, rest) =
            part.split_at(part.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(part.len()));
        if env::var_os(name).is_some() { format!("{done}${{{name}}}{rest}") } else { format!("{done}${part}") }
    })
}
