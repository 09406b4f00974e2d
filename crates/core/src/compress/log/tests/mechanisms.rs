use insta::assert_snapshot;

use super::{lines, passing, rewrite_at, shorten, time};
use crate::compress::Level;

#[test]
fn redraws_leave_their_last_state_and_any_error() {
    let states: String = (0..10).map(|tenth| format!("\x1b[2K\x1b[32mSyncing\x1b[0m {tenth}0%\r")).collect();
    let text = format!(
        "{states}Syncing 100%\rerror: disk is 99% full\r\n\x1b]8;;file:///a\x1b\\a\x1b]8;;\x1b\\ -\x08is done\n"
    );
    assert_eq!(shorten(&text), "Syncing 100%\nerror: disk is 99% full\na is done");
}

#[test]
fn a_broken_escape_takes_no_text() {
    assert!(shorten(&format!("{}\x1b]never closed\n", passing(9))).ends_with("]never closed"));
}

#[test]
fn identical_lines_are_counted() {
    let text = "WARNING: the queue is full, dropping a message\n".repeat(40);
    assert_eq!(shorten(&text), "WARNING: the queue is full, dropping a message\n[… 39 more of the same line]");
}

#[test]
fn a_warning_from_every_test_is_shown_once() {
    let warning = "(node:41) DeprecationWarning: use the new cart\n    at total (/srv/shop/src/cart.js:3:9)";
    let shown = shorten(&lines(20, |at| format!("{warning}\ntest cart::case_{at} ... ok")));
    assert_eq!(shown, warning.replacen('\n', " [… 20 times in all]\n", 1) + "\n[… 20 passed, 19 warnings as before]");
}

#[test]
fn a_warning_under_a_heading_keeps_its_place() {
    let text = lines(5, |at| format!("in part{at}.cfg\nwarning: this option will go in the next version\n"));
    assert_eq!(shorten(&(passing(9) + &text)).matches("warning: this option").count(), 5);
}

#[test]
fn a_rare_value_among_routine_entries_stays() {
    let text = lines(200, |at| format!("{} INFO job {at} ended with code {}", time(at), if at == 90 { 3 } else { 0 }));
    let shown = shorten(&text);
    assert!(shown.contains("job 90 ended with code 3") && shown.lines().count() == 5, "{shown}");
}

#[test]
fn a_counted_group_states_its_ranges() {
    let shown = shorten(&lines(60, |at| format!("{} INFO stored order {} in {} ms", time(at), 700 + at, 10 + at % 9)));
    assert!(shown.contains("in 10 ms [… 60 like this in all: order 700–759, 10–18 ms]\n[… 58 similar"), "{shown}");
}

#[test]
fn a_rare_endpoint_browser_or_status_stays() {
    let text = lines(100, |at| {
        let rare = [("admin/users", 200, "curl"), ("items", 502, "curl"), ("items", 200, "scanner")];
        let (path, status, agent) = rare.get(at % 50).filter(|_| at > 9).unwrap_or(&("items", 200, "curl"));
        format!(
            "10.0.0.1 - - [01/Mar/2026:10:00:00 +0000] \"GET /api/v1/{path} HTTP/1.1\" {status} {at} \"-\" \"{agent}\""
        )
    });
    let shown = shorten(&text);
    assert!([" 502 ", "/admin", "scanner"].iter().all(|rare| shown.contains(rare)), "{shown}");
    assert!(shown.lines().count() < 12, "{shown}");
}

#[test]
fn entries_without_a_routine_level_all_stay() {
    for header in [
        "Mar  1 10:00:00 host sshd[41]:",
        "1:M 01 Mar 2026 10:00:00.001 *",
        "[10:00:00 FTL]",
        "10:00:00 FEHLER [info]",
        "10:00:00 警告 INFO",
        "10:00:00 INFO [ALERT]",
        "10:00:00 [fehler] GET /a 200",
        "10:00:00 E GET /a 200",
    ] {
        let shown = shorten(&(passing(30) + &lines(50, |at| format!("{header} accepted client {}", 1000 + at))));
        assert!((1000..1050).all(|client| shown.contains(&client.to_string())), "{shown}");
    }
}

