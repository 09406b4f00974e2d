//! Seeded random values, made of strings and keys that imitate the compact form.

use fastrand::Rng;
use shadowshield_core::compress::budget::{Budget, fit};
use shadowshield_core::compress::{Format, Level, Options, compress};
use shadowshield_core::json::{self, Value};

use crate::decoder::decode;
use crate::{at, explicit};

#[rustfmt::skip]
const STRINGS: &[&str] = &[
    "", " ", "a", "b", "id", "name", "items", "two words", " padded ", "123", "-0", "1e5", "007", "true", "null", "None",
    "a,b", "a:b", "a: b", "a=b", "a.b", ".", "-", "- x", "=", ":", "@a", "@value1", "@a = 1", "(2 rows) a", "(1 item)",
    "(JSON string)", "all rows: a=1", "all rows", "key order: 1", "[0]", "a[0]", "a.{b=1}", "[]", "{}", "\"", "\\", "\\n",
    "\n", "\r\n", "\t", "\0", "\u{a0}", "\u{2028}", "é", "日本語", "🦀", "https://example.com/a?b=c", "```",
    "[shadowshield: x. Original: shadowshield_expand ss:000000000000]", "…[cut 5 chars, ss:000000000000]",
];
const NUMBERS: &[&str] =
    &["0", "-0", "1", "2", "1.0", "1.50", "1E+2", "1e400", "-7e-3", "123456789012345678901234567890"];

struct Maker {
    random: Rng,
    /// Earlier values, used again so that some get names.
    made: Vec<Value>,
}

impl Maker {
    fn string(&mut self) -> String {
        let pieces = [1, 1, 1, 2, 3, 30][self.random.usize(..6)];
        (0..pieces).map(|_| *self.random.choice(STRINGS).unwrap()).collect()
    }

    fn object(&mut self, mut member: impl FnMut(&mut Self) -> Value) -> Value {
        let mut object = Value::Object(Vec::new());
        for _ in 0..self.random.usize(..7) {
            object.set(&self.string(), member(self));
        }
        object
    }

    fn value(&mut self, depth: usize) -> Value {
        let value = match self.random.usize(..if depth == 0 { 7 } else { 16 }) {
            0 => Value::Null,
            1 => Value::Bool(self.random.bool()),
            2 | 3 => Value::Number(self.random.choice(NUMBERS).unwrap().to_string()),
            4..=6 => self.string().into(),
            7 => Value::Array((0..self.random.usize(..4)).map(|_| self.value(depth - 1)).collect()),
            8 => self.value(depth - 1).to_string().into(),
            9 => self.random.choice(&self.made).cloned().unwrap_or_default(),
            10 => self.records(depth - 1),
            13 => self.query(depth - 1),
            11 => Value::Array(vec![self.object(|maker| maker.value(depth - 1))]),
            12 => {
                let model = self.object(|maker| maker.value(depth - 1));
                self.object(|maker| maker.vary(&model, 3))
            }
            _ => self.object(|maker| maker.value(depth - 1)),
        };
        if (40..400).contains(&value.to_string().len()) {
            self.made.push(value.clone());
        }
        value
    }

    fn records(&mut self, depth: usize) -> Value {
        let model = self.object(|maker| maker.value(depth));
        let rarity = self.random.usize(1..12);
        Value::Array((0..self.random.usize(2..5 + 5 * depth)).map(|_| self.vary(&model, rarity)).collect())
    }

    /// Rows that are lists, beside the names of their columns.
    fn query(&mut self, depth: usize) -> Value {
        let model = Value::Array((0..self.random.usize(1..6)).map(|_| self.value(depth)).collect());
        let columns = model.items().iter().map(|_| self.string().into()).collect();
        let rarity = self.random.usize(1..12);
        let rows = (0..self.random.usize(1..20)).map(|_| self.vary(&model, rarity)).collect();
        Value::object([("columns", Value::Array(columns)), ("rows", Value::Array(rows))])
    }

