//! Random reads, writes and clock jumps in two engines that share a folder, followed by a reader who has only what it was sent.

use std::collections::HashMap;
use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const CONVERSATIONS: [Option<&str>; 3] = [None, Some("a"), Some("b")];

/// What one conversation takes each call's latest answer to be, by the call's arguments.
#[derive(Default)]
struct Reader(HashMap<String, String>);

impl Reader {
    fn read(&mut self, arguments: &Value, reply: &Reply) -> &str {
        let text = reply.text();
        let first_line = text.lines().next().unwrap();
        let named = first_line
            .find("your last call of ")
            .map(|_| &first_line[first_line.find('{').unwrap()..=first_line.rfind('}').unwrap()]);
        let base = || &self.0[named.unwrap_or(&arguments.to_string())];
        let held = if reply.is_reference() {
            base().clone()
        } else if reply.is_delta() {
            patched(base(), &text)
        } else {
            text.clone()
        };
        self.0.entry(arguments.to_string()).insert_entry(held).into_mut()
    }
}

fn patched(base: &str, delta: &str) -> String {
    let (old, mut new, mut next): (Vec<_>, _, _) = (base.split('\n').collect(), Vec::new(), 0);
    let lines: Vec<_> = delta.split('\n').collect();
    for line in &lines[1..lines.len() - 1] {
        let (sign, rest) = line.split_at(1);
        match sign {
            "@" => {
                let start = rest["@ -".len()..].split(',').next().unwrap().parse::<usize>().unwrap() - 1;
                new.extend(&old[next..start]);
                next = start;
            }
            "+" => new.push(rest),
            _ => {
                assert_eq!(old[next], rest);
                next += 1;
                new.extend((sign == " ").then_some(rest));
            }
        }
    }
    new.extend(&old[next..]);
    new.join("\n")
}

fn edited(text: &str, random: &mut fastrand::Rng) -> String {
    let mut lines: Vec<_> = text.split('\n').map(String::from).collect();
    let at = random.usize(..lines.len());
    match random.u8(..8) {
        0 | 1 => return prose(["tides", "moss"][random.usize(..2)], 80),
        2 => return "emptied".into(),
        3 if lines.len() > 1 => drop(lines.remove(at)),
        4 => lines.insert(at, "@@ -1,1 +1,1 @@".into()),
        5 => lines.push(String::new()),
        _ => lines[at] = format!("-Edit {}\r", random.u8(..3)),
    }
    lines.join("\n") + "."
}

#[test]
fn a_reader_always_holds_what_the_server_last_answered() {
    let (mut references, mut deltas, mut replays) = (0, 0, 0);
    for seed in 0..10 {
        let mut random = fastrand::Rng::with_seed(seed);
        let first = Bench::with(CLIENT, json!({"selfCorrectAfter": 0, "slowCallMs": 200}));
        let files = ["a", "b"].map(|name| first.folder.path().join(name));
        let mut processes = [first.beside(), first];
        let calls = [
            ("read_file", json!({"path": files[0]})),
            ("read_file", json!({"path": files[1]})),
            ("query", json!({"n": 2})),
            ("query", json!({"n": 3})),
        ];
        let mut truth = [(); 4].map(|()| prose("tides", 80));
        // Calls without an id have a reader for each connection.
        let mut readers = [(); CONVERSATIONS.len() + 1].map(|()| Reader::default());
        let mut now = processes[0].now;

        for step in 0..300 {
            files.iter().zip(&truth).for_each(|(file, text)| fs::write(file, text).unwrap());
            let (which, who) = (random.usize(..4), random.usize(..3));
            let (tool, arguments) = &calls[which];
            let process = usize::from(random.u8(..4) == 0);
            let reader = &mut readers[if who == 0 && process == 1 { CONVERSATIONS.len() } else { who }];
            let bench = &mut processes[process];
            bench.now = now;
            (bench.conversation, bench.latency) = (CONVERSATIONS[who], [1, 300][random.usize(..2)]);
            match random.u8(..12) {
                0 | 1 => {
                    truth[which] = edited(&truth[which], &mut random);
                    // Files also change behind the proxy's back.
                    if which >= 2 || random.bool() {
                        bench.call("write", json!({}), "done");
                    }
                }
                2 => bench.wait([-90_000, 30_000, 400_000, 2_000_000][random.usize(..4)]),
                3 => {
                    if let Ok(id) = bench.start(tool, arguments.clone()) {
                        bench.answer(id, text_result(&truth[which]));
                        bench.cancel(id);
                    }
                }
                _ => {
                    let reply = bench.call(tool, arguments.clone(), &truth[which]);
                    assert_eq!(reader.read(arguments, &reply), truth[which], "seed {seed}, step {step}");
                    references += usize::from(reply.is_reference());
                    deltas += usize::from(reply.is_delta());
                    replays += usize::from(!reply.reached_server);
                }
            }
            now = bench.now;
        }
    }
    assert!(references > 100 && deltas > 25 && replays > 15, "{references} {deltas} {replays}");
}

#[test]
fn every_handle_returns_the_original_bytes() {
    const PIECES: &[&str] =
        &["\"", "\\", "\0", "\r\n", "é", "😀", " ", "ss:0123456789ab", "[shadowshield: x]", "(2 rows)", "word"];
    let mut random = fastrand::Rng::with_seed(7);
    let mut bench = Bench::with("Cline", json!({"selfCorrectAfter": 0}));
    for round in 0..60 {
        let mut text = || (0..random.usize(..30)).map(|_| PIECES[random.usize(..PIECES.len())]).collect::<String>();
        let rows: Value =
            (0..20 + round * 3).map(|id| json!({"id": id, "a": text(), "b": {"c": text(), "d": null}})).collect();
        let original = serde_json::to_string_pretty(&rows).unwrap().replace('\n', ["\n", "\r\n"][round % 2]);
        let handle = bench.call("query", json!({"round": round}), &original).handle();

        let mut pages = String::new();
        loop {
            let page = bench.expand(json!({"handle": handle, "offset": pages.chars().count()}));
            assert!(page.text().encode_utf16().count() <= 8000);
            pages += page.result["content"][0]["text"].as_str().unwrap();
            if page.result["content"][1].is_null() {
                break;
            }
            assert!(page.text().ends_with(&format!("offset {}]", pages.chars().count())));
        }
        assert_eq!(pages, original);
    }
}
