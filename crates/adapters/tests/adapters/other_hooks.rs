//! The hooks of Copilot CLI and OpenCode, with inputs in the shapes that those clients send.

use std::fs;

use serde_json::{Value, json};
use shadowshield_adapters::hooks::{Adapter, Hook, copilot, opencode};
use shadowshield_core::json::parse;

use crate::support::*;

const FAILURE: &str = "ERROR the gateway refused the connection";

fn log(entries: usize) -> String {
    let message = |at| if at == entries / 4 { FAILURE } else { "INFO served GET /health status=200" };
    let entry = |at| format!("2026-01-05T09:{:02}:{:02}.000Z {}\n", at / 60, at % 60, message(at));
    (0..entries).map(entry).collect()
}

fn answer(adapter: Adapter, hook: &Hook, input: &Value) -> Option<Value> {
    serde_json::from_str(&adapter(hook, &parse(&input.to_string()).unwrap())?.to_string()).ok()
}

fn after_copilot(hook: &Hook, command: &str, shown: &str) -> Option<String> {
    let result = json!({"resultType": "success", "textResultForLlm": shown});
    let input = json!({"toolName": "bash", "toolArgs": {"command": command}, "toolResult": result});
    let output = answer(copilot::answer, hook, &input)?;
    let text = output["modifiedResult"]["textResultForLlm"].as_str().unwrap();
    assert_eq!(output, json!({"modifiedResult": {"resultType": "success", "textResultForLlm": text}}));
    Some(text.into())
}

fn after_opencode(hook: &Hook, shown: &str, more: Value) -> Option<String> {
    let mut input = json!({"event": "after", "tool": "bash", "args": {"command": "./serve"}, "output": shown});
    input.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    Some(answer(opencode::answer, hook, &input)?["output"].as_str()?.into())
}

fn save(bench: &Bench, name: &str, text: &str) -> String {
    let path = bench.folder.path().join(name);
    fs::write(&path, text).unwrap();
    path.display().to_string()
}

#[test]
fn copilots_exit_code_stays_last_and_files_and_running_commands_stay_exact() {
    let bench = Bench::new(CLIENT);
    let (hook, status) = (Hook::new(&bench.engine, bench.now), "<shellId: 0 completed with exit code 3>");
    let shown = log(200) + status;
    let short = after_copilot(&hook, "./serve", &shown).unwrap();
    assert!(short.len() < shown.len() / 5 && short.contains(FAILURE) && short.ends_with(&format!("]\n{status}")));

    assert_eq!(after_copilot(&hook, "cat serve.log", &shown), None);
    assert_eq!(after_copilot(&hook, "./serve", &(log(200) + "<command with shellId: 0 is still running>")), None);
    let beside_another = Hook { other_hooks: &|_, _| vec!["redact".into()], ..hook };
    assert_eq!(after_copilot(&beside_another, "./serve", &shown), None);
}

#[test]
fn only_copilots_own_file_stands_in_for_a_preview() {
    let (bench, whole) = (Bench::new(CLIENT), log(1000));
    let after = |path: &str, preview: &str| {
        let shown = format!(
            "Output too large to read at once (60 KB). Saved to: {path}\nConsider grep.\n\n\
             Preview (first 500 chars):\n{preview}\n<shellId: 0 completed with exit code 0>"
        );
        after_copilot(&Hook::new(&bench.engine, bench.now), "./serve", &shown)
    };
    let (own, other) = (save(&bench, "1-copilot-tool-output-a.txt", &whole), save(&bench, "private.log", &whole));
    assert!(after(&own, &whole[..500]).unwrap().contains(FAILURE));
    let gone = format!("{own}.gone");
    for (path, preview) in [(&other, &whole[..500]), (&gone, &whole[..500]), (&own, &whole[1..501]), (&own, "2")] {
        assert_eq!(after(path, preview), None, "{path}");
    }
}

#[test]
fn opencodes_cut_output_is_read_whole_unless_any_plugin_may_redact_it() {
    let (bench, whole) = (Bench::with(CLIENT, json!({"harmlessHooks": ["notify"]})), log(2000));
    let (hook, path) = (Hook::new(&bench.engine, bench.now), save(&bench, "tool_1", &whole));
    let status = "\n\n<shell_metadata>\nterminated after 900 ms\n</shell_metadata>";
    let cut = format!("...output truncated...\n\nFull output saved to: {path}\n\n{}{status}", &whole[70_000..]);
    let saved = json!({"exit": null, "truncated": true, "outputPath": path});
    let short = after_opencode(&hook, &cut, json!({"metadata": saved, "laterPlugins": ["notify"]})).unwrap();
    assert!(!cut.contains(FAILURE) && short.contains(FAILURE) && short.ends_with(status));

    assert_eq!(after_opencode(&hook, &cut, json!({"metadata": saved, "earlierPlugins": ["redact"]})), None);
    assert_eq!(after_opencode(&hook, &cut.replace("200", "***"), json!({"metadata": saved})), None);
    assert_eq!(after_opencode(&hook, &log(200), json!({"laterPlugins": ["redact"]})), None);
    assert!(after_opencode(&hook, &log(200), json!({"earlierPlugins": ["redact"]})).is_some());
}

