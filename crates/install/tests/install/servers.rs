//! What is wrapped, how, and what is left.

use serde_json::json;
use shadowshield_install::{Action, State, Survey, survey};

use crate::{Fixture, client, json, reason, save};

#[test]
fn nested_and_per_project_entries_are_wrapped() {
    let config = json!({
        "mcpServers": {
            "cline": { "transport": { "type": "stdio", "command": "x", "args": ["1"] }, "timeout": 5 },
            "zed": { "command": { "path": "x", "args": [] } },
            "-dash": { "command": "x" },
        },
        "projects": { "/a": { "mcpServers": { "local": { "command": "x" } } }, "/b": {} },
    });
    let fixture = Fixture::new("claude-code", &config.to_string());
    fixture.install();
    let (now, copy) = (json(&fixture.read()), fixture.copy());
    let wrapped = json!({ "type": "stdio", "command": copy, "args": ["proxy", "--name", "cline", "--", "x", "1"] });
    assert_eq!(now["mcpServers"]["cline"], json!({ "transport": wrapped, "timeout": 5 }));
    assert_eq!(now["mcpServers"]["zed"]["command"]["path"], copy);
    assert_eq!(now["mcpServers"]["-dash"]["args"], json!(["proxy", "--name=-dash", "--", "x"]));
    assert_eq!(now["projects"]["/a"]["mcpServers"]["local"]["command"], copy);
    assert_eq!(now["mcpServers"]["shadowshield"], json!({ "type": "stdio", "command": copy, "args": ["serve"] }));
}

#[test]
fn what_a_wrapper_would_break_is_left_with_the_reason() {
    let (url, headers) = ("https://example.com/mcp", json!({ "Authorization": "Bearer abc" }));
    let cases = [
        (json!({ "command": "npx -y server" }), "has spaces"),
        (json!({ "command": "x", "args": "y" }), "not a list"),
        (json!({ "command": "x", "sandboxEnabled": true }), "sandbox"),
        (json!({ "command": "npx", "args": ["-y", "shadowshield-mcp", "proxy", "--", "x"] }), "by hand"),
        (json!({ "settings": {} }), "no command"),
        (json!(null), "no command"),
        (json!({ "url": url, "type": "ws" }), "another transport"),
        (json!({ "url": url, "headers": { "X-Port": 1 } }), "table of strings"),
        (json!({ "url": url, "env": { "A": "b" } }), "mixes"),
        (json!({ "url": url, "disabled": true }), "disabled"),
        (json!({ "url": url, "authProviderType": "google_credentials" }), "work out"),
        (json!({ "url": url, "headers": headers, "headersHelper": "x" }), "work out"),
    ];
    for (entry, why) in cases {
        let fixture = Fixture::new("cursor", &json!({ "mcpServers": { "it": entry } }).to_string());
        assert!(reason(&fixture.install(), "it").contains(why), "{entry}");
        assert_eq!(json(&fixture.read())["mcpServers"]["it"], entry);
        fixture.forget();
        fixture.uninstall();
        assert_eq!(json(&fixture.read()), json!({ "mcpServers": { "it": entry } }));
    }
}

