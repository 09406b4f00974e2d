//! Reads what Python prints for query rows: lists, tuples and dicts of strings, numbers, `Decimal`s and dates.

use super::read;
use super::tree::{Id, Node, Tree};
use crate::json::MAX_DEPTH;

/// Reads the repr that `text` starts with. With `exact`, only types that JSON also has are accepted.
pub fn prefix<'a>(tree: &mut Tree, text: &'a str, exact: bool) -> Option<(Id, &'a str)> {
    let mut reader = Reader { tree, rest: text, exact };
    let value = reader.value(0)?;
    Some((value, reader.rest))
}

struct Reader<'a, 't> {
    tree: &'t mut Tree,
    rest: &'a str,
    exact: bool,
}

impl<'a> Reader<'a, '_> {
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
                if !self.eat(",") {
                    return None;
                }
                if close == ")" && entries.len() == 1 && self.eat(close) {
                    break;
                }
            }
            entries.push(entry(self)?);
        }
        Some(entries)
    }

    fn value(&mut self, depth: usize) -> Option<Id> {
        if depth >= MAX_DEPTH || self.tree.is_full() {
            return None;
        }
        let is_list = self.eat("[");
        if is_list || !self.exact && self.eat("(") {
            let items = self.entries(if is_list { "]" } else { ")" }, |reader| reader.value(depth + 1))?;
            return Some(self.tree.add(Node::List(&items)));
        }
        if self.eat("{") {
            let members = self.entries("}", |reader| {
                let key = reader.string().filter(|_| reader.eat(":"))?;
                Some([reader.tree.add_key(&key), reader.value(depth + 1)?])
            })?;
            return (!read::has_duplicate_key(&members, &mut Vec::new())).then(|| self.tree.add(Node::Map(&members)));
        }
        self.rest = self.rest.trim_ascii_start();
        let literal = match self.take_while(|next| next.is_ascii_alphanumeric() || "._+-".contains(next)) {
            "" => return self.string().map(|text| self.tree.add(Node::Text(&text))),
            "None" => "null",
            "True" => "true",
            "False" => "false",
            name if !self.exact && self.eat("(") => {
                return self.call(name.strip_prefix("datetime.").unwrap_or(name)).filter(|_| self.eat(")"));
            }
            digits => return self.number(digits),
        };
        Some(self.tree.add(Node::Literal(literal)))
    }

    /// Reads the arguments of `Decimal(…)` and its like.
    fn call(&mut self, name: &str) -> Option<Id> {
        let text = match name {
            "Decimal" => return self.string().and_then(|digits| self.number(&digits)),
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
        Some(self.tree.add(Node::Text(&text)))
    }

    fn number(&mut self, digits: &str) -> Option<Id> {
        digits
            .starts_with(|first: char| first.is_ascii_digit() || first == '-')
            .then(|| read::whole(self.tree, digits))?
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

fn clock(fields: &[u32]) -> Option<String> {
    match fields {
        [hour, minute] => Some(format!("{hour:02}:{minute:02}:00")),
        [hour, minute, second] => Some(format!("{hour:02}:{minute:02}:{second:02}")),
        [hour, minute, second, micros] => Some(format!("{hour:02}:{minute:02}:{second:02}.{micros:06}")),
        _ => None,
    }
}
