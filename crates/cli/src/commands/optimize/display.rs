//! The command's report in words.

use std::fmt::Write;

use shadowshield_ledger::grouped;
use shadowshield_optimize::{DifferenceKind, FileReport, Loading, Optimized, Review};

use super::{FileResult, STDIO};

pub fn summary(FileResult { path, output, backup, result, .. }: &FileResult) -> String {
    let mut text = String::new();
    let is_bold = result.approved || (!result.accepted && result.tokens_after == result.tokens_before);
    // Of a bold rewrite, the exact checks only say at length that it is one.
    for change in result.rejected.iter().filter(|_| !is_bold || result.rejected.len() <= 3) {
        _ = writeln!(text, "Rejected at {path}:{}: {}", change.line, change.reason);
        text += &wordings(&change.original, &change.candidate);
    }
    text += &review(path, &result.review);
    let similarity = if result.approved { String::new() } else { format!(", similarity {:.3}", result.similarity) };
    _ = writeln!(text, "{path}: {}{similarity}", saving(result.tokens_before, result.tokens_after));
    let written = output.iter().filter(|output| *output != STDIO).map(|output| format!("written to {output}"));
    let kept = backup.iter().map(|backup| format!("the original is in {backup}"));
    for note in result.notes.iter().cloned().chain(rejection(result)).chain(written).chain(kept) {
        _ = writeln!(text, "  {note}");
    }
    text
}

fn saving(before: usize, after: usize) -> String {
    let share = 100.0 * (before as f64 - after as f64) / before.max(1) as f64;
    format!("{} → {} tokens ({share:.1}% saved)", grouped(before as u64), grouped(after as u64))
}

fn rejection(result: &Optimized) -> Vec<String> {
    if result.approved {
        return vec!["the candidate was taken on your approval, and is not verified".into()];
    }
    let Some(tokens) = result.candidate_tokens.filter(|_| !result.accepted) else { return Vec::new() };
    let found = if result.review.is_empty() && result.language == "prose" && result.notes.is_empty() {
        "; the review saw no demand missing, changed or added"
    } else {
        ""
    };
    vec![
        format!("the candidate was rejected, since the exact checks cannot prove that it means the same{found}"),
        format!("to take it as it is, {}, read it and add --approve", saving(result.tokens_before, tokens)),
    ]
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn wordings(original: &str, candidate: &str) -> String {
    let lines = [('-', original), ('+', candidate)].into_iter().filter(|(_, wording)| !wording.is_empty());
    lines.map(|(sign, wording)| format!("  {sign} {}\n", one_line(wording))).collect()
}

fn review(path: &str, Review { missing, changed, added }: &Review) -> String {
    let missing = missing.iter().map(|sentence| format!("Missing: {}\n", one_line(sentence)));
    // Most of those that differ only in wording are harmless, so they come last.
    let (reworded, others): (Vec<_>, Vec<_>) = changed.iter().partition(|it| it.kind == DifferenceKind::Wording);
    let changed = others
        .into_iter()
        .chain(reworded)
        .map(|it| format!("Changed at {path}:{}: {}\n{}", it.line, it.reason, wordings(&it.original, &it.candidate)));
    missing.chain(changed).chain(added.iter().map(|sentence| format!("Added: {}\n", one_line(sentence)))).collect()
}

/// What each file and section costs, and then the findings.
pub fn project(files: &[FileReport]) -> String {
    let mut text = String::new();
    for file in files {
        let when = match file.loads {
            Some(Loading::Always) => " on every request",
            Some(Loading::OnDemand) => " when it is loaded",
            None => "",
        };
        _ = writeln!(text, "\n{}: {} tokens{when}", file.path.display(), grouped(file.tokens as u64));
        for section in file.sections.iter().filter(|_| file.sections.len() > 1) {
            let heading = if section.heading.is_empty() { "(before the first heading)" } else { &section.heading };
            _ = writeln!(text, "{:>8}  {}", grouped(section.tokens as u64), one_line(heading));
        }
        for finding in &file.findings {
            _ = writeln!(text, "  {}:{}: {}", file.path.display(), finding.line, finding.message);
        }
    }
    text
}
