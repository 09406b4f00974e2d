//! Keeps the keys in clients' config files out of backups and messages.

use std::sync::LazyLock;

use regress::Regex;

use crate::document::{Document, Kind, Node, Span};

pub const MASK: &str = "***";
const CREDENTIAL_WORDS: &str = "auth|key|token|secret|cookie|passw|passphrase|pwd|credential|signature";
/// Maps whose values are secret unless they are plainly not.
const SECRET_MAPS: [&str; 4] = ["env", "environment", "headers", "http_headers"];

fn pattern(source: &str) -> Regex {
    Regex::with_flags(&source.replace("WORD", CREDENTIAL_WORDS), "i").expect("the patterns are constant")
}

/// In each, the first group is the secret.
static SECRETS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    [
        r"://([^\s/]+)@",
        r#"\b(?:bearer|basic) +([^\s"']{4,})"#,
        r#"(?:WORD)[\w-]{0,40}["']?(?:=|: *)["']?(?:(?:bearer|basic|token) )?([^\s"'&;]+)"#,
        r#"(?:^|\s)--?[\w-]{0,40}(?:WORD)[\w-]{0,40} +["']?([^\s"'-][^\s"']*)"#,
        r"\b([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b",
        // A long run with a digit in it, or with the prefix of a key.
        r"(?<![\w+-])((?=[\w+-]*(?<![a-z0-9])(?=[a-z]*\d)[a-z0-9]{16})[\w+-]{20,})",
        r"\b((?:[spr]k|gh[pousr]|github_pat|glpat|xox[a-z]|ntn|lin_api|sntry[su])[-_][\w-]{12,})",
    ]
    .map(pattern)
});
static CREDENTIAL_NAME: LazyLock<Regex> = LazyLock::new(|| pattern("WORD|^-[pktu]$"));
/// A variable for the client to fill in, a path, or a value too short for a key.
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:bearer )?(?:\$\{[\w:.-]+\}|\{(?:env|file):[^}]+\})|(?:~|\.|[a-z]:)?[\\/][\w .\\/:-]*|.{0,3}|true|false|null)$",
    )
});

pub fn names_a_credential(name: &str) -> bool {
    CREDENTIAL_NAME.find(name).is_some()
}

/// A command, URL or message with `***` for whatever looks like a key or password.
pub fn mask_secrets(text: &str) -> String {
    SECRETS.iter().fold(text.to_owned(), |mut text, pattern| {
        let secrets: Vec<_> = pattern.find_iter(&text).filter_map(|found| found.group(1)).collect();
        for secret in secrets.into_iter().rev() {
            text.replace_range(secret, MASK);
        }
        text
    })
}

/// The file with its secrets masked, and every other byte as it is.
pub fn without_secrets(document: &Document) -> String {
    let mut replacements = Vec::new();
    collect(document.root(), false, &mut replacements);
    document.rewritten(replacements, mask_secrets)
}

fn collect(node: &Node, is_secret: bool, replacements: &mut Vec<(Span, Option<String>)>) {
    let mut follows_flag = false;
    for child in &node.children {
        // The names of servers and projects say nothing about what is in them.
        let is_entry = child.get("command").or(child.get("url")).or(child.get("mcpServers")).is_some();
        let is_named = SECRET_MAPS.contains(&child.key.as_str()) || names_a_credential(&child.key);
        let is_secret = is_secret || follows_flag || (is_named && !is_entry);
        follows_flag = node.kind == Kind::List
            && child.text.starts_with('-')
            && !child.text.contains('=')
            && names_a_credential(&child.text);
        replacements.extend(child.key_span.clone().map(|span| (span, None)));
        if child.is_scalar() {
            let masked = match HARMLESS.find(&child.text) {
                Some(_) if child.text.contains('{') => child.text.clone(),
                None if is_secret => MASK.to_owned(),
                _ => mask_secrets(&child.text),
            };
            replacements.push((child.span.clone(), (masked != child.text).then_some(masked)));
        } else {
            collect(child, is_secret, replacements);
        }
    }
}
