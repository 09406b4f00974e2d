//! Tests that the settings' schema and the manual's tables are what the code says, and writes them on request.

use std::collections::BTreeMap;
use std::{env, fs};

use schemars::JsonSchema;
use serde_json::Value;
use strum::{EnumMessage, IntoEnumIterator};

use crate::settings::Retention;
use crate::{Rules, SkipReason};

/// ShadowShield's settings.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, rename = "ShadowShield", rename_all = "camelCase")]
#[expect(dead_code, reason = "it only describes the file")]
struct File {
    #[schemars(rename = "$schema")]
    schema: Option<String>,
    #[schemars(flatten)]
    global: Server,
    /// Rules by server name; `*` and `?` are wildcards.
    servers: Option<BTreeMap<String, Server>>,
    /// How long originals are kept: `days`, 7 by default, and `megabytes`, 256.
    cache: Option<Retention>,
    /// Where ShadowShield's own tools may read files, besides the client's roots.
    allowed_folders: Option<Vec<String>>,
    /// Other hooks that rewrite no result, by their commands as `doctor` prints them.
    harmless_hooks: Option<Vec<String>>,
    /// The optimiser's settings.
    optimize: Option<shadowshield_optimize::Settings>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[expect(dead_code, reason = "it only describes the file")]
struct Server {
    #[schemars(flatten)]
    rules: Rules,
    /// Rules by tool name; `*` and `?` are wildcards.
    tools: Option<BTreeMap<String, Rules>>,
}

fn schema_of<T: JsonSchema>() -> Value {
    schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().into()
}

fn check(path: &str, generate: impl Fn(&str) -> String) {
    let path = format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"));
    let committed = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let current = generate(&committed);
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&path, current).unwrap();
    } else {
        assert!(committed == current, "run UPDATE_GENERATED=1 cargo test -p shadowshield-engine generated");
    }
}

/// `page` with these rows in the table that has this heading.
fn with_table(page: &str, heading: &str, rows: impl Iterator<Item = String>) -> String {
    let (before, rest) = page.split_once(&format!("{heading}\n")).unwrap();
    let rule = "|---".repeat(heading.matches('|').count() - 1);
    let after = rest.find("\n\n").map_or("", |end| &rest[end + 1..]);
    format!("{before}{heading}\n{rule}|\n{}{after}", rows.map(|row| row + "\n").collect::<String>())
}

fn meaning(property: &Value) -> String {
    property["description"].as_str().unwrap().replace('\n', " ").trim_end_matches('.').into()
}

#[test]
fn the_schema_is_current() {
    check("config.schema.json", |_| serde_json::to_string_pretty(&schema_of::<File>()).unwrap() + "\n");
}

#[test]
fn the_tables_of_settings_are_current() {
    let (rules, file) = (schema_of::<Rules>(), schema_of::<File>());
    let (rules, file) = (rules["properties"].as_object().unwrap(), file["properties"].as_object().unwrap());
    check("docs/reference/settings.md", |page| {
        let rule_rows = rules.iter().map(|(key, rule)| match &rule["default"] {
            Value::Null => format!("| `{key}` | | {} |", meaning(rule)),
            default => format!("| `{key}` | `{default}` | {} |", meaning(rule)),
        });
        let others =
            file.iter().filter(|(key, _)| !rules.contains_key(*key) && !["$schema", "tools"].contains(&&***key));
        let other_rows = others.map(|(key, setting)| format!("| `{key}` | {} |", meaning(setting)));
        with_table(&with_table(page, "| Rule | Default | Meaning |", rule_rows), "| Key | Meaning |", other_rows)
    });
}

#[test]
fn the_table_of_reasons_is_current() {
    let rows = || SkipReason::iter().map(|reason| format!("| `{reason}` | {} |", reason.get_documentation().unwrap()));
    check("docs/reference/results.md", |page| with_table(page, "| Reason | Meaning |", rows()));
}
