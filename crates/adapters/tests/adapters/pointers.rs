//! Pointers to lines that the context holds.

use std::collections::BTreeMap;
use std::fs;

use jiff::SignedDuration;
use serde_json::{Value, json};
use shadowshield_engine::{Begin, Call, Conversation, Origin, Reply, SkipReason, Text};

use crate::claude::Claude;
use crate::support::{Bench, CLIENT, prose, text_result};

const FILE: &str = "/work/shop/src/cart.py";

fn source(lines: usize) -> Vec<String> {
    (1..=lines)
        .map(|line| format!("    total_{line} = price_of(item_{line}, discount={}) + shipping", line * 7))
        .collect()
}

/// The file with another line 60.
fn changed(version: usize) -> String {
    let mut lines = source(120);
    lines[59] = format!("    return version_{version}");
    lines.join("\n")
}

fn is_whole(shown: &str) -> bool {
    !shown.contains("[shadowshield: ")
}

/// A client that states its conversation, and promises to change the id when it drops a result.
fn stating(mut bench: Bench) -> Bench {
    (bench.conversation_key, bench.conversation) = ("shadowshield/conversation", Some("chat"));
    bench
}

/// A conversation that has read the file.
fn having_read() -> Claude {
    let mut claude = Claude::new();
    assert!(is_whole(&claude.read(FILE, &changed(0))));
    claude
}

#[test]
fn a_second_read_shows_what_changed_under_its_own_numbers() {
    let mut claude = having_read();
    claude.say("I have changed it.");
    let shown = claude.read(FILE, &changed(1));
    let lines: Vec<_> = shown.lines().collect();
    assert_eq!(lines[0], "56\t[… lines 1-56 omitted, same as lines 1-56 of your last Read of this file]");
    assert_eq!(lines[1], format!("57\t{}", source(57)[56]));
    assert_eq!(lines[4], "60\t    return version_1");
    assert_eq!(lines[8], "64\t[… lines 64-120 omitted, same as lines 64-120 of your last Read of this file]");
    assert!(lines[9].starts_with("65\t[shadowshield: repeated lines left out; call again for the whole. Original: "));
    assert_eq!(lines.len(), 10);
}

#[test]
fn a_second_diff_costs_a_line() {
    let (mut claude, diff) =
        (Claude::new(), format!("diff --git a/a b/a\n@@ -0,0 +1,40 @@\n+{}", source(40).join("\n+")));
    assert_eq!(claude.bash("git diff", &diff), diff);
    claude.say("Look again.");
    let shown = claude.bash("git diff HEAD", &diff);
    assert!(shown.starts_with("[shadowshield: repeats the output of your last `git diff` exactly; "), "{shown}");
    assert_eq!(shown.lines().count(), 1);
}

#[test]
fn a_diff_points_at_what_the_model_wrote() {
    let mut claude = Claude::new();
    claude.save(FILE, &source(40).join("\n"));
    let shown = claude.bash("git diff", &format!("diff --git a/a b/a\n@@ -0,0 +1,40 @@\n+{}", source(40).join("\n+")));
    let pointer = "[… 39 lines omitted, each with a leading +, same as lines 2-40 of the content of your \
                   last Write of shop/src/cart.py]";
    assert_eq!(shown.lines().nth(3), Some(pointer));
}

#[test]
fn a_diff_points_at_an_edit_only_if_it_shows_just_that_change() {
    let (old, mut new) = (source(20), source(20));
    (new[4], new[15]) = ("    return first".into(), "    return second".into());
    let hunk = |old: &[String]| {
        let line = |(old, new)| if old == new { format!(" {old}\n") } else { format!("-{old}\n+{new}\n") };
        format!("diff --git a/a b/a\n@@ -1,20 +1,20 @@\n{}", old.iter().zip(&new).map(line).collect::<String>())
    };
    let mut committed = old.clone();
    committed[9] = "    changed_by_someone_else()".into();
    for (response, base, is_the_edit) in
        [(Some(json!({})), &old, true), (Some(json!({})), &committed, false), (None, &old, false)]
    {
        let mut claude = Claude::new();
        let edit = json!({"file_path": FILE, "old_string": old.join("\n"), "new_string": new.join("\n")});
        claude.call("Edit", edit, response, Value::to_string);
        let shown = claude.bash("git diff", &hunk(base));
        let pointer = "[… 20 lines omitted, your own change: the diff from the old text to lines 2-19 of the \
                       new_string of your last Edit of shop/src/cart.py]";
        assert_eq!(shown.lines().nth(3) == Some(pointer), is_the_edit, "{shown}");
        assert!(is_the_edit || shown == hunk(base), "{shown}");
    }
}

