//! The `${…}` variables in a client's server entries.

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
