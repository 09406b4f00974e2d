//! Messages over [`MAX_MESSAGE_BYTES`], which are never held in memory: they are passed on piece by piece, or refused.

use std::io::{self, BufRead, Read, Write};

use shadowshield_adapters::jsonrpc::{self, Object};
use shadowshield_engine::MAX_MESSAGE_BYTES;

/// A member of a message that is longer than this is not part of its envelope.
const MAX_MEMBER_BYTES: usize = 4 << 10;
const PIECE_BYTES: u64 = 64 << 10;

/// Follows a message as it is written, and keeps its small members, such as `id` and `method`, wherever they stand.
/// The large ones go on to `large`, with commas between them.
pub struct EnvelopeScanner<W> {
    large: W,
    /// Put at the start of a large `result`.
    result_prefix: &'static str,
    small: Vec<u8>,
    member: Vec<u8>,
    is_large: bool,
    has_large: bool,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Default for EnvelopeScanner<io::Sink> {
    fn default() -> Self {
        Self::new(io::sink(), "")
    }
}

impl<W: Write> EnvelopeScanner<W> {
    pub fn new(large: W, result_prefix: &'static str) -> Self {
        let (small, member) = Default::default();
        let (is_large, has_large, in_string, is_escaped) = Default::default();
        Self { large, result_prefix, small, member, is_large, has_large, depth: 0, in_string, is_escaped }
    }

    /// The small members. There are none unless the message was a whole object.
    pub fn members(&self) -> Object {
        let json = format!("{{{}}}", String::from_utf8_lossy(&self.small));
        Object::parse(&json).filter(|_| self.depth == 0).unwrap_or_default()
    }

    /// Whether anything has gone to `large`.
    pub fn has_large(&self) -> bool {
        self.has_large
    }

    fn add(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.is_large {
            return self.large.write_all(bytes);
        }
        let (start, rest) = bytes.split_at(bytes.len().min(MAX_MEMBER_BYTES + 1));
        self.member.extend_from_slice(start);
        if self.member.len() > MAX_MEMBER_BYTES {
            let member = std::mem::take(&mut self.member);
            let opening = memchr::memchr(b'{', &member).filter(|_| member.trim_ascii().starts_with(b"\"result\""));
            let (before, after) = member.split_at(opening.map_or(0, |at| at + 1));
            let (comma, prefix) = (if self.has_large { "," } else { "" }, opening.map_or("", |_| self.result_prefix));
            (self.is_large, self.has_large) = (true, true);
            self.large.write_all(&[comma.as_bytes(), before, prefix.as_bytes(), after].concat())?;
        }
        self.large.write_all(rest)
    }

    fn end_member(&mut self) {
        if !std::mem::take(&mut self.is_large) && self.small.len() < MAX_MEMBER_BYTES * 4 {
            self.small.extend((!self.small.is_empty()).then_some(b','));
            self.small.append(&mut self.member);
        }
        self.member.clear();
    }
}

impl<W: Write> Write for EnvelopeScanner<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (mut start, mut at) = (0, 0);
        while at < bytes.len() {
            if std::mem::take(&mut self.is_escaped) {
                at += 1;
            } else if self.in_string {
                let Some(length) = memchr::memchr2(b'"', b'\\', &bytes[at..]) else { break };
                self.is_escaped = bytes[at + length] == b'\\';
                (self.in_string, at) = (self.is_escaped, at + length + 1);
            } else {
                let outer = self.depth;
                match bytes[at] {
                    b'"' => self.in_string = true,
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' => self.depth = outer.saturating_sub(1),
                    _ => {}
                }
                if outer == 1 && (self.depth == 0 || bytes[at] == b',') {
                    self.add(&bytes[start..at])?;
                    self.end_member();
                    start = at + 1;
                } else if outer == 0 {
                    start = at + 1;
                }
                at += 1;
            }
        }
        if self.depth > 0 {
            self.add(&bytes[start..])?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.large.flush()
    }
}

/// The next line with its end; or without, if it is over the limit or the input stops in the middle of it.
pub fn read_line(lines: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    _ = lines.take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line);
    (!line.is_empty()).then_some(line)
}

/// Whether [`read_line`] stopped at the limit.
pub fn is_over_limit(line: &[u8]) -> bool {
    line.len() > MAX_MESSAGE_BYTES && line.last() != Some(&b'\n')
}

/// Writes the start of a line, and streams the rest of it.
pub fn copy_line(mut piece: Vec<u8>, lines: &mut dyn BufRead, to: &mut dyn Write) -> io::Result<()> {
    loop {
        to.write_all(&piece)?;
        let is_last = piece.last() == Some(&b'\n');
        piece = Vec::new();
        if is_last || lines.take(PIECE_BYTES).read_until(b'\n', &mut piece)? == 0 {
            return to.flush();
        }
    }
}

/// A client's next line. In place of an answer that is over the limit comes an error with its id, and the error for
/// anything else that is goes to `refuse`.
pub fn read_within_limit(lines: &mut impl BufRead, refuse: impl Fn(Object)) -> Option<Vec<u8>> {
    loop {
        let mut line = read_line(lines)?;
        if !is_over_limit(&line) {
            line.pop_if(|last| *last == b'\n');
            return Some(line);
        }
        let mut envelope = EnvelopeScanner::default();
        copy_line(line, lines, &mut envelope).ok()?;
        let message = envelope.members();
        let refusal = refusal(&message);
        match (message.has("id"), message.has("method")) {
            (true, false) => return Some(refusal.to_string().into()),
            (false, true) => eprintln!("shadowshield: a notification was over the size limit, and is dropped"),
            _ => refuse(refusal),
        }
    }
}

/// The error for a message that is over the limit, under its id.
pub fn refusal(envelope: &Object) -> Object {
    let text = format!("shadowshield: the message is over the limit of {} MB", MAX_MESSAGE_BYTES >> 20);
    jsonrpc::failure(envelope.id("id"), jsonrpc::INVALID_REQUEST, &text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_envelope_is_found_around_a_large_member_however_the_bytes_arrive() {
        let result = format!(r#""id":7,"text":"{}\\","list":[{{}},"}}"]}}"#, r#"\",{"#.repeat(MAX_MEMBER_BYTES));
        let message = format!(r#" {{"jsonrpc":"2.0", "result" : {{{result},"id":"a,\"}}"}} "#);
        for size in [1, 2, 3, 1000, message.len()] {
            let mut large = Vec::new();
            let mut envelope = EnvelopeScanner::new(&mut large, r#""new":1,"#);
            message.as_bytes().chunks(size).for_each(|piece| envelope.write_all(piece).unwrap());
            assert_eq!(envelope.members().to_string(), r#"{"jsonrpc":"2.0","id":"a,\"}"}"#);
            assert_eq!(String::from_utf8(large).unwrap(), format!(r#" "result" : {{"new":1,{result}"#));
        }
    }

    #[test]
    fn what_is_not_a_whole_object_has_no_envelope() {
        for (message, has_id) in [(r#"{"id":1,"a":2}"#, true), (r#"{"id":1,"a":"#, false), (r#"[{"id":1}]"#, false)] {
            let mut envelope = EnvelopeScanner::default();
            envelope.write_all(message.as_bytes()).unwrap();
            assert_eq!(envelope.members().has("id"), has_id, "{message}");
        }
    }
}
