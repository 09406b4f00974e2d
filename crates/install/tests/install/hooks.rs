//! Hooks in Claude Code's settings, and the files that the other clients load.

use serde_json::json;
use shadowshield_install::{Action, Os};

use crate::{Fixture, client, json, reason, save};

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
fn hooks_in_the_shell_form_are_updated_and_removed() {
    let (former, theirs) =
        ("mcp__.*|Write|Edit|MultiEdit|NotebookEdit", json!({ "type": "command", "command": "audit" }));
    for (others, update) in [(vec![], true), (vec![theirs.clone()], true), (vec![theirs], false)] {
        let fixture = Fixture::hooks("");
        let command = shlex::try_join([fixture.copy().replace('\\', "/").as_str(), "hook"]).unwrap();
        let hooks = [vec![json!({ "type": "command", "command": command })], others.clone()].concat();
        fixture.write(&json!({ "hooks": { "PreToolUse": [{ "matcher": former, "hooks": hooks }] } }).to_string());
        let their_group = json!({ "matcher": former, "hooks": others });
        if update {
            fixture.install();
            let ours = json!({
                "matcher": format!("{former}|Bash|PowerShell"),
                "hooks": [{ "type": "command", "command": fixture.copy(), "args": ["hook"] }],
            });
            let expected = if others.is_empty() { json!([ours]) } else { json!([their_group, ours]) };
            assert_eq!(json(&fixture.read())["hooks"]["PreToolUse"], expected);
            assert!(!fixture.install().changed);
        }
        fixture.uninstall();
        let expected = if others.is_empty() { json!({}) } else { json!({ "hooks": { "PreToolUse": [their_group] } }) };
        assert_eq!(json(&fixture.read()), expected);
    }
}

#[test]
fn no_hooks_are_added_where_only_managed_ones_run() {
    let fixture = Fixture::hooks("{}");
    save(&fixture.machine.root.join("etc/claude-code/managed-settings.json"), r#"{"allowManagedHooksOnly": true}"#);
    assert!(reason(&fixture.install(), "hooks").contains("allowManagedHooksOnly"));
    assert_eq!(fixture.read(), "{}");
}

#[test]
fn a_hook_file_comes_moves_and_goes_unless_it_is_the_users() {
    for id in ["copilot", "opencode"] {
        let mut fixture = Fixture::on(Os::Linux, id);
        fixture.target = fixture.machine.targets(client(id), true).remove(1);
        assert_eq!(fixture.install().notes[0].action, Action::Added);
        assert!(!fixture.install().changed);
        fixture.data.set_file_name(".elsewhere");
        assert_eq!(fixture.install().notes[0].action, Action::Updated);
        assert!(fixture.read().contains(".elsewhere"));
        fixture.forget();
        fixture.uninstall();
        assert!(!fixture.target.path.exists());

        fixture.write("mine");
        assert!(reason(&fixture.install(), "hooks").contains("of yours"));
        fixture.uninstall();
        assert_eq!(fixture.read(), "mine");
    }
}
