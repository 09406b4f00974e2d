//! Finds keys, tokens and credential files, which are never written to disk.
//!
//! A wrong yes costs only savings. Every result passes through here, also in a short-lived hook, so there is no
//! pattern to compile: three quick scans pick the few places that are worth a close look.

use std::path::Path;
use std::sync::LazyLock;

use leakguard::{Kind, Redactor};
use memchr::{memchr2_iter, memmem};
use shadowshield_core::json::Value;

use crate::arguments::{has_word, strings};

const FOLDERS: &[&str] = &[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker"];
const EXTENSIONS: &[&str] = &["env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "gpg"];
const NAMES: &[&str] = &[
    ".envrc",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    "credentials",
    "credentials.json",
    "credentials.toml",
    ".credentials.json",
];
const BEGINNINGS: &[&str] = &[".env.", ".env-", ".env_", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];

/// No service's token is shorter.
const SHORTEST_TOKEN: usize = 20;
/// How the tokens begin that gitleaks knows and leakguard does not.
#[rustfmt::skip]
const TOKEN_PREFIXES: &[&str] = &[
    "ghp_", "gho_", "ghs_", "ghu_", "glpat-", "glrt-", "gldt-", "npm_", "pypi-", "hf_", "SG.", "xapp-", "whsec_",
    "shpat_", "shpss_", "dop_v1_", "dp.pt.", "lin_api_", "ntn_", "sntrys_", "sntryu_", "ATATT3", "hvs.", "glsa_",
    "PMAK-", "pul-", "rubygems_", "GOCSPX-", "ya29.", "AGE-SECRET-KEY-",
];
/// The last word of a name whose value is secret.
const SECRET_WORDS: &[&str] = &["password", "passwd", "passphrase", "secret", "token", "authorization", "cookie"];
/// What makes a `key` secret, and what makes a `token` harmless.
const SECRET_KEYS: &[&str] =
    &["api", "apikey", "secret", "private", "access", "account", "signing", "encryption", "master", "license", "auth"];
const HARMLESS_TOKENS: &[&str] = &["page", "next", "continuation", "pagination", "cursor", "sync", "progress"];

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

/// Whether a file is, by its name, one that holds keys.
pub fn is_credential_file(path: &Path) -> bool {
    let mut parts = path.components().map(|part| part.as_os_str().to_string_lossy().to_lowercase());
    let name = parts.next_back().unwrap_or_default();
    NAMES.contains(&&*name)
        || BEGINNINGS.iter().any(|beginning| name.starts_with(beginning))
        || name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
        || parts.any(|folder| FOLDERS.contains(&&*folder))
}

/// Whether a text holds a PEM key, also inside JSON. Code that merely names the header has no key after it.
pub fn holds_private_key(text: &str) -> bool {
    memmem::find_iter(text.as_bytes(), b"PRIVATE KEY").any(|at| {
        let after = &text.as_bytes()[at..text.len().min(at + 400)];
        after.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte)).any(|run| run.len() >= 48)
    })
}

/// Whether a text holds a key, a token or a password.
pub fn holds_secret(text: &str) -> bool {
    holds_private_key(text)
        || long_words(text)
            .any(|(before, word)| is_token(word) || before.ends_with("Bearer ") || is_bot_token(before, word))
        || memchr2_iter(b'=', b':', text.as_bytes()).any(|at| assigns_secret(&text[..at], &text[at..]))
}