    /// A value like `model`, in which about one field in `rarity` differs.
    fn vary(&mut self, model: &Value, rarity: usize) -> Value {
        match model {
            Value::Object(members) => {
                let mut varied = Vec::new();
                for (key, member) in members {
                    if self.random.usize(..rarity * 6) > 0 {
                        varied.push((key.clone(), self.vary(member, rarity)));
                    }
                }
                if self.random.usize(..200) == 0 {
                    self.random.shuffle(&mut varied);
                }
                let mut varied = Value::Object(varied);
                if let Some((_, first)) = varied.members().first().filter(|_| members.len() % 3 == 0) {
                    varied.set("copy", first.clone());
                }
                if self.random.usize(..10) == 0 {
                    varied.set(&self.string(), self.value(0));
                }
                varied
            }
            Value::Array(items) => Value::Array(items.iter().map(|item| self.vary(item, rarity)).collect()),
            _ if self.random.usize(..rarity) == 0 => self.value(0),
            _ => model.clone(),
        }
    }
}

/// Each seed's value, and its text with enough whitespace for any rewrite to be shorter.
fn cases(count: u64) -> impl Iterator<Item = (u64, Value, String)> {
    (0..count).map(|seed| {
        let mut maker = Maker { random: Rng::with_seed(seed), made: Vec::new() };
        let value = if seed % 3 == 0 { maker.object(|maker| maker.value(2)) } else { maker.records(seed as usize % 3) };
        let text = format!("{value}{}", " ".repeat(100));
        (seed, value, text)
    })
}

#[test]
fn lossless_decodes_to_the_same_digits_and_key_order() {
    #[rustfmt::skip]
    let mut constructs = [
        " rows) ", " rows by key) ", " items)\n", " each a list) ", " lists)\n",
        "\nall rows: ", "\nunless a row", "\ncopies of other columns: ", "\nkey order: ",
        "[0].", ".{", ":(JSON string)", "\n@", "\n  ",
    ].map(|construct| (construct, 0));
    for (seed, value, text) in cases(1500) {
        let rewrite = compress(&text, &explicit(Level::Lossless)).unwrap();
        let read = if rewrite.only_minified { json::parse(&rewrite.text).unwrap() } else { decode(&rewrite.text) };
        assert!(read == value, "seed {seed}\n{}\n{read}\n{value}", rewrite.text);
        assert_eq!(rewrite.notes, [""; 0], "seed {seed}");
        for (construct, count) in constructs.iter_mut().filter(|_| !rewrite.only_minified) {
            *count += usize::from(rewrite.text.contains(*construct));
        }
    }
    assert!(constructs.iter().all(|&(_, count)| count >= 5), "the cases miss part of the form: {constructs:?}");
}

/// Whether `short` is `full` without some blank fields. Strings that hold JSON are compared by their value.
fn lacks_only_blanks(short: &Value, full: &Value) -> bool {
    fn is_blank(value: &Value) -> bool {
        match value {
            Value::Object(members) => members.iter().all(|(_, member)| is_blank(member)),
            other => [Value::Null, "".into(), Value::Array(Vec::new())].contains(other),
        }
    }
    match (short, full) {
        (Value::Object(kept), Value::Object(members)) => {
            kept.iter().all(|(key, _)| full.get(key).is_some())
                && members.iter().all(|(key, member)| {
                    short.get(key).map_or_else(|| is_blank(member), |kept| lacks_only_blanks(kept, member))
                })
        }
        (Value::Array(kept), Value::Array(items)) => {
            kept.len() == items.len() && kept.iter().zip(items).all(|(kept, item)| lacks_only_blanks(kept, item))
        }
        (Value::String(kept), Value::String(text)) if kept != text => {
            matches!((json::parse(kept), json::parse(text)), (Ok(kept), Ok(full)) if lacks_only_blanks(&kept, &full))
        }
        _ => short == full,
    }
}

