//! What is wrapped, how, and what is left.

use serde_json::json;
use shadowshield_install::{Action, Installer};

use crate::{EVERYTHING, Fixture, client, json, reason, save};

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
        (json!({ "url": url }), "OAuth"),
        (json!({ "url": url, "headers": { "X-Toolsets": "all" } }), "OAuth"),
        (json!({ "url": url, "headers": headers, "oauth": { "clientId": "a" } }), "OAuth"),
        (json!({ "url": url, "headers": headers, "type": "sse" }), "SSE"),
        (json!({ "url": "https://example.com/sse", "headers": headers }), "SSE"),
        (json!({ "url": url, "headers": headers, "headersHelper": "x" }), "works out"),
        (json!({ "url": "https://example.com/?api_key=abc", "headers": headers }), "secret in its URL"),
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
fn remote_headers_move_to_the_environment_and_back() {
    let headers = json!({ "Authorization": "Bearer ${TOKEN}", "X-Team": "a" });
    let url = "https://example.com/mcp?team=a";
    for entry in [
        json!({ "httpUrl": url, "headers": headers }),
        json!({ "type": "streamable-http", "serverUrl": url, "headers": headers, "env": {} }),
    ] {
        let fixture = Fixture::new("gemini", &json!({ "mcpServers": { "api": entry } }).to_string());
        fixture.install();
        let mut config = json(&fixture.read());
        let wrapped = &mut config["mcpServers"]["api"];
        let (first, second) = ("Authorization=SHADOWSHIELD_HEADER_1", "X-Team=SHADOWSHIELD_HEADER_2");
        let args = json!(["proxy", "--name", "api", "--url", url, "--header-env", first, "--header-env", second]);
        assert_eq!(wrapped["args"], args);
        assert_eq!(wrapped["env"]["SHADOWSHIELD_HEADER_1"], "Bearer ${TOKEN}");

        wrapped["env"]["HTTPS_PROXY"] = "theirs".into();
        fixture.write(&config.to_string());
        fixture.forget();
        fixture.uninstall();
        let mut expected = entry.clone();
        expected["env"] = json!({ "HTTPS_PROXY": "theirs" });
        assert_eq!(json(&fixture.read())["mcpServers"]["api"], expected);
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
        ("gemini", "etc/gemini-cli/settings.json", r#"{"mcp": {"allowed": ["a"]}}"#),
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
fn a_hook_that_the_user_put_beside_ours_stays() {
    let fixture = Fixture::hooks("{}");
    fixture.install();
    let (mut settings, theirs) = (json(&fixture.read()), json!({ "type": "command", "command": "audit" }));
    assert_eq!(settings["hooks"].as_object().unwrap().len(), 6);
    settings["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    fixture.write(&settings.to_string());
    fixture.uninstall();
    let matcher = &settings["hooks"]["PreToolUse"][0]["matcher"];
    assert_eq!(
        json(&fixture.read()),
        json!({ "hooks": { "PreToolUse": [{ "matcher": matcher, "hooks": [theirs] }] } })
    );
}

#[test]
fn a_hook_whose_rewrite_ours_could_replace_gets_a_caution() {
    for (matcher, cautions) in [(json!(null), 1), (json!("Bash|Read"), 1), (json!("Edit|Write"), 0)] {
        let theirs = json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": "redact" }] });
        let fixture = Fixture::hooks(&json!({ "hooks": { "PostToolUse": [theirs] } }).to_string());
        let notes =
            Installer::new(&fixture.machine, &fixture.data, false).install(&fixture.target, EVERYTHING).unwrap().notes;
        assert_eq!(notes.iter().filter(|note| matches!(note.action, Action::Caution(_))).count(), cautions);
    }
}

#[test]
fn a_dry_run_writes_nothing_and_shows_no_secret() {
    let in_json = r#"{"apiKey": "S3CRET", /* S3CRET */ "mcpServers": {"a": {"command": "x", "env": {"PIN": 73737},
        "args": ["-pS3CRET", "--key=S3CRET", "-p", "S3CRET", "db://me:S3CRET@host"]}, "b": {"command": "x S3CRET"},
        "c": {"url": "https://example.com/S3CRET", "headers": {"Authorization": "S3CRET"}}}} // S3CRET"#;
    let in_toml = "[mcp_servers.a]\ncommand = 'x' # S3CRET\nargs = ['S3CRET']\nenv = { KEY = \"\"\"\nS3CRET\"\"\" }\n";
    for (id, original) in [("cursor", in_json), ("codex", in_toml)] {
        let fixture = Fixture::new(id, original);
        let diff = Installer::new(&fixture.machine, &fixture.data, true)
            .install(&fixture.target, EVERYTHING)
            .unwrap()
            .diff
            .unwrap();
        assert!(diff.contains(r#"["proxy", "--name", "a", "--", "#) && diff.contains("Zoë"), "{diff}");
        assert!(!diff.contains("S3CRET") && !diff.contains("73737"), "{diff}");
        assert_eq!(fixture.read(), original);
        assert!(!fixture.data.exists());
    }
}
