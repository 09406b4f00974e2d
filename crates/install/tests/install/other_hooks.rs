//! Other hooks that see a tool's result. The matchers and encodings are as Claude Code 2.1.358 treats them.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use shadowshield_install::{Os, other_hooks};

use crate::{Fixture, save};

fn settings(matcher: &str, command: &str) -> Value {
    json!({ "hooks": { "PostToolUse": [{ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] }] } })
}

fn others(fixture: &Fixture, cwd: &Path, tool: &str) -> Vec<String> {
    other_hooks(&fixture.machine, "claude-code", cwd, Some(tool)).into_iter().map(|other| other.command).collect()
}

#[test]
fn a_matcher_is_a_wildcard_a_list_or_a_pattern() {
    let matching = ["", "*", "Bash", " Bash ", "Edit, Bash", "Edit | Bash", "^Ba", "a.h", "(?!Read).*"];
    for matcher in matching.iter().chain(&["bash", "Bas", "Edit Bash", "[", "Bash(echo *)", "mcp__.*"]) {
        let fixture = Fixture::hooks(&settings(matcher, "redact").to_string());
        let expected = usize::from(matching.contains(matcher));
        assert_eq!(others(&fixture, &fixture.machine.home, "Bash").len(), expected, "{matcher:?}");
        assert_eq!(other_hooks(&fixture.machine, "claude-code", &fixture.machine.home, None).len(), 1);
    }
}

#[test]
fn every_type_of_hook_counts_but_our_own() {
    let hooks = json!([
        { "type": "command", "command": "python3", "args": ["redact.py", "--all"] },
        { "type": "http", "url": "http://localhost:9/redact" },
        { "type": "mcp_tool", "server": "dlp", "tool": "scrub" },
        { "type": "command", "command": "'/a b/bin/shadowshield-mcp' hook" },
        { "type": "command", "command": "C:\\a b\\shadowshield-mcp.exe", "args": ["hook"] },
        { "type": "command", "command": "shadowshield-mcp hook | redact" },
    ]);
    let fixture = Fixture::hooks(&json!({ "hooks": { "PostToolUse": [{ "hooks": hooks }] } }).to_string());
    let expected =
        ["python3 redact.py --all", "http://localhost:9/redact", "dlp scrub", "shadowshield-mcp hook | redact"];
    assert_eq!(others(&fixture, &fixture.machine.home, "Read"), expected);
}

#[test]
fn every_level_of_settings_is_read() {
    let mut fixture = Fixture::hooks(&settings("Bash", "user").to_string());
    let (main, worktree) = (fixture.machine.home.join("main"), fixture.machine.home.join("worktree"));
    let project = worktree.join("app");
    save(&worktree.join(".git"), &format!("gitdir: {}\n", main.join(".git/worktrees/w").display()));
    for (file, name) in [
        (project.join(".claude/settings.json"), "project"),
        (project.join(".claude/settings.local.json"), "local"),
        (worktree.join(".claude/settings.json"), "not loaded"),
        (worktree.join(".claude/settings.local.json"), "repository"),
        (main.join(".claude/settings.local.json"), "main checkout"),
        (fixture.machine.root.join("etc/claude-code/managed-settings.d/10.json"), "managed"),
    ] {
        save(&file, &settings("Bash", name).to_string());
    }
    let expected = ["user", "project", "local", "repository", "main checkout", "managed"];
    assert_eq!(others(&fixture, &project, "Bash"), expected);
    fixture.machine.variables.insert("CLAUDE_PROJECT_DIR".into(), project);
    assert_eq!(others(&fixture, &fixture.machine.root, "Bash"), expected);
}

#[test]
fn a_file_counts_however_it_is_saved() {
    let text = settings("Bash", "redact").to_string();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("\u{feff}{text}\r\n").into_bytes(),
        utf16,
        [b"{\"x\":\"\xe9\",", &text.as_bytes()[1..]].concat(),
        format!("// mine\n{text}").into_bytes(),
        text.replace("]}}", "],},}").into_bytes(),
    ] {
        let fixture = Fixture::hooks("");
        fs::write(&fixture.target.path, bytes).unwrap();
        assert_eq!(others(&fixture, &fixture.machine.home, "Bash"), ["redact"]);
    }
}

#[test]
fn enabled_plugins_count_wherever_they_declare_hooks() {
    let fixture = Fixture::on(Os::Linux, "claude-code");
    let (claude, project) = (fixture.machine.home.join(".claude"), fixture.machine.home.join("app"));
    let write = |path: &str, value: Value| save(&claude.join(path), &value.to_string());
    let copy = |name: &str| json!([{ "installPath": claude.join(name) }]);
    write("settings.json", json!({ "enabledPlugins": { "a@m": true, "b@m": true, "off@m": true } }));
    save(&project.join(".claude/settings.json"), r#"{"enabledPlugins": {"off@m": false}}"#);
    let plugins = json!({ "a@m": copy("a"), "b@m": copy("b"), "off@m": copy("off") });
    write("plugins/installed_plugins.json", json!({ "version": 2, "plugins": plugins }));
    write("plugins/known_marketplaces.json", json!({ "m": { "installLocation": claude.join("m") } }));
    let listing = json!({ "name": "a", "hooks": settings("*", "listed")["hooks"] });
    write("m/.claude-plugin/marketplace.json", json!({ "plugins": [listing] }));
    write("a/hooks/hooks.json", settings("*", "usual"));
    write("b/.claude-plugin/plugin.json", json!({ "hooks": ["./more.json", settings("*", "inline")["hooks"]] }));
    write("b/more.json", settings("*", "named"));
    write("off/hooks/hooks.json", settings("*", "disabled"));
    assert_eq!(others(&fixture, &project, "Bash"), ["listed", "usual", "inline", "named"]);
}

#[test]
fn copilots_hooks_count_in_both_forms() {
    let mut fixture = Fixture::on(Os::Linux, "copilot");
    fixture.target = fixture.machine.targets(crate::client("copilot"), true).remove(1);
    fixture.install();
    let (home, project) = (&fixture.machine.home, fixture.machine.root.join("app"));
    let flat = |hook: Value| json!({ "version": 1, "hooks": { "postToolUse": [hook] } });
    save(&project.join(".git"), "");
    save(&home.join(".copilot/config.json"), &format!("// managed\n{}", flat(json!({ "exec": "a", "args": ["b"] }))));
    save(&home.join(".copilot/hooks/views.json"), &flat(json!({ "bash": "views", "matcher": "view" })).to_string());
    save(&project.join(".github/hooks/team.json"), &flat(json!({ "bash": "./redact" })).to_string());
    save(&project.join(".claude/settings.json"), &settings("Bash", "shared").to_string());
    let others = other_hooks(&fixture.machine, "copilot", &project.join("src"), Some("bash"));
    assert_eq!(others.iter().map(|other| other.command.as_str()).collect::<Vec<_>>(), ["a b", "./redact", "shared"]);
}