#[test]
fn every_failing_code_stays_however_common() {
    for (label, good, bad) in
        [("exit_code=", 0, 137), ("status ", 200, 503), ("Rückgabe ", 0, 2), ("→ ", 204, 404), ("gesund=", 1, 0)]
    {
        let code = |at: usize| if at.is_multiple_of(2) { good } else { bad };
        let text = lines(80, |at| format!("{} INFO job {} ended, {label}{}", time(at), 4100 + at, code(at)));
        let shown = shorten(&text);
        assert!((4101..4180).step_by(2).all(|job| shown.contains(&format!(" {job}"))), "{shown}");
    }
}

#[test]
fn entries_with_a_routine_level_are_counted() {
    for header in [
        "[Sun Mar 01 10:00:00 2026] [info]",
        "260301 100000 148 INFO store.Node:",
        "I0301 10:00:00.000001       1 main.go:7]",
        "03-01 10:00:00.001  1702  2395 D Window:",
        "time=\"2026-03-01T10:00:00Z\" level=info",
        "INFO:root:",
    ] {
        let shown = shorten(&lines(50, |at| format!("{header} accepted client {}", 1000 + at)));
        assert!(shown.contains("[… 48 similar entries]"), "{shown}");
    }
}

#[test]
fn repeated_errors_keep_every_time_and_id() {
    let text = lines(6, |at| format!("{} ERROR could not reach the payment service for order {}", time(at), 70 + at));
    assert_snapshot!(shorten(&text), @r#"2026-03-01 10:00:00.000 ERROR could not reach the payment service for order 70 [… 5 more times] with "10:00:00.000 order 70" as: 10:00:01.000 order 71; 10:00:02.000 order 72; 10:00:03.000 order 73; 10:00:04.000 order 74; 10:00:05.000 order 75"#);
}

#[test]
fn a_series_of_measurements_stays() {
    let shown = shorten(&lines(30, |at| format!("{} INFO epoch {at} loss 0.{}", time(at), 900 - at)));
    assert_eq!(shown.matches(" loss ").count(), 30);
}

#[test]
fn a_repeated_trace_keeps_its_first_own_frame() {
    let frames = lines(6, |at| format!("    at step{at} (/srv/shop/src/checkout/steps.js:{at}:9)"));
    let shown = shorten(&format!("TypeError: no cart\n{frames}TypeError: no user\n{frames}"));
    assert!(shown.ends_with("no user\n    at step0 (/srv/shop/src/checkout/steps.js:0:9)\n    [… 5 frames as before]"));
    assert!(shown.contains(&frames));
}

#[test]
fn a_test_that_never_reports_stays() {
    let done = lines(9, |at| format!("=== RUN   TestCase{at}\n--- PASS: TestCase{at} (0.00s)"));
    assert_eq!(shorten(&format!("=== RUN   TestHangs\n{done}")), "=== RUN   TestHangs\n[… 9 passed]");
}

#[test]
fn the_rare_step_and_the_step_before_an_error_stay() {
    let steps = lines(20, |at| format!("   Compiling part{at} v1.0.{at}"));
    assert_snapshot!(shorten(&format!("{steps}     Waiting for the lock\n{steps}error: linker not found\n")), @r"
       Compiling part0 v1.0.0
    [… 18 progress lines]
       Compiling part19 v1.0.19
         Waiting for the lock
    [… 19 progress lines]
       Compiling part19 v1.0.19
    error: linker not found
    ");
}

#[test]
fn a_short_build_keeps_its_steps() {
    let steps = lines(12, |at| format!("   Compiling part{at} v1.0.{at}"));
    assert_eq!(rewrite_at(Level::Balanced, &steps), None);
    assert!(rewrite_at(Level::Aggressive, &steps).unwrap().text.starts_with("[… 11 progress lines]"));
}

#[test]
fn diffs_tables_and_failure_output_inside_a_log_stay_exact() {
    let lookalikes = lines(30, |at| format!("    Compiling part{at} v1.0.0"));
    for block in [
        format!("@@ -1,31 +1,31 @@\n{lookalikes}-old\n+new\n"),
        format!("---+---\n{}", lines(16, |at| format!("{} | INFO | row {at}", time(at)))),
        format!("=== FAILURES ===\n a  | b\n----+---\n{}", lines(9, |at| format!("  {at} |       1"))),
        format!("=== FAILURES ===\n{lookalikes}{}", passing(3)),
    ] {
        assert!(shorten(&format!("{}{block}end\n", passing(30))).contains(&block), "{block}");
    }
}

#[test]
fn a_shell_trace_keeps_every_command() {
    let trace = format!("+ . env.sh\n{}++ rm -rf /var/data/\n+ make\n", lines(20, |at| format!("++ dirname part{at}")));
    assert!(shorten(&format!("{trace}{}", passing(30))).starts_with(&trace));
}

#[test]
fn interleaved_jobs_are_read_apart_and_shown_in_order() {
    let text = lines(8, |at| format!("api-1  | test cart::case_{at} ... ok\nweb-1  |   ✓ renders page {at}"));
    let shown = shorten(&format!("{text}api-1  | test result: ok. 8 passed\nweb-1  |   8 passing\n"));
    assert_eq!(shown, "[… 16 passed, from several sources]\napi-1  | test result: ok. 8 passed\nweb-1  |   8 passing");
}

#[test]
fn maven_keeps_its_failures_and_dependency_trees() {
    let downloads = lines(30, |at| format!("[INFO] Downloading from central: https://registry.example/lib{at}.pom"));
    let tree = lines(5, |at| format!("[INFO] +- junit:junit:jar:4.{at}:test"));
    let classes = lines(8, |at| {
        let result = "Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.01 s";
        format!("[INFO] Running shop.Case{at}Test\n[INFO] {result} -- in shop.Case{at}Test")
    });
    let end = "[ERROR]   CartTest.total:12 expected: <8> but was: <6>\n[INFO] BUILD FAILURE";
    let shown = shorten(&format!("{downloads}{tree}{classes}{end}\n"));
    assert!(shown.ends_with(&format!("[… 29 progress lines]\n{tree}[… 8 test files passed]\n{end}")), "{shown}");
}

#[test]
fn gradle_keeps_its_failed_task() {
    let tasks = lines(6, |at| format!("> Task :part{at}:compileJava UP-TO-DATE"));
    let tests = lines(6, |at| format!("CartTest > case{at}() PASSED\n"));
    let end = "CartTest > total() FAILED\n    AssertionFailedError at CartTest.java:12\n> Task :test FAILED";
    assert!(shorten(&format!("{tasks}{tests}{end}\n")).ends_with(&format!("6 passed]\n\n{end}")));
}

#[test]
fn aggressive_also_counts_skipped_tests() {
    let text = passing(5) + &lines(5, |at| format!("tests/test_cart.py::test_slow_{at} SKIPPED (slow)"));
    assert!(shorten(&text).contains("\" SKIPPED (slow)\"]\n test_slow_0\n test_slow_1\n"));
    assert_eq!(rewrite_at(Level::Aggressive, &text).unwrap().text, "[… 5 passed, 5 skipped]");
}

#[test]
fn a_project_that_is_installed_keeps_its_frames() {
    let python = |folder: &str| {
        let frames = lines(7, |at| format!("  File \"{folder}/part.py\", line {at}, in run\n    step_{at}(plan)"));
        shorten(&format!("{}Traceback (most recent call last):\n{frames}TypeError: no plan\n", passing(9)))
    };
    for folder in ["/v/lib/python3.12/site-packages/garden", "/srv/lib/python/garden"] {
        assert_eq!(python(folder).matches("(plan)").count(), 7);
    }
    for folder in ["/v/lib/python3.12/site-packages/pluggy", "/usr/lib/python3.12/asyncio"] {
        assert!(python(folder).contains("[… 4 library frames]"));
    }
    let installed = lines(7, |at| format!("    at step{at} (/usr/lib/node_modules/garden/part.js:{at}:1)"));
    assert!(shorten(&format!("{}TypeError: no plan\n{installed}", passing(9))).contains(installed.trim_end()));
}

#[test]
fn a_long_folder_in_many_frames_is_stated_once() {
    let frames = lines(9, |at| format!("    at step{at} (/home/dev/projects/the-shop/src/part{at}.js:3:9)"));
    let rewrite = rewrite_at(Level::Balanced, &format!("TypeError: no cart\n{frames}")).unwrap();
    assert!(rewrite.text.ends_with("    at step8 (…/part8.js:3:9)"));
    assert_eq!(rewrite.notes, ["…/ is /home/dev/projects/the-shop/src/"]);
}

#[test]
fn a_pytest_file_that_fails_on_its_second_line_is_not_counted() {
    let files = lines(9, |at| format!("tests/test_part{at}.py ........................ [ 10%]"));
    let failing = "tests/test_cart.py ........................ [ 90%]\n...F..                       [100%]";
    assert_eq!(shorten(&format!("{files}{failing}\n")), format!("[… 9 test files passed]\n{failing}"));
}

#[test]
fn failures_with_one_cause_are_named_under_the_first() {
    let cause = "could not sign the commit, since no key is set up";
    let failure = |at: usize| {
        let message = if at == 2 { "total = 8, want 6" } else { cause };
        format!("--- FAIL: TestCase{at} (0.00s)\n    cart_test.go:{at}0: {message}")
    };
    assert_snapshot!(shorten(&lines(6, failure)), @r"
    --- FAIL: TestCase0 (0.00s)
        cart_test.go:00: could not sign the commit, since no key is set up
    [… 4 more failed like that, each shown only where it differs:]
    --- FAIL: TestCase1 (0.00s)
        cart_test.go:10
    --- FAIL: TestCase3 (0.00s)
        cart_test.go:30
    --- FAIL: TestCase4 (0.00s)
        cart_test.go:40
    --- FAIL: TestCase5 (0.00s)
        cart_test.go:50

    --- FAIL: TestCase2 (0.00s)
        cart_test.go:20: total = 8, want 6
    ");
}

#[test]
fn go_packages_are_counted_by_result() {
    let ok = lines(4, |at| format!("ok  \texample.test/shop/part{at}\t{}.5s", at * 4));
    let others = "?   \texample.test/shop/cmd\t[no test files]\nFAIL\texample.test/shop/cart\t0.1s\n";
    assert_snapshot!(shorten(&format!("{ok}{others}")).replace('\t', " "), @r"
    [… 4 packages ok, in example.test/shop, among them:] part3 (12.5s)
    [… 1 package with no test files:] example.test/shop/cmd
    FAIL example.test/shop/cart 0.1s
    ");
}

#[test]
fn ruff_keeps_the_lines_that_it_marks() {
    let finding = |at: usize| {
        format!(
            "F841 `x` is unused\n --> a.py:{at}:1\n  |\n1 | import os\n2 | x = {at}\n  | ^\n3 | pass\n  |\nhelp: Remove it\n"
        )
    };
    assert!(
        shorten(&lines(4, finding)).ends_with("F841 `x` is unused\n --> a.py:3:1\n2 | x = 3\n  | ^\nhelp: Remove it")
    );
}

#[test]
fn go_packages_keep_their_coverage() {
    let ok = lines(4, |at| format!("ok  \texample.test/shop/p{at}\t0.5s\tcoverage: {at}0.0% of statements"));
    let cached = "ok  \texample.test/shop\t(cached)\n".to_owned()
        + &lines(4, |at| format!("ok  \texample.test/shop/p{at}\t(cached)"));
    assert_eq!(shorten(&cached), "[… 5 packages ok (cached), in example.test/shop]");
    assert!(shorten(&ok).ends_with("shop:] p0 (00.0%) p1 (10.0%) p2 (20.0%) p3 (30.0%)"));
}

#[test]
fn a_few_states_are_each_counted() {
    let shown = shorten(&lines(60, |at| format!("{} INFO closed port {}", time(at), [22, 80, 443][at % 3])));
    assert!(shown.contains("in all: port 22 ×20 or 80 ×20 or 443 ×20]"), "{shown}");
}

#[test]
fn a_line_that_only_looks_like_success_stays() {
    let tasks = lines(30, |at| format!("> Task :part{at}:compileJava UP-TO-DATE"));
    let calls = lines(30, |at| format!("cc -O2 -c -o part{at}.o part{at}.c"));
    let tests = lines(30, |at| format!("--- PASS: TestCase{at} (0.01s)"));
    let ticks = lines(30, |at| format!("  ✓ cart > case {at} 2ms")) + "30 passed\n";
    let tap = lines(30, |at| format!("ok {at} - case {at}")) + "1..30\n";
    let downloads = lines(30, |at| format!("Downloading https://files.test/part{at}.whl (3 kB)"));
    let titled = lines(30, |at| format!("  ✓ cart {} (1.2s)", ["adds", "sums", "empties"][at % 3])) + "30 passed\n";
    let crates = lines(30, |at| format!("   Compiling part{at} v1.0.0"));
    let unpacked = lines(30, |at| format!("Unpacking lib{at} (1.{at}) ..."));
    let satisfied = lines(30, |at| format!("Requirement already satisfied: p{at} in /srv/venv/lib (from b) (1.0)"));
    let fetched = lines(30, |at| format!("npm http fetch GET 200 https://files.test/p{at} 40ms (cache miss)"));
    let result = "Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s";
    let classes = lines(30, |at| format!("[INFO] {result} -- in a.Case{at}Test"));
    for (routine, odd) in [
        (&tasks, "> Task :app:test NO-SOURCE"),
        (&tasks, "> Task :app:test SKIPPED"),
        (&calls, "cc -O0 -DUNSAFE -c -o auth.o auth.c"),
        (&tests, "--- PASS: TestLogin (95.20s)"),
        (&tests, "ok 200 https://shop.test/health"),
        (&tests, "PASSED alice"),
        (&ticks, "  ✓ cart > adds 2ms (retry x2)"),
        (&tap, "ok 7 - adds # second try"),
        (&downloads, "Downloading https://mirror.test/a.whl (3 kB)"),
        (&downloads, "Downloading https://files.test/a.tar.gz (2.1 GB)"),
        (&tests, "--- PASS: TestLogin (9.00s)"),
        (&ticks, "  ✓ cart > case 9 with 3 warnings 2ms"),
        (&titled, "  ✓ cart adds (retry #1) (1.2s)"),
        (&titled, "  ✓ skipped: no database (1.2s)"),
        (&tap, "ok 10 - no database"),
        (&crates, "   Compiling own v0.1.0 (/home/dev/own)"),
        (&unpacked, "Unpacking lib (1.15) over (3.0) ..."),
        (&satisfied, "Requirement already satisfied: a in /home/dev/.local/lib (from b) (1.0)"),
        (&fetched, "npm http fetch GET 200 https://files.test/a 61000ms (cache miss)"),
        (&classes, "[INFO] Tests run: 0, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in a.NoTest"),
    ] {
        let shown = shorten(&format!("{routine}{odd}\n{odd}\n{routine}"));
        assert!(shown.matches(odd).count() == 2 && shown.lines().count() < 9, "{shown}");
    }
}

#[test]
fn the_tail_of_a_pytest_run_is_read_as_its_failures() {
    let frames = lines(5, |at| format!("/usr/lib/python3.12/json/part{at}.py:34: in decode\n    return step(text)"));
    let failure = |at| {
        format!("___ test_{at} ___\ntests/test_a.py:9: in load\n    loads(text)\n{frames}E   ValueError: no value")
    };
    let shown = shorten(&format!("{}=== short test summary info ===\n4 failed in 1s\n", lines(4, failure)));
    assert!(shown.contains("    loads(text)\n") && shown.contains("[… 3 library frames]"), "{shown}");
    assert!(shown.contains("[… 3 more failed in the same way:]\n___ test_1 ___\n___ test_2 ___\n"), "{shown}");
}

#[test]
fn a_quoted_path_stays_whole() {
    let paths = lines(9, |at| format!("warning: unused /home/dev/projects/the-shop/src/part{at}.js"));
    let source = "  4 | load('a', /home/dev/projects/the-shop/src/a.js)";
    let shown = shorten(&format!("{paths}{source}\n"));
    assert!(shown.ends_with(&format!("unused …/part8.js\n{source}")), "{shown}");
}

#[test]
fn a_failing_status_stays_among_many_others() {
    const STATUSES: [usize; 10] = [200, 201, 202, 204, 206, 301, 302, 304, 404, 502];
    let shown = shorten(&lines(200, |at| format!("{} INFO upstream {at} answered {}", time(at), STATUSES[at % 10])));
    assert_eq!((shown.matches("answered 404").count(), shown.matches("answered 502").count()), (20, 20));
    assert!(shown.matches("answered 302").count() < 3, "{shown}");
}

#[test]
fn a_program_built_in_the_store_keeps_its_frames() {
    let stored = lines(6, |at| format!("shop.Step{at}()\n\t/root/go/pkg/mod/example.test/shop@v1/step.go:{at} +0x1d"));
    let trace = format!("{}panic: no cart\n{stored}", passing(9));
    assert_eq!(shorten(&trace).matches("shop.Step").count(), 6);
    assert!(shorten(&format!("{trace}main.main()\n\t/src/main.go:9 +0x1d\n")).contains("[… 4 library frames]"));
}

#[test]
fn what_passing_tests_print_is_no_trouble() {
    let run = "bun test v1.3.5\nerror: the queue is full\n 9 pass\n";
    assert!(!crate::compress::ends_in_trouble(&format!("{run} 0 fail\n")));
    for output in [
        run.into(),
        format!("{run} 1 fail\n"),
        format!("{run} 0 fail\nerror: lint found 2 problems\n"),
        format!("error: lint found 2 problems\n{run} 0 fail\n"),
    ] {
        assert!(crate::compress::ends_in_trouble(&output), "{output}");
    }
}

#[test]
fn a_failure_is_trouble_however_much_follows() {
    let table = lines(30, |at| format!("src/part{at}.py  10  0  100%"));
    for failure in [
        "FAILED tests/test_a.py::test_total - assert 1 == 2",
        "\x1b[31mFAILED\x1b[0m tests/test_a.py::test_total",
        "=== 1 failed, 9 passed in 1s ===",
        "Tests:       1 failed, 9 passed, 10 total",
        "  2 failing",
        "--- FAIL: TestTotal (0.00s)",
        "not ok 3 - total",
        "error[E0308]: mismatched types",
        "make: *** [all] Error 2",
    ] {
        assert!(crate::compress::ends_in_trouble(&format!("{failure}\n{table}")), "{failure}");
    }
    for harmless in [
        "warning: unused error type",
        "+ return starts(text, \"fatal: path\")",
        "# fail 0",
        "9 passed, 0 failed",
        "test a_failed_login ... ok",
    ] {
        assert!(!crate::compress::ends_in_trouble(&format!("{harmless}\n{table}")), "{harmless}");
    }
}

#[test]
fn a_failure_is_whole_if_it_lacks_lines_or_its_difference_has_no_clear_place() {
    let usual = "      primary:\n        enabled: true\n      replica:\n        enabled: true\n      total: 0\n";
    for odd in [
        usual.replace("      total: 0\n", ""),
        usual.replacen("true", "false", 1),
        usual.replace("total: 0", "region: eu"),
    ] {
        let body = |at: usize| if at == 3 { &odd } else { usual };
        let failure = |at: usize| {
            format!(
                "--- FAIL: TestCase{at}\n    a_test.go:9: the deployment differs:\n{}    b_test.go:{at}: end",
                body(at)
            )
        };
        let shown = shorten(&(passing(30) + &lines(7, failure)));
        assert!(shown.contains("[… 5 more failed like that") && shown.ends_with(&failure(3)), "{shown}");
    }
}

#[test]
fn a_test_that_is_shown_to_start_keeps_its_result() {
    let done = lines(9, |at| format!("=== RUN   TestCase{at}\n--- PASS: TestCase{at} (0.00s)"));
    let logged = "=== CONT  TestMock\n    a_test.go:9: fell back to a mock\n--- PASS: TestMock (0.00s)\n";
    assert_eq!(shorten(&format!("{logged}{done}")), format!("{logged}[… 9 passed]"));
}

#[test]
fn the_next_key_is_no_unit() {
    let code = |at: usize| if at % 5 == 1 { 14 } else { 0 };
    let shown = shorten(&lines(80, |at| format!("{} INFO call={at} code={} ms={}", time(at), code(at), 3 + at % 9)));
    assert!(shown.contains("ms 3–11]") && !shown.contains("14 ms]") && !shown.contains("–14"), "{shown}");
}

#[test]
fn a_workspace_package_keeps_its_frames() {
    let express = lines(6, |at| format!("    at step{at} (/app/node_modules/express/lib/part.js:{at}:1)"));
    let own = "    at charge (/app/node_modules/acme-billing/index.js:1:2)\n";
    let shown = shorten(&format!("TypeError: no cart\n{express}{own}{express}    at main (/app/main.js:1:2)\n"));
    assert!(shown.contains(own) && shown.contains("library frames]"), "{shown}");
}

#[test]
fn the_test_after_an_opening_plan_is_counted() {
    let tests = lines(30, |at| format!("ok {} - case {at}", at + 1));
    assert_eq!(shorten(&format!("1..30\n{tests}")), "1..30\n[… 30 passed]");
}

#[test]
fn pyright_findings_are_grouped_under_their_file() {
    let file = "/srv/shop/checkout/cart.py";
    let findings = lines(5, |at| format!("  {file}:{at}:9 - error: Type of \"part{at}\" is unknown\n    It is a list"));
    let shown = shorten(&format!("{file}\n{findings}5 errors, 0 warnings, 0 informations\n"));
    assert!(
        shown.starts_with(&format!("{file}\n0:9 error: Type of \"part0\" is unknown\n    It is a list\n1:9 ")),
        "{shown}"
    );
    assert!(shorten(&format!("Checking shop/api\n{findings}")).starts_with("Checking shop/api\n"));
}

#[test]
fn a_job_and_its_own_output_share_a_heading() {
    let job = |name: &str| lines(6, |at| format!("[CI/{name}] ⭐ Run step {at}\n[CI/{name}]   | {name} {at} done"));
    let shown = shorten(
        &(job("lint-and-format") + &job("unit-tests") + &passing(20).replace("tests/", "[CI/unit-tests]   | tests/")),
    );
    assert!(shown.starts_with("==> [CI/lint-and-format] <==\n⭐ Run step 0\n| lint-and-format 0 done\n⭐"), "{shown}");
    assert_eq!(shown.matches("==>").count(), 2);
}

#[test]
fn lines_of_parallel_jobs_keep_their_order() {
    let text = lines(12, |at| format!("[{}] copied a part of the catalogue to store-{at}", ["api", "web"][at % 2]));
    let shown = shorten(&(text.clone() + &passing(9).replace("tests/", "[api] tests/")));
    assert!(shown.starts_with(&text), "{shown}");
}

#[test]
fn source_round_a_logged_error_goes_only_if_all_tests_pass() {
    const BUN: &str = "7 | const cart = [];\n8 | throw new Error('empty');\n    ^\nerror: empty\n";
    const JEST: &str =
        "  console.error\n       9 | start();\n    > 10 | warn(cart);\n         | ^\n      11 | end();\n";
    const ROWS: &str = "1 | Ada\n2 | Bo\n";
    let run = |verdict: &str| shorten(&format!("{}{BUN}{JEST}\n{ROWS}{verdict}\n{BUN}", passing(30)));
    let trimmed =
        "8 | throw new Error('empty');\n    ^\nerror: empty\n  console.error\n    > 10 | warn(cart);\n         | ^\n";
    for verdict in [" 30 pass\n 0 fail", "Tests:       30 passed, 30 total"] {
        let shown = run(verdict);
        assert!(shown.ends_with(&format!("passed]\n{trimmed}\n{ROWS}{verdict}\n{}", BUN.trim_end())), "{shown}");
    }
    for verdict in [" 30 pass\n 1 fail", "Tests:       1 failed, 30 passed, 31 total", "Killed"] {
        assert!(run(verdict).contains(&format!("{BUN}{JEST}")), "{verdict}");
    }
}
