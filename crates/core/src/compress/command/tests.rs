use fastrand::Rng;

use crate::compress::listing::decoder::decode_output;
use crate::compress::{Kind, Options, Rewrite, Source, compress};
use crate::shell::Command;

fn rewrite(command: &str, output: &str) -> Option<Rewrite> {
    compress(output, &Options { source: Source::Command(&Command::parse(command)), ..Options::default() })
}

fn shown(command: &str, output: &str) -> String {
    rewrite(command, output).map_or(output.into(), |rewrite| rewrite.text)
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

fn test_run() -> String {
    let passing = lines(30, |at| format!("a.py::test_{at} PASSED"));
    format!("=== test session starts ===\n{passing}=== 30 passed in 1s ===\n")
}

fn entries() -> String {
    lines(30, |at| format!("2026-03-01 10:00:{at:02} INFO refund issued order={}", 7000 + at))
}

fn matches() -> String {
    lines(8, |at| format!("src/checkout/cart.rs:{at}:    total({at});"))
}

fn records() -> String {
    let records = lines(12, |at| format!("  {{\n    \"id\": {at},\n    \"status\": \"paid\"\n  }},"));
    format!("[\n{}\n]\n", records.trim_end().trim_end_matches(','))
}

#[test]
fn what_was_searched_for_loses_no_line() {
    for command in [
        "grep refund app.log",
        "docker logs api | rg refund | tail -40",
        "make; grep refund a.log",
        "./a | awk /r/",
        "grep refund a.log | ./pretty",
        "aws logs tail api --filter-pattern refund",
        "echo \"$(grep refund a.log)\"; make",
        "bash -x refund.sh",
        "bash -xc ./refund.sh",
        "make -n refund",
        "npm run logs -- --grep refund",
        "journalctl ORDER_TYPE=refund",
        "adb logcat -d -e refund",
        "log show --predicate 'eventMessage contains \"refund\"' | tail -40",
        "kafka-console-consumer --topic audit",
        "python3 orders.py refund",
        "for i in 1 2; do ./status.sh $i; done",
    ] {
        assert_eq!(shown(command, &entries()), entries(), "{command}");
    }
    assert!(decode_output(&shown("pytest -v | grep PASSED", &test_run())).iter().eq(test_run().lines()));
    for source in [Source::Search, Source::Lookup] {
        assert_eq!(compress(&entries(), &Options { source, ..Options::default() }), None);
    }
    let beside_tests = shown("pytest -k refund", &(test_run() + &entries()));
    assert!(beside_tests.contains("[… 30 passed]") && beside_tests.matches("refund issued").count() == 30);
    for command in [
        "docker logs api | tail -40",
        "kubectl logs -l app=api --since=1h",
        "journalctl -u api -n 200 --no-pager",
        "npm run dev",
        "./server",
    ] {
        assert!(shown(command, &entries()).contains("[… 28 similar entries]"), "{command}");
    }
}

#[test]
fn json_is_shortened_only_from_a_query() {
    for command in [
        "curl -s localhost/orders",
        "gh api orders | jq .",
        "make && kubectl get orders -o json",
        "shop orders --format=json",
    ] {
        assert_eq!(rewrite(command, &records()).map(|rewrite| rewrite.kind), Some(Kind::Json), "{command}");
    }
    for command in ["cat a.json", "./export.sh", "git show HEAD:a.json", "curl https://a.test/package.json"] {
        assert_eq!(rewrite(command, &records()), None, "{command}");
    }
    let mixed = rewrite("curl -i localhost/orders", &format!("HTTP/1.1 200 OK\n\n{}", records())).unwrap();
    assert!(mixed.text.starts_with("HTTP/1.1 200 OK\n\n") && mixed.text.len() < records().len() / 2);
}

#[test]
fn each_stretch_is_shortened_by_what_printed_it() {
    let diff = format!("diff --git a/a b/a\n@@ -1,8 +1,8 @@\n{}", lines(8, |at| format!(" a.py::test_{at} PASSED")));
    let source = "def total(cart):\n    return 0\n";
    for (command, exact, output) in [
        ("cat old.log; echo ---; pytest -v", &*test_run(), format!("{0}---\n{0}", test_run())),
        ("pytest -v | tail -40 && head -32 old.log", &test_run(), test_run().repeat(2)),
        ("cat cart.py && pytest -v", source, format!("{source}{}", test_run())),
        ("pytest -v; cat cart.py", source, format!("{}{source}", test_run())),
        ("git diff; pytest -v", &diff, format!("{diff}{}", test_run())),
        ("grep refund a.log; pytest -v", &entries(), entries() + &test_run()),
    ] {
        let rewrite = rewrite(command, &output).unwrap_or_else(|| panic!("{command}"));
        assert!(rewrite.text.contains(exact) && rewrite.text.contains("[… 30 passed]"), "{command}\n{}", rewrite.text);
        assert!(rewrite.kind == Kind::Log && !rewrite.notes.concat().contains("nothing left out"));
    }
}

#[test]
fn a_file_stays_exact_whatever_it_holds_and_wherever_it_stands() {
    let contents = [test_run(), entries(), matches(), records(), "---\n".to_owned() + &test_run()];
    let others = [
        ("pytest -v", test_run()),
        ("grep -rn total", matches()),
        ("curl localhost", records()),
        ("make", String::new()),
    ];
    let mut random = Rng::with_seed(31);
    let mut shortened = 0;
    for _ in 0..300 {
        let file = random.choice(&contents).unwrap();
        let printer =
            random.choice(["cat saved", "head -n 99 a.out", "git show HEAD:a", "sed -n 1,60p a.txt"]).unwrap();
        let mut parts = vec![(printer, file.clone()), ("echo ---", "---\n".to_owned())];
        parts.extend((0..random.usize(1..3)).map(|_| random.choice(&others).unwrap().clone()));
        random.shuffle(&mut parts);
        let (commands, outputs): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let Some(rewrite) = rewrite(&commands.join("; "), &outputs.concat()) else { continue };
        assert!(rewrite.text.contains(file), "{commands:?}\n{}", rewrite.text);
        shortened += 1;
    }
    assert!(shortened > 60, "{shortened}");
}

#[test]
fn later_lines_do_not_pass_for_a_regrouped_files() {
    let later = "7:fn main() {}\n";
    let adjoining = shown("grep -rn total; grep -n main a.rs", &(matches() + later));
    assert!(
        adjoining.ends_with("6:    total(6);\n\nsrc/checkout/cart.rs:7:    total(7);\n7:fn main() {}"),
        "{adjoining}"
    );
    let apart = shown("grep -rn total; echo --; grep -n main a.rs", &format!("{}--\n{later}", matches()));
    assert!(apart.ends_with("(end of lines in that file)\n--\n7:fn main() {}\n"), "{apart}");
    assert!(
        shown("cat a.py; grep -rn total", &format!("import os\n{}", matches()))
            .starts_with("import os\nsrc/checkout/cart.rs\n0:")
    );
    let rooted = lines(9, |at| format!("/srv/projects/shop/part{at}/a.rs"));
    assert!(
        shown("find /srv; echo --; ls", &format!("{rooted}--\nb.rs\n"))
            .contains("(end of paths under that folder)\n--")
    );
    assert!(shown("find /srv", &rooted).ends_with("\npart8/a.rs"));
}

#[test]
fn one_folder_is_stated_for_all_stretches_and_files_keep_theirs() {
    let paths = |job: &str| lines(9, |at| format!("warning: unused /home/dev/projects/the-shop/{job}/part{at}.js"));
    let output = format!("{}--\n{}==\n{}", paths("web"), paths("api"), paths("old"));
    let rewrite = rewrite("make web; echo --; make api; echo ==; cat old.log", &output).unwrap();
    assert_eq!(rewrite.notes, ["nothing left out", "…/ is /home/dev/projects/the-shop/"]);
    assert!(rewrite.text.ends_with(&format!("unused …/api/part8.js\n==\n{}", paths("old"))), "{}", rewrite.text);
}

#[test]
fn a_log_beside_a_query_loses_its_colours_and_no_line() {
    let coloured = entries().replace("INFO", "\x1b[32mINFO\x1b[39m");
    let rewrite = rewrite("npm run dev & curl localhost", &coloured).unwrap();
    assert!(!rewrite.text.contains('\x1b') && rewrite.kind == Kind::Listing, "{}", rewrite.text);
    assert_eq!(rewrite.text.matches("order=").count(), 30);
    let words = lines(30, |at| format!("{at} was \x1b[31mold\x1b[m\x1b[32mnew\x1b[m{at}"));
    assert_eq!(shown("./compare | grep was", &words), words);
    assert_eq!(shown("grep refund a.log", &coloured), coloured);
}

#[test]
fn a_document_from_a_service_keeps_its_tables() {
    let body = format!("| step | time |\n| ---- | ---- |\n{}", lines(9, |at| format!("| {at}    | 1    |")));
    assert_eq!(rewrite("gh pr view 7 --json body -q .body", &body), None);
    assert!(rewrite("psql -c 'table steps'", &body).is_some());
}
