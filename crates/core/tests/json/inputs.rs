//! Which texts count as JSON.

use serde_json::json;
use shadowshield_core::compress::{Format, Level, Options, compress};

use crate::decoder::decode;
use crate::samples::{issues, prose, rows};
use crate::{at, balanced, explicit, pretty, read_back, shorten};

fn each_row(count: usize, write: impl Fn(&serde_json::Value) -> String) -> String {
    rows(count).as_array().unwrap().iter().map(write).collect()
}

#[test]
fn a_small_gain_is_left_to_minifying() {
    let rewrite =
        compress("{\n  \"a\": 1.50,\n  \"b\": \"caf\\u00e9 \\\" x\",\n  \"c\": null\n}\n", &balanced()).unwrap();
    assert_eq!(rewrite.text, r#"{"a":1.50,"b":"caf\u00e9 \" x","c":null}"#);
    assert!(rewrite.only_minified && rewrite.notes.is_empty());
    assert_eq!(compress(&rewrite.text, &balanced()), None);
}

#[test]
fn a_saved_file_reads_like_a_clean_one() {
    let clean = pretty(&issues(6));
    let saved = format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(compress(&saved, &balanced()), compress(&clean, &balanced()));
}

#[test]
fn sequences_become_one_list_or_stay_lines() {
    let lines = each_row(30, |row| format!("{row}\n"));
    for text in [&lines, &lines.replace('\n', "\r\n"), &lines.replace('\n', ""), &each_row(30, pretty)] {
        let rewrite = compress(text, &balanced()).unwrap();
        assert_eq!(read_back(&rewrite), rows(30));
        assert_eq!(rewrite.notes, ["JSON Lines shown as one list"]);
    }
    let as_json = compress(&each_row(30, pretty), &Options { format: Format::Json, ..balanced() }).unwrap();
    assert!(as_json.only_minified);
    assert_eq!(as_json.text, lines.trim_end());
}

#[test]
fn prose_around_json_stays_exact() {
    let table = shorten(&rows(30), &balanced()).text;
    let surroundings = [
        ("Found  30 rows, see [docs](x):\n\n```json\n", "\n```\nMore on page 2. \n"),
        ("[INFO] Query ran\r\n", ""),
        ("", "\n\n(30 rows, 4 ms)"),
    ];
    for (before, after) in surroundings {
        let text = format!("{before}{}{after}", pretty(&rows(30)));
        assert_eq!(compress(&text, &balanced()).unwrap().text, format!("{before}{table}{after}"));
    }
    assert_eq!(compress(&format!("Rows: {}", rows(30)), &balanced()).unwrap().text, format!("Rows: \n{table}"));
}

#[test]
fn a_reply_wrapped_in_a_string_is_opened() {
    let reply = pretty(&rows(30));
    for (value, pointer) in [
        (json!(reply), ""),
        (json!({"result": reply}), "/result"),
        (json!([{"type": "text", "text": reply}]), "/0/text"),
    ] {
        let rewrite = shorten(&value, &balanced());
        assert!(rewrite.text.contains("(JSON string)(30 rows) order_id,city,cents"), "{}", rewrite.text);
        assert_eq!(read_back(&rewrite).pointer(pointer).unwrap(), &rows(30).to_string());
        assert_eq!(rewrite.notes, ["JSON in strings reformatted"]);
    }
}

#[test]
fn python_rows_are_read() {
    let row = r#"{'id': 1, 'who': "O'Neil\n\xe9", 'paid': True, 'total': Decimal('10.50'), 'pair': (1,), 'on': datetime.date(2024, 1, 5), 'at': datetime.datetime(2024, 1, 5, 9, 30, tzinfo=datetime.timezone.utc), 'note': None}"#;
    let text = format!("[{row}, {}]", row.replace("'id': 1", "'id': 2"));
    let rewrite = compress(&text, &balanced()).unwrap();
    assert_eq!(
        decode(&rewrite.text).items()[1].to_string(),
        r#"{"id":2,"who":"O'Neil\né","paid":true,"total":10.50,"pair":[1],"on":"2024-01-05","at":"2024-01-05T09:30:00Z","note":null}"#
    );
    assert_eq!(compress(&text, &at(Level::Lossless)), None, "Python's types would be lost");
    assert_eq!(compress(&text, &Options { format: Format::Json, ..balanced() }), None);
    let tuples = compress("[(1, 'Oslo', None), (2, '7', -0.5)]", &explicit(Level::Balanced)).unwrap();
    assert_eq!(tuples.text, r#"[[1,Oslo,null],[2,"7",-0.5]]"#);
}

#[test]
fn everything_else_is_left_alone() {
    let json = pretty(&rows(30));
    let texts = [
        String::new(),
        json[..json.len() - 40].to_owned(),
        each_row(30, |row| format!("{row}\n")) + "{\"order_id\": 3",
        json.replacen("\"city\"", "\"cents\"", 1),
        json.replacen("Oslo", "\\ud800", 1),
        format!("{} {}", "[ ".repeat(129), "] ".repeat(129)),
        format!("[{{'a': 1, 'a': 2}}, {}]", "{'a': 1}, ".repeat(30) + "1"),
        format!("[{}<Row object at 0x7f>]", "{'a': 1}, ".repeat(30)),
        format!("const rows = {json};"),
        format!("import json\nROWS = json.loads('''\n{json}\n''')"),
        format!("Use this:\n```python\n{json}\n```"),
        format!("{}\n```json\n{json}\n```", prose(200)),
        each_row(30, |row| format!("12:00:01 INFO payload: {row}\n")),
    ];
    for text in texts {
        assert_eq!(compress(&text, &balanced()), None, "{text:.80}");
    }
}

#[test]
fn huge_texts_that_are_no_data_are_refused() {
    for text in ["[".repeat(2_000_000), "[\n".repeat(1_000_000), "{\"a\":1} x\n".repeat(50_000), "```\n".repeat(50_000)]
    {
        assert_eq!(compress(&text, &balanced()), None);
    }
}
