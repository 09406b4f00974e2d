//! The keys in a config file stay in it.

use std::fs;

use serde_json::json;
use shadowshield_install::mask_secrets;

use crate::{Fixture, json, save};

fn stored(fixture: &Fixture) -> String {
    let files = fs::read_dir(fixture.data.join("backups")).unwrap();
    files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn a_dry_run_writes_nothing_and_shows_no_secret() {
    let in_json = r#"{"apiKey": "S3CRET", /* S3CRET */ "mcpServers": {"a": {"command": "x", "env": {"PIN": 73737},
        "args": ["-pS3CRET", "--key=S3CRET", "-p", "S3CRET", "db://me:S3CRET@host"]}, "b": {"command": "x S3CRET"},
        "c": {"url": "https://example.com/S3CRET", "headers": {"Authorization": "S3CRET"}}}} // S3CRET"#;
    let in_toml = "[mcp_servers.a]\ncommand = 'x' # S3CRET\nargs = ['S3CRET']\nenv = { KEY = \"\"\"\nS3CRET\"\"\" }\n";
    for (id, original) in [("cursor", in_json), ("codex", in_toml)] {
        let fixture = Fixture::new(id, original);
        let diff = fixture.run_install(true).unwrap().diff.unwrap();
        assert!(diff.contains(r#"["proxy", "--name", "a", "--", "#) && diff.contains("Zoë"), "{diff}");
        assert!(!diff.contains("S3CRET") && !diff.contains("73737"), "{diff}");
        assert_eq!(fixture.read(), original);
        assert!(!fixture.data.exists());
    }
}

#[test]
fn neither_backup_nor_receipt_holds_a_key_and_every_byte_comes_back() {
    let original = r#"{"primaryApiKey": "S3CRET", "mcpServers": { // old token: S3CRET
        "keycloak": {"command": "x", "env": {"PIN": 7373737373, "DIR": "/srv/data", "TOKEN": "${TOKEN}"},
            "args": ["-y", "server@1", "--api-key", "S3CRET", "--password=S3CRET", "db://me:S3CRET@host", "ghp_S3CRETS3CRETS3CRET"]},
        "api": {"oauth": { "clientSecret":  "S3CRET" }, "url": "https://example.com/mcp", "headers": {"X-Team": "S3CRET"}}}}"#;
    let fixture = Fixture::new("claude-code", original);
    let backup = fs::read_to_string(fixture.install().backup.unwrap()).unwrap();
    let masked = original.replace("ghp_S3CRETS3CRETS3CRET", "***").replace("me:S3CRET", "***");
    assert_eq!(backup, masked.replace("S3CRET", "***").replace("7373737373", "\"***\""));
    assert!(!stored(&fixture).contains("S3CRET"), "{}", stored(&fixture));
    fixture.uninstall();
    assert_eq!(fixture.read(), original);
    assert!(!stored(&fixture).contains("S3CRET"), "{}", stored(&fixture));
}

#[test]
fn a_receipt_with_whole_texts_still_restores_and_loses_its_keys() {
    let original = r#"{"mcpServers": {"a": {"command": "x", "args": [ ], "env": {"KEY": "S3CRET"}}}}"#;
    let fixture = Fixture::new("cursor", original);
    fixture.install();
    let file = fixture.data.join("backups/receipts.json");
    let mut receipts = json(&fs::read_to_string(&file).unwrap());
    *receipts.as_object_mut().unwrap().values_mut().next().unwrap() = json!({
        "client": "cursor", "path": fixture.target.path, "role": "user", "key": "mcpServers",
        "written": fixture.read(), "original": original, "folders": [],
    });
    save(&file, &receipts.to_string());
    assert!(!fixture.install().changed);
    assert!(!stored(&fixture).contains("S3CRET"));
    fixture.uninstall();
    assert_eq!(fixture.read(), original);
}

#[test]
fn a_command_loses_its_keys_and_nothing_else() {
    for (command, masked) in [
        (
            "curl -H 'Authorization: Bearer abcdef' https://a.example/x",
            "curl -H 'Authorization: Bearer ***' https://a.example/x",
        ),
        ("API_TOKEN=abc ./redact --secret def --all", "API_TOKEN=*** ./redact --secret *** --all"),
        ("send 0123456789abcdef0123456789abcdef", "send ***"),
    ] {
        assert_eq!(mask_secrets(command), masked);
    }
    for plain in [
        "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/redact-secrets-v2.sh --quiet",
        "npx -y @modelcontextprotocol/server-sequential-thinking",
    ] {
        assert_eq!(mask_secrets(plain), plain);
    }
}
