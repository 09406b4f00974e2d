//! The clients, one row each.

/// The folder that a path starts from.
#[derive(Clone, Copy, Debug)]
pub enum Base {
    Home,
    /// Where desktop apps keep settings: `~/Library/Application Support`, `~/.config` or `%APPDATA%`.
    Apps,
    /// `~/.config` on macOS too.
    DotConfig,
    /// `%LOCALAPPDATA%`, on Windows only.
    WindowsLocal,
    /// The folder in an environment variable, or else this one in the home folder.
    Variable(&'static str, &'static str),
    /// An administrator's folder on Linux, macOS and Windows, from the root of the file system.
    System([&'static str; 3]),
}

/// A path in which `*` stands for any part of one name.
#[derive(Clone, Copy, Debug)]
pub struct Location(pub Base, pub &'static str);

#[derive(Debug)]
pub struct Client {
    /// What `--client` takes.
    pub id: &'static str,
    pub name: &'static str,
    /// The user's files, each with the key that holds its servers. The first is made if there is none.
    pub(crate) files: &'static [(Location, &'static str)],
    /// The files that a team shares in a project, likewise.
    pub(crate) project_files: &'static [(&'static str, &'static str)],
    /// What ShadowShield's own entry needs besides `command` and `args`, as JSON, by the key that holds the servers.
    pub(crate) own_entry: &'static [(&'static str, &'static str)],
    /// Whether a `url` with no type means the older SSE transport.
    pub(crate) bare_url_is_sse: bool,
    pub(crate) hooks: Option<Location>,
    /// Files that can restrict which servers run.
    pub(crate) policies: &'static [Location],
}

const SERVERS: &str = "mcpServers";
const CLAUDE: Base = Base::Variable("CLAUDE_CONFIG_DIR", ".claude");
const CLAUDE_MANAGED: Base =
    Base::System(["etc/claude-code", "Library/Application Support/ClaudeCode", "Program Files/ClaudeCode"]);
const CODEX_MANAGED: Base = Base::System(["etc/codex", "etc/codex", "ProgramData/OpenAI/Codex"]);
const GEMINI_MANAGED: Base =
    Base::System(["etc/gemini-cli", "Library/Application Support/GeminiCli", "ProgramData/gemini-cli"]);

pub(crate) const CLAUDE_SETTINGS: Location = Location(CLAUDE, "settings.json");
pub(crate) const CLAUDE_PLUGINS: Location = Location(CLAUDE, "plugins");
pub(crate) const CLAUDE_MANAGED_SETTINGS: [Location; 3] = [
    Location(CLAUDE_MANAGED, "managed-settings.json"),
    Location(CLAUDE_MANAGED, "managed-settings.d/*.json"),
    Location(CLAUDE, "remote-settings.json"),
];

const PLAIN: Client = Client {
    id: "",
    name: "",
    files: &[],
    project_files: &[],
    own_entry: &[],
    bare_url_is_sse: false,
    hooks: None,
    policies: &[],
};

pub static CLIENTS: &[Client] = &[
    Client {
        id: "claude-desktop",
        name: "Claude Desktop",
        files: &[
            (
                Location(Base::WindowsLocal, "Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json"),
                SERVERS,
            ),
            (Location(Base::Apps, "Claude/claude_desktop_config.json"), SERVERS),
        ],
        ..PLAIN
    },
    Client {
        id: "claude-code",
        name: "Claude Code",
        files: &[(Location(Base::Variable("CLAUDE_CONFIG_DIR", ""), ".claude.json"), SERVERS)],
        project_files: &[(".mcp.json", SERVERS)],
        own_entry: &[(SERVERS, r#"{"type": "stdio"}"#)],
        hooks: Some(CLAUDE_SETTINGS),
        policies: &[
            Location(CLAUDE_MANAGED, "managed-mcp.json"),
            CLAUDE_MANAGED_SETTINGS[0],
            CLAUDE_MANAGED_SETTINGS[1],
            CLAUDE_MANAGED_SETTINGS[2],
            CLAUDE_SETTINGS,
        ],
        ..PLAIN
    },
    Client {
        id: "cursor",
        name: "Cursor",
        files: &[(Location(Base::Home, ".cursor/mcp.json"), SERVERS)],
        project_files: &[(".cursor/mcp.json", SERVERS)],
        ..PLAIN
    },
    Client {
        id: "vscode",
        name: "VS Code",
        files: &[
            (Location(Base::Variable("COPILOT_HOME", ".copilot"), "mcp-config.json"), SERVERS),
            (Location(Base::Apps, "Code/User/mcp.json"), "servers"),
            (Location(Base::Apps, "Code - Insiders/User/mcp.json"), "servers"),
            (Location(Base::Apps, "Code/User/profiles/*/mcp.json"), "servers"),
        ],
        project_files: &[(".vscode/mcp.json", "servers"), (".mcp.json", SERVERS)],
        own_entry: &[(SERVERS, r#"{"type": "stdio", "tools": ["*"]}"#), ("servers", r#"{"type": "stdio"}"#)],
        ..PLAIN
    },
    Client {
        id: "windsurf",
        name: "Windsurf",
        files: &[
            (Location(Base::DotConfig, "devin/mcp_config.json"), SERVERS),
            (Location(Base::Home, ".codeium/windsurf/mcp_config.json"), SERVERS),
        ],
        project_files: &[(".devin/mcp_config.json", SERVERS)],
        ..PLAIN
    },
    Client {
        id: "codex",
        name: "Codex",
        files: &[(Location(Base::Variable("CODEX_HOME", ".codex"), "config.toml"), "mcp_servers")],
        project_files: &[(".codex/config.toml", "mcp_servers")],
        policies: &[Location(CODEX_MANAGED, "requirements.toml")],
        ..PLAIN
    },
    Client {
        id: "gemini",
        name: "Gemini CLI",
        files: &[(Location(Base::Variable("GEMINI_CLI_HOME", ""), ".gemini/settings.json"), SERVERS)],
        project_files: &[(".gemini/settings.json", SERVERS)],
        bare_url_is_sse: true,
        policies: &[Location(GEMINI_MANAGED, "settings.json")],
        ..PLAIN
    },
    Client {
        id: "zed",
        name: "Zed",
        files: &[(Location(Base::DotConfig, "zed/settings.json"), "context_servers")],
        project_files: &[(".zed/settings.json", "context_servers")],
        ..PLAIN
    },
    Client {
        id: "cline",
        name: "Cline",
        files: &[
            (Location(Base::Home, ".cline/data/settings/cline_mcp_settings.json"), SERVERS),
            (
                Location(Base::Apps, "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"),
                SERVERS,
            ),
        ],
        bare_url_is_sse: true,
        ..PLAIN
    },
];
