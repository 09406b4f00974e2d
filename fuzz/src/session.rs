//! Any lines through a [`Session`]. The fuzzer aborts on a panic, so one that the engine would catch counts too.
//!
//! An input is lines, the client's and the server's in turn, and then one byte that picks the options.

#![no_main]

mod mutate;

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use serde_json::value::RawValue;
use shadowshield_adapters::mcp::{Session, SessionOptions};
use shadowshield_core::json::{self, Value};
use shadowshield_core::{Handle, marker};
use shadowshield_engine::{Engine, Home, Timestamp};

static ENGINE: LazyLock<Arc<Engine>> = LazyLock::new(|| {
    let home = Home::at(tempfile::tempdir().unwrap().keep());
    let settings = r#"{"budget": 600, "minTokens": 20, "servers": {"lazy": {"lazy": true}}}"#;
    std::fs::write(home.path().join("config.json"), settings).unwrap();
    std::env::set_current_dir(home.path()).unwrap();
    let engine = Engine::open(home);
    engine.settings().unwrap();
    engine
});

fuzz_target!(|input: &[u8]| {
    if let Some((&choice, lines)) = input.split_last() {
        converse(lines, choice);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate::input(data, size, max_size, seed) });

fn converse(lines: &[u8], choice: u8) {
    let options = SessionOptions {
        server: if choice & 3 == 3 { "lazy" } else { "plain" }.into(),
        remote: choice & 4 > 0,
        without_expand_tool: choice & 8 > 0,
        ..SessionOptions::default()
    };
    let session = Session::new(Arc::clone(&ENGINE), options);
    let (mut may_change, mut now) = (HashSet::new(), Timestamp::now());
    let mut latest = Handle::default();
    for (at, line) in lines.split(|byte| *byte == b'\n').enumerate() {
        now += std::time::Duration::from_millis(300);
        let line = &*with_handle(line, latest);
        let sent = messages(line);
        if at % 2 == 1 && sent.iter().any(|message| message.to_string().contains(marker::EXPAND_TOOL)) {
            // Such a server would get the calls that `may_name_other_folder` lets through.
            break;
        } else if at % 2 == 0 {
            // The engine looks at files that arguments name, and must stay in the scratch folder here.
            if sent.iter().any(may_name_other_folder) {
                break;
            }
            let routed = session.from_client(line, now);
            let asks =
                |message: &&Value| matches!(message.text("method"), Some("tools/list" | "tools/call" | "prompts/get"));
            may_change.extend(sent.iter().filter(asks).map(id));
            if !sent.iter().any(|message| message.text("method") == Some("tools/call")) {
                assert!(routed.to_server.as_deref() == Some(line) && routed.to_client.is_none());
            }
            let went = [routed.to_server.as_deref(), routed.to_client.as_deref()].into_iter().flatten();
            assert_eq!(went.flat_map(messages).count(), sent.len(), "a request was lost");
        } else {
            let delivered = session.pass_to_client(line.to_vec(), now);
            if delivered != line {
                latest = marker::handles_in(&String::from_utf8_lossy(&delivered)).last().unwrap_or(latest);
                assert!(!delivered.contains(&b'\n'));
                assert_rewritten(&sent, &messages(&delivered), &may_change);
            }
        }
    }
    ENGINE.flush();
}

/// `HANDLE` stands for the last one that was sent, which no mutation would guess.
fn with_handle(line: &[u8], handle: Handle) -> Vec<u8> {
    str::from_utf8(line).map_or_else(|_| line.to_vec(), |text| text.replace("HANDLE", &handle.to_string()).into())
}

fn assert_rewritten(sent: &[Value], delivered: &[Value], may_change: &HashSet<Option<Value>>) {
    assert!(sent.len() == delivered.len() && sent != delivered, "a line lost its bytes");
    for (before, after) in sent.iter().zip(delivered).filter(|(before, after)| before != after) {
        assert!(before.text("method").is_none() && may_change.contains(&id(before)), "{before} became {after}");
        assert_eq!(id(before), id(after));
        let (before, after) = (before.to_string(), after.to_string());
        for handle in marker::handles_in(&after).filter(|_| !before.contains("ss:")) {
            assert!(ENGINE.find(&handle.to_string(), Timestamp::now()).is_ok(), "{handle} does not redeem");
        }
    }
}

fn may_name_other_folder(message: &Value) -> bool {
    // The expand tool's path is a JSON Pointer, and its calls never reach a server.
    let (expands, message) =
        (message.pointer("/params/name") == Some(&marker::EXPAND_TOOL.into()), message.to_string());
    !expands && (message.contains("\"/") || message.contains(".."))
}

fn id(message: &Value) -> Option<Value> {
    message.get("id").cloned()
}

/// The messages in a line. One that cannot be read stands as its text.
fn messages(line: &[u8]) -> Vec<Value> {
    let text = String::from_utf8_lossy(line);
    let batch =
        serde_json::from_str::<Vec<&RawValue>>(&text).map(|parts| parts.iter().map(|part| part.get()).collect());
    batch.unwrap_or(vec![&*text]).into_iter().map(|part| json::parse(part).unwrap_or_else(|_| part.into())).collect()
}
