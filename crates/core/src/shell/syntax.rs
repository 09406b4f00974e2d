//! Reads a command line into pipelines of words: the POSIX shell's syntax, and the part that PowerShell shares.

/// Deeper nesting is not read, which bounds the stack.
const DEEPEST: usize = 16;

/// Commands joined by `|`.
pub type Pipeline = Vec<Stage>;

/// One command of a pipeline.
#[derive(Debug, Default)]
pub struct Stage {
    pub words: Vec<Word>,
    /// The commands of a subshell, block, loop or condition.
    pub body: Vec<Pipeline>,
    /// The body may run any number of times.
    pub is_loop: bool,
    /// The commands whose output becomes part of a word.
    pub substitutions: Vec<Pipeline>,
    /// A here-document or here-string.
    pub input: Option<String>,
    /// The files after `<`.
    pub reads: Vec<Word>,
    /// The files after `>` and its kin.
    pub writes: Vec<Word>,
    /// Standard output goes to one of `writes`.
    pub is_redirected: bool,
}

/// A word without its quotes.
#[derive(Clone, Debug, Default)]
pub struct Word {
    pub text: String,
    /// Where in `text` the first variable or substitution stands.
    pub expands_at: Option<usize>,
}

/// `None` if a quote or bracket is left open.
pub fn parse(line: &str) -> Option<Vec<Pipeline>> {
    Parser { rest: line, depth: 0, documents_end: None }.list("")
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    /// The text after the here-documents that this line has opened.
    documents_end: Option<&'a str>,
}

