use fastrand::Rng;

use super::{captures, lines, passing, rewrite_at, time};
use crate::compress::{Level, work};

const LEVELS: [Level; 3] = [Level::Lossless, Level::Balanced, Level::Aggressive];

#[test]
fn an_error_planted_anywhere_survives() {
    const ERRORS: [&str; 5] = [
        "ERROR the ledger is locked",
        "    TypeError: ledger is undefined",
        "Segmentation fault (core dumped)",
        "  could not open the ledger",
        "   Compiling ledger failed",
    ];
    let mut random = Rng::with_seed(1);
    for (name, text) in captures::all() {
        for _ in 0..30 {
            let (error, level) = (random.choice(ERRORS).unwrap(), random.choice(LEVELS).unwrap());
            let mut lines: Vec<_> = text.lines().collect();
            let at = random.usize(..=lines.len());
            lines.insert(at, error);
            let shown = rewrite_at(level, &lines.join("\n")).map(|rewrite| rewrite.text);
            assert!(shown.is_none_or(|shown| shown.contains(error)), "{name}:{at} at {level:?} lost {error}");
        }
    }
}

#[test]
fn spliced_and_damaged_logs_cause_no_panic() {
    const DAMAGE: [&str; 14] =
        ["\r", "\x1b", "\x1b[", "\x1b]", "\x08", "é", "━", "\n", ":", "[a] ", "++ '", "@@", "\u{a0}", "10:00:00 "];
    let captures = captures::all();
    let pool: Vec<_> = captures.iter().flat_map(|(_, text)| text.lines()).collect();
    let mut random = Rng::with_seed(2);
    let mut shortened = 0;
    for _ in 0..500 {
        let mut text = String::new();
        for _ in 0..5 {
            text.extend(pool[random.usize(..pool.len())..].iter().take(8).flat_map(|line| [line, "\n"]));
        }
        for _ in 0..random.usize(..30) {
            text.insert_str(text.floor_char_boundary(random.usize(..text.len())), random.choice(DAMAGE).unwrap());
        }
        let shown = rewrite_at(random.choice(LEVELS).unwrap(), &text).map(|rewrite| rewrite.text);
        shortened += usize::from(shown.is_some());
        assert!(shown.is_none_or(|shown| !shown.contains(['\x1b', '\r'])));
    }
    assert!(shortened > 200, "{shortened}");
}

/// Undoes the lossless level: counts of repeats, dates stated once, and labels as headings.
fn decode(shown: &str) -> String {
    let (mut lines, mut label, mut date) = (Vec::<String>::new(), String::new(), "");
    for line in shown.lines() {
        if let Some(name) = line.strip_prefix("==> ").and_then(|line| line.strip_suffix(" <==")) {
            label = if name == "no prefix" { String::new() } else { format!("{name} ") };
        } else if let Some((count, _)) = line.split_once("[… ").and_then(|(_, count)| count.split_once(" more of")) {
            lines.extend(vec![lines[lines.len() - 1].clone(); count.parse().unwrap()]);
        } else {
            let (own_label, line) = line.split_at(line.find("| ").map_or(0, |bar| bar + 2));
            date = if line.starts_with("2026-") { &line[..11] } else { date };
            lines.push(format!("{label}{own_label}{}{line}", if line.starts_with("10:") { date } else { "" }));
        }
    }
    lines.join("\n") + "\n"
}

#[test]
fn the_lossless_level_decodes_to_the_original() {
    let mut random = Rng::with_seed(3);
    for _ in 0..300 {
        let labels = random.choice([&[""][..], &["payments-api-1  | ", "payments-db-1   | "]]).unwrap();
        let (mut text, mut label) = (String::new(), labels[0]);
        for at in 0..40 {
            label = if random.u8(..6) == 0 { random.choice(labels).unwrap() } else { label };
            let day = time(at).replace("03-01", if at < 20 { "03-01" } else { "03-02" });
            let line = match random.u8(..4) {
                0 => passing(1),
                1 => format!("{day} ERROR order {at} was refused\n"),
                _ => format!("{day} INFO stored order {at}\n"),
            };
            text += &format!("{label}{line}").repeat(random.choice([1, 1, 2, 5]).unwrap());
        }
        let rewrite = rewrite_at(Level::Lossless, &text).unwrap();
        assert_eq!(decode(&rewrite.text), text);
        assert!(!rewrite.notes.concat().contains("left out"));
    }
}

#[test]
fn work_is_linear_in_the_size_of_any_shape() {
    let opening = passing(20);
    let units = [
        "\n",
        " ",
        "a",
        "\r",
        "\x1b]",
        "\x1b[1",
        "\x08",
        "1 ",
        ":",
        "'",
        "++ '\n",
        "@@\n",
        "  at a (b:1)\n",
        "  ---\n",
    ];
    for unit in units {
        work::assert_linear(unit, |size| {
            let text = format!("{opening}+ run\n{}", unit.repeat(size));
            assert!(rewrite_at(Level::Balanced, &text).is_none_or(|rewrite| rewrite.text.len() < text.len()));
        });
    }
    let shapes: [fn(usize) -> String; 9] = [
        |at| format!("{} INFO stored order {at}", time(at % 3600)),
        |at| format!("{} ERROR could not store the order that has the number {at}", time(at % 3600)),
        |at| format!("src/part{}.ts({at},1): error TS7006: Parameter has no type.", at / 9),
        |at| format!("=== RUN   Test{at}\n--- PASS: Test{at} (0.00s)"),
        |at| format!("{}✔ case {at} (1ms)", " ".repeat(at % 40)),
        |at| format!("--- FAIL: Test{at}\n    a_test.go:9: could not sign the commit, since no key has been set up"),
        |at| format!("ok  \texample.test/shop/part{at}\t0.5s"),
        |at| format!("warning: this option will go\n    at step (node:internal:1)\ntest case_{at} ... ok"),
        |_| lines(8, |at| format!("installed the package that has the number {at}")) + "1 passed",
    ];
    for shape in shapes {
        work::assert_linear(&shape(0), |size| {
            let text = lines(size, shape) + "  9 passing\n";
            let shown = rewrite_at(Level::Balanced, &text).map(|rewrite| rewrite.text.len());
            assert!(shown.is_some_and(|length| length < text.len() / 2), "{}", shape(0));
        });
    }
}

#[test]
fn lines_that_repeat_others_can_be_read_back() {
    const MARK: &str = " lines as below the first copy of that line]";
    let (mut random, mut folded) = (Rng::with_seed(8), 0);
    for _ in 0..200 {
        let mut text = Vec::new();
        for block in 0..8 {
            let start = random.usize(..6);
            text.extend(
                (start..start + random.usize(1..9))
                    .map(|at| format!(" + a-package-with-a-long-name=={at}.0.1 (from the index)")),
            );
            text.extend(random.bool().then(|| format!("WARN block {block} is slow")));
            text.push(format!("1 passed in {block}s"));
        }
        let Some(rewrite) = rewrite_at(Level::Balanced, &text.join("\n")) else { continue };
        let (shown, mut decoded) = (rewrite.text.lines().collect::<Vec<_>>(), Vec::new());
        for (at, line) in shown.iter().enumerate() {
            let Some(count) = line.strip_prefix("[… ").and_then(|rest| rest.strip_suffix(MARK)) else {
                decoded.push(*line);
                continue;
            };
            let first = shown.iter().position(|line| *line == shown[at - 1]).unwrap();
            decoded.extend(&shown[first + 1..][..count.parse().unwrap()]);
            folded += 1;
        }
        assert_eq!(decoded, text);
    }
    assert!(folded > 200, "{folded}");
}