#[test]
fn a_policy_keeps_the_servers_as_they_are() {
    let cases = [
        ("claude-code", "etc/claude-code/managed-settings.d/10.json", r#"{"allowedMcpServers": []}"#),
        ("claude-code", "etc/claude-code/managed-settings.json", r#"{"deniedMcpServers": [{"serverCommand": ["x"]}]}"#),
        ("claude-code", "etc/claude-code/managed-settings.json", "{ broken"),
        ("claude-code", "etc/claude-code/managed-mcp.json", "{}"),
        ("codex", "etc/codex/requirements.toml", "[mcp_servers.a]\nidentity = { command = \"x\" }\n"),
    ];
    for (id, path, policy) in cases {
        let fixture = Fixture::new(id, "");
        save(&fixture.machine.root.join(path), policy);
        assert!(reason(&fixture.install(), "all servers").contains(path.rsplit('/').next().unwrap()));
        assert_eq!(fixture.read(), "");
    }
}

#[test]
fn a_moved_data_folder_is_followed_without_a_second_wrapper() {
    for mut fixture in [Fixture::new("cursor", r#"{"mcpServers": {"a": {"command": "x"}}}"#), Fixture::hooks("{}")] {
        fixture.install();
        let before = fixture.read();
        fixture.data.set_file_name(".elsewhere");
        assert!(fixture.install().notes.iter().all(|note| note.action == Action::Updated));
        assert_eq!(fixture.read(), before.replace(".shadowshield", ".elsewhere"));
    }
}

#[test]
fn a_project_file_gets_no_home_path() {
    let mut fixture = Fixture::new("cursor", "{}");
    let (project, original) = (fixture.machine.root.clone(), r#"{"mcpServers": {"a": {"command": "x", "args": []}}}"#);
    save(&project.join(".cursor/mcp.json"), original);
    assert!(fixture.machine.project_targets(client("cursor"), &fixture.machine.home).is_empty());
    fixture.target = fixture.machine.project_targets(client("cursor"), &project).remove(0);
    fixture.install();
    let args =
        json!(["-y", concat!("shadowshield-mcp@", env!("CARGO_PKG_VERSION")), "proxy", "--name", "a", "--", "x"]);
    assert_eq!(json(&fixture.read()), json!({ "mcpServers": { "a": { "command": "npx", "args": args } } }));
    fixture.forget();
    fixture.uninstall();
    assert_eq!(fixture.read(), original);
}

#[test]
fn opencode_keeps_its_command_in_one_list() {
    let original = r#"{"mcp": {"a": {"type": "local", "command": ["x", "1"], "environment": {"A": "{env:B}"}}}}"#;
    let fixture = Fixture::new("opencode", original);
    fixture.install();
    let (servers, copy) = (&json(&fixture.read())["mcp"], fixture.copy());
    assert_eq!(servers["a"]["command"], json!([copy, "proxy", "--name", "a", "--", "x", "1"]));
    assert_eq!(servers["shadowshield"], json!({ "type": "local", "command": [copy, "serve"] }));
    assert!(!fixture.install().changed);
    fixture.forget();
    fixture.uninstall();
    assert_eq!(fixture.read(), original);
}

#[test]
fn codex_passes_on_the_data_folder_and_the_users_own_variables() {
    for (own, expected) in [
        ("", r#"["SHADOWSHIELD_HOME"]"#),
        ("env_vars = [\"A\"]\n", r#"["A", "SHADOWSHIELD_HOME"]"#),
        ("env_vars = [\"SHADOWSHIELD_HOME\"]\n", r#"["SHADOWSHIELD_HOME", "SHADOWSHIELD_HOME"]"#),
    ] {
        let original = format!("[mcp_servers.a]\ncommand = \"x\"\nargs = []\n{own}");
        let fixture = Fixture::new("codex", &original);
        fixture.install();
        assert!(fixture.read().contains(&format!("env_vars = {expected}\n")), "{}", fixture.read());
        assert!(!fixture.install().changed);
        fixture.forget();
        fixture.uninstall();
        assert_eq!(fixture.read(), original);
    }
}

#[test]
fn geminis_allow_list_matches_names_so_wrapping_is_safe() {
    let servers = json!({ "a": { "command": "x" }, "b": { "command": "x" } });
    let fixture = Fixture::new("gemini", &json!({ "mcpServers": servers }).to_string());
    save(&fixture.machine.root.join("etc/gemini-cli/settings.json"), r#"{"mcp": {"allowed": ["a"]}}"#);
    fixture.install();
    let Ok(Survey::Servers { servers, .. }) = survey(&fixture.machine, &fixture.data, &fixture.target) else {
        panic!()
    };
    let states: Vec<_> = servers.into_iter().map(|server| server.state).collect();
    let [State::Wrapped(_), State::Disabled, State::Left(own)] = &states[..] else { panic!() };
    assert!(own.to_string().contains("lists \"shadowshield\""));
}
