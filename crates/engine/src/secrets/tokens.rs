//! Keys and tokens that are known by their own shape.

use std::sync::LazyLock;

use leakguard::{Kind, Redactor};
use memchr::{memchr_iter, memmem};

use super::{has_digit, is_placeholder};

/// No service's token is shorter.
const SHORTEST_TOKEN: usize = 20;
/// How the tokens begin that gitleaks knows and leakguard does not.
#[rustfmt::skip]
const TOKEN_PREFIXES: &[&str] = &[
    "ghp_", "gho_", "ghs_", "ghu_", "glpat-", "glrt-", "gldt-", "npm_", "pypi-", "hf_", "SG.", "xapp-", "whsec_",
    "shpat_", "shpss_", "dop_v1_", "dp.pt.", "lin_api_", "ntn_", "sntrys_", "sntryu_", "ATATT3", "hvs.", "glsa_",
    "PMAK-", "pul-", "rubygems_", "GOCSPX-", "ya29.", "AGE-SECRET-KEY-", "gsk_", "xai-", "dckr_pat_",
];
/// Whoever has such an address can post to it.
const WEBHOOKS: &[&str] = &["hooks.slack.com/", "discord.com/api/webhooks/"];

static IN_TOKEN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
        byte += 1;
    }
    table
};

static SERVICES: LazyLock<Redactor> = LazyLock::new(|| {
    use Kind::*;
    Redactor::only(&[Jwt, AwsAccessKey, GitHubToken, SlackToken, StripeKey, GoogleApiKey, OpenAiKey, DiscordToken])
});

/// Whether a text holds a PEM key, also inside JSON. Code that merely names the header has no key after it.
pub fn holds_private_key(text: &str) -> bool {
    memmem::find_iter(text.as_bytes(), b"PRIVATE KEY").any(|at| {
        let after = &text.as_bytes()[at..text.len().min(at + 400)];
        after.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte)).any(|run| run.len() >= 48)
    })
}

pub(super) fn holds_token(text: &str) -> bool {
    let follows_scheme = |before: &str| before.ends_with("earer ");
    let is_webhook = |before: &str| {
        before.ends_with('/')
            && before[before.floor_char_boundary(before.len().saturating_sub(60))..]
                .split(['"', ' '])
                .next_back()
                .is_some_and(|url| WEBHOOKS.iter().any(|it| url.contains(it)))
    };
    long_words(text).any(|(before, word)| {
        is_token(word)
            || (follows_scheme(before) && !is_placeholder(word))
            || is_bot_token(before, word)
            || is_webhook(before)
    })
}

/// Whether a URL has a password before its host.
pub(super) fn holds_url_password(text: &str) -> bool {
    const LONGEST: usize = 200;
    memchr_iter(b'@', text.as_bytes()).any(|at| {
        let user = text.as_bytes()[..at]
            .iter()
            .rev()
            .take(LONGEST)
            .position(|byte| matches!(byte, b'/' | b'"' | b' ' | b'\n'));
        let user = user.map(|length| text[..at].split_at(at - length)).filter(|(before, _)| before.ends_with("://"));
        user.and_then(|(_, user)| user.split_once(':')).is_some_and(|(_, password)| !is_placeholder(password))
    })
}

/// The runs of a token's characters that are long enough and hold a digit or a capital, each after the text before it.
fn long_words(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    let is_outside = |byte: &u8| !IN_TOKEN[usize::from(*byte)];
    let words = std::iter::from_fn(move || {
        // Looking from the far end of a window skips most of a text unread.
        while let Some(gap) = bytes.get(start..start + SHORTEST_TOKEN)?.iter().rposition(is_outside) {
            start += gap + 1;
        }
        let length = bytes[start..].iter().position(is_outside).unwrap_or(bytes.len() - start);
        start += length;
        Some((&text[..start - length], &text[start - length..start]))
    });
    words.filter(|(_, word)| word.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()))
}

fn is_token(word: &str) -> bool {
    if word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') {
        return false;
    }
    // A word may begin with the end of a colour's escape sequence, or with the letter of an escaped line end.
    let uncoloured =
        word.trim_start_matches(|it: char| it.is_ascii_digit()).strip_prefix('m').filter(|it| !it.is_empty());
    let word = uncoloured.unwrap_or(word);
    [word, &word[1..]].into_iter().filter(|word| !word.is_empty()).any(|word| {
        let is_random = |rest: &str| rest.split(['_', '-', '.']).any(|run| run.len() >= 16 && has_digit(run));
        let mut prefixes = TOKEN_PREFIXES.iter().filter(|prefix| prefix.as_bytes()[0] == word.as_bytes()[0]);
        prefixes.any(|prefix| word.strip_prefix(prefix).is_some_and(is_random))
    }) || may_be_of_service(word) && SERVICES.is_dirty(word.strip_prefix(['n', 't']).unwrap_or(word))
}

/// Every token of [`SERVICES`] has one of these in it, or is as long as Discord's. Its detectors cost ten times as much.
fn may_be_of_service(word: &str) -> bool {
    let is_sign = |four: &[u8]| {
        matches!(four, [b'e', b'y', b'J', _] | [b'x', b'o', b'x', _] | [b's', b'k', b'-', _] | [b'g', b'h', _, b'_'])
            || matches!(four, b"pat_" | b"k_li" | b"k_te" | b"AIza" | [b'A', b'0'..=b'Z', b'0'..=b'Z', b'0'..=b'Z'])
    };
    word.len() >= 59 && word.contains('.') || word.as_bytes().windows(4).any(is_sign)
}

/// Telegram's, which has a colon after the bot's number.
fn is_bot_token(before: &str, word: &str) -> bool {
    let number = before.strip_suffix(':').and_then(|before| before.as_bytes().last_chunk::<8>());
    word.len() == 35 && word.starts_with("AA") && number.is_some_and(|number| number.iter().all(u8::is_ascii_digit))
}
