//! Reads the compact form as docs/reference/formats/json.md defines it. It shares no code with the writer.

use std::collections::HashMap;

use shadowshield_core::json::{self, Value};

/// `None` steps into a list of one.
type Path = Vec<Option<String>>;
/// A field without a value is absent.
type Fields = Vec<(Path, Option<Value>)>;

const UNORDERED_ROWS: &str = "\u{e000}rows";

pub fn decode(text: &str) -> Value {
    let mut reader = Reader { rest: text, definitions: HashMap::new() };
    while reader.eat("@") {
        let name = reader.until(" ");
        reader.expect(" = ");
        let value = reader.inline();
        assert!(reader.definitions.insert(name, value).is_none(), "@{name} is defined twice");
        reader.expect("\n");
    }
    let value = if reader.rest.starts_with(['(', '[', '{']) { reader.block(0) } else { reader.members(0) };
    assert_eq!(reader.rest, "", "in\n{text}");
    value
}

struct Reader<'a> {
    rest: &'a str,
    definitions: HashMap<&'a str, Value>,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "expected {token:?} at {:.200}", self.rest);
    }

    fn until(&mut self, stops: &str) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| stops.contains(c)).unwrap_or(self.rest.len()));
        taken
    }

    /// Moves to the next line if it has exactly `depth` spaces and then `label`.
    fn line(&mut self, depth: usize, label: &str) -> bool {
        let start = format!("\n{}", " ".repeat(depth));
        self.rest.strip_prefix(&start).is_some_and(|rest| !rest.starts_with(' ')) && self.eat(&(start + label))
    }

    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = vec![item(self)];
        while self.eat(",") {
            items.push(item(self));
        }
        items
    }

    fn enclosed<T>(&mut self, close: &str, item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let items = if self.rest.starts_with(close) { Vec::new() } else { self.separated(item) };
        self.expect(close);
        items
    }

    fn string(&mut self, stops: &str) -> String {
        if !self.rest.starts_with('"') {
            return self.until(stops).to_owned();
        }
        let value;
        (value, self.rest) = json::parse_prefix(self.rest).unwrap();
        value.as_str().unwrap().to_owned()
    }

    fn key(&mut self) -> String {
        let key = self.string(":");
        self.expect(":");
        key
    }

    fn inline(&mut self) -> Value {
        const ENDS: &str = ",]}\n";
        if self.eat("(JSON string)") {
            self.inline().to_string().into()
        } else if self.eat("@") {
            let name = self.until(ENDS);
            self.definitions[name].clone()
        } else if self.eat("[") {
            Value::Array(self.enclosed("]", Self::inline))
        } else if self.eat("{") {
            Value::Object(self.enclosed("}", |reader| (reader.key(), reader.inline())))
        } else if self.rest.starts_with('"') {
            self.string("").into()
        } else {
            let word = self.until(ENDS);
            json::parse(word).unwrap_or_else(|_| word.into())
        }
    }

    fn cell(&mut self) -> Option<Value> {
        (!self.rest.is_empty() && !self.rest.starts_with([',', '}', '\n'])).then(|| self.inline())
    }

    fn block(&mut self, depth: usize) -> Value {
        if self.eat("(JSON string)") {
            return self.block(depth).to_string().into();
        }
        if self.line(depth, "") {
            return self.members(depth);
        }
        if !self.eat("(") {
            return self.inline();
        }
        let count: usize = self.until(" ").parse().unwrap();
        let unit = self.until(")");
        self.expect(")");
        match unit {
            " rows" => Value::Array(self.table(count, false, depth).into_iter().map(|(_, row)| row).collect()),
            // Records for now: the envelope knows the order of their cells.
            " rows, each a list" => {
                let rows = self.table(count, false, depth).into_iter().map(|(_, row)| row).collect();
                Value::object([(UNORDERED_ROWS, Value::Array(rows))])
            }
            " lists" => Value::Array((0..count).map(|_| self.flat_list(depth)).collect()),
            " rows by key" => Value::Object(self.table(count, true, depth)),
            _ => Value::Array((0..count).map(|_| self.item(depth)).collect()),
        }
    }

    fn flat_list(&mut self, depth: usize) -> Value {
        assert!(self.line(depth, ""));
        Value::Array(self.separated(Self::inline))
    }

    fn item(&mut self, depth: usize) -> Value {
        assert!(self.line(depth, "-"));
        self.eat(" ");
        self.block(depth + 1)
    }

    fn members(&mut self, depth: usize) -> Value {
        let mut members = vec![(self.key(), self.block(depth + 1))];
        while self.line(depth, "") {
            members.push((self.key(), self.block(depth + 1)));
        }
        for at in 0..members.len() {
            if let Some(rows) = members[at].1.get(UNORDERED_ROWS) {
                members[at].1 = Value::Array(rows.items().iter().map(|row| in_column_order(row, &members)).collect());
            }
        }
        Value::Object(members)
    }

    fn path(&mut self) -> Path {
        let mut path = Vec::new();
        loop {
            if self.eat("[0]") {
                path.push(None);
            } else if path.is_empty() || !self.rest.starts_with(".{") && self.eat(".") {
                path.push(Some(self.string(".[=:,\n")));
            } else {
                return path;
            }
        }
    }

    fn assignments(&mut self, prefix: &Path) -> Fields {
        let assignment = |reader: &mut Self| {
            let path = [prefix.clone(), reader.path()].concat();
            if reader.eat(".{") {
                let group = reader.assignments(&path);
                reader.expect("}");
                return group;
            }
            reader.expect("=");
            vec![(path, reader.cell())]
        };
        self.separated(assignment).concat()
    }

    fn table(&mut self, rows: usize, keyed: bool, depth: usize) -> Vec<(String, Value)> {
        self.expect(" ");
        let columns = self.separated(Self::path);
        let mut shared = Fields::new();
        for label in ["all rows: ", "unless a row says otherwise: "] {
            if self.line(depth, label) {
                shared.extend(self.assignments(&Path::new()));
            }
        }
        let copy = |reader: &mut Self| (reader.path(), reader.expect("="), reader.path());
        let copies = if self.line(depth, "copies of other columns: ") { self.separated(copy) } else { Vec::new() };
        let listed: Vec<&Path> = columns
            .iter()
            .chain(shared.iter().map(|field| &field.0))
            .chain(copies.iter().map(|copy| &copy.0))
            .collect();
        let order = self.line(depth, "key order: ").then(|| self.separated(|reader| reader.run(&listed)).concat());

        let row = |_| {
            assert!(self.line(depth, ""), "a row is missing at {:.200}", self.rest);
            let key = if keyed { self.key() } else { String::new() };
            let mut fields = Fields::new();
            for (at, column) in columns.iter().enumerate() {
                self.expect(if at > 0 { "," } else { "" });
                fields.push((column.clone(), self.cell()));
            }
            fields.extend(shared.clone());
            for (path, (), column) in &copies {
                fields
                    .push((path.clone(), fields[columns.iter().position(|known| known == column).unwrap()].1.clone()));
            }
            let named = if self.eat(",") { self.assignments(&Path::new()) } else { Fields::new() };
            for (path, value) in named {
                match fields.iter_mut().find(|field| field.0 == path) {
                    Some(usual) => usual.1 = value,
                    None => fields.push((path, value)),
                }
            }
            while self.line(depth + 1, "") {
                let path = self.path();
                self.expect(":");
                fields.push((path, Some(self.block(depth + 2))));
            }
            if let Some(order) = &order {
                fields.sort_by_key(|field| order.iter().position(|path| *path == field.0).unwrap());
            }
            (key, assemble(fields))
        };
        (0..rows).map(row).collect()
    }

    /// One entry of a key order: `3`, `5-9` or `.path`.
    fn run(&mut self, listed: &[&Path]) -> Vec<Path> {
        if self.eat(".") {
            return vec![self.path()];
        }
        let run = self.until(",\n");
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        (first.parse().unwrap()..=last.parse().unwrap()).map(|number: usize| listed[number - 1].clone()).collect()
    }
}

fn in_column_order(row: &Value, envelope: &[(String, Value)]) -> Value {
    let cell = |column: &Value| row.get(column.get("name").unwrap_or(column).as_str()?).cloned();
    let mut lists = envelope.iter().map(|(_, list)| list.items()).filter(|list| list.len() == row.members().len());
    Value::Array(lists.find_map(|columns| columns.iter().map(cell).collect()).expect("a list names the columns"))
}

fn assemble(fields: Fields) -> Value {
    let mut record = Value::Object(Vec::new());
    for (path, value) in fields {
        if let Some(value) = value {
            *path.iter().fold(&mut record, enter) = value;
        }
    }
    record
}

fn enter<'v>(parent: &'v mut Value, step: &Option<String>) -> &'v mut Value {
    if *parent == Value::Null {
        *parent = if step.is_some() { Value::Object(Vec::new()) } else { Value::Array(vec![Value::Null]) };
    }
    match (parent, step) {
        (Value::Array(items), None) => &mut items[0],
        (parent, Some(key)) => {
            if parent.get(key).is_none() {
                parent.set(key, Value::Null);
            }
            parent.get_mut(key).unwrap()
        }
        _ => panic!("a field is both a list and an object"),
    }
}
