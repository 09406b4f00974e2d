//! Server-sent events, as bytes.

use std::io::{self, BufRead, ErrorKind, Write};
use std::time::Duration;

/// A `retry` of 0 must not make a busy loop.
const SHORTEST_RETRY: Duration = Duration::from_millis(20);
/// For all but the data of messages.
const MAX_FIELD_BYTES: usize = 16 << 10;

/// Where a stream got to, which outlives its connection.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Position {
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum EventKind {
    Message,
    /// Where a server of the HTTP+SSE transport wants its requests.
    Endpoint,
    Other,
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

    /// Reads one event, whose data goes to `data` as it arrives. It fails once the stream has ended or broken.
    pub fn read(&mut self, data: &mut impl Write) -> io::Result<EventKind> {
        let (mut id, mut kind) = (None, EventKind::Message);
        loop {
            let mut name = Vec::new();
            let has_value = self.read_until(b':', |part| keep(&mut name, part))? == b':';
            let name = name.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&name);
            if name.is_empty() && !has_value {
                // An id counts only once its event is whole, or resuming would skip the event.
                if let Some(id) = id {
                    self.position.last_id = Some(id).filter(|id: &String| !id.is_empty());
                }
                return Ok(kind);
            }
            let mut value = Vec::new();
            if has_value {
                if self.source.fill_buf()?.first() == Some(&b' ') {
                    self.source.consume(1);
                }
                let is_data = name == b"data";
                self.read_until(b'\n', |part| if is_data { data.write_all(part) } else { keep(&mut value, part) })?;
            }
            match (name, &value[..]) {
                (b"event", b"" | b"message") => kind = EventKind::Message,
                (b"event", b"endpoint") => kind = EventKind::Endpoint,
                (b"event", _) => kind = EventKind::Other,
                (b"id", _) => id = Some(String::from_utf8_lossy(&value).into_owned()),
                (b"retry", _) => {
                    let wait = String::from_utf8_lossy(&value).parse().ok().map(Duration::from_millis);
                    self.position.retry = wait.map(|wait| wait.max(SHORTEST_RETRY)).or(self.position.retry);
                }
                _ => {}
            }
        }
    }

    /// Hands on all up to `stop` or the end of the line, which is LF, CR or both. Returns the byte that it stopped at.
    fn read_until(&mut self, stop: u8, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<u8> {
        loop {
            let buffer = self.source.fill_buf()?;
            let &first = buffer.first().ok_or(ErrorKind::UnexpectedEof)?;
            if std::mem::take(&mut self.after_carriage_return) && first == b'\n' {
                self.source.consume(1);
                continue;
            }
            let length = memchr::memchr3(b'\r', b'\n', stop, buffer).unwrap_or(buffer.len());
            let end = buffer.get(length).copied();
            take(&buffer[..length])?;
            self.after_carriage_return = end == Some(b'\r');
            self.source.consume(length + usize::from(end.is_some()));
            if let Some(end) = end {
                return Ok(end);
            }
        }
    }
}

fn keep(field: &mut Vec<u8>, part: &[u8]) -> io::Result<()> {
    field.extend(part.iter().take(MAX_FIELD_BYTES - field.len()));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_and_read_size_gives_the_same_events() {
        let stream = "\u{feff}id: 1\nretry: 20\ndata:\n\n: comment\nevent: ping\ndata: no\n\ndata: /post\nevent: endpoint\n\n\
                      id: 2\ndata: {\"a\":\ndata\ndata:\"é\"}\n\nid: 3\ndata: {\"cut";
        for (ending, capacity) in ["\n", "\r\n", "\r"].into_iter().flat_map(|ending| [(ending, 1), (ending, 512)]) {
            let stream = stream.replace('\n', ending);
            let mut events =
                Events::new(io::BufReader::with_capacity(capacity, stream.as_bytes()), Position::default());
            let read = std::iter::from_fn(|| {
                let mut data = Vec::new();
                Some((events.read(&mut data).ok()?, String::from_utf8(data).unwrap()))
            });
            use EventKind::*;
            let expected = [(Message, ""), (Other, "no"), (Endpoint, "/post"), (Message, r#"{"a":"é"}"#)];
            assert_eq!(read.collect::<Vec<_>>(), expected.map(|(kind, data)| (kind, data.to_owned())));
            assert_eq!(events.position, Position { last_id: Some("2".into()), retry: Some(Duration::from_millis(20)) });
        }
    }
}