#[test]
fn a_subagent_is_told_of_the_command_and_marks_are_kept_out_of_files() {
    let bench = Bench::new(CLIENT);
    let hook = Hook::new(&bench.engine, bench.now);
    let short = after_opencode(&hook, &log(200), json!({"inSubagent": true})).unwrap();
    assert!(short.contains(hook.expand_command));

    for (text, is_refused) in [(&*short, true), ("plain text", false)] {
        let write = json!({"event": "before", "tool": "write", "args": {"content": text}});
        assert_eq!(answer(opencode::answer, &hook, &write).is_some_and(|it| it["deny"].is_string()), is_refused);
        let create = json!({"path": "a", "file_text": text});
        for (tool, arguments) in
            [("create", create.to_string().into()), ("create", create), ("apply_patch", text.into())]
        {
            let decision = answer(copilot::answer, &hook, &json!({"toolName": tool, "toolArgs": arguments}));
            assert_eq!(decision.map(|it| it["permissionDecision"].clone()), is_refused.then(|| "deny".into()));
        }
    }
}

fn opencode_read(text: &str) -> String {
    let lines: String = text.lines().zip(1..).map(|(line, number)| format!("{number}: {line}\n")).collect();
    format!("<path>/a.md</path>\n<type>file</type>\n<content>\n{lines}\n(End of file)\n</content>")
}

#[test]
fn opencodes_numbers_stay_true_and_only_what_its_model_still_has_is_pointed_at() {
    let bench = Bench::new(CLIENT);
    let (old, arguments) = (prose("tides", 100), json!({"filePath": "/a.md"}));
    let new = opencode_read(&old.replace("Sentence 50 of", "A new line.\n\nSentence fifty of"));
    let read_after = |session: &str, parts: Value| {
        let call = json!({"tool": "read", "args": arguments, "sessionID": session, "parts": parts});
        after_opencode(&Hook::new(&bench.engine, bench.now), &new, call)
    };
    let first = json!({"tool": "read", "args": arguments, "output": opencode_read(&old)});
    let short = read_after("a", json!([first])).unwrap();
    assert!(short.len() < new.len() / 4 && short.ends_with("\n\n(End of file)\n</content>"), "{short}");
    assert!(short.contains("\n51: A new line.\n52: \n53: Sentence fifty"), "{short}");
    assert!(short.contains("lines 57-102 omitted, same as lines 55-100 of your last read of this file"), "{short}");
    let is_true =
        |line: &str| line.contains("[… lines") || line.starts_with("[shadowshield") || new.lines().any(|it| it == line);
    assert!(short.lines().all(is_true), "{short}");

    let sibling = json!({"tool": "read", "args": {"filePath": "/a.md", "limit": 3}});
    assert!(read_after("b", json!([first, sibling])).unwrap().contains("your 2nd-last read"));
    for parts in [json!([]), json!([first, {"dropped": true}]), json!([first, {"text": "word ".repeat(61_000)}])] {
        assert_eq!(read_after("c", parts), None);
    }
}

#[test]
fn copilot_is_pointed_only_at_what_came_since_the_last_prompt_or_compaction() {
    let (mut bench, text) = (Bench::new(CLIENT), prose("tides", 100));
    let mut send = |session: &str, mut input: Value| {
        bench.wait(1);
        input["sessionId"] = session.into();
        answer(copilot::answer, &Hook::new(&bench.engine, bench.now), &input).is_some()
    };
    let call = |tool: &str, arguments: Value, shown: &str| json!({"toolName": tool, "toolArgs": arguments, "toolResult": {"resultType": "success", "textResultForLlm": shown}});
    let create = call("create", json!({"path": "/a.md", "file_text": text}), "Created");
    let view = call("view", json!({"path": "/a.md"}), &text);
    let failed_edit = json!({"toolName": "edit", "toolArgs": {"path": "/a.md"}, "error": "No match"});
    for (session, between, is_pointed) in [
        ("a", None, true),
        ("b", Some(json!({"prompt": "next"})), false),
        ("c", Some(json!({"trigger": "auto"})), false),
        ("d", Some(failed_edit), false),
    ] {
        for input in [json!({"prompt": "go"}), create.clone()].into_iter().chain(between) {
            assert!(!send(session, input));
        }
        assert_eq!(send(session, view.clone()), is_pointed, "{session}");
    }
    assert!(![create, view].into_iter().any(|input| send("never prompted", input)));
}
