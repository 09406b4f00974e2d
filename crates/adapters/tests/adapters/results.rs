use serde_json::{Value, json};
use shadowshield_core::tokens;
use shadowshield_ledger::Ledger;

use crate::support::*;

fn mirrored(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}], "structuredContent": {"content": text}})
}

#[test]
fn some_results_are_not_touched_at_all() {
    let (mut bench, text) = (Bench::new(CLIENT), records(30, 0));
    let block = json!({"type": "text", "text": text});
    let marked = format!("{text}\n[shadowshield: reformatted. Original: shadowshield_expand ss:0123456789ab]");
    let cases = [
        ("query", text_result(&records(2, 0))),
        ("query", text_result(&marked)),
        ("query", json!({"content": [{"type": "text", "text": records(8, 0)}], "isError": true})),
        ("query", json!({"content": [block], "resultType": "input_required"})),
        ("query", json!({"content": [block], "task": {"taskId": "1"}})),
        ("query", json!({"content": [{"type": "resource", "resource": {"uri": "file:///a", "text": text}}]})),
        ("app", json!({"content": [block]})),
        ("read_file", json!({"content": [block]})),
    ];
    for (case, (tool, result)) in cases.into_iter().enumerate() {
        assert_eq!(bench.call_for(tool, json!({"path": case.to_string()}), result.clone()).result, result, "{case}");
    }
}

#[test]
fn other_blocks_and_fields_keep_their_places() {
    let image = json!({"type": "image", "data": "AAAA", "mimeType": "image/png"});
    let blocks = json!([{"type": "text", "text": "Found:"}, image, {"type": "text", "text": records(30, 0), "annotations": {"priority": 1}}]);
    let reply =
        Bench::new(CLIENT).call_for("query", json!({}), json!({"content": blocks, "_meta": {"a": 1}, "future": true}));
    let content = &reply.result["content"];
    assert_eq!(
        (&content[0], &content[1], &content[2]["annotations"]),
        (&blocks[0], &blocks[1], &blocks[2]["annotations"])
    );
    assert!(reply.text().contains("(30 rows)") && reply.result["_meta"]["a"] == 1 && reply.result["future"] == true);
}

#[test]
fn a_mirroring_string_is_rewritten_where_the_schema_allows() {
    let (mut bench, text) = (Bench::new(CLIENT), records(30, 0));
    let typed = bench.call_for("typed", json!({}), mirrored(&text));
    assert!(typed.text().contains("(30 rows)") && typed.result["structuredContent"]["content"] == typed.text());
    assert_eq!(bench.call_for("strict", json!({}), mirrored(&text)).result["structuredContent"]["content"], text);
}

