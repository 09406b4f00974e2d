//! The output of real tools, from `bench/corpus/logs`.

use std::fs;
use std::path::Path;

use super::{rewrite_at, shorten};
use crate::compress::Level;
use crate::tokens;

pub fn all() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../bench/corpus/logs");
    let mut names: Vec<_> = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name()).collect();
    names.sort();
    let captures = names.iter().filter_map(|file| {
        let name = file.to_str()?.strip_suffix(".log")?;
        Some((name.to_owned(), fs::read_to_string(folder.join(file)).unwrap().replace("\r\n", "\n")))
    });
    captures.collect()
}

#[test]
fn shortened_forms() {
    for (name, text) in all() {
        let rewrite = rewrite_at(Level::Balanced, &text).unwrap_or_else(|| panic!("{name} is not recognised"));
        let (before, after) = (tokens::count(&text), tokens::count(&rewrite.text));
        let notes = rewrite.notes.join("; ");
        insta::assert_snapshot!(name, format!("{before} -> {after} tokens; {notes}\n\n{}", rewrite.text));
    }
}

#[test]
fn failures_and_verdicts_survive_at_every_level() {
    let needed: &[(&str, &[&str])] = &[
        ("pytest", &["E       assert 54 == 57", "DeprecationWarning: total()", "4 failed, 50 passed, 1 skipped"]),
        ("unittest", &["self.assertEqual(total([5], 1), 4)", "AssertionError: 3 != 4", "Ran 34 tests"]),
        ("cargo-test", &["2 |     let currency = \"EUR\";", "  left: 6\n right: 8", "48 passed; 1 failed"]),
        ("go-test", &["=== RUN   TestCoupon/keeps_its_total\n    shop_test.go:30: Total = 8", "shop.go:3"]),
        ("jest", &["-   \"total\": 8,\n    +   \"total\": 6,", "2 failed, 1 skipped, 40 passed"]),
        ("vitest", &["❯ vitest/coupon.test.mjs:17:39", "2 failed | 40 passed"]),
        ("mocha", &["  coupon\n    1) takes the discount once", "mocha/coupon.js:17:12", "2 failing"]),
        ("node-tap", &["not ok 4 - loads a price", "src/price.js:2:31", "# fail 2"]),
        ("make-gcc", &["src/stock_check.c:2:12: error:", "    2 |     return cuont;\n      |            ^~~~~"]),
        ("java-service", &["at Shop.price(Shop.java:3)", "WARNING [shop.import] Connection pool", "in 4200 ms"]),
        ("http-access", &["\"GET /orders/77 HTTP/1.1\" 500"]),
    ];
    let captures = all();
    for (name, parts) in needed {
        let (_, text) = captures.iter().find(|(capture, _)| capture == name).unwrap();
        for level in [Level::Lossless, Level::Balanced, Level::Aggressive] {
            let shown = rewrite_at(level, text).map_or(text.clone(), |rewrite| rewrite.text);
            parts.iter().for_each(|part| assert!(shown.contains(part), "{name} at {level:?} lost {part}"));
        }
    }
}

#[test]
fn counts_of_passing_tests_add_up_to_the_verdict() {
    let expected = [("pytest", 50), ("cargo-test", 48), ("mocha", 40), ("node-tap", 40), ("node-spec", 40)];
    for (name, text) in all() {
        let Some((_, passed)) = expected.iter().find(|(runner, _)| *runner == name) else { continue };
        let count = |line: &str| line.strip_prefix("[… ")?.split_once(" passed")?.0.parse::<usize>().ok();
        assert_eq!(shorten(&text).lines().filter_map(count).sum::<usize>(), *passed, "{name}");
    }
}

#[test]
fn crlf_and_a_missing_final_newline_change_nothing() {
    for (name, text) in all() {
        assert_eq!(shorten(&text.replace('\n', "\r\n")), shorten(&text), "{name}");
        assert_eq!(shorten(text.trim_end_matches('\n')), shorten(&text), "{name}");
    }
}

#[test]
fn a_prefix_on_each_line_does_not_hide_the_tool() {
    let (_, text) = all().into_iter().find(|(name, _)| name == "pytest").unwrap();
    let stamp = "2026-03-01T10:00:00.1234567Z ";
    for prefix in [stamp, &format!("build\tRun tests\t{stamp}"), "api-1  | ", "[test] ", "#7 1.234 ", "api:test: "] {
        let shown = shorten(&text.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>());
        assert!(shown.contains("[… 33 passed]") && shown.contains("E       assert 54 == 57"), "{prefix}\n{shown}");
    }
}
