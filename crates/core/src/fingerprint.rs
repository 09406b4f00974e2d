use derive_more::Display;
use xxhash_rust::xxh3::xxh3_128;

use crate::json::{Value, write_string};

/// Identifies a call: xxh3-128 over server, tool and canonical arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[display("{_0:032x}")]
pub struct Fingerprint(u128);

/// xxh3-128 of `bytes`.
pub fn digest(bytes: &[u8]) -> u128 {
    xxh3_128(bytes)
}

/// Key order and a top-level `_meta` do not count; no arguments are the same as `{}`.
pub fn fingerprint(server: &str, tool: &str, arguments: &Value) -> Fingerprint {
    let mut arguments = if *arguments == Value::Null { Value::Object(Vec::new()) } else { arguments.clone() };
    arguments.remove("_meta");
    sort_keys(&mut arguments);
    let mut canonical = String::new();
    write_string(&mut canonical, server);
    write_string(&mut canonical, tool);
    arguments.write(&mut canonical);
    Fingerprint(digest(canonical.as_bytes()))
}

fn sort_keys(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
            members.iter_mut().for_each(|(_, member)| sort_keys(member));
        }
        Value::Array(items) => items.iter_mut().for_each(sort_keys),
        _ => {}
    }
}
