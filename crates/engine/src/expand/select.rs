//! The selectors: a JSON Pointer, a range of lines, a pattern and an offset.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::RangeInclusive;

use regex::{Regex, RegexBuilder};
use shadowshield_core::json::{self, Value};

use super::Selection;

pub(super) fn select(original: &str, selection: &Selection) -> Result<String, String> {
    let mut text = Cow::from(original);
    let pointer = selection.path.as_deref().map(|path| format!("/{}", path.strip_prefix('/').unwrap_or(path)));
    let pointer = pointer.as_deref().filter(|pointer| *pointer != "/").unwrap_or_default();
    if !pointer.is_empty() {
        let document = json_in(original).ok_or("the original is not JSON; use lines or grep")?;
        text = shown(&follow(document, pointer)?).into();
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
///
/// Here and below JSON stays text, since a tree of a large original would take many times its memory.
fn json_in(text: &str) -> Option<Cow<'_, str>> {
    const MAX_FALSE_STARTS: usize = 20;
    let split = |text| json::children(text, |_, _| {}).ok().map(|rest| text.split_at(text.len() - rest.len()));
    let (first, mut rest) =
        text.match_indices(['{', '[']).take(MAX_FALSE_STARTS).find_map(|(at, _)| split(&text[at..]))?;
    let mut others = String::new();
    while let Some((value, after)) = split(rest) {
        others.extend([",", value]);
        rest = after;
    }
    Some(if others.is_empty() { first.into() } else { format!("[{first}{others}]").into() })
}

fn follow<'a>(mut value: Cow<'a, str>, pointer: &str) -> Result<Cow<'a, str>, String> {
    for step in pointer.split('/').skip(1) {
        let step = step.replace("~1", "/").replace("~0", "~");
        // A shortened result shows JSON inside a string as if it were part of the document.
        let inner = string(&value).filter(|text| is_json(text));
        let parent = inner.as_deref().unwrap_or(&value).trim_start();
        value = if parent.starts_with('[') { items(parent, &step) } else { member(parent, &step) }?.into();
    }
    Ok(value)
}

/// The item or the range of items that `step` names.
fn items(list: &str, step: &str) -> Result<String, String> {
    let (wanted, mut count, mut found) = (range(step), 0, String::new());
    _ = json::children(list, |_, item| {
        if wanted.as_ref().is_some_and(|wanted| wanted.contains(&count)) {
            found.extend([",", item]);
        }
        count += 1;
    });
    match found.strip_prefix(',') {
        Some(item) if step.parse::<usize>().is_ok() => Ok(item.to_owned()),
        Some(items) => Ok(format!("[{items}]")),
        None => Err(format!("no item {step:?} in a list of {count}, counted from 0")),
    }
}

fn member(object: &str, step: &str) -> Result<String, String> {
    let (mut keys, mut found) = (Vec::new(), None);
    _ = json::children(object, |key, value| {
        found = if key == Some(step) { Some(value) } else { found };
        keys.extend(key.filter(|_| keys.len() < 50).map(|key| format!("{key:.60}")));
    });
    found.map(str::to_owned).ok_or_else(|| format!("no {step:?} there; the keys are [{}]", keys.join(", ")))
}

fn is_json(text: &str) -> bool {
    json::children(text, |_, _| {}).is_ok_and(|rest| rest.trim().is_empty())
}

/// The text of a value that is a string.
fn string(value: &str) -> Option<String> {
    let Value::String(text) = json::parse(Some(value).filter(|value| value.starts_with('"'))?).ok()? else {
        return None;
    };
    Some(text)
}

/// A string's own text, or any other value without whitespace.
fn shown(value: &str) -> String {
    string(value).unwrap_or_else(|| match json::parse(value) {
        Ok(value) => value.to_string(),
        Err(_) => {
            let mut minified = String::new();
            json::minify(value, &mut minified);
            minified
        }
    })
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
    if !text.trim().contains('\n') && is_json(text) {
        grep_values(text.trim(), pattern, &mut pointer.to_owned(), &mut found);
    } else {
        for (line, number) in text.lines().zip(first_line..).filter(|(line, _)| pattern.is_match(line)) {
            let _ = writeln!(found, "{number}:{line}");
        }
    }
    if found.is_empty() { "No line matches.".into() } else { found }
}

/// Lists matching values, each after its pointer.
fn grep_values(value: &str, pattern: &Regex, pointer: &mut String, found: &mut String) {
    let (parent, mut count) = (pointer.len(), 0);
    _ = json::children(value, |key, child| {
        _ = match key {
            Some(key) => write!(pointer, "/{}", key.replace('~', "~0").replace('/', "~1")),
            None => write!(pointer, "/{count}"),
        };
        grep_values(child, pattern, pointer, found);
        pointer.truncate(parent);
        count += 1;
    });
    if count == 0 {
        let (key, text) = (pointer.rsplit('/').next().unwrap_or_default(), string(value));
        let value = text.as_deref().map_or_else(|| value.to_owned(), |text| Value::from(text).to_string());
        let forms = [format!("\"{key}\":{value}"), pointer.clone(), text.unwrap_or_default()];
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
        select(original, &Selection { path: Some(path.into()), ..Selection::default() })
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
    fn a_pointer_reaches_into_json_that_is_too_large_for_a_tree() {
        let pairs = format!("[{}[3, 4]]", "[1,2],".repeat(100_000));
        assert!(json::parse(&pairs).is_err());
        assert_eq!(at(&pairs, "/99999-").unwrap(), "[[1,2],[3,4]]");
        assert_eq!(at(&pairs, "/0-").unwrap(), pairs.replace(' ', ""));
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
            select("één\r\nf(x\nErr 1\nerr 2", &selection)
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
        assert_eq!(select(DOCUMENT, &selection).unwrap(), "/a~1b/1/id: 2\n/a~1b/2/id: 3\n");
    }
}
