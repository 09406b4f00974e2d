//! What each client is sent, and what the ledger says of it. tests/clients checks the same against the real ones.

use serde_json::{Value, json};
use shadowshield_core::tokens;
use shadowshield_ledger::{Event, Ledger};

use crate::support::*;

const CODEX: &str = "codex-mcp-client";

fn twice(text: &str) -> Value {
    let rows: Value = serde_json::from_str(text).unwrap();
    json!({"content": [{"type": "text", "text": text}], "structuredContent": {"rows": rows}})
}

fn events(bench: &Bench) -> (Vec<Event>, Vec<Event>) {
    bench.engine.flush();
    Ledger::at(bench.folder.path()).recent(20).unwrap().into_iter().partition(|event| event.reason == Event::TOOL_LIST)
}

fn count(text: &str) -> u64 {
    tokens::count(text) as u64
}

#[test]
fn a_codex_script_can_parse_both_parts_and_is_taken_to_print_them() {
    let (mut bench, text) = (Bench::new(CODEX), records(60, 0));
    let reply = bench.call_for("typed", json!({}), twice(&text));
    assert_eq!(reply.text(), serde_json::from_str::<Value>(&text).unwrap().to_string());
    assert_eq!(reply.result["structuredContent"], twice(&text)["structuredContent"]);
    let (definitions, calls) = events(&bench);
    assert_eq!((calls[0].before, calls[0].after), (count(&twice(&text).to_string()), count(&reply.result.to_string())));
    assert_eq!(definitions, []);
}

#[test]
fn a_codex_model_that_calls_a_tool_itself_gets_the_table_alone() {
    for (model, is_sent_definitions) in [("gpt-5.5", false), ("llama", true)] {
        let (mut bench, result) = (Bench::new(CODEX), twice(&records(60, 0)));
        let meta = json!({"callId": "call_1", "x-codex-turn-metadata": {"model": model}});
        let reply = bench.ask("tools/call", json!({"name": "typed", "_meta": meta}), result.clone());
        assert!(reply.text().contains("(60 rows)") && reply.result.get("structuredContent").is_none());
        let (definitions, calls) = events(&bench);
        assert_eq!(calls[0].before, count(&result["structuredContent"].to_string()));
        assert_eq!(!definitions.is_empty(), is_sent_definitions);
    }
}

#[test]
fn copilot_gets_one_copy_in_place_of_two() {
    let (mut bench, text) = (Bench::new("copilot-cli"), records(60, 0));
    assert!(bench.tools.as_array().unwrap().iter().all(|tool| tool.get("outputSchema").is_none()));
    let reply = bench.call_for("typed", json!({}), twice(&text));
    assert!(reply.text().contains("(60 rows)") && reply.result.get("structuredContent").is_none());
    assert_eq!(events(&bench).1[0].before, count(&format!("{text}\n\n{}", twice(&text)["structuredContent"])));

    let mut alone = Bench::new("copilot-cli");
    alone.query(&text);
    assert_eq!(events(&alone).1[0].before, count(&serde_json::from_str::<Value>(&text).unwrap().to_string()));

    let extra = json!({"content": [{"type": "text", "text": "Deleted"}], "structuredContent": {"count": 3}});
    assert_eq!(bench.call_for("typed", json!({}), extra).result["content"][1]["text"], "\n{\"count\":3}");
}

#[test]
fn past_the_cap_a_form_costs_no_more_than_the_cut_or_is_short_and_whole() {
    let text = records(4000, 0);
    for client in ["gemini-cli-mcp-client", "opencode", "Cline"] {
        let mut bench = Bench::new(client);
        let shown = bench.query(&text).text();
        let call = events(&bench).1.remove(0);
        assert!(shown.contains("of 4000 rows") && call.after == count(&shown) && call.after <= call.before, "{client}");
    }
    let one_line = serde_json::from_str::<Value>(&text).unwrap().to_string();
    for (client, text) in [("copilot-cli", &text), ("claude-code", &text), ("opencode", &one_line), (CODEX, &text)] {
        assert!(Bench::new(client).query(text).text() == *text, "{client}");
    }
    let mut bench = Bench::new("copilot-cli");
    assert!(bench.query(&records(300, 0)).text().contains("(300 rows)"));
    assert!(events(&bench).1[0].saved() < 0, "it costs more than the preview");
}

#[test]
fn definitions_are_booked_once_where_a_model_is_sent_them() {
    let schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "type": "object"});
    let tools: Value = (0..40).map(|at| json!({"name": format!("tool{at}"), "inputSchema": schema})).collect();
    let mut bench = Bench::new("opencode");
    for _ in 0..3 {
        bench.ask("tools/list", json!({}), json!({"tools": tools}));
    }
    let saved: Vec<_> = events(&bench).0.iter().map(Event::saved).collect();
    assert!(matches!(saved[..], [-200..=-80, 400..=700]), "the added tool, then the slimmed ones: {saved:?}");
    assert_eq!(events(&Bench::new("shadowshield-doctor")).0, []);
}

#[test]
fn an_apps_text_is_shortened_only_where_its_page_has_the_structured_part() {
    let text = records(30, 0);
    let result = json!({"content": [{"type": "text", "text": text}], "structuredContent": {"content": text}});
    let reply = Bench::new(CLIENT).call_for("app", json!({}), result.clone());
    assert!(reply.text().contains("(30 rows)") && reply.result["structuredContent"] == result["structuredContent"]);
    for client in ["Visual Studio Code", "copilot-cli", CODEX] {
        assert_eq!(Bench::new(client).call_for("app", json!({}), result.clone()).result, result, "{client}");
    }
}

#[test]
fn an_apps_tool_is_like_any_other_where_no_page_can_be_shown() {
    let (text, apps) = (records(30, 0), json!({"extensions": {"io.modelcontextprotocol/ui": {}}}));
    let tools = json!([{"name": "app", "_meta": {"ui": {"resourceUri": "ui://app"}}}]);
    for (client, capabilities, is_ordinary) in
        [("claude-code", json!({}), true), ("claude-code", apps, false), (CLIENT, json!({}), false)]
    {
        let mut bench = Bench::new(client);
        bench.ask("initialize", json!({"clientInfo": {"name": client}, "capabilities": capabilities}), json!({}));
        bench.ask("tools/list", json!({}), json!({"tools": tools}));
        bench.conversation = Some("a");
        let [first, second] = [(); 2].map(|()| bench.call("app", json!({}), &text));
        assert_eq!((first.text() != text, second.is_reference()), (is_ordinary, is_ordinary), "{client}");
    }
}

#[test]
fn a_repeated_answer_of_an_app_is_referred_to_and_its_page_gets_all_of_it() {
    let (mut bench, result) = (Bench::new(CLIENT), twice(&records(30, 0)));
    let app = json!({"name": "app", "annotations": {"readOnlyHint": true}, "_meta": {"ui": {"resourceUri": "ui://a"}}});
    bench.ask("tools/list", json!({}), json!({"tools": [app]}));
    let [_, again] = [(); 2].map(|()| bench.call_for("app", json!({}), result.clone()));
    assert!(again.is_reference() && again.reached_server && again.text().contains("call again"));
    assert_eq!(again.result["structuredContent"], result["structuredContent"]);
}
