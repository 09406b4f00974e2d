//! The selectors: a JSON Pointer, a range of lines, a pattern and an offset.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::RangeInclusive;

use regex::{Regex, RegexBuilder};
use shadowshield_core::json::{self, Value};

use super::{ExpandError, Selection};

pub(super) fn select(original: &str, selection: &Selection) -> Result<String, ExpandError> {
    narrow(original, selection).map_err(ExpandError::Selection)
}

fn narrow(original: &str, selection: &Selection) -> Result<String, String> {
    let mut text = Cow::from(original);
    let pointer = selection.path.as_deref().map(|path| format!("/{}", path.strip_prefix('/').unwrap_or(path)));
    let pointer = pointer.as_deref().filter(|pointer| *pointer != "/").unwrap_or_default();
    if !pointer.is_empty() {
        let document = json_in(original).ok_or("the original is not JSON; use lines or grep")?;
        text = match follow(document, pointer)? {
            Value::String(text) => text.into(),
            value => value.to_string().into(),
        };
    }
    let mut first_line = 1;
    if let Some(lines) = &selection.lines {
        let range =
            range(lines).filter(|range| *range.start() > 0).ok_or("lines must look like 10-40, counted from 1")?;
        let count = text.split_inclusive('\n').count();
        first_line = *range.start();
        if first_line > count {
            return Err(format!("there are only {count} lines"));
        }
        text = text.split_inclusive('\n').take(*range.end()).skip(first_line - 1).collect();
    }
    if let Some(pattern) = &selection.grep {
        text = grep(&text, &matcher(pattern)?, pointer, first_line).into();
    }
    let mut starts = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let start = starts.nth(selection.offset);
    let start = start.ok_or_else(|| format!("the offset is past the end, which is {}", text.chars().count()))?;
    Ok(text[start..].to_owned())
}

/// The JSON in a text, which may stand in prose. Several values, as in JSON Lines, count as an array.
fn json_in(text: &str) -> Option<Value> {
    const MAX_FALSE_STARTS: usize = 20;
    let starts = text.match_indices(['{', '[']).map(|(at, _)| at).take(MAX_FALSE_STARTS);
    let mut rest = starts.map(|at| &text[at..]).find(|rest| json::parse_prefix(rest).is_ok())?;
    let mut values = Vec::new();
    while let Ok((value, after)) = json::parse_prefix(rest) {
        values.push(value);
        rest = after;
    }
    if values.len() == 1 { values.pop() } else { Some(Value::Array(values)) }
}

fn follow(mut value: Value, pointer: &str) -> Result<Value, String> {
    for step in pointer.split('/').skip(1) {
        let step = step.replace("~1", "/").replace("~0", "~");
        // A shortened result shows JSON inside a string as if it were part of the document.
        value = value.as_str().and_then(|text| json::parse(text).ok()).unwrap_or(value);
        value = match value {
            Value::Array(mut items) => match range(&step).filter(|range| *range.start() < items.len()) {
                Some(range) if step.parse::<usize>().is_ok() => items.swap_remove(*range.start()),
                Some(range) => {
                    Value::Array(items.drain(*range.start()..=(*range.end()).min(items.len() - 1)).collect())
                }
                None => return Err(format!("no item {step:?} in a list of {}, counted from 0", items.len())),
            },
            mut other => other.remove(&step).ok_or_else(|| {
                let keys: Vec<_> = other.members().iter().take(50).map(|(key, _)| format!("{key:.60}")).collect();
                format!("no {step:?} there; the keys are [{}]", keys.join(", "))
            })?,
        };
    }
    Ok(value)
}

/// `10-40`, `10-` or `10`.
fn range(text: &str) -> Option<RangeInclusive<usize>> {
    let (start, end) = text.split_once(['-', ':', ',']).unwrap_or((text, text));
    let start = start.trim().parse().ok()?;
    let end = if end.trim().is_empty() { usize::MAX } else { end.trim().parse().ok()? };
    (start <= end).then_some(start..=end)
}

/// Matches the pattern as it is written, and also as a regular expression if it is one.
fn matcher(pattern: &str) -> Result<Regex, String> {
    let build = |source: &str| RegexBuilder::new(source).case_insensitive(true).build();
    let literal = regex::escape(pattern);
    build(&format!("{literal}|{pattern}")).or_else(|_| build(&literal)).map_err(|_| "the pattern is too long".into())
}

