//! Markdown's layout. Breaks, spaces and opening signs wait for the next text, so empty elements leave no trace.

#[derive(Default)]
pub struct Writer {
    out: String,
    /// What starts each line: indentation and quote signs.
    prefix: String,
    /// What starts the next line instead, while a bullet waits.
    first_prefix: Option<String>,
    /// Opening signs that wait for text.
    signs: String,
    breaks: usize,
    space: bool,
    /// What comes next stands apart from the last word, though no space says so.
    seam: bool,
    /// Inside a cell, heading or link, this stands for a line break.
    flat: Option<&'static str>,
    /// Breaks at the start of such a place are dropped.
    flat_start: usize,
    /// The last line closed a code block.
    after_fence: bool,
}

/// An opened span or indentation, to be handed back when it ends.
#[derive(Clone, Copy)]
pub struct Opened {
    written: usize,
    restore: usize,
}

pub struct Flattened(Option<&'static str>, usize);

impl Writer {
    pub fn written(&self) -> usize {
        self.out.len()
    }

    pub fn since(&self, start: usize) -> &str {
        &self.out[start..]
    }

    pub fn is_flat(&self) -> bool {
        self.flat.is_some()
    }

    /// Asks for one line end, or two for a blank line.
    pub fn gap(&mut self, breaks: usize) {
        if self.flat.is_none() || self.out.len() > self.flat_start {
            // The first block in a list item stays beside its bullet, and the list stays tight.
            self.breaks = self.breaks.max(if self.first_prefix.is_some() { 1 } else { breaks });
        }
    }

    /// Lowers a blank line that is due to a line end.
    pub fn tighten(&mut self) {
        self.breaks = self.breaks.min(1);
    }

    pub fn space(&mut self) {
        self.space = true;
    }

    pub fn seam(&mut self) {
        self.seam = true;
    }

    /// Running text, whose whitespace collapses.
    pub fn text(&mut self, text: &str) {
        // Most lines have only single spaces, and can be copied whole.
        let is_odd = |pair: &[u8]| pair[1] < b' ' || pair[1] > b'{' || pair == b"  ";
        for (at, line) in text.split('\n').enumerate() {
            self.space |= at > 0 || line.starts_with(' ');
            let words = line.trim_matches(' ');
            if words.starts_with(|first| matches!(first, '!'..='{')) && !words.as_bytes().windows(2).any(is_odd) {
                self.put(words);
            } else {
                self.word_by_word(words);
            }
            self.space |= line.ends_with(' ');
        }
    }

    fn word_by_word(&mut self, text: &str) {
        for (at, word) in text.split(char::is_whitespace).enumerate() {
            self.space |= at > 0;
            if self.flat == Some(CELL_BREAK) && word.contains('|') {
                self.put(&word.replace('|', "\\|"));
            } else if !word.is_empty() {
                self.put(word);
            }
        }
    }

    /// Writes all that waits, then `piece` as it is.
    pub fn put(&mut self, piece: &str) {
        let inside_flat = self.flat.filter(|_| self.out.len() > self.flat_start);
        if let Some(separator) = inside_flat.filter(|_| self.breaks > 0) {
            self.out.push_str(separator);
        } else if self.breaks > 0 || self.out.is_empty() {
            self.start_line();
        } else if self.space || (self.seam && self.signs.is_empty() && self.would_fuse(piece)) {
            self.out.push(' ');
        }
        self.out.push_str(&self.signs);
        self.out.push_str(piece);
        self.signs.clear();
        (self.breaks, self.space, self.seam, self.after_fence) = (0, false, false, false);
    }

    /// Whether a word that came next would touch the last.
    pub fn ends_in_word(&self) -> bool {
        !self.space && self.breaks == 0 && self.out.ends_with(char::is_alphanumeric)
    }

    fn would_fuse(&self, piece: &str) -> bool {
        self.out.ends_with(char::is_alphanumeric) && piece.starts_with(char::is_alphanumeric)
    }

    fn start_line(&mut self) {
        if !self.out.is_empty() {
            self.out.push_str(if self.breaks > 1 { "\n\n" } else { "\n" });
        }
        let first_prefix = self.first_prefix.take();
        self.out.push_str(first_prefix.as_ref().unwrap_or(&self.prefix));
    }

    /// Attaches `piece` to what was written last.
    pub fn attach(&mut self, piece: &str) {
        if self.after_fence && !piece.is_empty() {
            self.put(piece);
            self.gap(2);
        } else {
            self.out.push_str(piece);
        }
    }

    pub fn open(&mut self, sign: &str) -> Opened {
        let opened = Opened { written: self.out.len(), restore: self.signs.len() };
        self.signs.push_str(sign);
        opened
    }

    pub fn close(&mut self, opened: Opened, sign: &str) {
        if self.out.len() > opened.written { self.attach(sign) } else { self.signs.truncate(opened.restore) }
    }

    /// Takes back the `sign` that opened the last `length` bytes.
    pub fn remove_sign(&mut self, sign: &str, length: usize) {
        let end = self.out.len() - length;
        self.out.replace_range(end - sign.len()..end, "");
    }

    /// Starts the next line with `first` and those after it with `rest`.
    pub fn indent(&mut self, first: &str, rest: &str) -> Opened {
        let opened = Opened { written: self.out.len(), restore: self.prefix.len() };
        self.first_prefix.get_or_insert_with(|| self.prefix.clone()).push_str(first);
        self.prefix.push_str(rest);
        opened
    }

    pub fn outdent(&mut self, opened: Opened) {
        self.prefix.truncate(opened.restore);
        if let Some(waiting) = &mut self.first_prefix {
            waiting.truncate(opened.restore);
        }
        self.first_prefix.take_if(|waiting| *waiting == self.prefix);
    }

    /// Keeps what follows on one line. A cell's separator also holds inside its links.
    pub fn flatten(&mut self, separator: &'static str) -> Flattened {
        let outer = Flattened(self.flat, self.flat_start);
        if self.flat.is_none() {
            (self.flat, self.flat_start) = (Some(separator), self.out.len());
        }
        outer
    }

    pub fn unflatten(&mut self, outer: Flattened) {
        if outer.0.is_none() && self.out.len() > self.flat_start {
            self.space |= self.breaks > 0;
            self.breaks = 0;
        }
        Flattened(self.flat, self.flat_start) = outer;
    }

    /// A fenced block. `None` if its indentation would take the output past `limit` bytes.
    pub fn fenced(&mut self, language: &str, code: &str, limit: usize) -> Option<()> {
        let longest_run = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        self.gap(2);
        if !self.signs.is_empty() {
            self.put("");
            self.gap(1);
        }
        self.put(&format!("{fence}{language}"));
        for line in code.split('\n').chain([&*fence]) {
            self.out.extend(["\n", if line.is_empty() { self.prefix.trim_end() } else { &self.prefix }, line]);
            if self.out.len() > limit {
                return None;
            }
        }
        self.after_fence = true;
        self.gap(2);
        Some(())
    }

    pub fn finish(self) -> String {
        self.out
    }
}

pub const CELL_BREAK: &str = "<br>";
