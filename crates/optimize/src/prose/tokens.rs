//! Cuts a block into words, punctuation and literals, and those into sentences.

use std::ops::Range;

use super::blocks::Block;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// Compared letter for letter: a number, path, name in code, placeholder, quotation, link or symbol.
    Literal,
    /// A comma, colon, dash or the end of a sentence.
    Pause,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
    /// A word is in lower case.
    pub text: String,
    /// A word's spelling, if it has a capital.
    pub capitalised: Option<String>,
    pub starts_line: bool,
}

impl Token {
    pub fn is_word(&self, words: &[&str]) -> bool {
        self.kind == TokenKind::Word && words.contains(&self.text.as_str())
    }

    pub fn is_pause(&self, mark: &str) -> bool {
        self.kind == TokenKind::Pause && self.text == mark
    }

    pub fn ends_sentence(&self) -> bool {
        self.is_pause(".") || (self.kind == TokenKind::Literal && matches!(self.text.as_str(), "?" | "。"))
    }
}

const ABBREVIATIONS: &[&str] = &["e.g.", "i.e.", "etc.", "vs.", "cf.", "approx.", "mr.", "mrs.", "ms.", "dr."];

/// Capitals for emphasis, not a name or an acronym.
const SHOUTED: &str = "always never not no do don't must should may only all any every and or if before after important \
                       note critical please very use you be is are the make sure to remember";

/// Stands for a byte inside an atom, and for a mark of emphasis.
const ATOM: char = '\u{1}';
const MARK: char = '\u{2}';

pub fn tokenize(text: &str, block: &Block) -> Vec<Token> {
    let base = block.range.start;
    let source = &text[block.range.clone()];
    let shape = shape(source, block);
    let mut tokens = Vec::new();
    let (mut at, mut starts_line) = (0, false);
    for piece in shape.split_inclusive([' ', '\t', '\r', '\n', '\u{a0}', '—', '。']) {
        let chunk = piece.trim_end_matches([' ', '\t', '\r', '\n', '\u{a0}']);
        for (kind, part) in split(chunk) {
            let range = at + part.start..at + part.end;
            let mut token = token(kind, &source[range.clone()], &shape[range.clone()]);
            token.range = base + range.start..base + range.end;
            token.starts_line = std::mem::take(&mut starts_line);
            tokens.push(token);
        }
        starts_line |= piece.ends_with('\n');
        at += piece.len();
    }
    // Between words a lone hyphen is a dash; beside a number or a letter it may be a minus.
    for at in 1..tokens.len().saturating_sub(1) {
        if tokens[at].text == "-" && tokens[at + 1].kind == TokenKind::Word && tokens[at + 1].text.len() > 1 {
            (tokens[at].kind, tokens[at].text) = (TokenKind::Pause, ":".into());
        }
    }
    tokens
}

/// The block with its atoms and marks of emphasis blanked out, byte for byte.
fn shape(source: &str, block: &Block) -> String {
    let base = block.range.start;
    let mut bytes = source.as_bytes().to_vec();
    for (span, width) in &block.emphasis {
        bytes[span.start - base..][..*width].fill(MARK as u8);
        bytes[span.end - base - width..][..*width].fill(MARK as u8);
    }
    for atom in &block.atoms {
        bytes[atom.start - base..atom.end - base].fill(ATOM as u8);
    }
    let visible = String::from_utf8_lossy(&bytes).into_owned();
    let mut shape = String::with_capacity(visible.len());
    while let Some(first) = visible[shape.len()..].chars().next() {
        let in_word = shape.ends_with(|c: char| c.is_alphanumeric() || c == ATOM);
        match enclosed(&visible[shape.len()..], first, in_word) {
            Some(length) => shape.extend(std::iter::repeat_n(ATOM, length)),
            None => shape.push(first),
        }
    }
    shape
}

/// The length of the quotation or placeholder that `rest` opens with.
fn enclosed(rest: &str, opener: char, in_word: bool) -> Option<usize> {
    let inside = &rest[opener.len_utf8()..];
    // These also occur alone, so their partner is sought only nearby.
    let near = &inside[..inside.floor_char_boundary(400)];
    let through = |text: &str, closer: char| text.find(closer).map(|at| at + closer.len_utf8());
    let length = match opener {
        '"' => through(inside, '"').unwrap_or(inside.len()),
        '“' | '„' => ['”', '“'].iter().filter_map(|&closer| through(near, closer)).min().unwrap_or(inside.len()),
        '«' => through(inside, '»').unwrap_or(inside.len()),
        '「' => through(inside, '」').unwrap_or(inside.len()),
        '{' => {
            let mut depth = 1;
            let closes = |c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth == 0
            };
            inside.find(closes).map_or(inside.len(), |at| at + 1)
        }
        '[' => through(near, ']')?,
        '<' if inside.starts_with(|c: char| c.is_alphabetic() || "<%".contains(c)) => through(near, '>')?,
        '\'' | '‘' if !in_word => {
            let mut ends = near.match_indices(['\'', '’']).map(|(at, mark)| at + mark.len());
            ends.find(|&end| !inside[end..].starts_with(char::is_alphanumeric))?
        }
        _ => return None,
    };
    Some(opener.len_utf8() + length)
}

