//! Remote entries, in each client's form.

use serde_json::json;
use shadowshield_install::{Installer, OAuthClient, Options, remote_servers};

use crate::{Fixture, json, reason};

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
fn each_form_gets_its_flags_and_loses_the_keys_of_a_remote_server() {
    let url = "https://example.com/mcp";
    for (id, entry, flags) in [
        ("gemini", json!({ "url": url }), vec![]),
        ("cursor", json!({ "url": url, "headers": {}, "auth": { "CLIENT_ID": "me" } }), vec![]),
        ("copilot", json!({ "type": "sse", "url": url, "tools": ["*"] }), vec!["--transport", "sse"]),
        ("claude-code", json!({ "type": "http", "url": url, "oauth": { "callbackPort": 8080 } }), vec![]),
    ] {
        let original = json!({ "mcpServers": { "api": entry } });
        let fixture = Fixture::new(id, &format!("{original:#}"));
        fixture.install();
        let wrapped = &json(&fixture.read())["mcpServers"]["api"];
        assert_eq!(wrapped["args"], json!([vec!["proxy", "--name", "api", "--url", url], flags].concat()));
        assert!(["url", "headers", "auth", "oauth"].iter().all(|key| wrapped[key].is_null()), "{wrapped}");
        fixture.forget();
        fixture.uninstall();
        assert_eq!(json(&fixture.read()), original);
    }
}

#[test]
fn a_url_with_a_key_stays_out_of_the_process_list() {
    for (url, headers) in [
        ("https://example.com/mcp?api_key=abc", json!({ "X-Team": "a" })),
        ("https://me:abc@example.com/mcp", json!({})),
        ("https://example.com/s/Zm9vYmFy0aGlzaXNhc2VjcmV0/mcp", json!({})),
        ("https://example.com/${env:API_KEY}/mcp", json!({})),
    ] {
        let original = json!({ "mcpServers": { "api": { "url": url, "headers": headers } } });
        let fixture = Fixture::new("cursor", &original.to_string());
        fixture.install();
        let wrapped = &json(&fixture.read())["mcpServers"]["api"];
        assert_eq!(wrapped["args"].as_array().unwrap()[3..5], ["--url-env", "SHADOWSHIELD_URL"]);
        assert_eq!(wrapped["env"]["SHADOWSHIELD_URL"], url);
        fixture.forget();
        fixture.uninstall();
        assert_eq!(json(&fixture.read()), original);
    }
}

#[test]
fn opencode_gets_a_local_entry() {
    let (url, headers) = ("https://example.com/mcp", json!({ "X-Key": "{env:KEY}" }));
    let original = json!({ "mcp": { "api": { "type": "remote", "url": url, "oauth": false, "headers": headers } } });
    let fixture = Fixture::new("opencode", &original.to_string());
    fixture.install();
    let wrapped = &json(&fixture.read())["mcp"]["api"];
    assert_eq!(wrapped.as_object().unwrap().keys().collect::<Vec<_>>(), ["type", "command", "environment"]);
    assert_eq!((&wrapped["type"], &wrapped["command"][5]), (&json!("local"), &json!(url)));
    assert_eq!(wrapped["environment"]["SHADOWSHIELD_HEADER_1"], "{env:KEY}");
    fixture.forget();
    fixture.uninstall();
    assert_eq!(json(&fixture.read()), original);
}

#[test]
fn codex_lists_the_variables_that_the_proxy_needs() {
    let original = r#"[mcp_servers.api]
bearer_token_env_var = 'API_TOKEN' # from the vault
url = "https://example.com/mcp"
http_headers.X-Team = "a"

[mcp_servers.api.env_http_headers]
X-Org = "ORG"
"#;
    let fixture = Fixture::new("codex", original);
    fixture.install();
    let wrapped = fixture.read();
    assert!(wrapped.contains(r#""--bearer-env", "API_TOKEN", "--optional-header-env", "X-Org=ORG"]"#), "{wrapped}");
    assert!(wrapped.contains(r#"env_vars = ["ORG", "API_TOKEN", "SHADOWSHIELD_HOME""#), "{wrapped}");
    assert_eq!(wrapped.matches("\"HTTPS_PROXY\"").count(), 2, "the proxy and the own server");
    fixture.uninstall();
    assert_eq!(fixture.read(), original);

    // Codex would refuse the whole file for an `env` beside a `url`.
    fixture.write(&wrapped.replace("env = { ", "env = { MINE = \"1\", "));
    fixture.uninstall();
    let by_entry = r#"[mcp_servers.api]
url = "https://example.com/mcp"
bearer_token_env_var = "API_TOKEN"
env_http_headers = { X-Org = "ORG" }
http_headers = { X-Team = "a" }
"#;
    assert_eq!(fixture.read(), by_entry);
}

#[test]
fn an_entry_that_did_not_answer_stays() {
    let oauth = json!({ "clientId": "me", "scopes": "read write", "callbackPort": 8080 });
    let entry = json!({ "url": "https://example.com/mcp", "oauth": oauth });
    let fixture = Fixture::new("cursor", &json!({ "mcpServers": { "api": entry } }).to_string());
    let server = remote_servers(&fixture.machine, &fixture.data, &fixture.target).unwrap().remove(0);
    let scopes = vec!["read".into(), "write".into()];
    assert_eq!(server.oauth, OAuthClient { id: Some("me".into()), secret: None, scopes, callback_port: Some(8080) });

    let checks = [(server.label, Err("HTTP 403".into()))].into();
    let options = Options { wrap: true, remote: Some(&checks), hooks: true };
    let change = Installer::new(&fixture.machine, &fixture.data, false).install(&fixture.target, options).unwrap();
    assert_eq!(reason(&change, "api"), "HTTP 403");
    assert_eq!(json(&fixture.read())["mcpServers"]["api"], entry);
}
