use serde_json::{Value, json};
use shadowshield_core::tokens;
use shadowshield_engine::expand_tool;

use crate::support::*;

fn names(tools: &Value) -> Vec<&str> {
    tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[test]
fn the_expand_tool_is_small_and_listed_once() {
    assert!(tokens::count(&expand_tool().to_string()) <= 120);
    let mut bench = Bench::new(CLIENT);
    let own = json!({"name": "shadowshield_expand"});
    let first = bench.ask("tools/list", json!({}), json!({"tools": [{"name": "a"}], "nextCursor": ""})).result;
    let second = bench.ask("tools/list", json!({"cursor": ""}), json!({"tools": [{"name": "b"}, own]})).result;
    assert_eq!((names(&first["tools"]), names(&second["tools"])), (vec!["a", "shadowshield_expand"], vec!["b"]));
    assert_eq!(first["nextCursor"], "");
    assert!(bench.expand(json!({"handle": "ss:0123456789ab"})).reached_server, "the server may know the handle");
}

#[test]
fn a_wrong_handle_says_so() {
    let mut bench = Bench::new(CLIENT);
    for (handle, cause) in
        [(json!("ss:0123456789ab"), "unknown or has expired"), (json!("x"), "not a handle"), (json!(1), "not a handle")]
    {
        let reply = bench.expand(json!({"handle": handle}));
        assert!(reply.result["isError"] == true && reply.text().contains(cause));
    }
}

#[test]
fn the_stateless_protocol_names_its_client_and_gets_typed_results() {
    let mut bench = Bench::new(CLIENT);
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientInfo": {"name": "codex"}});
    let reply = bench.ask("tools/call", json!({"name": "query", "_meta": meta}), text_result(&records(30, 0)));
    assert!(reply.text().starts_with(r#"[{"id":0,"#));
    let made_up = bench.ask("tools/call", json!({"name": "shadowshield_expand", "_meta": meta}), Value::Null);
    assert_eq!(made_up.result["resultType"], "complete");
}

#[test]
fn each_message_of_a_batch_is_treated_as_if_alone() {
    let bench = Bench::new(CLIENT);
    let call =
        |id: u64, name: &str| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name}});
    let batch = json!([call(71, "query"), call(72, "shadowshield_expand"), call(73, "write")]).to_string();
    let routed = bench.session.from_client(batch.as_bytes(), bench.now);
    assert_eq!(routed.to_server.unwrap(), json!([call(71, "query"), call(73, "write")]).to_string().as_bytes());
    assert_eq!(serde_json::from_slice::<Value>(&routed.to_client.unwrap()).unwrap()[0]["id"], 72);

    let small = r#"{ "id": 73, "result": {"content": [], "n": 1.50} }"#;
    let answers = format!("[{small}, {}]", String::from_utf8(response(71, text_result(&records(30, 0)))).unwrap());
    let sent = String::from_utf8(bench.session.pass_to_client(answers.into_bytes(), bench.now)).unwrap();
    assert!(sent.contains(small) && sent.contains("(30 rows)"));
}

#[test]
fn an_answer_that_cannot_be_read_keeps_its_bytes() {
    let text = serde_json::to_string(&records(30, 0)).unwrap();
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let oddities: [&[u8]; 4] = [br#""\ud800""#, b"\"\xff\"", br#"{"a":1,"a":2}"#, deep.as_bytes()];
    let mut bench = Bench::new(CLIENT);
    for oddity in oddities {
        let id = bench.start("query", json!({})).unwrap();
        let start =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"content":[{{"type":"text","text":{text}}}],"x":"#);
        let line = [start.as_bytes(), oddity, b"}}"].concat();
        assert_eq!(bench.session.pass_to_client(line.clone(), bench.now), line);
        assert!(!bench.session.is_waiting());
    }
}

#[test]
fn a_servers_request_is_not_taken_for_the_answer_with_its_id() {
    let mut bench = Bench::new(CLIENT);
    let id = bench.start("query", json!({})).unwrap();
    let request = json!({"jsonrpc": "2.0", "id": id, "method": "roots/list"}).to_string().into_bytes();
    assert_eq!(bench.session.pass_to_client(request.clone(), bench.now), request);
    assert!(bench.answer(id, text_result(&records(30, 0))).text().contains("(30 rows)"));
}

#[test]
fn a_lazy_list_keeps_writing_tools_out_of_the_reading_door() {
    let mut bench = Bench::with(CLIENT, json!({"lazy": true}));
    assert_eq!(names(&bench.tools), ["search_tools", "call_read_tool", "call_write_tool", "shadowshield_expand"]);
    assert!(
        bench
            .call("search_tools", json!({"query": "status of CI"}), "")
            .text()
            .starts_with(r#"{"name":"get_ci_status""#)
    );
    assert!(!bench.call("call_read_tool", json!({"name": "write"}), "").reached_server);
    assert!(bench.call("call_write_tool", json!({"name": "write"}), "").reached_server);
    let file = records(30, 0);
    assert_eq!(
        bench.call("call_read_tool", json!({"name": "read_file", "arguments": {"path": "a"}}), &file).text(),
        file
    );
}

#[test]
fn a_search_fetches_the_list_when_it_is_not_known() {
    let mut bench = Bench::with(CLIENT, json!({"lazy": true}));
    bench.session.pass_to_client(br#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#.into(), bench.now);
    let found = bench.call_for("search_tools", json!({"query": "merge"}), json!({"tools": [{"name": "merge_branch"}]}));
    assert_eq!(found.text(), r#"{"name":"merge_branch","callWith":"call_write_tool"}"#);
}

#[test]
fn no_handle_is_sent_after_a_list_that_could_not_be_given_the_expand_tool() {
    let (mut bench, text) = (Bench::new(CLIENT), records(30, 0));
    let id = bench.send("tools/list", json!({})).unwrap();
    let list = format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"tools":[{{"name":"a","description":"\ud83d"}}]}}}}"#);
    assert_eq!(bench.session.pass_to_client(list.clone().into(), bench.now), list.as_bytes());
    bench.ask("tools/list", json!({"cursor": "2"}), json!({"tools": []}));
    assert_eq!(bench.query(&text).text(), text);
}

#[test]
fn a_list_that_each_process_must_see_is_not_cached() {
    let app = json!({"name": "app", "_meta": {"ui": {"resourceUri": "ui://app"}}});
    for (lazy, tool, ttl) in [(false, json!({"name": "a"}), 9000), (true, json!({"name": "a"}), 0), (false, app, 0)] {
        let mut bench = Bench::with(CLIENT, json!({"lazy": lazy}));
        assert_eq!(bench.ask("tools/list", json!({}), json!({"tools": [tool], "ttlMs": 9000})).result["ttlMs"], ttl);
    }
}
