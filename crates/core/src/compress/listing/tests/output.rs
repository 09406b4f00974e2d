//! What a program's lines share or repeat.

use fastrand::Rng;

use crate::compress::listing::decoder::decode_output;
use crate::compress::{Level, Options, Source, compress, work};
use crate::shell::Command;

fn shown_for(command: &str, text: &str) -> Option<String> {
    let source = Source::Command(&Command::parse(command));
    Some(compress(text, &Options { source, level: Level::Lossless, ..Options::default() })?.text)
}

fn shown(text: &str) -> Option<String> {
    shown_for("./sync | grep -v debug", text)
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

const CAUSE: &str =
    "cannot sign the commit: turn signing off, or register a plugin that can reach the agent of this user";

#[test]
fn each_form() {
    let pruned = lines(5, |at| format!("Removing worktrees/fix-{at}: the file points to no place at all"));
    assert!(shown(&pruned).unwrap().starts_with(
        "[… the next 5 lines each start with \"Removing worktrees/\" and end with \" the file points to no place at all\"]\n fix-0:\n"
    ));
    let results = lines(4, |at| format!("=== RUN   TestTotal{at}\n--- FAIL: TestTotal{at} (0.{at}0s)"));
    assert!(shown(&results).unwrap().starts_with(
        "[… each of the next 4 results had its \"=== RUN\" line]\n--- FAIL: TestTotal0 (0.00s)\n--- FAIL: TestTotal1"
    ));
    assert!(shown(&lines(30, |at| format!("  fix{at}x"))).unwrap().starts_with("  [… 30 lines, joined:] fix0x fix1x "));
    let formatted = lines(20, |at| format!("src/a{at}.ts {at}ms (left as it was)"));
    assert!(shown(&formatted).unwrap().contains("end with \" (left as it was)\"]\n src/a0.ts 0ms\n"));
    let failures = lines(2, |at| format!("--- FAIL: Test{at}\n    cart_test.go:1{at}: {CAUSE}"));
    assert!(
        shown(&failures)
            .unwrap()
            .ends_with("cart_test.go:11: cannot sign the commit: turn signing off, [… as above]\n")
    );
}

#[test]
fn any_mix_decodes_to_the_original() {
    const LINES: [fn(&str) -> String; 11] = [
        |name| format!("ok  \texample.test/shop/internal/{name}\t(cached)"),
        |name| format!("[web:test] ?   \texample.test/shop/é☃/{name}\t[no test files]"),
        |name| format!("tests/test_cart.py::TestTotal::{name} = 1"),
        |name| format!("probe.16: probe \"all\"  {name}   lang=SQL   entities=1"),
        |name| format!("{name} was up to date, so nothing was copied"),
        |name| format!("=== RUN   {name}\n--- PASS: {name} (0.00s)"),
        |name| format!("=== RUN   {name}\n--- PASS: {name}2 (0.00s)"),
        |name| format!("error in {name}: {CAUSE}"),
        |name| format!("error: {CAUSE} for {name}, whose key is held by another process on this very machine"),
        |name| name.to_owned(),
        |_| String::new(),
    ];
    let mut random = Rng::with_seed(22);
    let mut marks = [("each start", 0), ("end with", 0), ("results had", 0), ("joined", 0), ("as above", 0)];
    for _ in 0..500 {
        let mut text = "Starting\n".to_owned();
        for _ in 0..random.usize(1..5) {
            let line = random.choice(LINES).unwrap();
            text.extend((0..random.usize(..40)).map(|_| line(&format!("part{}x", random.u8(..9))) + "\n"));
        }
        text += "Done\n";
        let Some(shown) = shown(&text) else { continue };
        assert_eq!(decode_output(&shown), text.lines().collect::<Vec<_>>(), "{shown}");
        marks.iter_mut().for_each(|(mark, count)| *count += usize::from(shown.contains(*mark)));
    }
    assert!(marks.iter().all(|(_, count)| *count > 20), "{marks:?}");
}

#[test]
fn quoted_source_and_diffs_stay_exact() {
    let call = "the_total_of(cart, its_tax, its_discount, the_currency, its_rounding, a_locale, the_date, today)";
    for line in [
        "    let total_before_any_tax_# = CALL",
        "\treturn the sum of # or CALL",
        "    self.assert_that the value is not CALL;",
        "    // Keeps the total for # in step with CALL",
        "  > 1# |   expect the value to be CALL",
        "  + the total of # is not CALL",
        "import the_shared_helpers_# from CALL",
    ] {
        let text =
            format!("Reviewing\n{}", lines(12, |at| line.replace('#', &(at / 2).to_string()).replace("CALL", call)));
        assert_eq!(shown_for("./review", &text), None, "{text}");
    }
    let prose = lines(9, |_| format!(" {CAUSE}"));
    for text in
        [format!("Changes\n@@ -1,9 +1,9 @@\n{prose}"), format!("Notes\n```\n{prose}```\n"), format!("# Notes\n{prose}")]
    {
        assert_eq!(shown_for("./review", &text), None, "{text}");
    }
}

#[test]
fn a_files_lines_keep_their_words() {
    let text =
        lines(30, |at| format!("The shop never charges twice for order {at}")) + &lines(30, |at| format!("a{at}x"));
    assert!(shown(&text).is_some_and(|shown| shown.contains("each start") && shown.contains("joined")));
    for command in ["cat a.txt", "grep . a.txt", "cat a.txt | grep .", "git diff | grep .", "gh pr view 7"] {
        assert_eq!(shown_for(command, &text), None, "{command}");
    }
    assert_eq!(compress(&text, &Options::default()), None);
}

#[test]
fn failures_addresses_and_times_stay_whole() {
    let whole = |line: fn(usize) -> String, part: &str| {
        let shown = shown(&lines(20, line)).unwrap();
        assert_eq!(shown.matches(part).count(), 20, "{shown}");
    };
    whole(|at| format!("nightly export of the shop: ERROR in part {at} has failed"), "ERROR in part");
    assert_eq!(shown(&lines(20, |at| format!("{at} of the export has failed with an error"))), None);
    whole(|at| format!("nightly export of the shop: https://shop.example/runs/7/job/{at}"), " https://shop.example/");
    whole(|at| format!("nightly export of the shop at 10:30:{at:02}"), " 10:30:");
}

#[test]
fn work_is_linear() {
    for line in [format!("note: {CAUSE}\n"), "=== RUN   A\n--- PASS: A (0s)\n".into(), "a: b: c: d: e: ".into()] {
        work::assert_linear(&line, |size| _ = shown(&line.repeat(size)));
    }
    work::assert_linear("shared", |size| _ = shown(&lines(size, |at| format!("copied the part {at} to the store"))));
}
