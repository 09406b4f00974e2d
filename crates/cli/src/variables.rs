//! Environment variables that a server's entry or a flag names.

/// Fills in `${VAR}`, `${env:VAR}` and `${VAR:-default}`. Values are not searched again.
/// It fails with the name of the first variable that has no value.
pub fn fill(text: &str, lookup: impl Fn(&str) -> Option<String>) -> Result<String, &str> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, (inside, after))) =
        rest.split_once("${").and_then(|(before, open)| Some((before, open.split_once('}')?)))
    {
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
        let name = name.strip_prefix("env:").unwrap_or(name);
        let value = lookup(name).filter(|value| default.is_none() || !value.is_empty());
        filled += before;
        filled += value.as_deref().or(default).ok_or(name)?;
        rest = after;
    }
    Ok(filled + rest)
}

/// The value of the variable that `flag` names. The error does not repeat what may be a secret given by mistake.
pub fn required(variable: &str, flag: &str, purpose: &str) -> anyhow::Result<String> {
    std::env::var(variable).map_err(|_| {
        let is_name = variable.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
        let variable = if is_name { variable.into() } else { format!("that {flag} names") };
        anyhow::anyhow!("the variable {variable} is not set, so there is no value for {purpose}")
    })
}
