//! Tells from a conversation's own calls when its model wants the lines that a pointer stood for.

use std::collections::HashSet;

use shadowshield_core::Handle;

use super::subject::without_server;
use super::{Context, Indexed, Subject};
use crate::arguments::{has_word, strings};
use crate::dedup::pointers;

const WRITES: &[&str] = &["write", "edit", "create", "replace", "patch", "save"];

impl Context {
    /// Whether a call of `tool`, whose result has this handle, must be answered whole.
    pub(crate) fn is_asked_again(&self, tool: &str, subject: &Subject, handle: Handle) -> bool {
        let Some((calls_since, last)) = self.latest_about(subject) else { return false };
        last.dedup_handle().is_some_and(|it| it == handle || calls_since == 0 && last.is_asked_for(tool, subject))
    }

    /// The latest call about a file, if it was meant to change it.
    pub(crate) fn latest_write_of(&self, subject: &Subject) -> Option<&Indexed> {
        let (_, last) = self.latest_about(subject)?;
        (matches!(last.subject, Subject::File(_)) && has_word(last.tool(), WRITES)).then_some(last)
    }

    /// Which of a file's lines must be shown because the model is mistaken about them: its latest edit failed, or has
    /// been undone. They are the ones round any line that the edit quotes or, if it quotes none, all.
    pub(crate) fn lines_wanted_again(&self, subject: &Subject, text: &str, lines: &[&str]) -> Vec<bool> {
        const AROUND: usize = 15;
        let is_undone = |edit: &Indexed| {
            let arguments = strings(&edit.exchange.arguments).into_iter().filter(|(_, it)| *it != edit.subject.text());
            let (old, new): (Vec<_>, Vec<_>) = arguments.partition(|(key, _)| has_word(key, &["old"]));
            let is_back = |(_, old): &(&str, &str)| text.contains(old) && !new.iter().any(|(_, new)| new.contains(old));
            old.iter().any(is_back) || (!old.is_empty() && new.iter().any(|(_, new)| !text.contains(new)))
        };
        let edit = self.latest_write_of(subject).filter(|edit| edit.exchange.failed || is_undone(edit));
        let Some(edit) = edit else { return vec![false; lines.len()] };
        let quoted = strings(&edit.exchange.arguments).into_iter().flat_map(|(_, text)| text.lines()).map(str::trim);
        let quoted: HashSet<_> = quoted.filter(|line| pointers::is_telling(line)).collect();
        let mut wanted = vec![false; lines.len()];
        for (at, _) in lines.iter().enumerate().filter(|(_, line)| quoted.contains(line.trim())) {
            wanted[at.saturating_sub(AROUND)..lines.len().min(at + AROUND + 1)].fill(true);
        }
        if wanted.contains(&true) { wanted } else { vec![true; lines.len()] }
    }

    /// Whether the model went back for `times` of its last `2 * times` deduplicated results.
    pub(crate) fn keeps_asking_again(&self, times: u8) -> bool {
        let exchanges: Vec<_> = self.iter().collect();
        let asked_again = exchanges.iter().enumerate().rev().filter_map(|(at, held)| {
            let (handle, later) = (held.dedup_handle()?.to_string(), &exchanges[at + 1..]);
            let expands = |next: &&Indexed| strings(&next.exchange.arguments).iter().any(|it| it.1.contains(&handle));
            // After anything but a read, a second call may be there to see what has changed.
            let next = later.iter().find(|next| !is_read(&next.exchange.tool) || next.is_about(&held.subject));
            Some(later.iter().any(expands) || next.is_some_and(|it| held.is_asked_for(&it.exchange.tool, &it.subject)))
        });
        times > 0 && asked_again.take(2 * usize::from(times)).filter(|asked| *asked).count() >= times.into()
    }

    /// The latest exchange about a subject, after the count of those since.
    fn latest_about(&self, subject: &Subject) -> Option<(usize, &Indexed)> {
        self.iter().rev().enumerate().find(|(_, held)| held.is_about(subject))
    }
}

impl Indexed {
    /// The handle of its original, if its result leaned on an earlier one.
    fn dedup_handle(&self) -> Option<Handle> {
        let (_, marker) = self.exchange.shown.rsplit_once("[shadowshield: ")?;
        ["repeat", "unchanged", "same result", "changes only"].iter().find(|start| marker.starts_with(*start))?;
        Handle::parse(marker.lines().next()?.strip_suffix(']')?.rsplit(' ').next()?)
    }

    fn is_about(&self, subject: &Subject) -> bool {
        self.subject == *subject || self.subject.is_printed_by(subject)
    }

    fn is_asked_for(&self, tool: &str, subject: &Subject) -> bool {
        match subject {
            _ if *subject == self.subject => self.tool() == without_server(tool) || is_read(tool),
            Subject::File(_) => is_read(tool) && subject.is_printed_by(&self.subject),
            _ => subject.is_printed_by(&self.subject),
        }
    }
}

fn is_read(tool: &str) -> bool {
    has_word(tool, &["read", "view"])
}