#[test]
fn a_read_points_at_the_new_side_of_a_diff_and_never_at_the_old() {
    for (sign, is_held) in [("+", true), (" ", true), ("-", false)] {
        let (mut claude, lines) = (Claude::new(), source(40));
        claude.bash("git show", &format!("@@ -1 +1 @@\n{sign}{}", lines.join(&format!("\n{sign}"))));
        let shown = claude.read(FILE, &lines.join("\n"));
        let pointer = "3\t[… lines 3-40 blanked here but for a few, same as lines 4-41 of the output of your last \
                       `git show`, less the diff's signs]";
        assert_eq!((shown.lines().nth(2) == Some(pointer), is_whole(&shown)), (is_held, !is_held), "{shown}");
    }
}

#[test]
fn a_long_file_gets_pointers_only_for_a_share_that_is_worth_it() {
    for (seen, is_worth_it) in [(12, false), (40, true)] {
        let mut claude = Claude::new();
        claude.read("/work/part.py", &source(seen).join("\n"));
        assert_eq!(is_whole(&claude.read(FILE, &source(600).join("\n"))), !is_worth_it);
    }
}

#[test]
fn a_pointer_that_hides_a_heading_names_it() {
    let diff = |version: usize| {
        let file = |name: &str, text: &str| {
            format!("diff --git a/{name} b/{name}\n@@ -0,0 +1 @@\n+{}", text.replace('\n', "\n+"))
        };
        format!("{}\n{}", file("a.txt", &prose("tides", 20)), file("b.py", &changed(version)))
    };
    let matches = |version: usize| {
        let file = |name: &str, text: &str| {
            text.lines()
                .zip((1..).step_by(2))
                .map(|(line, number)| format!("src/{name}:{number}:{line}\n"))
                .collect::<String>()
        };
        file("a.txt", &prose("tides", 20)) + &file("b.py", &changed(version))
    };
    for (command, outputs, heading) in [
        ("git diff", [0, 1].map(diff), "diff --git a/b.py b/b.py"),
        ("grep -rn o src", [0, 1].map(matches), "src/b.py"),
    ] {
        let mut claude = Claude::new();
        claude.bash(command, &outputs[0]);
        let shown = claude.bash(command, &outputs[1]);
        assert!(shown.lines().next().unwrap().ends_with(&format!("`{command}`] Now under: {heading}")), "{shown}");
        assert!(shown.contains("return version_1") && !shown.contains("nothing left out"), "{shown}");
    }
}

#[test]
fn the_same_form_of_other_paths_names_their_folder() {
    let report = |folder: &str| {
        let line =
            |at: usize| format!("{at} bytes of kind {} went to /home/builder/projects/{folder}/part{at}.bin\n", at * 7);
        (1..40).map(line).collect::<String>()
    };
    let mut claude = Claude::new();
    assert!(claude.bash("ls -R out", &report("blue")).contains("projects/blue/"));
    let shown = claude.bash("ls -R dist", &report("green"));
    assert!(shown.starts_with("[shadowshield: repeats ") && shown.contains("projects/green/"), "{shown}");
}

