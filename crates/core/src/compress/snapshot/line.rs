//! Puts the pieces of an outline on indented lines, and keeps the page's text from passing for the outline's own signs.

use super::node::starts_like_reference;
use crate::json::write_string;

pub const OPENERS: [char; 3] = ['(', '“', '‘'];
pub const CLOSERS: [char; 9] = ['.', ',', ';', ':', '!', '?', ')', '”', '’'];

#[derive(Default)]
pub struct Lines {
    out: String,
    pub indent: usize,
    /// Line ends that are due before the next piece.
    breaks: usize,
    /// The next piece follows without a space or a line end.
    glued: bool,
    /// How many lines have been started.
    pub count: usize,
}

impl Lines {
    pub fn end_line(&mut self) {
        self.breaks = self.breaks.max(usize::from(!self.glued));
    }

    /// A blank line costs no token more than a line end.
    pub fn end_group(&mut self) {
        self.breaks = if self.glued { self.breaks } else { 2 };
    }

    /// A word of the outline's own, after a space.
    pub fn word(&mut self, word: &str) {
        self.start_piece(true);
        self.out.push_str(word);
    }

    /// A sign that the next piece is attached to.
    pub fn open(&mut self, sign: &str) {
        self.word(sign);
        self.glued = true;
    }

    /// A sign that is attached to the last piece.
    pub fn close(&mut self, sign: &str) {
        self.out.push_str(sign);
        self.glued = false;
    }

    /// A sign that is attached on both sides.
    pub fn join(&mut self, sign: &str) {
        self.out.push_str(sign);
        self.glued = true;
    }

    /// `[inner]`, on one line whatever it holds.
    pub fn tag(&mut self, inner: &str) {
        self.word("[");
        self.verbatim(inner);
        self.out.push(']');
    }

    pub fn verbatim(&mut self, text: &str) {
        for (at, line) in text.split('\n').enumerate() {
            self.out.extend([if at > 0 { "\\n" } else { "" }, line]);
        }
    }

    pub fn quoted(&mut self, text: &str) {
        self.start_piece(true);
        write_string(&mut self.out, text);
    }

    /// The page's own text. In a table row its bars are escaped.
    pub fn text(&mut self, text: &str, in_row: bool) {
        for (at, line) in text.trim().split('\n').enumerate().filter(|(_, line)| !line.is_empty()) {
            if at > 0 && in_row {
                self.word("<br>");
            } else if at > 0 {
                self.end_line();
            }
            let after_closer = line.trim_start_matches(CLOSERS);
            let attaches = after_closer.len() < line.len() && !after_closer.starts_with(char::is_alphanumeric);
            let starts_line = self.breaks > 0 || self.out.is_empty();
            self.start_piece(!attaches);
            if starts_line && ["# ", "##", "```", "- ", "|"].iter().any(|sign| line.trim_start().starts_with(sign)) {
                self.out.push('\\');
            }
            self.push_escaped(line, in_row);
        }
    }

    fn push_escaped(&mut self, line: &str, in_row: bool) {
        let mut done = 0;
        for at in memchr::memchr2_iter(b'[', b'|', line.as_bytes()) {
            if if line.as_bytes()[at] == b'|' { in_row } else { starts_like_reference(&line[at + 1..]) } {
                self.out.extend([&line[done..at], "\\"]);
                done = at;
            }
        }
        self.out.push_str(&line[done..]);
    }

    fn start_piece(&mut self, spaced: bool) {
        if self.breaks > 0 || self.out.is_empty() {
            let breaks = if self.out.is_empty() { 0 } else { self.breaks };
            self.out.extend(std::iter::repeat_n('\n', breaks).chain(std::iter::repeat_n(' ', self.indent)));
            self.count += 1;
        } else if spaced && !self.glued && !self.out.ends_with(OPENERS) {
            self.out.push(' ');
        }
        (self.breaks, self.glued) = (0, false);
    }

    pub fn finish(self) -> String {
        self.out
    }
}
