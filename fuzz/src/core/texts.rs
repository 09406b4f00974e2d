//! Logs, listings, pages and snapshots.

#[path = "../../../crates/core/src/compress/listing/decoder.rs"]
mod decoder;

use std::collections::HashSet;

use shadowshield_core::compress::{Kind, Level, Options, Source};

use crate::{options, rewrite};

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|sign: char| !sign.is_ascii_alphabetic()).filter(|word| word.len() > 2)
}

fn assert_no_word_lost<'a>(mut original: impl Iterator<Item = &'a str>, shown: &str) {
    let kept: HashSet<_> = words(shown).collect();
    assert_eq!(original.find(|word| !kept.contains(word)), None, "lost from\n{shown}");
}

pub fn log(text: &str, choice: u8) {
    let planted = "The planted line";
    let mut lines: Vec<_> = text.split('\n').collect();
    lines.insert(lines.len() * usize::from(choice) / 255, planted);
    let (text, options) = (lines.join("\n"), options(choice));
    let Some(short) = rewrite(&text, &[Kind::Log], &options) else { return };
    assert!(short.text.contains(planted) && !short.text.contains(['\x1b', '\r']), "{}", short.text);
    let admits_loss = short.notes.iter().any(|note| note.contains("left out"));
    assert!(!admits_loss || options.level > Level::Lossless, "{:?}", short.notes);
    if !admits_loss && !text.contains(['\x1b', '\x08']) {
        // A folder that many paths share is named in the marker.
        assert_no_word_lost(words(&text), &format!("{}\n{}", short.text, short.notes.join("\n")));
    }
}

pub fn listing(text: &str, choice: u8) {
    if let Some(short) = rewrite(text, &[Kind::Listing], &options(choice)) {
        let is_label = |word: &&str| ["RECORD", "Commit", "Author", "Date", "Message", "FILE", "DIR"].contains(word);
        assert_no_word_lost(words(text).filter(|word| !is_label(word)), &short.text);
    }
    let as_search = Options { source: Source::Search, ..options(choice) };
    let Some(short) = rewrite(text, &[Kind::Listing], &as_search) else { return };
    // The decoders read a text that has one form throughout.
    let [_, note] = &short.notes[..] else { return };
    let shown = &short.text;
    let may_be_entry = |line: &str| line != "--" && line.starts_with(|first: char| ":-|0123456789".contains(first));
    if shown.contains("[… ") || shown.contains("(end of ") || note.contains("changed") || text.lines().any(may_be_entry)
    {
        return;
    }
    if note.contains("tree") {
        let labels: Vec<_> = decoder::decode_tree(shown, note).into_iter().map(|(_, label)| label).collect();
        return assert!(words(&labels.join("\n")).eq(words(text)), "{shown}");
    }
    // Blank lines and the kind of line end are layout.
    let lines = |text: &str| -> Vec<String> {
        let lines = text.trim_start_matches('\u{feff}').split('\n').map(|line| line.trim_end_matches('\r'));
        lines.filter(|line| !line.is_empty()).map(str::to_owned).collect()
    };
    let read = if note.contains("dir/") { decoder::decode_paths(shown) } else { decoder::decode_search(shown) };
    // `ls -R` repeats the slashes that its argument ends in.
    let plain_heading =
        |line: String| line.strip_suffix(':').map_or(line.clone(), |path| format!("{}:", path.trim_end_matches('/')));
    let is_recursive = || lines(text).into_iter().map(plain_heading).eq(lines(&decoder::decode_folders(shown)));
    assert!(lines(&read) == lines(text) || is_recursive(), "{text}\n=====\n{shown}\n=====\n{read}");
}

pub fn html(text: &str, choice: u8) {
    let options = Options { level: [Level::Balanced, Level::Aggressive][usize::from(choice % 2)], ..options(choice) };
    let text = if choice < 128 { text.to_owned() } else { format!("<!doctype html><body><p>Planted words</p>{text}") };
    let Some(short) = rewrite(&text, &[Kind::Html], &options) else { return };
    assert!(short.text.len() <= text.len() * 3 + 1000, "{} bytes from {}", short.text.len(), text.len());
    assert!(short.notes.iter().any(|note| note.contains("Markdown")));
    if choice >= 128 && options.level == Level::Balanced {
        assert!(short.text.contains("Planted words"), "{}", short.text);
    }
}

pub fn snapshot(text: &str, choice: u8) {
    let options = options(choice);
    let Some(short) = rewrite(text, &[Kind::Snapshot], &options) else { return };
    assert!(short.text.len() <= text.len() * 3 + 1000, "{} bytes from {}", short.text.len(), text.len());
    if options.level == Level::Lossless {
        assert_no_word_lost(
            words(text).filter(|word| !["ref", "cursor", "pointer", "yaml"].contains(word)),
            &short.text,
        );
    }
    let controls = ["- button ", "- textbox ", "- checkbox ", "- link "];
    for line in text.lines().filter(|line| controls.iter().any(|control| line.trim_start().starts_with(control))) {
        let reference = line.strip_suffix(']').and_then(|line| line.rsplit_once(" [ref=e")).map(|(_, number)| number);
        if let Some(number) = reference.filter(|number| number.parse::<u16>().is_ok() && !line.contains(": ")) {
            assert!(short.text.contains(&format!("e{number}]")), "{line} lost its ref in\n{}", short.text);
        }
    }
}