#[test]
fn a_line_that_refers_to_another_is_not_hidden() {
    let matches = |limit: usize| {
        let mut lines = source(60);
        lines[0] = format!("    check_the_order_limit(basket, customer, limit={limit}, strict=True)");
        lines[30] = lines[0].clone();
        lines
            .iter()
            .zip((1..).step_by(2))
            .map(|(line, number)| format!("src/shop/cart.py:{number}:{line}\n"))
            .collect::<String>()
    };
    let mut claude = Claude::new();
    claude.bash("grep -rn a src", &matches(10));
    let shown = claude.bash("grep -rn a src", &matches(99));
    assert!(shown.contains(" lines omitted") && shown.contains("\n61 same as 1\n"), "{shown}");
}

#[test]
fn the_loss_of_a_file_s_end_is_shown() {
    let mut claude = having_read();
    let shown = claude.read(FILE, &source(50).join("\n"));
    assert!(shown.contains("[… lines 1-47 omitted") && shown.contains(&format!("50\t{}", source(50)[49])), "{shown}");
}

#[test]
fn ranged_reads_come_whole() {
    let part = source(50)[9..].join("\n");
    let mut claude = having_read();
    for _ in 0..2 {
        assert!(is_whole(&claude.read_with(json!({"file_path": FILE, "offset": 10, "limit": 41}), &part, 10)));
        assert!(is_whole(&claude.bash("sed -n 10,50p src/cart.py", &part)));
        assert!(is_whole(&claude.bash("head -50 src/cart.py | tail -41", &part)));
    }
    assert!(!is_whole(&claude.bash("git show HEAD~1:src/other.py", &part)));
}

#[test]
fn a_report_that_ends_in_failure_comes_whole_and_any_other_keeps_its_end() {
    for (verdict, fails) in [("2 failed", true), ("FAIL shop/cart", true), ("12 passed, 0 failed", false)] {
        let (mut claude, report) = (Claude::new(), prose("the run", 30) + verdict);
        claude.bash("./check.sh 2>&1 | tail -40", &format!("Run 1\n{report}"));
        let shown = claude.bash("./check.sh 2>&1 | tail -40", &format!("Run 2\n{report}"));
        assert!(is_whole(&shown) == fails && shown.contains(verdict), "{shown}");
        claude.bash("./check.sh | grep -v DEBUG", &prose("another", 30).replace("another", verdict));
        let again = claude.bash("./check.sh | grep -v DEBUG", &prose("another", 30).replace("another", verdict));
        assert_eq!(is_whole(&again), fails, "{again}");
    }
}

#[test]
fn asking_again_gives_the_whole() {
    type Asking = fn(&mut Claude) -> String;
    let askings: [Asking; 4] = [
        |claude| claude.read(FILE, &changed(1)),
        |claude| claude.read(FILE, &changed(2)),
        |claude| claude.bash("cat src/cart.py", &(changed(1) + "\n")),
        |claude| {
            claude.bash("ls", "src");
            claude.say("Read all of it.");
            claude.read(FILE, &changed(1))
        },
    ];
    for (number, ask) in askings.into_iter().enumerate() {
        // The second read is a pointer, or a reference.
        for first in [0, 1] {
            let mut claude = Claude::new();
            claude.read(FILE, &changed(first));
            assert!(!is_whole(&claude.read(FILE, &changed(1))));
            assert!(is_whole(&ask(&mut claude)), "{number}, {first}");
        }
    }
}

#[test]
fn a_change_of_the_model_s_that_was_undone_is_shown() {
    let edit = json!({"file_path": FILE, "old_string": "return version_0", "new_string": "return version_1"});
    let mut claude = having_read();
    claude.call("Edit", edit, Some(json!({})), Value::to_string);
    claude.bash("git checkout .", "");
    assert!(claude.read(FILE, &changed(0)).contains("60\t    return version_0"));

    let mut claude = having_read();
    claude.save(FILE, &changed(1));
    claude.bash("git checkout .", "");
    assert!(claude.read(FILE, &changed(0)).contains("60\t    return version_0"));
}

#[test]
fn a_read_after_a_failed_edit_shows_the_place_or_everything() {
    let lines = source(120);
    for (old, finds_place) in [(lines[29].trim(), true), ("nothing_like_it = 1", false)] {
        let mut claude = having_read();
        claude.call("Edit", json!({"file_path": FILE, "old_string": old, "new_string": "b"}), None, Value::to_string);
        let shown = claude.read(FILE, &changed(0));
        assert!(lines[14..45].iter().all(|line| shown.contains(line)), "{shown}");
        assert_eq!(is_whole(&shown), !finds_place);
    }
}

