//! How much a line's words suggest trouble.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    #[default]
    Normal,
    /// Has a word such as "failed". The names of passing tests often do.
    Suspect,
    /// Has `ERROR`, `warning:`, `TypeError:` or the like. Such a line stays, whatever else it looks like.
    Alarming,
}

static IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// Whether no word of `text` suggests trouble.
pub fn is_normal(text: &str) -> bool {
    of(text) == Severity::Normal
}

pub fn of(text: &str) -> Severity {
    let bytes = text.as_bytes();
    let (mut at, mut severity) = (0, Severity::Normal);
    while at < bytes.len() && severity != Severity::Alarming {
        let length = bytes[at..].iter().position(|&byte| !IN_WORD[usize::from(byte)]).unwrap_or(bytes.len() - at);
        if length >= 3 && !bytes[at + length - 1].is_ascii_digit() {
            severity = severity.max(of_word(&bytes[..at], &bytes[at..at + length], &bytes[at + length..]));
        }
        at += length + 1;
    }
    severity
}

fn of_word(before: &[u8], word: &[u8], after: &[u8]) -> Severity {
    let is_heading = after.starts_with(b":") && !after.starts_with(b"::");
    let names_trouble = || [&b"Error"[..], b"Exception", b"Warning"].iter().any(|ending| word.ends_with(ending));
    match word {
        b"ERROR" | b"ERR" | b"FAIL" | b"FAILED" | b"FAILURE" | b"FATAL" | b"WARN" | b"WARNING" | b"CRITICAL"
        | b"SEVERE" | b"PANIC" | b"Traceback" => Severity::Alarming,
        b"error" | b"warning" | b"panic" | b"fatal" if is_heading => Severity::Alarming,
        // What a shell says of a crash, wherever the output has got to.
        b"Segmentation" if after.starts_with(b" fault") => Severity::Alarming,
        b"core" if after.starts_with(b" dumped)") => Severity::Alarming,
        _ if is_heading && names_trouble() => Severity::Alarming,
        _ if (is_suspect(word, after) || names_trouble()) && !is_harmless(before, after) => Severity::Suspect,
        _ => Severity::Normal,
    }
}

fn is_suspect(word: &[u8], after: &[u8]) -> bool {
    let mut buffer = [0; 16];
    let Some(start) = buffer.get_mut(..word.len()) else { return false };
    start.copy_from_slice(word);
    buffer.make_ascii_lowercase();
    match &buffer[..word.len()] {
        b"error" | b"errors" | b"err" | b"fail" | b"failed" | b"failing" | b"failure" | b"failures" | b"fatal"
        | b"warn" | b"warning" | b"warnings" | b"panic" | b"panicked" | b"exception" | b"denied" | b"refused"
        | b"rejected" | b"timeout" | b"timed" | b"killed" | b"aborted" | b"crashed" | b"cannot" | b"unable"
        | b"invalid" | b"missing" | b"corrupt" | b"deprecated" | b"unreachable" | b"segfault" | b"conflict"
        | b"mismatch" | b"flaky" | b"retrying" | b"yanked" => true,
        b"not" => after.starts_with(b" found"),
        b"could" => after.starts_with(b" not"),
        _ => false,
    }
}

/// Part of a name (`http-errors`, `error.c`), a setting (`timeout=30`), or counted as none (`0 errors`).
fn is_harmless(before: &[u8], after: &[u8]) -> bool {
    matches!(before, [.., b'-' | b'/' | b'@'] | [b'0', b' '] | [.., b' ', b'0', b' '])
        || matches!(after, [b'-' | b'/' | b'@' | b'=', ..] | [b'.', b'a'..=b'z', ..])
}
