//! Recognises the entries of a service's log. A time alone is not enough: rows of data start with one too.

use super::line::{contains_any, is_number, starts_like};
use super::severity::Severity;

/// An entry's time and level are within this many bytes of its start.
const HEADER_BYTES: usize = 120;
const HEADER_WORDS: usize = 8;

/// The severity that the entry's level or status gives it, if `text` is an entry.
pub fn severity(text: &str) -> Option<Severity> {
    if text.starts_with([' ', '\t', '{', '"', '|', '#', '/', '*', '-', '+', '>']) {
        return None;
    }
    let header = header(text);
    // So many cells make a row of a table.
    if (header.matches('\t').count() >= 3 || header.matches(" | ").count() >= 4) && !header.contains(['{', '/']) {
        return None;
    }
    let timed = has_time(header);
    let stated = stated_level(header, timed);
    // A request's status speaks for an entry only where no unknown level stands before it.
    let mut opening = header.split([' ', '"']).take_while(|word| !is_method(word.trim_start_matches('[')));
    let is_tag = |word: &str| {
        let name = word.trim_matches(['[', ']', ':']);
        let is_bracketed = word.starts_with('[') && word.ends_with(']') && name.chars().all(char::is_alphabetic);
        name != "GIN"
            && (may_be_level(name.rsplit('.').next().unwrap_or(name))
                || is_bracketed
                || matches!(name, "W" | "E" | "F"))
    };
    let has_request = stated.is_some() || (timed && !opening.any(is_tag));
    let status = if has_request { http_status(text) } else { None };
    let by_status = status.map(|status| if status >= 400 { Severity::Suspect } else { Severity::Normal });
    // Without a level nothing says that an entry is routine.
    stated.max(by_status).or_else(|| (timed && is_from_daemon(header)).then_some(Severity::Suspect))
}

fn header(text: &str) -> &str {
    &text[..text.floor_char_boundary(HEADER_BYTES)]
}

/// PostgreSQL gives each further line of an error a header of its own.
pub fn continues_error(text: &str) -> bool {
    contains_any(header(text), &[" DETAIL:  ", " HINT:  ", " STATEMENT:  ", " CONTEXT:  "])
}

pub fn has_time(text: &str) -> bool {
    let is_time = |at: usize| at >= 2 && text.get(at - 2..).is_some_and(|rest| starts_like(rest, "99:99:99"));
    memchr::memchr_iter(b':', header(text).as_bytes()).any(is_time)
}

pub fn level(word: &str) -> Option<Severity> {
    const ALARMING: &[&str] = &[
        "warn", "wrn", "warning", "error", "err", "fatal", "ftl", "crit", "critical", "alert", "emerg", "severe",
        "panic",
    ];
    match word {
        "INFO" | "info" | "INF" | "Info" | "DEBUG" | "debug" | "DBG" | "Debug" | "TRACE" | "trace" | "TRC" | "VRB"
        | "LOG" | "FINE" | "VERBOSE" => Some(Severity::Normal),
        "NOTICE" | "notice" | "Note" => Some(Severity::Suspect),
        _ if ALARMING.iter().any(|known| known.eq_ignore_ascii_case(word)) => Some(Severity::Alarming),
        _ => None,
    }
}

/// A level in capitals, in brackets or after `level=`; without a time, only as the first word.
fn stated_level(header: &str, timed: bool) -> Option<Severity> {
    if starts_like(header.get(1..).unwrap_or_default(), "9999 99:99:99.") {
        // glog: I0102 15:04:05.000000
        return Some(if header.starts_with('I') { Severity::Normal } else { Severity::Alarming });
    }
    if starts_like(header, "99-99 99:99:99.999 ") {
        // logcat: 03-17 16:13:38.811  1702  2395 D Tag: message
        let priority = header.split_ascii_whitespace().nth(4)?;
        return Some(if matches!(priority, "V" | "D" | "I") { Severity::Normal } else { Severity::Alarming });
    }
    let is_clock = |word: &&str| word.len() > 5 && word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let timed = timed || header.split(' ').next().filter(is_clock).is_some();
    let mut words = header.split_ascii_whitespace().take(if timed { HEADER_WORDS } else { 1 });
    let mut follows_unknown_level = false;
    let severity = words.find_map(|word| {
        if let Some(value) = word.strip_prefix("level=") {
            return level(value.trim_matches('"')).or(Some(Severity::Suspect));
        }
        let name = word.trim_start_matches('[').split([']', ':']).next()?;
        let stands_out = word.starts_with('[') || (timed && word.ends_with(':')) || name.ends_with(char::is_uppercase);
        let severity = level(name).filter(|_| stands_out);
        follows_unknown_level |= severity.is_none() && may_be_level(name);
        severity
    })?;
    // A wrapper may log another program's entries at a level of its own.
    let is_raised =
        words.any(|word| word.starts_with('[') && level(word.trim_matches(['[', ']', ':'])) > Some(Severity::Normal));
    let severity = if follows_unknown_level || is_raised { severity.max(Severity::Suspect) } else { severity };
    // `DEBUG = True` is code.
    (timed || !header.split_ascii_whitespace().nth(1).is_some_and(|word| word.starts_with('='))).then_some(severity)
}

/// A word in capitals that is no time zone, or in a script without capitals.
fn may_be_level(word: &str) -> bool {
    let is_zone = word == "UTC" || word == "MSK" || (word.len() <= 4 && word.ends_with('T'));
    word.len() >= 3 && word.chars().all(|sign| sign.is_alphabetic() && !sign.is_lowercase()) && !is_zone
}

/// The status of the request that `text` logs.
pub fn http_status(text: &str) -> Option<u16> {
    let words = || text.split_ascii_whitespace().map(|word| word.trim_start_matches('"'));
    let status = |word: &str| {
        let word = word.strip_prefix("status=").unwrap_or(word);
        word.parse().ok().filter(|status| word.len() == 3 && (100..600).contains(status))
    };
    text.find('/')?;
    let method = words().position(is_method)?;
    words().skip(method).find_map(status).or_else(|| words().find_map(status))
}

fn is_method(word: &str) -> bool {
    let word = word.strip_prefix("method=").unwrap_or(word);
    matches!(word, "GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "HEAD" | "OPTIONS")
}

/// The entries of syslog and Redis, which have no level.
fn is_from_daemon(header: &str) -> bool {
    let mut words = header.split(' ').filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default();
    let from_syslog = words.take(4).any(|word| {
        let process = word.strip_suffix("]:").and_then(|word| word.rsplit_once('['));
        process.is_some_and(|(_, id)| is_number(id))
    });
    let has_month = first.len() == 3 && "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".contains(first);
    let from_syslog = from_syslog
        || (has_month && header.get(6..).is_some_and(|rest| starts_like(rest, " 99:99:99 ")) && header.contains(": "));
    let from_redis = first.split_once(':').is_some_and(|(id, role)| is_number(id) && matches!(role, "M" | "C" | "S"));
    from_syslog || from_redis
}