#[test]
fn a_conversation_that_keeps_asking_again_gets_no_more() {
    let mut claude = having_read();
    for version in 1..=3 {
        assert!(!is_whole(&claude.read(FILE, &changed(version))), "{version}");
        claude.read_with(json!({"file_path": FILE, "limit": 2}), &source(2).join("\n"), 1);
    }
    assert!(is_whole(&claude.read(FILE, &changed(4))));
    claude.say(&prose("something long", 6000));
    claude.read(FILE, &changed(5));
    assert!(is_whole(&claude.read(FILE, &changed(6))), "it is not forgotten with the calls that showed it");

    claude.agent = Some("other");
    claude.read(FILE, &changed(0));
    assert!(!is_whole(&claude.read(FILE, &changed(1))));
}

#[test]
fn nothing_is_pointed_at_that_the_model_has_lost() {
    type Loss = fn(&mut Claude);
    let losses: [(&str, Loss); 14] = [
        ("a long document", |claude| claude.write(json!({"message": {"content": [{"type": "document"}]}}))),
        ("a compaction", |claude| claude.write(json!({"type": "system", "subtype": "compact_boundary"}))),
        ("a compaction's hook", |claude| _ = claude.hook("PreCompact", json!({}))),
        ("cleared results", |claude| claude.write(json!({"type": "system", "subtype": "microcompact_boundary"}))),
        ("replaced results", |claude| claude.write(json!({"type": "content-replacement"}))),
        ("a result cleared in place", |claude| {
            let rows = fs::read_to_string(claude.transcript()).unwrap();
            let (start, end) = (rows.find(r"1\t ").unwrap(), rows.rfind("shipping").unwrap());
            fs::write(claude.transcript(), [&rows[..start], "[cleared]", &rows[end..]].concat()).unwrap();
        }),
        ("a smaller context", |claude| claude.usage -= 5000),
        ("a rewind", |claude| {
            claude.leaf = Some("row-1".into());
            claude.say("Try another way.");
        }),
        ("a rewind that is not written yet", |claude| (claude.prompt, claude.unwritten) = (9, Some(Vec::new()))),
        ("a subagent", |claude| claude.agent = Some("a1")),
        ("far back", |claude| _ = claude.call("Agent", json!({}), Some(prose("all", 5000).into()), Value::to_string)),
        ("long ago", |claude| claude.now += SignedDuration::from_hours(1)),
        ("a torn row", |claude| {
            let rows = fs::read_to_string(claude.transcript()).unwrap();
            fs::write(claude.transcript(), format!("{}\n", &rows[..rows.len() - 20])).unwrap();
            claude.now += SignedDuration::from_secs(6);
        }),
        ("no transcript", |claude| {
            fs::remove_file(claude.transcript()).unwrap();
            (claude.now, claude.unwritten) = (claude.now + SignedDuration::from_secs(6), Some(Vec::new()));
        }),
    ];
    for version in [0, 1] {
        for (loss, lose) in [("nothing", (|_| {}) as Loss)].into_iter().chain(losses) {
            let mut claude = Claude::new();
            claude.usage = 20_000;
            claude.read(FILE, &changed(0));
            lose(&mut claude);
            assert_eq!(is_whole(&claude.read(FILE, &changed(version))), loss != "nothing", "{loss}, {version}");
        }
    }
}

#[test]
fn a_transcript_that_is_a_moment_late_still_serves() {
    let mut claude = Claude::new();
    claude.unwritten = Some(Vec::new());
    claude.read(FILE, &changed(0));
    assert!(claude.read(FILE, &changed(1)).contains("same as lines 1-56 of your last Read"));
}

#[test]
fn nothing_is_counted_back_over_an_answer_that_the_transcript_lacks() {
    let mut claude = having_read();
    claude.unwritten = Some(Vec::new());
    assert!(!is_whole(&claude.read(FILE, &changed(1))));
    assert!(is_whole(&claude.read(FILE, &changed(2))));
}

