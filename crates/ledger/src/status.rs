use serde::Serialize;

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
