//! Server-sent events, as bytes.

use std::io::{self, BufRead};
use std::time::Duration;

/// A `retry` of 0 must not make a busy loop.
const SHORTEST_RETRY: Duration = Duration::from_millis(20);

/// Where a stream got to, which outlives its connection.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Position {
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

pub struct Events<R> {
    source: R,
    after_carriage_return: bool,
    pub position: Position,
}

impl<R: BufRead> Events<R> {
    pub fn new(source: R, position: Position) -> Self {
        Self { source, after_carriage_return: false, position }
    }

    /// The data of the next whole `message` event; none once the stream has ended or broken.
    pub fn next_message(&mut self) -> Option<Vec<u8>> {
        let (mut data, mut id, mut is_message) = (Vec::new(), None, true);
        loop {
            let line = self.line().ok()??;
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            if line.is_empty() {
                // An id counts only once its event is whole, or resuming would skip the event.
                if let Some(id) = id.take() {
                    self.position.last_id = Some(id).filter(|id: &String| !id.is_empty());
                }
                if is_message && !data.trim_ascii().is_empty() {
                    return Some(data);
                }
                (data, is_message) = (Vec::new(), true);
                continue;
            }
            let (field, rest) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
            let value = rest.strip_prefix(b": ").or_else(|| rest.get(1..)).unwrap_or_default();
            match field {
                b"data" => data.extend_from_slice(value),
                b"event" => is_message = matches!(value, b"" | b"message"),
                b"id" => id = Some(String::from_utf8_lossy(value).into_owned()),
                b"retry" => {
                    let wait = String::from_utf8_lossy(value).parse().ok().map(Duration::from_millis);
                    self.position.retry = wait.map(|wait| wait.max(SHORTEST_RETRY)).or(self.position.retry);
                }
                _ => {}
            }
        }
    }

    /// A line ends in LF, CR or both.
    fn line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let buffer = self.source.fill_buf()?;
            let Some(&first) = buffer.first() else { return Ok(None) };
            if std::mem::take(&mut self.after_carriage_return) && first == b'\n' {
                self.source.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\r', b'\n', buffer);
            let taken = end.unwrap_or(buffer.len());
            line.extend_from_slice(&buffer[..taken]);
            self.after_carriage_return = buffer.get(taken) == Some(&b'\r');
            self.source.consume(taken + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(Some(line));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_and_read_size_gives_the_same_events() {
        let stream = "\u{feff}id: 1\nretry: 20\ndata:\n\n: comment\n\nevent: ping\ndata: no\n\n\
                      id: 2\ndata: {\"a\":\ndata:\"é\"}\n\nid: 3\ndata: {\"cut";
        for (ending, capacity) in ["\n", "\r\n", "\r"].into_iter().flat_map(|ending| [(ending, 1), (ending, 512)]) {
            let stream = stream.replace('\n', ending);
            let mut events =
                Events::new(io::BufReader::with_capacity(capacity, stream.as_bytes()), Position::default());
            assert_eq!(events.next_message().unwrap(), r#"{"a":"é"}"#.as_bytes());
            assert_eq!(events.next_message(), None);
            assert_eq!(events.position, Position { last_id: Some("2".into()), retry: Some(Duration::from_millis(20)) });
        }
    }
}