impl Parser<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let ends = |rest: &str| keyword == ")" || rest.chars().next().is_none_or(ends_word);
        self.rest.strip_prefix(keyword).is_some_and(ends) && self.eat(keyword)
    }

    fn next_char(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn skip_blanks(&mut self) {
        while [" ", "\t", "\r", "\\\n", "\\\r\n", "`\n", "`\r\n"].iter().any(|blank| self.eat(blank)) {}
        if self.rest.starts_with('#') {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
    }

    fn eat_line_end(&mut self) -> bool {
        let found = self.eat("\n");
        if let Some(end) = self.documents_end.take_if(|end| found && end.len() <= self.rest.len()) {
            self.rest = end;
        }
        found
    }

    /// The pipelines up to the keyword `end`, or to the end of the text if that is empty.
    fn list(&mut self, end: &str) -> Option<Vec<Pipeline>> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return None;
        }
        let mut pipelines = Vec::new();
        loop {
            self.skip_blanks();
            if if end.is_empty() { self.rest.is_empty() } else { self.eat_keyword(end) } {
                self.depth -= 1;
                return Some(pipelines);
            }
            let separates = self.eat_line_end() || ["||", ";", "&"].iter().any(|sign| self.eat(sign));
            if !separates && !["do", "then", "else", "elif", "!"].iter().any(|word| self.eat_keyword(word)) {
                pipelines.push(self.pipeline()?);
            }
        }
    }

    fn pipeline(&mut self) -> Option<Pipeline> {
        let mut stages = vec![self.stage()?];
        while !self.rest.starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_blanks();
            while self.eat_line_end() {
                self.skip_blanks();
            }
            stages.push(self.stage()?);
        }
        Some(stages)
    }

    fn stage(&mut self) -> Option<Stage> {
        let (mut stage, length) = (Stage::default(), self.rest.len());
        if self.eat("(") {
            stage.body = self.list(")")?;
        } else if self.eat_keyword("{") {
            stage.body = self.list("}")?;
        } else if self.eat_keyword("if") {
            stage.body = self.list("fi")?;
        } else if self.eat_keyword("while") || self.eat_keyword("until") {
            (stage.body, stage.is_loop) = (self.list("done")?, true);
        } else if self.rest.starts_with("for ") {
            (stage.is_loop, self.rest) = (true, &self.rest["for".len()..]);
            self.words(&mut stage)?;
            (stage.words, stage.body) = (Vec::new(), self.list("done")?);
        }
        self.words(&mut stage)?;
        (self.rest.len() < length).then_some(stage)
    }

    fn words(&mut self, stage: &mut Stage) -> Option<()> {
        loop {
            self.skip_blanks();
            let operator = self.rest.trim_start_matches(['0', '1', '2', '*', '&']);
            let stream = &self.rest[..self.rest.len() - operator.len()];
            if stream.len() <= 1 && operator.starts_with(['<', '>']) && !operator[1..].starts_with('(') {
                self.rest = operator;
                self.redirection(stream, stage)?;
            } else if self.rest.is_empty() || self.rest.starts_with([';', '&', '|', '\n', ')']) {
                return Some(());
            } else {
                let word = self.word(stage)?;
                stage.words.push(word);
            }
        }
    }

    fn redirection(&mut self, stream: &str, stage: &mut Stage) -> Option<()> {
        let operator =
            ["<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">"].into_iter().find(|sign| self.eat(sign))?;
        self.skip_blanks();
        let is_quoted = self.rest.starts_with(['\'', '"', '\\']);
        let target = self.word(stage)?;
        match operator {
            "<<<" => stage.input = Some(target.text),
            "<<" | "<<-" => {
                let document = self.document(target.text.trim_start_matches('\\'));
                if !is_quoted {
                    let mut inner = Parser { rest: &document, depth: self.depth, documents_end: None };
                    inner.quoted(&mut Word::default(), stage, None)?;
                }
                stage.input = Some(document);
            }
            "<&" | ">&" if matches!(&*target.text, "0" | "1" | "2" | "-") => {}
            "<" | "<&" => stage.reads.push(target),
            _ => {
                stage.is_redirected |= stream != "2" && !matches!(&*target.text, "/dev/stdout" | "/dev/stderr");
                stage.writes.push(target);
            }
        }
        Some(())
    }

    /// Reads ahead to the here-document that ends at `delimiter`.
    fn document(&mut self, delimiter: &str) -> String {
        let start = self.documents_end.unwrap_or_else(|| self.rest.split_once('\n').map_or("", |(_, next)| next));
        let length: usize = start.split_inclusive('\n').take_while(|line| line.trim() != delimiter).map(str::len).sum();
        self.documents_end = Some(start[length..].split_once('\n').map_or("", |(_, next)| next));
        start[..length].into()
    }

    fn word(&mut self, stage: &mut Stage) -> Option<Word> {
        let (mut word, length) = (Word::default(), self.rest.len());
        loop {
            if self.eat("<(") || self.eat(">(") || self.eat("(") {
                word.expands_at.get_or_insert(word.text.len());
                stage.substitutions.extend(self.list(")")?);
            } else if self.rest.chars().next().is_none_or(ends_word) {
                return (self.rest.len() < length).then_some(word);
            } else if self.eat("'") {
                let (text, rest) = self.rest.split_once('\'')?;
                word.text.push_str(text);
                self.rest = rest;
            } else if self.eat("\"") {
                self.quoted(&mut word, stage, Some('"'))?;
            } else {
                // Before a letter or digit, a backslash is far more often part of a Windows path.
                self.character(&mut word, stage, |next| !next.is_alphanumeric() && next != '.')?;
            }
        }
    }

    fn quoted(&mut self, word: &mut Word, stage: &mut Stage, end: Option<char>) -> Option<()> {
        while self.rest.chars().next() != end {
            self.character(word, stage, |next| matches!(next, '"' | '\\' | '$' | '`'))?;
        }
        self.next_char();
        Some(())
    }

    fn character(&mut self, word: &mut Word, stage: &mut Stage, is_escaped: fn(char) -> bool) -> Option<()> {
        let sign = self.next_char()?;
        if matches!(sign, '$' | '`') && !self.rest.starts_with(['"', ' ']) {
            word.expands_at.get_or_insert(word.text.len());
        }
        match sign {
            '\\' if self.eat("\n") => {}
            '\\' if self.rest.starts_with(is_escaped) => word.text.push(self.next_char()?),
            '$' if self.eat("(") => stage.substitutions.extend(self.list(")")?),
            '`' if self.rest.contains('`') => {
                let (inner, rest) = self.rest.split_once('`')?;
                stage.substitutions.extend(Parser { rest: inner, depth: self.depth, documents_end: None }.list("")?);
                self.rest = rest;
            }
            _ => word.text.push(sign),
        }
        Some(())
    }
}

fn ends_word(sign: char) -> bool {
    matches!(sign, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '<' | '>' | ')')
}
