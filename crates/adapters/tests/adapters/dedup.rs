use serde_json::json;
use shadowshield_core::tokens;
use shadowshield_engine::pause;

use crate::support::*;

const MINUTE: i64 = 60_000;

fn conversing() -> Bench {
    let mut bench = Bench::new(CLIENT);
    bench.conversation = Some("first");
    bench
}

#[test]
fn a_repeat_is_a_short_reference_and_the_next_one_is_whole() {
    let (mut bench, text) = (Bench::new(CLIENT), prose("tides", 40));
    assert_eq!(bench.query(&text).text(), text);
    let reference = bench.query(&text);
    assert!(
        reference.is_reference() && reference.text().contains("call again") && tokens::count(&reference.text()) <= 60
    );
    assert_eq!(bench.query(&text).text(), text);
    assert_eq!(bench.expand(json!({"handle": reference.handle()})).text(), text);
}

#[test]
fn a_reference_stays_short_whatever_the_tool_is_called() {
    let (mut bench, text, tool) = (conversing(), prose("tides", 40), "x9_".repeat(40));
    bench.call(&tool, json!({}), &text);
    let reference = bench.call(&tool, json!({}), &text);
    assert!(reference.is_reference() && tokens::count(&reference.text()) <= 60);
    assert!(!reference.text().contains("call again"), "repeating a write is harm");
}

#[test]
fn without_an_id_a_tool_that_writes_gets_no_reference() {
    let (mut bench, text) = (Bench::new(CLIENT), prose("tides", 40));
    bench.call("write", json!({}), &text);
    assert_eq!(bench.call("write", json!({}), &text).text(), text);
}

#[test]
fn after_a_b_a_nothing_is_called_unchanged() {
    let first = prose("tides", 40);
    let small = text_result("gone");
    let error = json!({"isError": true, "content": [{"type": "text", "text": first}]});
    for between in [text_result(&prose("moss", 40)), small, error, json!("not a result")] {
        let mut bench = conversing();
        bench.query(&first);
        bench.call_for("query", json!({}), between);
        assert_eq!(bench.query(&first).text(), first);
    }
}

#[test]
fn an_answer_during_a_pause_counts_too() {
    let (mut bench, text) = (conversing(), prose("tides", 40));
    bench.query(&text);
    pause::pause(bench.engine.home(), None).unwrap();
    bench.query(&prose("moss", 40));
    pause::resume(bench.engine.home(), None).unwrap();
    assert_eq!(bench.query(&text).text(), text);
}

#[test]
fn the_window_is_longer_with_an_id_and_ends_when_the_clock_goes_back() {
    let text = prose("tides", 40);
    let minutes =
        [(None, 0, true), (None, 2, false), (Some("a"), 29, true), (Some("a"), 31, false), (Some("a"), -1, false)];
    for (conversation, minutes, expected) in minutes {
        let mut bench = Bench::new(CLIENT);
        bench.conversation = conversation;
        bench.query(&text);
        bench.wait(minutes * MINUTE);
        assert_eq!(bench.query(&text).is_reference(), expected, "{conversation:?} {minutes}");
    }
}

#[test]
fn deltas_and_references_to_other_calls_need_an_id() {
    let text = prose("tides", 100);
    let edited = text.replace("Sentence 50 ", "Phrase 50 ");
    for conversation in [None, Some("a")] {
        let mut bench = Bench::new(CLIENT);
        bench.conversation = conversation;
        bench.call("query", json!({"page": 1}), &text);
        let (same, changed) =
            (bench.call("query", json!({"page": 2}), &text), bench.call("query", json!({"page": 3}), &edited));
        assert_eq!((same.is_reference(), changed.is_delta()), (conversation.is_some(), conversation.is_some()));
        assert!(
            conversation.is_none() || [same, changed].iter().all(|reply| reply.text().contains(r#"query {"page":1}"#))
        );
    }
}

#[test]
fn a_file_is_never_a_delta_of_another_file() {
    let (mut bench, text) = (conversing(), prose("tides", 100));
    let similar = text.replace("Sentence 50 ", "Phrase 50 ");
    bench.call("read_file", json!({"path": "a"}), &text);
    assert_eq!(bench.call("read_file", json!({"path": "b"}), &similar).text(), similar);
}

#[test]
fn a_cancelled_answer_is_no_base_whenever_the_cancellation_comes() {
    let text = prose("tides", 40);
    for crossed in [false, true] {
        let mut bench = conversing();
        let id = bench.start("query", json!({})).unwrap();
        (!crossed).then(|| bench.cancel(id));
        bench.answer(id, text_result(&text));
        crossed.then(|| bench.cancel(id));
        assert_eq!(bench.query(&text).text(), text);
    }
}

#[test]
fn a_reference_that_another_answer_overtakes_goes_whole() {
    let (mut bench, text) = (conversing(), prose("tides", 40));
    bench.query(&text);
    let slow = bench.start("query", json!({})).unwrap();
    let prepared = bench.session.prepare(bench.session.from_server(response(slow, text_result(&text))), bench.now);
    bench.query(&prose("moss", 40));
    assert_eq!(result_of(&bench.session.deliver(prepared, bench.now)), text_result(&text));
}

#[test]
fn an_answer_over_the_clients_cap_is_no_base() {
    let (mut bench, text) = (Bench::new("Cline"), prose("tides", 400));
    bench.call("read_file", json!({"path": "a"}), &text);
    assert_eq!(bench.call("read_file", json!({"path": "a"}), &text).text(), text);
}

#[test]
fn equal_text_with_another_structured_part_is_not_unchanged() {
    let (mut bench, text) = (Bench::new(CLIENT), prose("tides", 40));
    let result =
        |version: u8| json!({"content": [{"type": "text", "text": text}], "structuredContent": {"version": version}});
    bench.call_for("query", json!({}), result(1));
    assert_eq!(bench.call_for("query", json!({}), result(2)).result, result(2));
}

#[test]
fn a_tool_whose_references_keep_being_redeemed_stops_getting_them() {
    let (mut bench, text) = (conversing(), prose("tides", 40));
    let references = (0..12).filter(|_| bench.query(&text).is_reference()).count();
    assert_eq!(references, 3);
    bench.wait(25 * 60 * MINUTE);
    bench.query(&text);
    assert!(bench.query(&text).is_reference());
}

#[test]
fn codex_and_tools_without_storage_get_no_references() {
    let text = prose("tides", 40);
    for mut bench in [
        Bench::new("codex-mcp-client"),
        Bench::with(CLIENT, json!({"store": false})),
        Bench::with(CLIENT, json!({"dedup": false})),
    ] {
        bench.query(&text);
        assert_eq!(bench.query(&text).text(), text);
    }
}