#[test]
fn claude_code_gets_text_alone_with_what_only_the_structured_part_held() {
    let (mut bench, text) = (Bench::new("claude-code"), records(30, 0));
    assert!(bench.tools.as_array().unwrap().iter().all(|tool| tool["outputSchema"].is_null()));
    let mut result = mirrored(&text);
    result["structuredContent"]["nextCursor"] = "abc".into();
    let reply = bench.call_for("typed", json!({}), result);
    assert!(reply.result["structuredContent"].is_null());
    assert!(reply.text().contains("(30 rows)") && reply.text().contains(r#""nextCursor":"abc""#));
    assert_eq!(bench.call_for("read_file", json!({"path": "a"}), mirrored("{\n}\n")).result, text_result("{\n}\n"));
}

#[test]
fn the_structured_part_stays_for_a_tool_whose_schema_the_client_may_hold() {
    let text = records(30, 0);
    let result = json!({"content": [{"type": "text", "text": text}], "structuredContent": {"rows": 30}});
    assert_eq!(Bench::new("claude-code").call_for("unlisted", json!({}), result.clone()).result, result);
}

#[test]
fn the_json_format_stays_valid_with_its_marker_apart() {
    let (mut bench, text) = (Bench::with(CLIENT, json!({"format": "json"})), issues(60, 0));
    let mut parsed = |conversation| {
        bench.conversation = conversation;
        let content = bench.query(&text).result["content"].take();
        assert!(content[1]["text"].as_str().unwrap().starts_with("[shadowshield: "));
        serde_json::from_str::<Value>(content[0]["text"].as_str().unwrap()).unwrap()
    };
    let [first, repeat, _, repeat_with_id] = [None, None, Some("a"), Some("a")].map(&mut parsed);
    assert_eq!((first[59]["id"].as_u64(), &repeat), (Some(59), &first));
    assert_eq!(repeat_with_id, json!({"unchanged": true}));
}

#[test]
fn without_storage_nothing_is_left_out_or_written() {
    let mut bench = Bench::with(CLIENT, json!({"store": false, "drop": ["title"], "budget": 100}));
    let text = bench.query(&records(30, 0)).text();
    assert!(text.contains("null") && text.contains("Entry 203") && !text.contains("ss:"), "{text}");
    assert!(!bench.folder.path().join("cache.db").exists());
}

#[test]
fn results_are_cut_to_the_budget_and_the_cap_but_files_are_not() {
    let text = records(4000, 0);
    let mut bench = Bench::with(CLIENT, json!({"budget": 2000}));
    let cut = bench.query(&text);
    assert!((1500..=2000).contains(&tokens::count(&cut.text())) && cut.text().contains("of 4000 rows"));
    assert_eq!(bench.expand(json!({"handle": cut.handle(), "path": "/3999/id"})).text(), "3999");
    assert_eq!(bench.call("read_file", json!({"path": "a"}), &text).text(), text);
    let essay = prose("tides", 4000);
    assert!(bench.query(&essay).text().len() < 10_000, "a budget that the user set cuts any text");
    assert_eq!(Bench::new("Cline").query(&essay).text(), essay);
    assert!(Bench::new("gemini-cli-mcp-client").query(&text).text().len() <= 40_000);
}

#[test]
fn a_tool_that_keeps_being_expanded_drops_to_lossless() {
    let mut bench = Bench::new(CLIENT);
    let mut other = bench.beside();
    for salt in 0..3 {
        let reply = bench.query(&issues(30, salt));
        assert!(!reply.text().contains("I_kwDO"));
        // Several pages of one original count once.
        (0..3).for_each(|offset| drop(other.expand(json!({"handle": reply.handle(), "offset": offset}))));
    }
    assert!(bench.query(&issues(30, 9)).text().contains("I_kwDO"));
    assert!(!bench.call("write", json!({}), &issues(30, 9)).text().contains("I_kwDO"));
}

#[test]
fn a_write_that_carries_an_issued_mark_is_refused() {
    let mut bench = Bench::new(CLIENT);
    let reply = bench.query(&records(30, 0));
    let cut = format!("Some text…[cut 812 chars, {}]", reply.handle());
    for text in [reply.text(), cut] {
        let refused = bench.call("write", json!({"edits": [{"text": text}]}), "written");
        assert!(!refused.reached_server && refused.result["isError"] == true && refused.handle() == reply.handle());
        assert!(bench.call("query", json!({"search": text}), "found").reached_server);
        assert!(bench.call("write", json!({"oldText": text, "newText": ""}), "removed").reached_server);
        let task = bench.send("tools/call", json!({"name": "write", "arguments": {"text": text}, "task": {}}));
        assert_eq!(task, Err(Value::Null), "a protocol error has no result");
    }
    assert!(bench.call("write", json!({"text": "…[cut 812 chars, ss:0123456789ab]"}), "written").reached_server);
}

#[test]
fn savings_are_credited_only_up_to_the_clients_cap() {
    let (mut bench, text) = (Bench::new("Cline"), records(4000, 0));
    let shown = bench.query(&text).text();
    bench.engine.flush();
    let event = Ledger::at(bench.folder.path()).recent(1).unwrap().remove(0);
    assert_eq!((event.before as usize, event.after as usize), (tokens::count(&text[..8000]), tokens::count(&shown)));
}

#[test]
fn a_bad_config_file_switches_everything_off() {
    let text = records(30, 0);
    assert_eq!(Bench::with(CLIENT, json!({"level": "most"})).query(&text).text(), text);
}

#[test]
fn texts_for_different_audiences_are_never_merged() {
    let block = |audience| json!({"type": "text", "text": prose("tides", 40), "annotations": {"audience": [audience]}});
    let (mut bench, result) = (Bench::new(CLIENT), json!({"content": [block("user"), block("assistant")]}));
    for _ in 0..2 {
        assert_eq!(bench.call_for("query", json!({}), result.clone()).result, result);
    }
}

#[test]
fn a_few_words_keep_the_key_that_explains_them() {
    let result =
        json!({"content": [{"type": "text", "text": "prod-db"}], "structuredContent": {"wouldDelete": "prod-db"}});
    assert_eq!(Bench::new("claude-code").call_for("typed", json!({}), result.clone()).result, result);
}

#[test]
fn a_write_that_carries_folded_lines_is_refused_even_without_the_marker() {
    let mut bench = Bench::new(CLIENT);
    let passing: String = (0..60).map(|n| format!("tests/test_cart.py::test_case_{n} PASSED [ 50%]\n")).collect();
    let shown = bench.query(&format!("{passing}===== 60 passed in 1.20s =====")).text();
    let body = shown.rsplit_once('\n').unwrap().0;
    assert!(body.contains("[… "), "{body}");
    assert!(!bench.call("write", json!({"text": body}), "written").reached_server);
    assert!(bench.call("write", json!({"text": "[… 7 of my own]"}), "written").reached_server);
    assert!(bench.call("run_command", json!({"command": format!("grep -F '{body}' a")}), "").reached_server);
    assert!(!bench.call("run_command", json!({"command": format!("echo '{body}' > a")}), "").reached_server);
}

#[test]
fn a_secret_reaches_no_file_whether_it_is_in_a_result_or_an_argument() {
    let mut bench = Bench::new(CLIENT);
    bench.conversation = Some("a");
    let (token, essay) = (format!("ghp_{}", "Zq8x".repeat(9)), prose("tides", 40));
    for _ in 0..2 {
        assert!(bench.query(&records(30, 0).replace("Entry 7 ", &format!("{token} "))).text().contains(&token));
        bench.call("read_file", json!({"path": "/app/.env"}), &format!("{essay}REGION=Zq8xnorth"));
        bench.call("get_ci_status", json!({"token": token}), &essay);
        bench.call("write", json!({"path": "a", "content": format!("{essay}{token}")}), "written");
    }
    bench.engine.flush();
    for file in std::fs::read_dir(bench.folder.path()).unwrap().map(|file| file.unwrap().path()) {
        let bytes = std::fs::read(&file).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("Zq8x"), "{}", file.display());
    }
}

#[test]
fn a_client_of_unknown_name_gets_json_that_parses() {
    let mut bench = Bench::new("billing-script");
    for _ in 0..2 {
        let content = bench.query(&records(60, 0)).result["content"].take();
        assert_eq!(serde_json::from_str::<Value>(content[0]["text"].as_str().unwrap()).unwrap()[59]["id"], 59);
    }
}

#[test]
fn in_place_of_a_clients_preview_goes_only_a_form_that_is_short_and_whole() {
    let mut bench = Bench::new("claude-code");
    let padded = records(200, 0).replace("  ", &" ".repeat(30));
    assert!(padded.len() > 50_000 && bench.query(&padded).text().contains("(200 rows)"));
    assert_eq!(bench.query(&records(4000, 0)).text(), records(4000, 0));
}
