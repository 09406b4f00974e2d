//! Finds keys, tokens and credential files, which are never written to disk.
//!
//! A wrong yes costs only savings. Every result passes through here, also in a short-lived hook, so there is no
//! regular expression to compile: quick scans pick the few places that are worth a close look.

mod assignments;
mod files;
#[cfg(test)]
mod tests;
mod tokens;

pub use files::is_credential_file;
pub(crate) use files::names_credential_file;
pub use tokens::holds_private_key;

/// Whether a text holds a key, a token or a password.
pub fn holds_secret(text: &str) -> bool {
    holds_private_key(text)
        || tokens::holds_token(text)
        || tokens::holds_url_password(text)
        || assignments::holds_assignment(text)
}

fn is_placeholder(value: &str) -> bool {
    let starts = |start: &str| value.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    value.is_empty()
        || value.starts_with(['$', '{', '<', '%', '*', '=', '['])
        || value.eq_ignore_ascii_case("password")
        || starts("your")
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}
