//! The clients, one row each.

use crate::hook_files::HookFile;

/// The folder that a path starts from.
#[derive(Clone, Copy, Debug)]
pub enum Base {
    Home,
    /// Where desktop apps keep settings: `~/Library/Application Support`, `~/.config` or `%APPDATA%`.
    Apps,
    /// `~/.config` on macOS too.
    DotConfig,
    /// `$XDG_CONFIG_HOME` or `~/.config`, on every system.
    Xdg,
    /// `%LOCALAPPDATA%`, on Windows only.
    WindowsLocal,
    /// The folder in an environment variable, or else this one in the home folder.
    Variable(&'static str, &'static str),
    /// The first of these variables that is set, with the path that follows it; or else this path in the home folder.
    FirstVariable(&'static [(&'static str, &'static str)], &'static str),
    /// An administrator's folder on Linux, macOS and Windows, from the root of the file system.
    System([&'static str; 3]),
}

/// A path in which `*` stands for any part of one name.
#[derive(Clone, Copy, Debug)]
pub struct Location(pub Base, pub &'static str);

/// How a client spells a server's entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// `command`, `args`, `env` and `headers`, with `${VAR}`.
    Common,
    /// The same, with `$VAR` too.
    BareVariables,
    /// `http_headers` and `env_vars`, and no variables in values.
    Codex,
    /// `command` is one list, beside `environment`, with `{env:VAR}`.
    OpenCode,
}

impl Dialect {
    pub(crate) fn env_key(self) -> &'static str {
        if self == Self::OpenCode { "environment" } else { "env" }
    }

    pub(crate) fn headers_key(self) -> &'static str {
        if self == Self::Codex { "http_headers" } else { "headers" }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum HookKind {
    /// Entries among the user's own settings.
    ClaudeSettings,
    OwnFile(HookFile),
}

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
    pub dialect: Dialect,
    /// Whether the model gets a tool's schema only when it asks, so that a long list costs little.
    pub defers_schemas: bool,
    /// Whether its hooks also shorten the results of servers that are not wrapped.
    pub hooks_cover_servers: bool,
    pub(crate) hooks: Option<(Location, HookKind)>,
    /// Files that allow or exclude servers by name.
    pub(crate) name_lists: &'static [Location],
    /// Files that can restrict which servers run.
    pub(crate) policies: &'static [Location],
}

const SERVERS: &str = "mcpServers";
const CLAUDE: Base = Base::Variable("CLAUDE_CONFIG_DIR", ".claude");
const CLAUDE_MANAGED: Base =
    Base::System(["etc/claude-code", "Library/Application Support/ClaudeCode", "Program Files/ClaudeCode"]);
pub(crate) const COPILOT: Base = Base::Variable("COPILOT_HOME", ".copilot");
const COPILOT_ENTRY: &str = r#"{"type": "stdio", "tools": ["*"]}"#;
const CLINE: Base = Base::FirstVariable(
    &[
        ("CLINE_MCP_SETTINGS_PATH", ""),
        ("CLINE_DATA_DIR", "settings/cline_mcp_settings.json"),
        ("CLINE_DIR", "data/settings/cline_mcp_settings.json"),
    ],
    ".cline/data/settings/cline_mcp_settings.json",
);
const GEMINI_SETTINGS: Location = Location(Base::Variable("GEMINI_CLI_HOME", ""), ".gemini/settings.json");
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
    dialect: Dialect::Common,
    defers_schemas: false,
    hooks_cover_servers: false,
    hooks: None,
    name_lists: &[],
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
        defers_schemas: true,
        hooks_cover_servers: true,
        hooks: Some((CLAUDE_SETTINGS, HookKind::ClaudeSettings)),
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
        id: "copilot",
        name: "Copilot CLI",
        files: &[(Location(COPILOT, "mcp-config.json"), SERVERS)],
        project_files: &[(".mcp.json", SERVERS), (".github/mcp.json", SERVERS)],
        own_entry: &[(SERVERS, COPILOT_ENTRY)],
        dialect: Dialect::BareVariables,
        hooks: Some((Location(COPILOT, "hooks/shadowshield.json"), HookKind::OwnFile(HookFile::Copilot))),
        ..PLAIN
    },
    Client {
        id: "vscode",
        name: "VS Code",
        files: &[
            (Location(COPILOT, "mcp-config.json"), SERVERS),
            (Location(Base::Apps, "Code/User/mcp.json"), "servers"),
            (Location(Base::Apps, "Code - Insiders/User/mcp.json"), "servers"),
            (Location(Base::Apps, "Code/User/profiles/*/mcp.json"), "servers"),
        ],
        project_files: &[(".vscode/mcp.json", "servers"), (".mcp.json", SERVERS)],
        own_entry: &[(SERVERS, COPILOT_ENTRY), ("servers", r#"{"type": "stdio"}"#)],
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
        dialect: Dialect::Codex,
        defers_schemas: true,
        policies: &[Location(CODEX_MANAGED, "requirements.toml")],
        ..PLAIN
    },
    Client {
        id: "gemini",
        name: "Gemini CLI",
        files: &[(GEMINI_SETTINGS, SERVERS)],
        project_files: &[(".gemini/settings.json", SERVERS)],
        dialect: Dialect::BareVariables,
        name_lists: &[Location(GEMINI_MANAGED, "settings.json"), GEMINI_SETTINGS],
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
            (Location(CLINE, ""), SERVERS),
            (
                Location(Base::Apps, "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"),
                SERVERS,
            ),
        ],
        ..PLAIN
    },
    Client {
        id: "opencode",
        name: "OpenCode",
        files: &[
            (Location(Base::Xdg, "opencode/opencode.json"), "mcp"),
            (Location(Base::Xdg, "opencode/opencode.jsonc"), "mcp"),
        ],
        project_files: &[
            ("opencode.json", "mcp"),
            ("opencode.jsonc", "mcp"),
            (".opencode/opencode.json", "mcp"),
            (".opencode/opencode.jsonc", "mcp"),
        ],
        own_entry: &[("mcp", r#"{"type": "local"}"#)],
        dialect: Dialect::OpenCode,
        hooks: Some((Location(Base::Xdg, "opencode/plugins/shadowshield.js"), HookKind::OwnFile(HookFile::OpenCode))),
        ..PLAIN
    },
];
