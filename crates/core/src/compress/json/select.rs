//! Applies the `keep` list to a record.

use super::tree::{Id, Node, Tree};

/// The record without the members that `wanted` does not name.
///
/// A name that the record lacks is looked for further in, so `summary` finds `fields.summary`, while `id` does not
/// bring back every nested id. A dotted name says where to look.
pub fn keep_only(tree: &mut Tree, record: Id, wanted: &[&str]) -> Id {
    let mut members = tree.members(record).to_vec();
    let leads_on = |name: &str, key: &str| name == key || below(name, key).is_some();
    let is_lacking = |name: &&str| !members.iter().any(|member| leads_on(name, tree.spelling(member[0])));
    let lacking: Vec<&str> = wanted.iter().copied().filter(is_lacking).collect();
    members.retain_mut(|[key, value]| {
        let key = tree.spelling(*key);
        if wanted.contains(&key) {
            return true;
        }
        let further: Vec<&str> = wanted.iter().filter_map(|name| below(name, key)).chain(lacking.clone()).collect();
        !further.is_empty() && narrow(tree, value, &further)
    });
    tree.add(Node::Map(&members))
}

fn below<'a>(name: &'a str, key: &str) -> Option<&'a str> {
    name.strip_prefix(key)?.strip_prefix('.')
}

/// Narrows `value` to `wanted`, and tells whether any of it was found. Lists keep their length, so indexes hold.
fn narrow(tree: &mut Tree, value: &mut Id, wanted: &[&str]) -> bool {
    match tree.node(*value) {
        _ if tree.is_full() => false,
        Node::Map(_) => {
            *value = keep_only(tree, *value, wanted);
            tree.is_record(*value)
        }
        Node::List(items) => {
            let mut items = items.to_vec();
            let found = items.iter_mut().map(|item| usize::from(narrow(tree, item, wanted))).sum::<usize>();
            *value = tree.add(Node::List(&items));
            found > 0
        }
        _ => false,
    }
}
