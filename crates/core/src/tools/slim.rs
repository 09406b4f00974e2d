//! Removes from a tool's schemas what neither a validator nor a model learns anything from.

use std::collections::{HashMap, HashSet};

use crate::json::Value;

const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// Keywords that hold schemas by name.
const SCHEMA_MAPS: &[&str] = &["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];

/// Keywords that hold a schema or a list of them. All other values are data, and are never edited.
const SCHEMA_HOLDERS: &[&str] = &[
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
];

/// Keywords that mean the same from draft 7 to 2020-12, as does `items` with one schema.
const SAME_IN_ALL_DRAFTS: &[&str] = &[
    "type",
    "enum",
    "const",
    "title",
    "description",
    "default",
    "examples",
    "properties",
    "patternProperties",
    "additionalProperties",
    "propertyNames",
    "required",
    "minProperties",
    "maxProperties",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minLength",
    "maxLength",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
];

/// With these, a reference can reach a schema by other ways than its path from the root.
const OTHER_ADDRESSES: &[&str] = &["$id", "$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveRef"];

/// Removes from a tool's definition what carries no meaning. Returns whether anything changed.
pub fn slim(tool: &mut Value) -> bool {
    let name = tool.text("name").unwrap_or_default().to_owned();
    let description = tool.text("description").unwrap_or_default().to_owned();
    let mut changed = false;
    for key in ["inputSchema", "outputSchema"] {
        let Some(schema) = tool.get_mut(key) else { continue };
        changed |= drop_unreachable_definitions(schema, &description);
        // Generators call the root after the tool.
        let names = ["", "Arguments", "Args", "Input", "Output"].map(|suffix| format!("{name}{suffix}"));
        changed |= remove_if(schema, "title", |title| names.iter().any(|name| repeats(title, name)));
        changed |= drop_idle_keywords(schema, "");
        changed |= drop_dialect(schema);
    }
    changed
}

fn remove_if(schema: &mut Value, key: &str, test: impl Fn(&Value) -> bool) -> bool {
    schema.get(key).is_some_and(test) && schema.remove(key).is_some()
}

/// Whether `text` is `name` but for case and the signs between words.
fn repeats(text: &Value, name: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
    text.as_str().is_some_and(|text| letters(text) == letters(name))
}

fn drop_idle_keywords(schema: &mut Value, name: &str) -> bool {
    let mut changed = remove_if(schema, "required", |names| *names == Value::Array(Vec::new()));
    for key in ["title", "description"] {
        changed |= remove_if(schema, key, |text| repeats(text, name) || text.as_str() == Some(""));
    }
    for_each_subschema(schema, &mut |name, subschema| changed |= drop_idle_keywords(subschema, name));
    changed
}

/// Visits the schemas directly inside `schema`, each with its name if it has one.
fn for_each_subschema(schema: &mut Value, visit: &mut impl FnMut(&str, &mut Value)) {
    let Value::Object(members) = schema else { return };
    for (keyword, value) in members {
        match value {
            Value::Object(named) if SCHEMA_MAPS.contains(&&**keyword) => {
                named.iter_mut().for_each(|(name, subschema)| visit(name, subschema));
            }
            _ if !SCHEMA_HOLDERS.contains(&&**keyword) => {}
            Value::Array(list) => list.iter_mut().for_each(|subschema| visit("", subschema)),
            subschema => visit("", subschema),
        }
    }
}

/// Drops `$schema` where no client's default draft could read the schema differently.
fn drop_dialect(schema: &mut Value) -> bool {
    let drafts = ["json-schema.org/draft-07/", "json-schema.org/draft/2019-09/", "json-schema.org/draft/2020-12/"];
    schema.text("$schema").is_some_and(|uri| drafts.iter().any(|draft| uri.contains(draft)))
        && is_same_in_all_drafts(schema, true)
        && schema.remove("$schema").is_some()
}

fn is_same_in_all_drafts(schema: &mut Value, is_root: bool) -> bool {
    let mut same = schema.members().iter().all(|(keyword, value)| match &**keyword {
        "$schema" => is_root,
        "items" => !matches!(value, Value::Array(_)),
        keyword => SAME_IN_ALL_DRAFTS.contains(&keyword),
    });
    for_each_subschema(schema, &mut |_, subschema| same = same && is_same_in_all_drafts(subschema, false));
    same
}

fn drop_unreachable_definitions(schema: &mut Value, description: &str) -> bool {
    let Some(reached) = reachable_definitions(schema, description) else { return false };
    let mut changed = false;
    for section in DEFINITIONS {
        let Some(Value::Object(definitions)) = schema.get_mut(section) else { continue };
        let count = definitions.len();
        definitions.retain(|(name, _)| reached.contains(&pointer_to(section, name)));
        changed |= definitions.len() < count;
        if definitions.is_empty() {
            changed |= schema.remove(section).is_some();
        }
    }
    changed
}

fn pointer_to(section: &str, name: &str) -> String {
    format!("#/{section}/{}", name.replace('~', "~0").replace('/', "~1"))
}

/// The pointers of the root's definitions that are in use, or `None` if that cannot be told. Every string that looks
/// like a pointer counts, wherever it stands, and so does a definition's name in a text, such as "a Filter as JSON":
/// keeping too much is harmless.
fn reachable_definitions(schema: &Value, description: &str) -> Option<HashSet<String>> {
    let (sections, body): (Vec<_>, Vec<_>) =
        schema.members().iter().partition(|(key, _)| DEFINITIONS.contains(&&**key));
    let mut unreached: HashMap<String, &Value> = sections
        .iter()
        .flat_map(|(section, all)| all.members().iter().map(move |(name, value)| (pointer_to(section, name), value)))
        .collect();
    let mut unseen: Vec<(&str, &Value)> = body.iter().map(|(key, value)| (&**key, value)).collect();
    let description = Value::from(description);
    unseen.push(("description", &description));
    let mut reached = HashSet::new();
    while let Some((key, value)) = unseen.pop() {
        unseen.extend(value.members().iter().map(|(key, member)| (&**key, member)));
        unseen.extend(value.items().iter().map(|item| ("", item)));
        let Some(text) = value.as_str() else { continue };
        let is_plain_pointer = text == "#" || (text.starts_with("#/") && !text.contains('%'));
        let names_section = text.strip_prefix("#/").is_some_and(|path| DEFINITIONS.contains(&path));
        if OTHER_ADDRESSES.contains(&key) || (key == "$ref" && (!is_plain_pointer || names_section)) {
            return None;
        }
        let definition = text.match_indices('/').nth(2).map_or(text, |(end, _)| &text[..end]);
        let is_prose = !unreached.is_empty() && !matches!(key, "type" | "format" | "title" | "$ref" | "");
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| is_prose && !word.is_empty());
        let named = words.flat_map(|word| DEFINITIONS.map(|section| pointer_to(section, word)));
        for pointer in named.chain([definition.to_owned()]) {
            if let Some(value) = unreached.remove(&pointer) {
                reached.insert(pointer);
                unseen.push(("", value));
            }
        }
    }
    Some(reached)
}
