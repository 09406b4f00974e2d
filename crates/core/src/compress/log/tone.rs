//! How much a line's words suggest trouble.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tone {
    Calm,
    /// Has a word such as "failed". The names of passing tests often do.
    Worried,
    /// Has `ERROR`, `warning:`, `TypeError:` or the like. Such a line stays, whatever else it looks like.
    Alarmed,
}

/// Whether no word of `text` suggests trouble.
pub fn is_calm(text: &str) -> bool {
    of(text) == Tone::Calm
}

pub fn of(text: &str) -> Tone {
    let bytes = text.as_bytes();
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (mut at, mut tone) = (0, Tone::Calm);
    while at < bytes.len() && tone != Tone::Alarmed {
        let length = bytes[at..].iter().take_while(|byte| in_word(byte)).count();
        if length >= 3 {
            tone = tone.max(of_word(&bytes[..at], &bytes[at..at + length], &bytes[at + length..]));
        }
        at += length + 1;
    }
    tone
}

fn of_word(before: &[u8], word: &[u8], after: &[u8]) -> Tone {
    let is_heading = after.starts_with(b":") && !after.starts_with(b"::");
    let names_trouble = || [&b"Error"[..], b"Exception", b"Warning"].iter().any(|ending| word.ends_with(ending));
    match word {
        b"ERROR" | b"ERR" | b"FAIL" | b"FAILED" | b"FAILURE" | b"FATAL" | b"WARN" | b"WARNING" | b"CRITICAL"
        | b"SEVERE" | b"PANIC" | b"Traceback" => Tone::Alarmed,
        b"error" | b"warning" | b"panic" | b"fatal" if is_heading => Tone::Alarmed,
        // What a shell says of a crash, wherever the output has got to.
        b"Segmentation" if after.starts_with(b" fault") => Tone::Alarmed,
        b"core" if after.starts_with(b" dumped)") => Tone::Alarmed,
        _ if is_heading && names_trouble() => Tone::Alarmed,
        _ if (is_worrying(word, after) || names_trouble()) && !is_harmless(before, after) => Tone::Worried,
        _ => Tone::Calm,
    }
}

fn is_worrying(word: &[u8], after: &[u8]) -> bool {
    let mut buffer = [0; 12];
    let Some(lower) = buffer.get_mut(..word.len()) else { return false };
    lower.copy_from_slice(word);
    lower.make_ascii_lowercase();
    match &*lower {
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
