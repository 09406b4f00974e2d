//! Results that are still too large.

use serde_json::{Value, json};
use shadowshield_core::compress::budget::{Budget, Fitted, fit};
use shadowshield_core::compress::{Format, Kind, Options, Rewrite, compress};
use shadowshield_core::{Handle, marker, tokens};

use crate::samples::{prose, rows};
use crate::{balanced, pretty};

const BUDGET: Budget = Budget { tokens: 2000, chars: 50_000 };

pub fn assert_fits(fitted: &Fitted, budget: Budget) -> usize {
    let text = format!("{}\n{}", fitted.text, marker::line(&fitted.notes, marker::EXPAND_TOOL, Handle::of("any")));
    let tokens = tokens::count(&text);
    assert!(tokens <= budget.tokens && text.encode_utf16().count() <= budget.chars, "{tokens} tokens: {text}");
    tokens
}

fn cut(original: &str, options: &Options) -> Fitted {
    let fitted = fit(original, compress(original, options).as_ref(), options, BUDGET).unwrap();
    assert!(assert_fits(&fitted, BUDGET) > BUDGET.tokens * 3 / 4, "the budget is left unused: {fitted:?}");
    fitted
}

fn as_json() -> Options<'static> {
    Options { format: Format::Json, ..balanced() }
}

fn rewritten(kind: Kind, text: &str) -> Rewrite {
    Rewrite { kind, text: text.to_owned(), notes: vec!["its own note".into()], only_minified: false }
}

#[test]
fn what_fits_is_not_cut() {
    let original = pretty(&rows(150));
    assert!(tokens::count(&original) > BUDGET.tokens);
    assert!(fit(&original, compress(&original, &balanced()).as_ref(), &balanced(), BUDGET).is_none());
    assert!(fit("short", None, &balanced(), BUDGET).is_none());
}

#[test]
fn a_table_keeps_its_first_rows_a_true_count_and_the_cursor() {
    let fitted = cut(&pretty(&json!({"a/b": rows(5000), "next_cursor": "abc"})), &balanced());
    let shown = fitted.text.lines().count() - 3;
    assert!(fitted.text.starts_with(&format!("a/b:({shown} of 5000 rows) order_id,city,cents\n 0,Oslo,0\n")));
    let fold = marker::fold(format!("{} more did not fit", 5000 - shown));
    assert!(fitted.text.ends_with(&format!("\n {fold}\nnext_cursor:abc")));
    assert_eq!(fitted.notes, [format!("only {shown} of 5000 items fit, for the rest use path \"/a~1b/{shown}-4999\"")]);
}

#[test]
fn paths_reach_into_strings_and_fences() {
    let json = pretty(&rows(5000));
    let cases = [
        (json!({"result": json}).to_string(), "use path \"/result/"),
        (format!("Rows:\n```json\n{json}\n```"), "use path \"/"),
        (format!("Rows [1]:\n{json}"), "use grep or offset"),
    ];
    for (original, way) in cases {
        let fitted = cut(&original, &balanced());
        assert!(
            fitted.text.contains(" of 5000 rows)") && fitted.notes.last().unwrap().contains(way),
            "{:?}",
            fitted.notes
        );
    }
}

#[test]
fn json_stays_json_with_or_without_a_rewrite() {
    let page = json!({"items": rows(5000), "more": rows(4000), "next_cursor": "abc"});
    for original in [pretty(&page), page.to_string()] {
        let fitted = cut(&original, &as_json());
        let read: Value = serde_json::from_str(&fitted.text).unwrap();
        let shown = |key: &str| rows(read[key].as_array().unwrap().len());
        assert_eq!(read, json!({"items": shown("items"), "more": shown("more"), "next_cursor": "abc"}));
        assert_eq!(fitted.notes.len(), 2);
    }
    let unreadable = format!("{{\"a\": 1, \"a\": {}}}", pretty(&rows(5000)));
    assert!(fit(&unreadable, None, &as_json(), BUDGET).is_none());
}

#[test]
fn large_maps_and_texts_are_cut_too() {
    let map: serde_json::Map<_, _> = (0..9000).map(|at| (format!("key{at}"), json!(at))).collect();
    let fitted = cut(&json!([{"sizes": map, "report": prose(3000)}]).to_string(), &as_json());
    let read: Value = serde_json::from_str(&fitted.text).unwrap();
    assert_eq!(marker::handles_in(read[0]["report"].as_str().unwrap()).count(), 1);
    assert!(fitted.notes[0].ends_with("of 9000 keys fit, for the rest use path \"/0/sizes\""), "{:?}", fitted.notes);
    assert!(fitted.notes[1].ends_with("characters fit, for the rest use path \"/0/report\""));
}

#[test]
fn json_lines_go_on_by_line_number() {
    let original: String = rows(5000).as_array().unwrap().iter().map(|row| format!("{row}\n")).collect();
    let fitted = cut(&original, &as_json());
    assert!(original.starts_with(&(fitted.text.clone() + "\n")));
    assert!(fitted.notes[0].ends_with(&format!("lines \"{}-5000\"", fitted.text.lines().count() + 1)));
}

