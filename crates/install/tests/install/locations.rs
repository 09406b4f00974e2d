//! Each platform's paths, tested by passing the platform in.

use std::fs;
use std::path::PathBuf;

use shadowshield_install::{CLIENTS, Os};

use crate::{Fixture, client, save};

fn found(fixture: &Fixture, id: &str) -> Vec<PathBuf> {
    fixture.machine.targets(client(id), false).into_iter().map(|target| target.path).collect()
}

#[test]
fn a_client_is_found_by_its_folder() {
    let cases = [
        (Os::MacOs, "claude-desktop", "Library/Application Support/Claude/claude_desktop_config.json"),
        (Os::Linux, "claude-desktop", ".config/Claude/claude_desktop_config.json"),
        (Os::Windows, "claude-desktop", "AppData/Roaming/Claude/claude_desktop_config.json"),
        (
            Os::Windows,
            "claude-desktop",
            "AppData/Local/Packages/Claude_p/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
        (Os::Windows, "cursor", ".cursor/mcp.json"),
        (Os::Linux, "vscode", ".copilot/mcp-config.json"),
        (Os::MacOs, "vscode", "Library/Application Support/Code/User/mcp.json"),
        (Os::Windows, "vscode", "AppData/Roaming/Code/User/mcp.json"),
        (Os::MacOs, "windsurf", ".config/devin/mcp_config.json"),
        (Os::Windows, "windsurf", "AppData/Roaming/devin/mcp_config.json"),
        (Os::Linux, "windsurf", ".codeium/windsurf/mcp_config.json"),
        (Os::MacOs, "codex", ".codex/config.toml"),
        (Os::Windows, "gemini", ".gemini/settings.json"),
        (Os::MacOs, "zed", ".config/zed/settings.json"),
        (Os::Windows, "zed", "AppData/Roaming/zed/settings.json"),
        (Os::Windows, "opencode", ".config/opencode/opencode.json"),
        (Os::MacOs, "copilot", ".copilot/mcp-config.json"),
        (Os::Linux, "cline", ".cline/data/settings/cline_mcp_settings.json"),
    ];
    for (os, id, path) in cases {
        let fixture = Fixture::on(os, id);
        assert!(CLIENTS.iter().all(|client| found(&fixture, client.id).is_empty()));
        let path = fixture.machine.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        assert_eq!(found(&fixture, id)[0], path);
    }
}

#[test]
fn both_windows_files_of_claude_desktop_are_done_and_none_is_shadowed() {
    let fixture = Fixture::on(Os::Windows, "claude-desktop");
    let [packaged, plain] = ["AppData/Local/Packages/Claude_p/LocalCache/Roaming", "AppData/Roaming"]
        .map(|folder| fixture.machine.home.join(folder).join("Claude/claude_desktop_config.json"));
    fs::create_dir_all(packaged.parent().unwrap()).unwrap();
    save(&plain, "{}");
    assert_eq!(found(&fixture, "claude-desktop"), std::slice::from_ref(&plain));
    save(&packaged, "{}");
    assert_eq!(found(&fixture, "claude-desktop"), [packaged, plain]);
}

#[test]
fn claude_code_follows_its_variable() {
    let mut fixture = Fixture::on(Os::MacOs, "claude-code");
    let (home, chosen) = (fixture.machine.home.clone(), fixture.machine.root.clone());
    fs::create_dir(home.join(".claude")).unwrap();
    assert_eq!(found(&fixture, "claude-code"), [home.join(".claude.json"), home.join(".claude/settings.json")]);
    fs::create_dir(&chosen).unwrap();
    fixture.machine.variables.insert("CLAUDE_CONFIG_DIR".into(), chosen.clone());
    assert_eq!(found(&fixture, "claude-code"), [chosen.join(".claude.json"), chosen.join("settings.json")]);
}

#[test]
fn clines_most_specific_variable_wins() {
    let mut fixture = Fixture::on(Os::Linux, "cline");
    for (variable, value, file) in [
        ("CLINE_DIR", "a", "a/data/settings/cline_mcp_settings.json"),
        ("CLINE_DATA_DIR", "b", "b/settings/cline_mcp_settings.json"),
        ("CLINE_MCP_SETTINGS_PATH", "c.json", "c.json"),
    ] {
        let file = fixture.machine.root.join(file);
        save(&file, "{}");
        fixture.machine.variables.insert(variable.into(), fixture.machine.root.join(value));
        assert_eq!(found(&fixture, "cline"), [file]);
    }
}
