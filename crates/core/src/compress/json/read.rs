//! Reads JSON straight into a [`Tree`].

use jiter::{Jiter, Peek};

use super::tree::{Id, Member, Node, Tree, make_room};
use crate::json::{MAX_DEPTH, ParseError};

/// Reads the value that `text` starts with, and returns it with the text after it.
pub fn prefix<'a>(tree: &mut Tree, text: &'a str) -> Result<(Id, &'a str), ParseError> {
    let mut reader =
        Reader { json: Jiter::new(text.as_bytes()), text, tree, open: Vec::new(), sorted_keys: Vec::new() };
    let first = reader.json.peek()?;
    let value = reader.value(first, 0)?;
    Ok((value, &text[reader.json.current_index()..]))
}

/// Reads a text that is one JSON value.
pub fn whole(tree: &mut Tree, text: &str) -> Option<Id> {
    let (value, rest) = prefix(tree, text).ok()?;
    rest.trim_start_matches([' ', '\t', '\r', '\n']).is_empty().then_some(value)
}

/// Whether a key occurs twice. `sorted` is room to work in.
pub fn has_duplicate_key(members: &[Member], sorted: &mut Vec<Id>) -> bool {
    if members.is_sorted_by(|left, right| left[0] < right[0]) {
        return false;
    }
    sorted.clear();
    sorted.extend(members.iter().map(|member| member[0]));
    sorted.sort_unstable();
    sorted.windows(2).any(|pair| pair[0] == pair[1])
}

struct Reader<'a, 't> {
    json: Jiter<'a>,
    text: &'a str,
    tree: &'t mut Tree,
    /// What has been read of the lists and maps that are still open.
    open: Vec<Id>,
    sorted_keys: Vec<Id>,
}

impl Reader<'_, '_> {
    fn value(&mut self, first: Peek, depth: usize) -> Result<Id, ParseError> {
        if self.tree.is_full() {
            return Err(ParseError::TooLarge);
        }
        let start = self.json.current_index();
        match first {
            Peek::String => return Ok(self.tree.add(Node::Text(self.json.known_str()?))),
            Peek::Array | Peek::Object if depth == MAX_DEPTH => return Err(ParseError::TooDeep),
            Peek::Array => return self.list(depth + 1),
            Peek::Object => return self.map(depth + 1),
            Peek::Null => self.json.known_null()?,
            Peek::True | Peek::False => _ = self.json.known_bool(first)?,
            _ => _ = self.json.known_number_bytes(first)?,
        }
        Ok(self.tree.add(Node::Literal(&self.text[start..self.json.current_index()])))
    }

    fn list(&mut self, depth: usize) -> Result<Id, ParseError> {
        let start = self.open.len();
        let mut next = self.json.known_array()?;
        while let Some(first) = next {
            let item = self.value(first, depth)?;
            make_room(&mut self.open, 1);
            self.open.push(item);
            next = self.json.array_step()?;
        }
        let list = self.tree.add(Node::List(&self.open[start..]));
        self.open.truncate(start);
        Ok(list)
    }

    fn map(&mut self, depth: usize) -> Result<Id, ParseError> {
        let start = self.open.len();
        let mut next = self.json.known_object()?.map(|key| self.tree.add_key(key));
        while let Some(key) = next {
            let first = self.json.peek()?;
            let value = self.value(first, depth)?;
            self.open.extend([key, value]);
            next = self.json.next_key()?.map(|key| self.tree.add_key(key));
        }
        let members = self.open[start..].as_chunks().0;
        if has_duplicate_key(members, &mut self.sorted_keys) {
            return Err(ParseError::DuplicateKey);
        }
        let map = self.tree.add(Node::Map(members));
        self.open.truncate(start);
        Ok(map)
    }
}
