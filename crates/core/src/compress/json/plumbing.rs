//! Recognises fields that serve the API rather than its reader.
//!
//! A URL alone proves nothing: in a config or a request log it is the data. Links count as plumbing only inside a
//! record that links to itself, and only if they lead to the same API.

use super::conventions::*;
use crate::json::Value;

type Members = [(String, Value)];

/// The start that all links into the record's own API share, if the record links to itself.
pub fn own_api(record: &Members) -> Option<&str> {
    let links =
        record.iter().filter_map(|(key, value)| Some((value.as_str().filter(|link| is_url(link))?, Word::of(key))));
    links.filter(|(_, word)| word.is(SELF_LINKS)).take(SELF_LINKS.len()).find_map(|(link, word)| {
        let root = api_root(link)?;
        let has = |words| record.iter().any(|(key, _)| Word::of(key).is(words));
        let last_step = link.split('?').next()?.trim_end_matches('/').rsplit('/').next()?;
        let ends_in_id = record.iter().any(|(key, value)| {
            matches!(value, Value::String(id) | Value::Number(id) if id == last_step) && Word::of(key).is(IDS)
        });
        let says_self = word.is(&["self", "selflink"]) && (has(IDS) || has(NAMES));
        let has_other_forms = has(LINKS_FOR_PEOPLE) || has(&["nodeid"]);
        (ends_in_id || says_self || has_other_forms).then_some(root)
    })
}

/// `link` up to where it shows that it belongs to an API.
fn api_root(link: &str) -> Option<&str> {
    let host = link.find("://")? + 3;
    let path = host + link[host..].find('/')?;
    if link[host..path].split('.').any(|label| label == "api" || label.ends_with("apis")) {
        return Some(&link[..=path]);
    }
    let before_query = link[path..].split('?').next()?;
    ["/rest/", "/api/"].iter().find_map(|step| before_query.find(step).map(|at| &link[..path + at + step.len()]))
}

fn is_url(text: &str) -> bool {
    (text.starts_with("https://") || text.starts_with("http://")) && !text.contains(' ')
}

/// What the marker calls this member of `record`, if it is plumbing. `api` comes from [`own_api`], here or further out.
pub fn classify(key: &str, value: &Value, record: &Members, api: Option<&str>) -> Option<&'static str> {
    if let Some(field) = SERVICE_FIELDS.iter().find(|field| field.matches(key, record)) {
        return Some(field.called);
    }
    let is_link = |value: &Value| value.as_str().is_some_and(is_url);
    let is_link_set = !value.members().is_empty() && value.members().iter().all(|(_, size)| is_link(size));
    if !is_link(value) && !is_link_set {
        return None;
    }
    let word = Word::of(key);
    if word.contains(AVATARS) {
        return Some(AVATAR_LINKS);
    }
    let (link, api) = (value.as_str()?, api?);
    if !word.ends_with(LINK_ENDINGS) || !link.starts_with(api) || word.is(LINKS_FOR_PEOPLE) || word.is_paging() {
        return None;
    }
    let is_download = word.contains(DOWNLOADS) && !word.is(NOT_DOWNLOADS);
    let is_template = link.contains('{') && !word.contains(&["upload"]);
    (is_template || !is_download).then_some(API_LINKS)
}
