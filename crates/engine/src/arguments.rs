//! What a call's name and arguments say about it.

use std::path::PathBuf;

use shadowshield_core::json::Value;

use crate::Host;

/// The words of a name or text: split at everything but letters, and where camelCase starts a word.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphabetic()).flat_map(|mut run| {
        std::iter::from_fn(move || {
            let hump = run.as_bytes().windows(2).position(|pair| pair[0] >= b'a' && pair[1] < b'a');
            let word;
            (word, run) = run.split_at(hump.map_or(run.len(), |at| at + 1));
            (!word.is_empty()).then_some(word)
        })
    })
}

pub(crate) fn has_word(text: &str, wanted: &[&str]) -> bool {
    words(text).any(|word| wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted)))
}

/// Every string in `value`, each with the key nearest above it.
pub(crate) fn strings(value: &Value) -> Vec<(&str, &str)> {
    fn collect<'a>(key: &'a str, value: &'a Value, found: &mut Vec<(&'a str, &'a str)>) {
        found.extend(value.as_str().map(|text| (key, text)));
        value.items().iter().for_each(|item| collect(key, item, found));
        value.members().iter().for_each(|(key, member)| collect(key, member, found));
    }
    let mut found = Vec::new();
    collect("", value, &mut found);
    found
}

/// Whether an argument is a path, by its key or by its looks.
pub(crate) fn names_path(arguments: &Value) -> bool {
    const KEYS: &[&str] =
        &["path", "paths", "file", "files", "filename", "filepath", "dir", "directory", "folder", "cwd"];
    const STARTS: &[&str] = &["/", "~/", "./", "../", ".\\", "..\\", "\\\\", "file:"];
    strings(arguments).into_iter().any(|(key, text)| {
        let has_drive = matches!(text.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]);
        has_word(key, KEYS) || has_drive || text == "." || STARTS.iter().any(|start| text.starts_with(start))
    })
}

/// The local file, named in the arguments, that holds exactly `text`.
pub(crate) fn file_holding(host: &dyn Host, arguments: &Value, text: &str) -> Option<PathBuf> {
    const MAX_CANDIDATES: usize = 16;
    let paths = strings(arguments).into_iter().map(|(_, text)| text).filter(|text| text.len() < 4096);
    // Merely looking at a network share would send the user's credentials to its host.
    let local = paths.filter(|text| !matches!(text.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]));
    let holds = |path: &PathBuf| host.read(path, &|size| size == text.len()).is_some_and(|file| file == text);
    local.take(MAX_CANDIDATES).map(PathBuf::from).find(holds)
}
