use serde::Serialize;

use crate::printable;

/// What keeps ShadowShield from its work at present. The default is that nothing does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Why `config.json` cannot be used, with its path.
    pub config_error: Option<String>,
    /// Whether everything is paused.
    pub paused: bool,
    /// The servers that were paused by name.
    pub paused_servers: Vec<String>,
}

impl Status {
    /// "everything", or the servers' names.
    pub fn what_is_paused(&self) -> Option<String> {
        match &self.paused_servers[..] {
            _ if self.paused => Some("everything".into()),
            [] => None,
            servers => Some(servers.join(", ")),
        }
    }

    /// A line for each thing that keeps ShadowShield from its work.
    pub fn warnings(&self) -> Vec<String> {
        let config = self.config_error.iter().map(|error| format!("Nothing is shortened until this is fixed: {error}"));
        let pause = self.what_is_paused().map(|it| format!("Paused: {it}. `shadowshield-mcp resume` ends the pause."));
        config.chain(pause).map(|line| printable(&line)).collect()
    }
}
