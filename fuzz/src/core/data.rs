//! JSON, Python reprs and tool definitions.

#[path = "../../../crates/core/tests/json/decoder.rs"]
mod decoder;

use serde_json::value::RawValue;
use shadowshield_core::compress::{Format, Kind, Level, Options};
use shadowshield_core::json::{self, ParseError, Value};
use shadowshield_core::{fingerprint, tools};

use crate::{options, rewrite};

pub fn parse(text: &str, _: u8) {
    match json::parse(text) {
        Ok(value) => {
            let written = value.to_string();
            assert!(serde_json::from_str::<&RawValue>(text).is_ok(), "taken for JSON");
            assert_eq!(json::parse(&written).unwrap(), value);
            let by_serde = |text| serde_json::from_str::<serde_json::Value>(text).ok();
            assert_eq!(by_serde(&written), by_serde(text));
            assert_eq!(json::parse_prefix(&format!("{written} é")).unwrap(), (value.clone(), " é"));
            fingerprint("server", "tool", &value);
        }
        Err(ParseError::Syntax(_)) => assert!(serde_json::from_str::<serde_json::Value>(text).is_err(), "refused"),
        Err(_) => {}
    }
}

pub fn shorten(text: &str, choice: u8) {
    // With the padding, any rewrite is shorter.
    let (text, options) = (format!("{text}{:100}", ""), options(choice));
    let Some(short) = rewrite(&text, &[Kind::Json], &options) else { return };
    assert!(short.text.len() < text.len());
    let Ok(value) = json::parse(&text) else { return };
    assert!(options.format != Format::Minified || short.only_minified);
    let is_json = short.only_minified || options.format == Format::Json;
    let read = if is_json { json::parse(&short.text).unwrap() } else { decoder::decode(&short.text) };
    let selects = !options.keep.is_empty() || !options.drop.is_empty();
    if short.only_minified || options.level == Level::Lossless && !selects {
        assert!(read == value, "{}\n{read}\n{value}", short.text);
    } else if short.notes.is_empty() {
        assert!(same_data(&read, &value), "a silent change\n{}\n{read}\n{value}", short.text);
    }
    let drops_blanks = short.notes.iter().any(|note| note.contains("null") || note.contains("empty"));
    assert!(options.explicit || !drops_blanks, "{:?}", short.notes);
}

/// Key order does not count, also within a string that holds JSON.
fn same_data(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::String(a), Value::String(b)) if a != b => {
            json::parse(a).is_ok_and(|a| json::parse(b).is_ok_and(|b| same_data(&a, &b)))
        }
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_data(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| right.get(key).is_some_and(|b| same_data(a, b)))
        }
        _ => left == right,
    }
}

/// A JSON input is printed as Python prints it, and must be read back. Any other is taken for a repr as it is.
pub fn python(text: &str, choice: u8) {
    let Ok(value @ (Value::Array(_) | Value::Object(_))) = json::parse(text) else {
        rewrite(text, &[Kind::Json], &Options { format: Format::Compact, ..options(choice) });
        return;
    };
    let lossless = Options { level: Level::Lossless, explicit: true, ..Options::default() };
    if let Some(short) = rewrite(&format!("{}{:100}", repr(&value), ""), &[Kind::Json], &lossless) {
        let read = if short.only_minified { json::parse(&short.text).unwrap() } else { decoder::decode(&short.text) };
        assert!(read == value, "{}\n{read}\n{value}", short.text);
    }
}

fn repr(value: &Value) -> String {
    let list = |entries: Vec<String>| entries.join(", ");
    match value {
        Value::Null => "None".into(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        Value::Number(digits) => digits.clone(),
        Value::String(text) => {
            let escape = |sign: char| match sign {
                '\\' | '\'' | '\n' => sign.escape_default().to_string(),
                _ if sign.is_control() => format!("\\x{:02x}", u32::from(sign)),
                '\u{10000}'.. => format!("\\U{:08x}", u32::from(sign)),
                _ => sign.to_string(),
            };
            format!("'{}'", text.chars().map(escape).collect::<String>())
        }
        Value::Array(items) => format!("[{}]", list(items.iter().map(repr).collect())),
        Value::Object(members) => {
            let entry = |(key, member): &(String, Value)| format!("{}: {}", repr(&key.as_str().into()), repr(member));
            format!("{{{}}}", list(members.iter().map(entry).collect()))
        }
    }
}

pub fn slim(text: &str, _: u8) {
    let Ok(tool) = json::parse(text) else { return };
    let mut slimmed = tool.clone();
    assert_eq!(tools::slim(&mut slimmed), slimmed != tool);
    for (key, before) in tool.members() {
        let after = slimmed.get(key).unwrap();
        assert!(before == after || key.ends_with("putSchema"));
        assert_only_idle_keys_went(before, after, "", (before, after));
    }
}

fn assert_only_idle_keys_went(before: &Value, after: &Value, parent: &str, roots: (&Value, &Value)) {
    const IDLE: [&str; 6] = ["title", "description", "required", "$schema", "$defs", "definitions"];
    if let Some(pointer) = after.text("$ref").and_then(|reference| reference.strip_prefix('#')) {
        let is_schema = |root: &Value| root.pointer(pointer).is_some_and(|found| matches!(found, Value::Object(_)));
        assert_eq!(is_schema(roots.0), is_schema(roots.1), "{pointer} leads nowhere");
    }
    assert!(before == after || matches!(before, Value::Object(_) | Value::Array(_)));
    assert_eq!(before.items().len(), after.items().len());
    for (before, after) in before.items().iter().zip(after.items()) {
        assert_only_idle_keys_went(before, after, "", roots);
    }
    for (key, member) in before.members() {
        match after.get(key) {
            Some(kept) => assert_only_idle_keys_went(member, kept, key, roots),
            None => assert!(IDLE.contains(&&**key) || IDLE[4..].contains(&parent), "{key} went"),
        }
    }
}