/// Whether a call names a credential file, as an argument or as a word of its command.
pub(crate) fn names_credential_file(arguments: &Value) -> bool {
    let texts = strings(arguments).into_iter().map(|(_, text)| text);
    let mut words = texts.flat_map(|text| text.split([' ', '\n', '"', '\'', ';', '|', '<', '=', ':', ')']));
    words.any(|word| !word.ends_with("process.env") && is_credential_file(Path::new(word)))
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
    // After an escaped line end, a word begins with the escape's letter.
    [word, &word[1..]].into_iter().any(|word| {
        let is_random = |rest: &str| rest.split(['_', '-', '.']).any(|run| run.len() >= 16 && has_digit(run));
        let mut prefixes = TOKEN_PREFIXES.iter().filter(|prefix| prefix.as_bytes()[0] == word.as_bytes()[0]);
        prefixes.any(|prefix| word.strip_prefix(prefix).is_some_and(is_random))
    }) || may_be_of_service(word) && SERVICES.is_dirty(word.strip_prefix('n').unwrap_or(word))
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

/// Looks at one `=` or `:`, with which `rest` begins.
fn assigns_secret(before: &str, rest: &str) -> bool {
    const QUOTES: [char; 3] = ['"', '\'', '\\'];
    const LONGEST: usize = 200;
    if let [b':', b'/', b'/', address @ ..] = rest.as_bytes() {
        let authority = address.iter().take(LONGEST).take_while(|byte| !matches!(byte, b'/' | b'"' | b' ' | b'\n'));
        let user_end = authority.enumerate().filter(|(_, byte)| **byte == b'@').last();
        let password = user_end.and_then(|(end, _)| rest["://".len()..][..end].split_once(':'));
        return password.is_some_and(|(_, password)| !is_placeholder(password));
    }
    let mut name_end = before.as_bytes();
    while let [earlier @ .., b' ' | b'"' | b'\'' | b'\\'] = name_end {
        name_end = earlier;
    }
    // Nearly every name fails here, by its last three letters.
    let [.., a, b, c] = *name_end else { return false };
    let end = [a | 0x20, b | 0x20, c | 0x20];
    if !matches!(&end, b"ord" | b"swd" | b"ase" | b"ass" | b"ret" | b"ken" | b"ion" | b"kie" | b"key" | b"env") {
        return false;
    }
    let before = &before[before.ceil_char_boundary(name_end.len().saturating_sub(LONGEST))..name_end.len()];
    let rest = &rest[..rest.floor_char_boundary(LONGEST)];
    let name = before.rsplit(|it: char| !it.is_ascii_alphanumeric() && !"_-./".contains(it)).next().unwrap_or_default();
    if name == ".env" || name.ends_with("/.env") {
        return rest.starts_with(':') && rest.lines().next().is_some_and(|line| line.contains('='));
    }
    let lower = name.to_ascii_lowercase();
    let is_password = ["password", "passwd", "passphrase", "_pass"].iter().any(|word| lower.ends_with(word));
    let is_secret = SECRET_WORDS.iter().any(|word| lower.ends_with(word)) && !has_word(name, HARMLESS_TOKENS)
        || lower.ends_with("key") && has_word(name, SECRET_KEYS);

    let spaced = rest[1..].trim_start_matches([' ', '>']);
    let unquoted = spaced.trim_start_matches(QUOTES);
    let value = ["Bearer ", "Basic ", "token "].iter().find_map(|it| unquoted.strip_prefix(it)).unwrap_or(unquoted);
    let value = value
        .split(|it: char| it.is_whitespace() || QUOTES.contains(&it) || ",;&".contains(it))
        .next()
        .unwrap_or_default();
    // In source, what is not quoted is an expression. In an environment file nothing is spaced.
    let is_literal = unquoted.len() < spaced.len()
        || !value.contains(['(', '[', '<'])
            && (has_digit(value) || name == name.to_uppercase() && rest[1..].starts_with(value));
    let is_long = if is_password {
        value.len() >= 4
    } else {
        is_secret && value.len() >= 10 && (has_digit(value) || value.len() >= 24)
    };
    is_literal && is_long && !is_placeholder(value)
}

fn is_placeholder(value: &str) -> bool {
    value.is_empty() || value.starts_with(['$', '{', '<', '%', '*', '=', '[']) || value.eq_ignore_ascii_case("password")
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credential_files_are_known_by_name_in_any_case() {
        for path in [".env", "a/.ENV.local", "prod.env", "tls/site.Pem", "id_ed25519", "h/.ssh/config", ".npmrc"] {
            assert!(is_credential_file(Path::new(path)), "{path}");
        }
        for path in ["env.js", ".environment.md", "keys.json", "monkey", "key", ".env/notes.md", "credentials.rs"] {
            assert!(!is_credential_file(Path::new(path)), "{path}");
        }
    }

    #[test]
    fn secrets_are_found_in_any_notation() {
        let random = "Zq8x".repeat(10);
        for secret in [
            format!("-----BEGIN PRIVATE KEY-----\r\n{}\r\n", "Ab0+".repeat(16)),
            format!(r#"{{"pem": "-----BEGIN RSA PRIVATE KEY-----\n{}\n"}}"#, "Ab0+".repeat(16)),
            format!("use ghp_{random} for this"),
            format!(r"first line\nglpat-{random}"),
            format!("sk-ant-api03-{random}"),
            format!("AKIA{}", "Q7".repeat(8)),
            format!("github_pat_{random}"),
            format!("ghr_{random}"),
            format!("xoxb-{random}"),
            format!("/bot123456789:AA{}/getMe", &random[..33]),
            format!("sk_live_{random}"),
            format!("rk_test_{random}"),
            format!("AIza{}", &random[..35]),
            format!("M{}.Zq8xZq.{random}", &random[..23]),
            format!("eyJ{random}.eyJ{random}.{random}"),
            format!("> Authorization: Bearer {random}"),
            format!("AWS_SECRET_ACCESS_KEY={random}"),
            format!(r#"{{\"accessToken\":\"{random}\"}}"#),
            format!("x-api-key: {random}"),
            format!("  client_secret = '{random}'"),
            "DB_PASSWORD=correcthorse".into(),
            "  password: hunter22".into(),
            r#"{"password": "open sesame"}"#.into(),
            "postgres://app:s3cret@db/shop".into(),
            "deploy/.env:3:REGION=north".into(),
        ] {
            assert!(holds_secret(&format!("Café\n{secret}\nend")), "{secret}");
        }
    }

    #[test]
    fn code_ids_and_placeholders_are_not_secrets() {
        for text in [
            "if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) {\n  return parse(pem);\n}",
            "const token = await getToken(user1);\npassword: string;\nif (password == other1) {}",
            "password = request.form.password",
            "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}\ntoken: ***",
            r#"{"nextPageToken": "CAoQAA0123456789abc", "key": "PROJ-1234567", "password": null, "token": ""}"#,
            "commit 4f2a9c1b7d3e5f60718293a4b5c6d7e8f9012345 550e8400-e29b-41d4-a716-446655440000",
            "npm_config_user_agent_version2 https://user@example.com:8080/a git://${USER}:${PASS}@host/",
            "task-runner-with-a-very-long-name-2",
        ] {
            assert!(!holds_secret(text), "{text}");
        }
    }
}