#[test]
fn an_explicit_request_loses_only_blanks_and_says_so() {
    for (seed, value, text) in cases(400) {
        for format in [Format::Compact, Format::Json] {
            let rewrite = compress(&text, &Options { format, ..explicit(Level::Balanced) }).unwrap();
            let is_json = rewrite.only_minified || format == Format::Json;
            let read = if is_json { json::parse(&rewrite.text).unwrap() } else { decode(&rewrite.text) };
            assert!(lacks_only_blanks(&read, &value), "seed {seed}\n{read}\n{value}");
            assert!(!rewrite.notes.is_empty() || lacks_only_blanks(&value, &read), "seed {seed}");
            assert!(rewrite.notes.iter().all(|note| !note.contains(['\n', ']'])), "seed {seed}");
        }
    }
}

/// Key order does not count, also within a string that holds JSON.
fn same_data(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::String(left), Value::String(right)) if left != right => {
            matches!((json::parse(left), json::parse(right)), (Ok(left), Ok(right)) if same_data(&left, &right))
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same_data(left, right))
        }
        (Value::Object(members), Value::Object(others)) => {
            members.len() == others.len()
                && members.iter().all(|(key, left)| right.get(key).is_some_and(|right| same_data(left, right)))
        }
        _ => left == right,
    }
}

#[test]
fn data_of_no_known_service_loses_nothing_unasked() {
    for (seed, value, text) in cases(400) {
        for format in [Format::Compact, Format::Json] {
            let rewrite = compress(&text, &Options { format, ..at(Level::Balanced) }).unwrap();
            let is_json = rewrite.only_minified || format == Format::Json;
            let read = if is_json { json::parse(&rewrite.text).unwrap() } else { decode(&rewrite.text) };
            assert!(same_data(&read, &value), "seed {seed}\n{read}\n{value}");
        }
    }
}

#[test]
fn minified_is_the_same_json() {
    for (seed, value, text) in cases(200) {
        let rewrite = compress(&text, &Options { format: Format::Minified, ..at(Level::Aggressive) }).unwrap();
        assert!(rewrite.only_minified && rewrite.text == value.to_string(), "seed {seed}");
    }
}

#[test]
fn json_cut_to_a_budget_is_json_within_it() {
    let (options, mut cut) = (Options { format: Format::Json, ..at(Level::Balanced) }, 0);
    for (seed, _, text) in cases(300) {
        let budget = Budget { tokens: usize::MAX, chars: 2500 };
        if let Some(fitted) = fit(&text, compress(&text, &options).as_ref(), &options, budget) {
            assert!(json::parse(&fitted.text).is_ok(), "seed {seed}");
            crate::budget::assert_fits(&fitted, budget);
            cut += 1;
        }
    }
    assert!(cut > 30, "{cut}");
}

#[test]
fn damaged_input_is_refused_or_read_truly() {
    let (mut refused, mut read) = (0, 0);
    for (seed, _, text) in cases(300) {
        let mut random = Rng::with_seed(seed);
        let at_random = text.floor_char_boundary(random.usize(..text.len()));
        let damaged = [&text[..at_random], random.choice(STRINGS).unwrap(), &text[at_random..]].concat();
        for text in [&damaged, &damaged[..at_random], &damaged.replace('"', "'"), &format!("Rows:\n{damaged}\n{text}")]
        {
            let options = at(Level::Aggressive);
            let rewrite = compress(text, &options);
            assert!(rewrite.as_ref().is_none_or(|rewrite| rewrite.text.len() < text.len()), "seed {seed}");
            fit(text, rewrite.as_ref(), &options, Budget { tokens: usize::MAX, chars: random.usize(..900) });
        }
        match (json::parse(&damaged), compress(&damaged, &Options { format: Format::Json, ..at(Level::Lossless) })) {
            (Ok(value), Some(rewrite)) => {
                assert_eq!(json::parse(&rewrite.text).unwrap(), value, "seed {seed}");
                read += 1;
            }
            (Err(_), None) => refused += 1,
            _ => {}
        }
    }
    assert!(refused > 50 && read > 50, "{refused} refused, {read} read");
}
