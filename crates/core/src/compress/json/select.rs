//! Applies the `keep` list to a record.

use crate::json::Value;

/// Removes the members that `wanted` does not name, and tells whether there were any.
///
/// A name that the record lacks is looked for further in, so `summary` finds `fields.summary`, while `id` does not
/// bring back every nested id. A dotted name says where to look.
pub fn keep_only(members: &mut Vec<(String, Value)>, wanted: &[&str]) -> bool {
    let leads_on = |name: &str, key: &str| name == key || below(name, key).is_some();
    let lacking: Vec<&str> =
        wanted.iter().copied().filter(|name| !members.iter().any(|(key, _)| leads_on(name, key))).collect();
    let mut removed = false;
    members.retain_mut(|(key, value)| {
        if wanted.contains(&key.as_str()) {
            return true;
        }
        let further: Vec<&str> = wanted.iter().filter_map(|name| below(name, key)).chain(lacking.clone()).collect();
        let stays = !further.is_empty() && search(value, &further, &mut removed);
        removed |= !stays;
        stays
    });
    removed
}

fn below<'a>(name: &'a str, key: &str) -> Option<&'a str> {
    name.strip_prefix(key)?.strip_prefix('.')
}

/// Narrows `value` to `wanted`, and tells whether any of it was found. Lists keep their length, so indexes hold.
fn search(value: &mut Value, wanted: &[&str], removed: &mut bool) -> bool {
    match value {
        Value::Object(members) => {
            *removed |= keep_only(members, wanted);
            !members.is_empty()
        }
        Value::Array(items) => {
            items.iter_mut().map(|item| usize::from(search(item, wanted, removed))).sum::<usize>() > 0
        }
        _ => false,
    }
}