#[test]
fn a_pointer_is_kept_out_of_writes() {
    let mut claude = having_read();
    let shown = claude.read(FILE, &changed(1));
    let copied = shown.lines().next().unwrap().split_once('\t').unwrap().1;
    let write = json!({"tool_name": "Write", "tool_input": {"file_path": FILE, "content": copied}});
    assert_eq!(claude.hook("PreToolUse", write)["permissionDecision"], "deny");
    for (tool, input, is_refused) in [
        ("mcp__db__query", json!({"sql": format!("BEGIN; INSERT INTO notes VALUES ('{copied}')")}), true),
        ("mcp__db__query", json!({"sql": format!("SELECT 1 FROM notes WHERE body = '{copied}'")}), false),
        ("mcp__web__fetch", json!({"method": "POST", "body": copied}), true),
        ("Bash", json!({"command": format!("python -c 'save(\"{}\")'", copied.replace('…', r"\u2026"))}), true),
        ("Edit", json!({"old_string": format!("a\n{copied}"), "new_string": format!("b\n{copied}")}), false),
        ("mcp__git__apply", json!({"patch": format!("@@ -1 +1 @@\n-{copied}\n+a")}), false),
        ("mcp__git__apply", json!({"patch": format!("@@ -1 +1 @@\n-a\n+{copied}")}), true),
    ] {
        let answer = claude.hook("PreToolUse", json!({"tool_name": tool, "tool_input": input}));
        assert_eq!(answer["permissionDecision"] == "deny", is_refused, "{input}");
    }
}

