//! The forms that a model reads, with their token counts, so that a change to either shows in review.

use serde_json::{Value, json};
use shadowshield_core::compress::{Format, Level, Options};
use shadowshield_core::{marker, tokens};

use crate::{at, balanced, pretty, samples, shorten};

fn shown(value: &Value, options: &Options) -> String {
    let rewrite = shorten(value, options);
    let text = format!("{}\n{}", rewrite.text, marker::line(&rewrite.notes, marker::EXPAND_TOOL, options.handle));
    format!("{} -> {} tokens\n\n{text}", tokens::count(&pretty(value)), tokens::count(&text))
}

#[test]
fn issues_at_each_level() {
    let page = json!({"total_count": 41, "items": samples::issues(8), "next_cursor": "b2Zmc2V0Ojg"});
    insta::assert_snapshot!("lossless", shown(&page, &at(Level::Lossless)));
    insta::assert_snapshot!("balanced", shown(&page, &balanced()));
    insta::assert_snapshot!("aggressive", shown(&page, &at(Level::Aggressive)));
    insta::assert_snapshot!("as_json", shown(&page, &Options { format: Format::Json, ..balanced() }));
}

#[test]
fn single_object() {
    insta::assert_snapshot!(shown(&samples::node(), &balanced()));
}

#[test]
fn nested_lists() {
    insta::assert_snapshot!(shown(&samples::directory_tree(), &balanced()));
}

#[test]
fn columns_and_rows() {
    let row = |id: usize| json!([id, (["paid", "open"][id % 2]), id * 1777, (id == 7).then_some("gift"), "EUR"]);
    let rows: Vec<_> = (1..=14).map(row).collect();
    let result = json!({"columns": ["id", "status", "cents", "note", "currency"], "rows": rows, "rowCount": 14});
    insta::assert_snapshot!(shown(&result, &Options { explicit: true, ..at(Level::Lossless) }));
}

#[test]
fn records_by_key() {
    let package =
        |at: usize| (format!("lib-{at}"), json!({"version": format!("1.{at}.0"), "license": "MIT", "size": at * 977}));
    insta::assert_snapshot!(shown(&json!({"packages": Value::Object((1..10).map(package).collect())}), &balanced()));
}
