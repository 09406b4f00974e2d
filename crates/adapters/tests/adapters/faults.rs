//! What the invariants promise when something inside fails.

use std::fs;

use rusqlite::Connection;
use serde_json::json;
use shadowshield_engine::{
    Call, Conversation, Engine, InMemory, Origin, Reply, Rewritten, SkipReason, Text, Timestamp, ToolOutput,
};

use crate::support::*;

struct Panics(Text);

impl ToolOutput for Panics {
    type Replacement = ();

    fn text(&self) -> &Text {
        &self.0
    }

    fn replace(&self, _: Rewritten) -> Option<((), String)> {
        panic!("injected")
    }
}

#[test]
fn after_a_panic_the_output_passes_and_nothing_refers_to_what_came_before() {
    let (engine, now) = (Engine::new(InMemory::default()), Timestamp::UNIX_EPOCH);
    let call = || Call { conversation: Some(Conversation::new("a")), ..Call::new(Origin::new(CLIENT, "s", "t")) };
    let essay = Text::new([&*prose("tides", 40)]);
    engine.process(call(), &essay, now);
    let reply = engine.process(call(), &Panics(Text::new([&*records(30, 0)])), now);
    assert!(matches!(reply, Reply::Unchanged(SkipReason::Unreadable)));
    assert!(matches!(engine.process(call(), &essay, now), Reply::Unchanged(SkipReason::NotRecognised)));
    assert!(matches!(engine.process(call(), &essay, now), Reply::Replaced { .. }), "the engine still works");
}

fn locked(bench: &Bench, database: &str) -> Connection {
    let other = Connection::open(bench.folder.path().join(database)).unwrap();
    other.execute_batch("BEGIN EXCLUSIVE").unwrap();
    other
}

#[test]
fn an_answer_that_a_busy_memory_could_not_take_voids_it_in_every_process() {
    let (mut bench, text) = (Bench::new(CLIENT), prose("tides", 40));
    let mut other = bench.beside();
    (bench.conversation, other.conversation) = (Some("a"), Some("a"));
    bench.query(&text);
    let lock = locked(&bench, "memory.db");
    assert_eq!(other.query(&prose("moss", 40)).text(), prose("moss", 40));
    drop(lock);
    assert_eq!(bench.query(&text).text(), text);
    assert!(other.query(&text).is_reference());
}

#[test]
fn no_handle_is_sent_while_the_store_is_busy_or_broken() {
    let mut bench = Bench::new(CLIENT);
    bench.query(&records(30, 0)).handle();
    let lock = locked(&bench, "cache.db");
    assert_eq!(bench.query(&records(30, 1)).text(), records(30, 1));
    lock.execute_batch("DROP TABLE originals; COMMIT").unwrap();
    assert_eq!(bench.query(&records(30, 2)).text(), records(30, 2));
}

#[test]
fn a_memory_that_cannot_be_opened_costs_only_references() {
    let mut bench = Bench::with(CLIENT, json!({}));
    fs::create_dir(bench.folder.path().join("memory.db")).unwrap();
    bench.conversation = Some("a");
    for _ in 0..2 {
        assert!(bench.query(&records(30, 0)).text().contains("(30 rows)"));
    }
}
