//! What is known about one version of a document, in the protocol's terms.

use std::ops::Range;

use serde_json::{Value, json};
use shadowshield_ledger::counted;
use shadowshield_optimize::{Finding, FindingKind, Language, MAX_BYTES, Suggestion, outline};

use crate::document::Document;

pub const SUGGEST_COMMAND: &str = "shadowshield.suggestRewrites";
pub const FIX_ALL: &str = "source.fixAll.shadowshield";

const WARNING: u8 = 2;
const INFORMATION: u8 = 3;
const HINT: u8 = 4;
/// A smaller saving is only hinted at.
const NOTABLE_TOKENS: usize = 2;
const PREVIEW_CHARS: usize = 120;

pub struct Analysis {
    pub document: Document,
    pub suggestions: Vec<Suggestion>,
    pub findings: Vec<Finding>,
}

fn tokens(count: usize) -> String {
    counted(count as u64, "token")
}

impl Analysis {
    pub fn saved(&self) -> usize {
        self.suggestions.iter().map(|suggestion| suggestion.saved).sum()
    }

    pub fn diagnostics(&self) -> Vec<Value> {
        let finding = |Finding { kind, range, message, .. }: &Finding| {
            let is_wrong = matches!(kind, FindingKind::MissingPath | FindingKind::MissingScript);
            self.diagnostic(range, if is_wrong { WARNING } else { INFORMATION }, json!(kind), message)
        };
        self.suggestions
            .iter()
            .map(|suggestion| self.offer(suggestion))
            .chain(self.findings.iter().map(finding))
            .collect()
    }

    fn diagnostic(&self, range: &Range<usize>, severity: u8, code: Value, message: &str) -> Value {
        let range = self.document.span(range);
        json!({"range": range, "severity": severity, "source": "ShadowShield", "code": code, "message": message})
    }

    fn offer(&self, Suggestion { range, text, saved }: &Suggestion) -> Value {
        let whole = &self.document.text;
        let message = if text.trim().is_empty() {
            format!("This can go, which saves {}.", tokens(*saved))
        } else {
            // The edit may start or end inside a word or a sentence.
            let head = whole[..range.start].rsplit(char::is_whitespace).next().unwrap_or_default();
            let rest = whole[range.end..].split_inclusive(['.', '\n']).next().unwrap_or_default();
            let words = [head, text, rest].concat().split_whitespace().collect::<Vec<_>>().join(" ");
            let shown: String = words.chars().take(PREVIEW_CHARS).collect();
            format!("Saves {}: {shown}{}", tokens(*saved), if shown.len() < words.len() { "…" } else { "" })
        };
        self.diagnostic(range, if *saved < NOTABLE_TOKENS { HINT } else { INFORMATION }, json!("shorter"), &message)
    }

    /// The code actions for a range, of the kinds that the client asks for.
    pub fn actions(&self, asked: Range<usize>, only: Option<&[String]>) -> Vec<Value> {
        let Document { uri, is_wanted, language, .. } = &self.document;
        let edit = |suggestions: &[Suggestion]| {
            let edits =
                suggestions.iter().map(|it| json!({"range": self.document.span(&it.range), "newText": it.text}));
            json!({"changes": {uri: edits.collect::<Vec<_>>()}})
        };
        let touched = self.suggestions.iter().filter(|it| it.range.start <= asked.end && asked.start <= it.range.end);
        let fix = |suggestion: &Suggestion| {
            json!({
                "title": format!("Shorten: save {}", tokens(suggestion.saved)),
                "kind": "quickfix",
                "isPreferred": true,
                "diagnostics": [self.offer(suggestion)],
                "edit": edit(std::slice::from_ref(suggestion)),
            })
        };
        let mut actions: Vec<_> = touched.map(fix).collect();
        let all = |kind: &str| json!({"title": format!("Shorten the whole file: save {}", tokens(self.saved())), "kind": kind, "edit": edit(&self.suggestions)});
        if !actions.is_empty() && self.suggestions.len() > 1 {
            actions.push(all("quickfix"));
        }
        // "Fix all" may run on each save, which must not strip a source file of its comments.
        if only.is_some() && !self.suggestions.is_empty() && *language == Language::Prose {
            actions.push(all(FIX_ALL));
        }
        if !is_wanted && *language != Language::Other {
            let title = "Suggest shorter wording";
            actions.push(json!({"title": title, "kind": "source", "command": {"title": title, "command": SUGGEST_COMMAND, "arguments": [uri]}}));
        }
        let is_within = |kind: &str, asked: &str| {
            kind.strip_prefix(asked).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        actions.retain(|action| {
            only.is_none_or(|only| {
                only.iter().any(|asked| is_within(action["kind"].as_str().unwrap_or_default(), asked))
            })
        });
        actions
    }
}

/// What each section of a prompt costs, and with the first the whole file, each with the range of its heading.
pub fn counts(document: &Document) -> Vec<(Range<usize>, String)> {
    if !document.is_wanted || document.language != Language::Prose || document.text.len() > MAX_BYTES {
        return Vec::new();
    }
    let sections = outline(&document.text);
    let total = tokens(sections.iter().map(|section| section.tokens).sum());
    let label = |at: usize, own: usize| match at {
        0 if sections.len() > 1 => format!("{}, of {total} in the file", tokens(own)),
        _ => tokens(own),
    };
    sections.iter().enumerate().map(|(at, section)| (section.title.clone(), label(at, section.tokens))).collect()
}