#[test]
fn plain_text_names_exactly_the_missing_lines() {
    for line in ["a plain line", "простая строка", "普通的一行\r"] {
        let lines: Vec<String> = (1..=9000).map(|number| format!("{number} {line}\n")).collect();
        let fitted = cut(&lines.concat(), &balanced());
        let (first, last) = fitted.notes[0].split('"').nth(1).unwrap().split_once('-').unwrap();
        let (first, last) = (first.parse::<usize>().unwrap() - 1, last.parse().unwrap());
        let mark = marker::cut(lines[first..last].concat().chars().count(), Handle::default());
        assert_eq!(fitted.text, format!("{}{mark}\n{}", lines[..first].concat(), lines[last..].concat()));
    }
}

#[test]
fn one_huge_line_goes_on_by_offset() {
    let (original, budget) = ("🦀".repeat(1_000_000), Budget { tokens: 30_000, chars: 4000 });
    let fitted = fit(&original, None, &balanced(), budget).unwrap();
    assert_fits(&fitted, budget);
    let shown = fitted.text.chars().take_while(|&c| c == '🦀').count();
    assert!(shown > 1000 && fitted.notes[0].contains(&format!("offset {shown} ")), "{:?}", fitted.notes);
}

#[test]
fn a_log_keeps_its_start_its_failures_and_its_verdict() {
    let line = |at: usize| match at % 1000 {
        500 => format!("FAILED test_{at}\n  expected {at}, got 0\n"),
        _ => format!("step {at} took {} ms\n", at * 31 % 977),
    };
    let log = (0..12_000).map(line).collect::<String>() + "12 failed, 11988 passed";
    let fitted = fit(&log, Some(&rewritten(Kind::Log, &log)), &balanced(), BUDGET).unwrap();
    assert_fits(&fitted, BUDGET);
    assert!(fitted.text.starts_with("step 0 ") && fitted.text.ends_with("\n12 failed, 11988 passed"));
    assert!((500..12_000).step_by(1000).all(|at| fitted.text.contains(&line(at))), "{}", fitted.text);
    assert_eq!(fitted.notes[0], "its own note");
}

#[test]
fn a_structured_log_is_cut_as_a_log() {
    let event = |at: usize| json!({"level": if at == 2500 { "error" } else { "info" }, "step": at}).to_string();
    let fitted = cut(&(0..5000).map(event).collect::<Vec<_>>().join("\n"), &balanced());
    assert!(fitted.text.contains(&event(2500)) && fitted.text.ends_with(&event(4999)));
}

#[test]
fn a_page_goes_on_at_the_line_of_its_original() {
    let paragraph = |at: usize| format!("This is paragraph {at} of the page.");
    let original: String = (1..=3000).map(|at| format!("<p>\n{}</p>\n", paragraph(at))).collect();
    let markdown: String = (1..=3000).map(|at| paragraph(at) + "\n").collect();
    let fitted = fit(&original, Some(&rewritten(Kind::Html, &markdown)), &balanced(), BUDGET).unwrap();
    assert_fits(&fitted, BUDGET);
    let shown = fitted.text.lines().count() - 1;
    assert_eq!(
        fitted.notes[1],
        format!("{} more lines did not fit, for them use grep or lines \"{}-6000\"", 3000 - shown, shown * 2)
    );
}

#[test]
fn a_budget_smaller_than_the_marker_cuts_nothing() {
    assert!(fit(&prose(100), None, &balanced(), Budget { tokens: 5, chars: 10 }).is_none());
}

#[test]
fn the_rows_that_fit_do_not_speak_for_the_rest() {
    for seed in 0..6 {
        let at = fastrand::Rng::with_seed(seed).usize(1000..3000);
        let job = |id: usize| json!({"id": id, "run": {"phase": if id == at { "evicted" } else { "done" }}});
        let fitted = cut(&(0..3000).map(job).collect::<Value>().to_string(), &balanced());
        assert!(fitted.text.contains("\nall rows shown: run={phase:done}\n"), "{:.200}", fitted.text);
        assert!(fitted.notes[0].contains(&format!("(the others also have run.phase=evicted at item {at})")));
    }
}

#[test]
fn a_text_in_json_keeps_its_end() {
    let fitted = cut(&json!({"error": prose(3000) + "DB_URL is not set"}).to_string(), &as_json());
    assert!(fitted.text.ends_with("DB_URL is not set\"}"));
}

#[test]
fn a_log_keeps_a_line_that_is_like_no_other() {
    for seed in 0..6 {
        let mut lines: Vec<_> = (0..3000).map(|at| format!("host{at} answered in {} ms", at * 31 % 977)).collect();
        let mut random = fastrand::Rng::with_seed(seed);
        lines[random.usize(..1500)] += " aber der Speicher ist voll";
        lines[random.usize(1500..3000)] = format!("ERROR {}: no route", prose(100));
        let log = lines.join("\n");
        let fitted = fit(&log, Some(&rewritten(Kind::Log, &log)), &balanced(), BUDGET).unwrap();
        assert!(fitted.text.contains("Speicher ist voll") && fitted.text.contains(": no route"), "seed {seed}");
    }
}

#[test]
fn failures_that_did_not_fit_are_announced() {
    let log: String = (0..3000).map(|at| format!("FAILED test_{at}\n")).collect();
    let fitted = fit(&log, Some(&rewritten(Kind::Log, &log)), &balanced(), BUDGET).unwrap();
    assert!(fitted.notes[1].contains("did not fit, some with failures"), "{:?}", fitted.notes);
}