/// Peels brackets and punctuation off a run of text without spaces.
fn split(chunk: &str) -> Vec<(TokenKind, Range<usize>)> {
    let start = chunk.len() - chunk.trim_start_matches(['(', MARK]).len();
    let mut end = chunk.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '—', '。', MARK]).len().max(start);
    if end == start && chunk[start..].starts_with(['.', ':', '!', '?', ';']) {
        // With no word before it, it is content: `git add .`
        end = chunk.trim_end_matches([',', MARK]).len();
    } else if chunk.get(start..end + 1).is_some_and(|word| ABBREVIATIONS.iter().any(|a| a.eq_ignore_ascii_case(word))) {
        end += 1;
    }
    let marks = |range: Range<usize>| {
        chunk[range.clone()].char_indices().filter(|(_, mark)| *mark != MARK).map(move |(at, mark)| {
            let kind = if "()?。".contains(mark) { TokenKind::Literal } else { TokenKind::Pause };
            (kind, range.start + at..range.start + at + mark.len_utf8())
        })
    };
    let core = (start < end).then_some((TokenKind::Word, start..end));
    marks(0..start).chain(core).chain(marks(end..chunk.len())).collect()
}

fn token(kind: TokenKind, source: &str, shape: &str) -> Token {
    let plain =
        |kind, text: &str| Token { kind, range: 0..0, text: text.into(), capitalised: None, starts_line: false };
    match source {
        "." | ";" | "!" if kind == TokenKind::Pause => return plain(kind, "."),
        "—" | "–" => return plain(TokenKind::Pause, ":"),
        "&" => return plain(TokenKind::Word, "and"),
        _ if kind != TokenKind::Word => return plain(kind, source),
        _ => {}
    }
    let spelled = source.replace(['’', '‘'], "'").replace(['“', '”'], "\"");
    let lower = spelled.to_lowercase();
    let is_word = shape.starts_with(char::is_alphabetic)
        && (shape.chars().all(|c| c.is_alphabetic() || "'’-".contains(c)) || ABBREVIATIONS.contains(&lower.as_str()));
    let has_inner_capital = spelled.chars().skip(1).any(char::is_uppercase);
    if !is_word || (has_inner_capital && !SHOUTED.split(' ').any(|word| word == lower)) {
        // A quotation that is wrapped differently is the same quotation.
        let lines: Vec<_> = spelled.lines().map(str::trim).collect();
        return plain(TokenKind::Literal, &if source.contains('`') { source.into() } else { lines.join(" ") });
    }
    Token { capitalised: (spelled != lower).then_some(spelled), ..plain(TokenKind::Word, &lower) }
}

/// A sentence does not end inside brackets.
pub fn sentences(tokens: Vec<Token>) -> Vec<Vec<Token>> {
    let (mut sentences, mut current) = (Vec::new(), Vec::<Token>::new());
    let (mut brackets, mut ended) = (0usize, false);
    for token in tokens {
        if ended && !token.ends_sentence() {
            sentences.push(std::mem::take(&mut current));
        }
        if token.kind == TokenKind::Literal && !token.text.contains('`') {
            brackets = (brackets + token.text.matches('(').count()).saturating_sub(token.text.matches(')').count());
        }
        ended = token.ends_sentence() && brackets == 0;
        current.push(token);
    }
    sentences.extend((!current.is_empty()).then_some(current));
    sentences
}

/// A row of one sign, such as `=====`.
pub fn is_banner(token: &Token) -> bool {
    let first = token.text.chars().next().filter(|first| "=-*_~#─━═".contains(*first));
    first.is_some_and(|first| token.text.chars().count() >= 4 && token.text.chars().all(|c| c == first))
}

/// An emoji that says nothing, unlike a tick, a cross, a warning sign or a coloured dot.
pub fn is_ornament(token: &Token) -> bool {
    const ORNAMENTS: &str = "🚀✨🎉🎊🌟💡📝📦🔧🛠⚙🎯📋📁📂📚📖🧪🏗🎨🔍📊📈💻🤖🧠🔄🌐📄🗂🧩🧰📐🔗🤝👋😊🙏📌💪\u{fe0f}";
    token.text.chars().all(|c| ORNAMENTS.contains(c))
}