fn grep(text: &str, pattern: &Regex, pointer: &str, first_line: usize) -> String {
    let mut found = String::new();
    // In minified JSON the matching line would be everything.
    if let Some(Ok(document)) = (!text.trim().contains('\n')).then(|| json::parse(text)) {
        grep_values(&document, pattern, &mut pointer.to_owned(), &mut found);
    } else {
        for (line, number) in text.lines().zip(first_line..).filter(|(line, _)| pattern.is_match(line)) {
            let _ = writeln!(found, "{number}:{line}");
        }
    }
    if found.is_empty() { "No line matches.".into() } else { found }
}

/// Lists matching values, each after its pointer.
fn grep_values(value: &Value, pattern: &Regex, pointer: &mut String, found: &mut String) {
    let items = value.items().iter().enumerate().map(|(index, item)| (index.to_string(), item));
    let members = value.members().iter().map(|(key, member)| (key.replace('~', "~0").replace('/', "~1"), member));
    let parent = pointer.len();
    for (step, child) in items.chain(members) {
        let _ = write!(pointer, "/{step}");
        grep_values(child, pattern, pointer, found);
        pointer.truncate(parent);
    }
    if value.items().is_empty() && value.members().is_empty() {
        let key = pointer.rsplit('/').next().unwrap_or_default();
        let forms = [format!("\"{key}\":{value}"), pointer.clone(), value.as_str().unwrap_or_default().to_owned()];
        if forms.iter().any(|form| pattern.is_match(form)) {
            let _ = writeln!(found, "{pointer}: {value}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DOCUMENT: &str =
        r#"{"a/b":[{"id":12345678901234567890123},{"id":2,"text":"x\ny"},{"id":3}],"inner":"{\"k\":1}"}"#;

    fn at(original: &str, path: &str) -> Result<String, String> {
        narrow(original, &Selection { path: Some(path.into()), ..Selection::default() })
    }

    #[test]
    fn a_pointer_reaches_values_ranges_and_json_in_strings() {
        assert_eq!(at(DOCUMENT, "/a~1b/0/id").unwrap(), "12345678901234567890123");
        assert_eq!(at(DOCUMENT, "/a~1b/1/text").unwrap(), "x\ny");
        assert_eq!(at(DOCUMENT, "/a~1b/2-9").unwrap(), r#"[{"id":3}]"#);
        assert_eq!(at(DOCUMENT, "inner/k").unwrap(), "1");
        assert_eq!(at("Found [some]:\n{\"a\":1}\n{\"a\":2}\n", "/1/a").unwrap(), "2");
    }

    #[test]
    fn a_wrong_pointer_says_what_is_there() {
        assert_eq!(at(DOCUMENT, "/b").unwrap_err(), r#"no "b" there; the keys are [a/b, inner]"#);
        assert_eq!(at(DOCUMENT, "/a~1b/3").unwrap_err(), r#"no item "3" in a list of 3, counted from 0"#);
        assert!(at("plain", "/a").unwrap_err().contains("not JSON"));
    }

    #[test]
    fn lines_grep_and_offset_combine() {
        let narrowed = |lines: Option<&str>, grep: Option<&str>, offset| {
            let selection = Selection { path: None, lines: lines.map(Into::into), grep: grep.map(Into::into), offset };
            narrow("één\r\nf(x\nErr 1\nerr 2", &selection)
        };
        assert_eq!(narrowed(Some("1-2"), None, 1).unwrap(), "én\r\nf(x\n");
        assert_eq!(narrowed(Some("4-"), Some(r"err \d"), 0).unwrap(), "4:err 2\n");
        assert_eq!(narrowed(None, Some("f(x"), 0).unwrap(), "2:f(x\n");
        assert_eq!(narrowed(Some("9"), None, 0).unwrap_err(), "there are only 4 lines");
        assert!(narrowed(Some("0-1"), None, 0).is_err() && narrowed(None, None, 99).is_err());
    }

    #[test]
    fn grep_in_minified_json_gives_pointers() {
        let selection = Selection { grep: Some(r#""id":[23]"#.into()), ..Selection::default() };
        assert_eq!(narrow(DOCUMENT, &selection).unwrap(), "/a~1b/1/id: 2\n/a~1b/2/id: 3\n");
    }
}
