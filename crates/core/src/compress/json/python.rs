//! Reads what Python prints for query rows: lists, tuples and dicts of strings, numbers, `Decimal`s and dates.

use std::collections::HashSet;

use crate::json::{self, MAX_DEPTH, Value};

/// Reads the repr that `text` starts with. With `exact`, only types that JSON also has are accepted.
pub fn parse_prefix(text: &str, exact: bool) -> Option<(Value, &str)> {
    let mut reader = Reader { rest: text, exact };
    let value = reader.value(0)?;
    Some((value, reader.rest))
}

struct Reader<'a> {
    rest: &'a str,
    exact: bool,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_ascii_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|next| !belongs(next)).unwrap_or(self.rest.len()));
        taken
    }

    /// Reads comma-separated entries up to `close`. A repr has no comma after the last, except in a tuple of one.
    fn entries<T>(&mut self, close: &str, mut entry: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut entries = Vec::new();
        while !self.eat(close) {
            if !entries.is_empty() {
                self.eat(",").then_some(())?;
                if close == ")" && entries.len() == 1 && self.eat(close) {
                    break;
                }
            }
            entries.push(entry(self)?);
        }
        Some(entries)
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth >= MAX_DEPTH {
            return None;
        }
        if self.eat("[") {
            return self.entries("]", |reader| reader.value(depth + 1)).map(Value::Array);
        }
        if !self.exact && self.eat("(") {
            return self.entries(")", |reader| reader.value(depth + 1)).map(Value::Array);
        }
        if self.eat("{") {
            let members = self.entries("}", |reader| {
                let key = reader.string()?;
                reader.eat(":").then_some(())?;
                Some((key, reader.value(depth + 1)?))
            })?;
            let mut seen = HashSet::new();
            return members.iter().all(|(key, _)| seen.insert(key)).then_some(()).map(|()| Value::Object(members));
        }
        self.rest = self.rest.trim_ascii_start();
        match self.take_while(|next| next.is_ascii_alphanumeric() || "._+-".contains(next)) {
            "" => self.string().map(Value::String),
            "None" => Some(Value::Null),
            "True" => Some(Value::Bool(true)),
            "False" => Some(Value::Bool(false)),
            name if !self.exact && self.eat("(") => {
                let value = self.call(name.strip_prefix("datetime.").unwrap_or(name))?;
                self.eat(")").then_some(value)
            }
            digits => number(digits),
        }
    }

    /// Reads the arguments of `Decimal(…)` and its like.
    fn call(&mut self, name: &str) -> Option<Value> {
        let text = match name {
            "Decimal" => return number(&self.string()?),
            "UUID" => self.string()?,
            "date" | "time" | "datetime" => {
                let arguments = self.take_while(|next| next.is_ascii_digit() || next == ',' || next == ' ');
                let fields = arguments.trim_end_matches([',', ' ']).split(',');
                let fields: Vec<u32> = fields.map(|field| field.trim().parse().ok()).collect::<Option<_>>()?;
                let zone = if self.eat("tzinfo=datetime.timezone.utc") { "Z" } else { "" };
                match (name, fields.as_slice()) {
                    ("time", time) => clock(time)? + zone,
                    ("date", [year, month, day]) => format!("{year:04}-{month:02}-{day:02}"),
                    (_, [year, month, day, time @ ..]) => {
                        format!("{year:04}-{month:02}-{day:02}T{}{zone}", clock(time)?)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(Value::String(text))
    }

    fn string(&mut self) -> Option<String> {
        let quote = ["'", "\""].into_iter().find(|quote| self.eat(quote))?.chars().next()?;
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|next| next != quote && next != '\\' && next != '\n'));
            match self.next()? {
                '\\' => text.push(self.escape()?),
                end => return (end == quote).then_some(text),
            }
        }
    }

    fn escape(&mut self) -> Option<char> {
        let digits = match self.next()? {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            itself @ ('\\' | '\'' | '"') => return Some(itself),
            'x' => 2,
            'u' => 4,
            'U' => 8,
            _ => return None,
        };
        char::from_u32((0..digits).try_fold(0, |code, _| Some(code * 16 + self.next()?.to_digit(16)?))?)
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }
}

fn number(digits: &str) -> Option<Value> {
    json::parse(digits).ok().filter(|value| matches!(value, Value::Number(_)))
}

fn clock(fields: &[u32]) -> Option<String> {
    match fields {
        [hour, minute] => Some(format!("{hour:02}:{minute:02}:00")),
        [hour, minute, second] => Some(format!("{hour:02}:{minute:02}:{second:02}")),
        [hour, minute, second, micros] => Some(format!("{hour:02}:{minute:02}:{second:02}.{micros:06}")),
        _ => None,
    }
}
