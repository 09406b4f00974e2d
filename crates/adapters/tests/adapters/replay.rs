use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn slow(mut settings: Value) -> Bench {
    settings["slowCallMs"] = 200.into();
    let mut bench = Bench::with(CLIENT, settings);
    bench.latency = 300;
    bench
}

#[test]
fn by_default_a_slow_read_reaches_the_server() {
    let mut bench = Bench::new(CLIENT);
    bench.latency = 5000;
    bench.query(&prose("tides", 40));
    assert_eq!(bench.query(&prose("moss", 40)).text(), prose("moss", 40));
}

#[test]
fn a_slow_read_is_replayed_once_and_states_its_age() {
    let (mut bench, text) = (slow(json!({})), prose("tides", 40));
    bench.query(&text);
    bench.wait(11_500);
    let replayed = bench.query(&text);
    assert!(!replayed.reached_server && replayed.text().contains("12 s ago"), "{}", replayed.text());
    let again = bench.query(&text);
    assert!(again.reached_server && again.text() == text);
}

#[test]
fn another_conversation_gets_a_replay_whole() {
    let (mut bench, text) = (slow(json!({})), records(40, 0));
    bench.query(&text);
    bench.conversation = Some("other");
    let replayed = bench.query(&text);
    assert!(
        !replayed.reached_server && replayed.text().contains("Entry 273") && replayed.text().contains("cached 1 s ago")
    );
}

#[test]
fn what_may_have_changed_always_runs() {
    let text = prose("tides", 40);
    let live = format!("{text}conclusion: none yet");
    let cases = [
        ("get_ci_status", json!({}), &text, 300, 0),
        ("write", json!({}), &text, 300, 0),
        ("unlisted", json!({}), &text, 300, 0),
        ("query", json!({"include": "buildLogs"}), &text, 300, 0),
        ("query", json!({"where": "/srv/repo"}), &text, 300, 0),
        ("query", json!({}), &live, 300, 0),
        ("query", json!({}), &"small".into(), 300, 0),
        ("query", json!({}), &text, 199, 0),
        ("query", json!({}), &text, 300, 60_000),
    ];
    for (tool, arguments, text, latency, wait) in cases {
        let mut bench = slow(json!({}));
        bench.latency = latency;
        bench.call(tool, arguments.clone(), text);
        bench.wait(wait);
        assert!(bench.call(tool, arguments.clone(), text).reached_server, "{tool} {arguments} {latency} {wait}");
    }
}

#[test]
fn a_write_that_starts_or_ends_in_any_process_prevents_a_replay() {
    let text = prose("tides", 40);
    let mut bench = slow(json!({}));
    let mut other = bench.beside();

    bench.call("query", json!({"n": 1}), &text);
    let write = other.start("write", json!({})).unwrap();
    assert!(bench.call("query", json!({"n": 1}), &text).reached_server);

    bench.call("query", json!({"n": 2}), &text);
    other.cancel(write);
    other.answer(write, text_result("done anyway"));
    assert!(bench.call("query", json!({"n": 2}), &text).reached_server);
}

#[test]
fn a_file_vouches_for_its_replay() {
    let (mut bench, text) = (Bench::new(CLIENT), prose("tides", 40));
    let path = bench.folder.path().join("essay.txt");
    fs::write(&path, &text).unwrap();
    let mut read = |text: &str| bench.call("read_file", json!({"path": path}), text);
    read(&text);
    assert!(!read(&text).reached_server);
    read(&text);
    let edited = text.replace("tides", "waves");
    fs::write(&path, &edited).unwrap();
    assert_eq!(read(&edited).text(), edited);
}

#[test]
fn settings_force_replay_on_and_off() {
    let mut bench = slow(json!({"tools": {"query": {"replay": false}, "write": {"replay": true}}}));
    let text = prose("tides", 40);
    bench.query(&text);
    assert!(bench.query(&text).reached_server);
    bench.call("write", json!({}), "small");
    let forced = bench.call("write", json!({}), "small");
    assert!(!forced.reached_server && forced.text().starts_with("small\n[shadowshield: cached"));
}

#[test]
fn a_changed_tool_list_and_a_retry_with_input_are_not_replayed() {
    let (mut bench, text) = (slow(json!({})), prose("tides", 40));
    bench.query(&text);
    let retry =
        bench.ask("tools/call", json!({"name": "query", "arguments": {}, "requestState": "s"}), text_result(&text));
    assert!(retry.reached_server && retry.text() == text);

    bench.query(&text);
    bench.session.pass_to_client(br#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#.into(), bench.now);
    assert!(bench.query(&text).reached_server);
}

#[test]
fn forcing_replay_for_a_whole_server_skips_no_write() {
    let mut bench = Bench::with(CLIENT, json!({"replay": true}));
    bench.query("small");
    assert!(!bench.query("small").reached_server);
    bench.call("write", json!({}), "small");
    assert!(bench.call("write", json!({}), "small").reached_server);
}

#[test]
fn a_question_a_task_or_new_roots_prevent_a_replay() {
    let text = prose("tides", 40);
    for method in ["elicitation/create", "sampling/createMessage", "notifications/tasks/status"] {
        let mut bench = slow(json!({}));
        let call = bench.start("query", json!({})).unwrap();
        bench.session.pass_to_client(json!({"jsonrpc": "2.0", "method": method}).to_string().into(), bench.now);
        bench.answer(call, text_result(&text));
        assert!(bench.query(&text).reached_server, "{method}");
    }

    let mut bench = slow(json!({}));
    bench.query(&text);
    bench.session.from_client(br#"{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}"#, bench.now);
    assert!(bench.query(&text).reached_server);

    let task = bench.send("tasks/result", json!({"taskId": "t"})).unwrap();
    bench.call("query", json!({"n": 1}), &text);
    bench.answer(task, text_result("written"));
    assert!(bench.call("query", json!({"n": 1}), &text).reached_server);
}
