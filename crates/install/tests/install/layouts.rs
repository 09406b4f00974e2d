//! Files as people save them come back byte for byte.

use serde_json::json;

use crate::{Fixture, json};

const PRETTY: &str = r#"// My servers
{
  "theme": "dark", // not ours
  "big": 12345678901234567890123,
  "mcpServers": {
    /* files */
    "files": {
      "command": "n\u0070x", // odd, but theirs
      "args": [
        // pinned
        "-y",
        "server@1",
      ],
      "env": { "TOKEN": "${env:TOKEN}" },
    },
    "flat": { "command": "uvx", "args": ["git", "--", "ü"] },
    "empty": { "args": [], "command": "server" },
    "api": {
      "type": "http",
      "url": "https://example.com/mcp",
      "headers": {
        "Authorization": "Bearer abc" // rotate me
      }
    } // last
  }
}
"#;

const TOML: &str = r#"# Codex
model = "x"

[mcp_servers.files] # local
command = 'C:\tools\npx'
args = [
  "-y", # pinned
  "server@1",
]

[mcp_servers.files.env]
TOKEN = "abc"

[mcp_servers."an api"]
url = "https://example.com/mcp"

[mcp_servers."an api".http_headers]
Authorization = "Bearer abc"

[mcp_servers.inline]
url = "https://example.com/mcp"
http_headers = { "X-Api-Key" = "abc" }

[projects."/a/#b"]
trust_level = "trusted"
"#;

const HOOKS: &str = r#"{
  "hooks": {
    "PostToolUse": [
      { "matcher": "Edit", "hooks": [{ "type": "command", "command": "lint hook" }] }
    ],
    "Stop": []
  }
}
"#;

fn variants(text: &str) -> Vec<String> {
    let crlf = text.replace('\n', "\r\n");
    vec![text.into(), format!("\u{feff}{crlf}"), crlf, text.replace("  ", "\t"), text.trim_end().into()]
}

#[test]
fn the_entries_alone_bring_a_file_back() {
    let minified = r#"{"mcpServers":{"a":{"command":"x","args":["y"]}}}"#;
    let inline = "mcp_servers = { a = { command = \"x\", args = [\"y\"] } }\n";
    let cases = [
        ("cursor", PRETTY),
        ("cursor", minified),
        ("cursor", "{\n  \"a\": 1\n}\n"),
        ("codex", TOML),
        ("codex", inline),
    ];
    let fixtures =
        cases.into_iter().flat_map(|(id, text)| variants(text).into_iter().map(move |it| Fixture::new(id, &it)));
    for fixture in fixtures.chain(variants(HOOKS).iter().map(|text| Fixture::hooks(text))) {
        let original = fixture.read();
        assert!(fixture.install().changed);
        let installed = fixture.read();
        assert_eq!(installed.contains("\r\n"), original.contains("\r\n"));
        assert!(!original.contains("\r\n") || !installed.replace("\r\n", "").contains('\n'), "{installed:?}");
        assert_eq!(installed.starts_with('\u{feff}'), original.starts_with('\u{feff}'));
        assert!(!fixture.install().changed);
        fixture.forget();
        fixture.uninstall();
        assert_eq!(fixture.read(), original);
    }
}

#[test]
fn keys_that_install_added_go_and_the_users_empty_ones_stay() {
    let cases = [
        ("cursor", "{\n  \"mcpServers\": {\n    \"a\": {\n      \"command\": \"x\"\n    }\n  }\n}\n"),
        (
            "cursor",
            "{\"mcpServers\": {\"a\": {\"command\": \"x\", \"env\": {}}, \"b\": {\"command\": \"x\", \"args\": []}}}\n",
        ),
        ("cursor", "{\n  \"mcpServers\": {}\n}\n"),
        ("cursor", "{\n  \"mcpServers\": {\n    // none yet\n  }\n}\n"),
        ("codex", "[mcp_servers.a]\ncommand = \"x\" # why\n"),
        ("codex", "[mcp_servers]\na.command = \"x\"\nb = { command = \"y\" }\n"),
        ("codex", "mcp_servers.a.command = \"x\"\n"),
    ];
    for (id, text) in cases {
        for original in variants(text) {
            let fixture = Fixture::new(id, &original);
            fixture.install();
            let edit = if id == "codex" { "# edited\n" } else { "// edited\n" };
            let edited = |text: &str| match text.strip_prefix('\u{feff}') {
                Some(text) => format!("\u{feff}{}{text}", edit.replace('\n', "\r\n")),
                None => format!("{edit}{text}"),
            };
            fixture.write(&edited(&fixture.read()));
            fixture.uninstall();
            assert_eq!(fixture.read(), edited(&original));
        }
    }
}

#[test]
fn blank_files_come_back() {
    let texts = ["", "\n", "\u{feff}", "{}", "{ }\n", "{\n}\n", "// nothing", "{\"mcpServers\": { }}"];
    let fixtures = texts.iter().flat_map(|text| [Fixture::new("cursor", text), Fixture::hooks(text)]);
    for fixture in fixtures.chain(["", "# nothing", "[mcp_servers]\n"].map(|text| Fixture::new("codex", text))) {
        let original = fixture.read();
        fixture.install();
        assert!(fixture.read().contains("shadowshield-mcp"));
        fixture.uninstall();
        assert_eq!(fixture.read(), original);
    }
}

#[test]
fn additions_follow_the_files_layout() {
    let fixture =
        Fixture::new("cursor", "{\n\t\"mcpServers\": {\n\t\t\"a\": {\n\t\t\t\"command\": \"x\"\n\t\t} // a\n\t}\n}\n");
    fixture.install();
    let expected = r#"{
  "mcpServers": {
    "a": {
      "command": COPY,
      "args": ["proxy", "--name", "a", "--", "x"]
    }, // a
    "shadowshield": {
      "command": COPY,
      "args": ["serve"]
    }
  }
}
"#;
    assert_eq!(fixture.read(), expected.replace("  ", "\t").replace("COPY", &json!(fixture.copy()).to_string()));
}

#[test]
fn later_edits_survive_even_a_rewrite_and_a_second_install() {
    let fixture =
        Fixture::new("cursor", r#"{"mcpServers": {"a": {"command": "x"}, "b": {"command": "y", "args": ["1"]}}}"#);
    fixture.install();
    let mut config = json(&fixture.read());
    config["mcpServers"]["b"]["args"].as_array_mut().unwrap().push("2".into());
    config["mcpServers"]["c"] = json!({ "command": "z" });
    fixture.write(&format!("{config:#}"));
    assert!(fixture.install().changed);
    fixture.uninstall();
    let servers =
        json!({ "a": { "command": "x" }, "b": { "command": "y", "args": ["1", "2"] }, "c": { "command": "z" } });
    assert_eq!(fixture.read(), format!("{:#}", json!({ "mcpServers": servers })));
}
