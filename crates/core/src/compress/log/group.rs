use std::collections::HashMap;
use std::hash::Hash;

/// The items with equal keys, in order of first appearance.
pub fn grouped<T: Copy, K: Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(T) -> K) -> Vec<Vec<T>> {
    let (mut groups, mut index) = (Vec::<Vec<T>>::new(), HashMap::new());
    for item in items {
        let at = *index.entry(key(item)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[at].push(item);
    }
    groups
}