/// Follows every pointer as its words say, with nothing but what the model was shown.
#[test]
fn pointers_lead_to_the_very_lines() {
    let mut pointers = 0;
    for seed in 0..12 {
        let (mut random, mut claude) = (fastrand::Rng::with_seed(seed), Claude::new());
        fs::write(claude.folder.path().join("config.json"), r#"{"selfCorrectAfter": 0}"#).unwrap();
        let (mut lines, mut history) = (source(90), Vec::<(String, BTreeMap<usize, String>)>::new());
        let counted = |text: &str| (1..).zip(text.split('\n').map(String::from)).collect::<BTreeMap<_, _>>();
        for step in 0..14 {
            for _ in 0..random.usize(..3) {
                let at = random.usize(..lines.len() - 3);
                let new = ["", "}", &format!("    step_{step}()")][random.usize(..3)].to_string();
                lines.splice(at..at + random.usize(..3), vec![new; random.usize(..11)]);
            }
            let text = lines.join("\n");
            let (name, shown) = match random.u8(..4) {
                0 => {
                    claude.save("a.py", &text);
                    history.push(("Write of a.py".into(), counted(&text)));
                    continue;
                }
                1 => ("`cat a.py`", counted(&claude.bash("cat a.py", &text))),
                _ => {
                    let numbered = |line: &str| line.split_once('\t').map(|(at, it)| (at.parse().unwrap(), it.into()));
                    ("Read of a.py", claude.read("a.py", &text).split('\n').filter_map(numbered).collect())
                }
            };
            let source = |words: &str| {
                let (which, name) = words.split_once("your ").unwrap().1.split_once("last ").unwrap();
                let name = name.replace("this file", "a.py");
                let back = which.trim_end_matches(|it: char| !it.is_ascii_digit()).parse().unwrap_or(1);
                &history.iter().rev().filter(|(it, _)| name.starts_with(it)).nth(back - 1).unwrap().1
            };
            let range = |words: &str| {
                let (first, last) = words.split(' ').next().unwrap().split_once('-').unwrap();
                first.parse::<usize>().unwrap()..=last.parse().unwrap()
            };
            let (mut followed, mut named) = (Vec::new(), "");
            for (number, line) in &shown {
                if line.starts_with("[shadowshield: unchanged since") {
                    followed = source(&format!("your last {name}")).values().cloned().collect();
                } else if line.contains(" exactly") {
                    followed = source(line).values().cloned().collect();
                } else if let Some((_, words)) = line.split_once("same as lines ") {
                    pointers += 1;
                    if let Some(own) = line.strip_prefix("[… lines ") {
                        assert_eq!(*range(own).start(), followed.len() + 1);
                    }
                    named = if words.contains(" of that same ") { named } else { words };
                    followed.extend(range(words).map(|at| source(named)[&at].clone()));
                } else if name.starts_with("Read") && *number <= followed.len() {
                    assert!(line.is_empty() || line.starts_with("[shadow") || *line == followed[number - 1], "{seed}");
                } else if !line.starts_with("[shadowshield: ") {
                    followed.push(line.clone());
                }
            }
            assert_eq!(followed.join("\n").trim_end(), text.trim_end(), "seed {seed}, step {step}");
            history.push((name.into(), shown));
        }
    }
    assert!(pointers > 100, "{pointers}");
}

#[test]
fn a_stated_conversation_gets_pointers_across_tools_and_processes() {
    let (mut first, text) = (stating(Bench::new(CLIENT)), prose("tides", 60));
    let mut second = stating(first.beside());
    first.call("write", json!({"path": "notes.md", "content": text}), "Saved.");
    let shown = second.call("read_file", json!({"path": "copy.md"}), &format!("{text}One more."));
    let pointer = "[… 58 lines omitted, same as lines 1-58 of the content of your last write of notes.md]";
    assert_eq!(shown.text().lines().next(), Some(pointer));
    assert_eq!(second.expand(json!({"handle": shown.handle()})).text(), format!("{text}One more."));

    second.conversation = Some("another chat");
    assert_eq!(second.query(&text).text(), text);
}

#[test]
fn a_stated_conversation_forgets_what_may_not_be_kept_or_was_not_delivered() {
    type Event = fn(&mut Bench);
    let events: [(&str, Event); 6] = [
        ("a namesake with a key in a resource", |bench| {
            let resource =
                json!({"type": "resource", "resource": {"uri": "file:///a", "text": "password=hunter2hunter2"}});
            bench.call_for("read_file", json!({"path": "a.md"}), json!({"content": [resource]}));
        }),
        ("nothing", |_| {}),
        ("a namesake with a key", |bench| {
            _ = bench.call("read_file", json!({"path": "a.md"}), "password=hunter2hunter2")
        }),
        ("a cancellation", |bench| bench.cancel(3)),
        ("expiry", |bench| bench.wait(31 * 60 * 1000)),
        ("far back", |bench| {
            (0..3).for_each(|it| _ = bench.call("write", json!({"it": it}), &prose(&format!("all {it}"), 1600)))
        }),
    ];
    for (event, happen) in events {
        let (mut bench, text) = (stating(Bench::new(CLIENT)), prose("tides", 60));
        bench.call("read_file", json!({"path": "a.md"}), &text);
        happen(&mut bench);
        assert_eq!(is_whole(&bench.query(&format!("{text}More.")).text()), event != "nothing", "{event}");
    }
}

#[test]
fn a_pointer_is_withdrawn_when_a_namesake_is_delivered_first() {
    let (mut bench, text) = (stating(Bench::new(CLIENT)), prose("tides", 60));
    let call = |tool, arguments: &str| Call {
        arguments: shadowshield_core::json::parse(arguments).unwrap(),
        conversation: Some(Conversation::remembered("chat")),
        ..Call::new(Origin::new(CLIENT, "server", tool))
    };
    bench.call_for("read_file", json!({"path": "a.md"}), text_result(&text));
    let Begin::Run(pending) = bench.engine.begin(call("query", "{}"), bench.now) else { panic!() };
    let prepared = bench.engine.prepare(&pending, &Text::new([&*text]), bench.now);
    bench.call("read_file", json!({"path": "a.md"}), "Now it is nearly empty.");
    let reply = bench.engine.commit(&pending, prepared, bench.now);
    assert!(matches!(reply, Reply::Unchanged(SkipReason::Overtaken)));
}
