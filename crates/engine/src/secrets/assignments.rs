//! Values that are secret because of the name they are given, in any language or file format.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{has_digit, is_placeholder};
use crate::arguments::{has_word, words};

/// No name or value is read further than this.
const LONGEST: usize = 200;
const QUOTES: [char; 4] = ['"', '\'', '`', '\\'];

const PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "pwd"];
const SECRETS: &[&str] = &["secret", "token", "authorization", "auth", "cookie", "pass", "apikey"];
/// What makes a `key` secret, and what makes a `token` harmless.
const SECRET_KEYS: &[&str] =
    &["api", "secret", "private", "access", "account", "signing", "encryption", "master", "license", "auth", "client"];
const HARMLESS_TOKENS: &[&str] =
    &["page", "next", "continuation", "pagination", "cursor", "sync", "progress", "client"];
/// Last words that leave a name's meaning as it is, as in `SecretString`.
const SUFFIXES: &[&str] = &["base", "string", "value", "data", "prod", "production", "staging", "dev", "test", "live"];

/// A part of every such name, spelt out because a search that ignores case is several times slower.
static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let signs = "pass Pass PASS pwd Pwd PWD ecret ECRET oken OKEN key Key KEY auth Auth AUTH ookie OOKIE .env:";
    // Only this kind of match is searched for with vector instructions.
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(signs.split(' ')).expect("there are few")
});

pub(super) fn holds_assignment(text: &str) -> bool {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let (bytes, mut end) = (text.as_bytes(), 0);
    SIGNS.find_iter(text).any(|sign| {
        if sign.start() < end {
            return false;
        }
        let start = sign.start() - bytes[..sign.start()].iter().rev().take(LONGEST).take_while(is_in_name).count();
        end = sign.start() + bytes[sign.start()..].iter().take_while(is_in_name).count();
        assigns_secret(&text[..start], &text[start..end], &text[end..text.floor_char_boundary(end + LONGEST)])
    })
}

fn assigns_secret(before: &str, name: &str, after: &str) -> bool {
    if name == ".env" {
        // A search found a line of that file.
        return after.starts_with(':') && after.lines().next().is_some_and(|line| line.contains('='));
    }
    // An escaped line end or a colour's escape sequence leaves its letter before the name.
    let name =
        if before.ends_with('\\') { &name[1..] } else { name.trim_start_matches(|it: char| it.is_ascii_digit()) };
    let Some(last) = words(name).filter(|word| !has_word(word, SUFFIXES)).last() else { return false };
    let last = last.to_ascii_lowercase();
    let is_variable = !name.contains(|it: char| it.is_ascii_lowercase());
    let is_folder = ["PWD", "OLDPWD", "pwd"].contains(&name);
    let is_password = !is_folder && PASSWORDS.iter().any(|word| last.ends_with(word)) || name.ends_with("DB_PASS");
    let is_key = last == "key" && (has_word(name, SECRET_KEYS) || is_variable && name.contains('_'));
    let is_harmless = last.ends_with("token") && has_word(name, HARMLESS_TOKENS);
    if is_password || is_key || (SECRETS.iter().any(|word| last.ends_with(word)) && !is_harmless) {
        let is_bare = is_variable && after.strip_prefix('=').is_some_and(|it| !it.starts_with(' '));
        return assigned(before, name, after).is_some_and(|rest| is_secret(rest, &last, is_password, is_bare));
    }
    false
}

/// Whether the value at the start of `rest` looks like a secret and is no expression. It `is_bare` if written as in an environment file.
fn is_secret(rest: &str, last_word: &str, is_password: bool, is_bare: bool) -> bool {
    let quoted = rest.trim_start_matches('\\').strip_prefix(QUOTES);
    let (text, is_literal) = (quoted.unwrap_or(rest), quoted.is_some() || is_bare);
    let ends = |it: char| QUOTES.contains(&it) || "\r\n<".contains(it) || (quoted.is_none() && ",;&".contains(it));
    let whole = if last_word == "cookie" { text.lines().next() } else { text.split(ends).next() }.unwrap_or_default();
    // A quote before a comma or a bracket closes a prompt. Test runners say `PASS: name`.
    if is_placeholder(whole) || whole.starts_with([',', ')']) || (last_word == "pass" && !is_literal) {
        return false;
    }
    // A header's value may follow a scheme, or be one of several.
    let count = if is_literal || ["authorization", "cookie"].contains(&last_word) { 4 } else { 1 };
    let is_number = |value: &str| value.contains('.') && !value.contains(|it: char| it.is_alphabetic());
    let values = whole.split_whitespace().take(count).filter(|value| !is_placeholder(value) && !is_number(value));
    values.filter(|value| is_literal || !value.contains(['(', '[', '.'])).any(|value| {
        if !is_password {
            return value.len() >= 10 && (has_digit(value) || is_literal && value.len() >= 24 && !value.contains('.'));
        }
        // A lone word is a password where it is not the name of a type or a variable.
        let is_word = value.len() >= 8 && value.bytes().all(|it| it.is_ascii_lowercase()) && !value.contains("pass");
        value.len() >= 4 && (is_literal || has_digit(value) || is_word && !text[whole.len()..].starts_with([',', ';']))
    })
}

/// The text from the start of the value that a name is given, if it is given one.
fn assigned<'a>(before: &str, name: &str, after: &'a str) -> Option<&'a str> {
    let closed = skip(after, &['"', '\'', '\\', ']']);
    let rest = skip(closed, &[' ', '\t']);
    let value = if let Some(value) = [":=", "=>", "="].iter().find_map(|sign| rest.strip_prefix(sign)) {
        value
    } else if let Some(value) = rest.strip_prefix(':').filter(|it| !it.starts_with(':')) {
        // A type may come first.
        let is_type = |it: &str| it.chars().all(|it| it.is_ascii_alphanumeric() || " &<>".contains(it));
        value.split_once(" = ").filter(|(kind, _)| is_type(kind)).map_or(value, |(_, value)| value)
    } else if before.ends_with('<') {
        after.strip_prefix('>')?
    } else if name.starts_with("--") || before.ends_with("ENV ") || (name == "PASSWORD" && rest.starts_with('\'')) {
        after.strip_prefix(' ').filter(|value| !value.starts_with('-'))?
    } else if before.ends_with("define('") || before.ends_with("define(\"") {
        rest.strip_prefix(',')?
    } else {
        // Kubernetes and AWS give the name and the value a key each.
        let next = skip(rest, &[',', ' ', '\r', '\n', '"', '\\']);
        skip(next.strip_prefix(['v', 'V'])?.strip_prefix("alue")?, &['"', '\\']).strip_prefix(':')?
    };
    Some(skip(value, &[' ', '\t']))
}

/// `text` without these characters, and colours, at its start.
fn skip<'a>(text: &'a str, characters: &[char]) -> &'a str {
    let rest = text.trim_start_matches(characters);
    rest.strip_prefix('\x1b').and_then(|it| it.split_once('m')).map_or(rest, |(_, rest)| skip(rest, characters))
}
