use std::collections::BTreeMap;

use super::*;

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
    cache: Option<Retention>,
    /// Where ShadowShield's own tools may read files, besides the client's roots.
    allowed_folders: Option<Vec<String>>,
    /// Other `PostToolUse` hooks that rewrite no result, by their commands as `doctor` prints them.
    harmless_hooks: Option<Vec<String>>,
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

#[test]
fn the_committed_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../config.schema.json");
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let schema = serde_json::to_string_pretty(&generator.into_root_schema_for::<File>()).unwrap() + "\n";
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(path, &schema).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == schema, "run UPDATE_SCHEMA=1 cargo test -p shadowshield-engine schema");
}

#[test]
fn the_most_specific_layer_wins() {
    let settings = Settings::parse(
        r#"{"level": "aggressive", "budget": 1, "tools": {"get_issue": {"budget": 4}, "get_*": {"budget": 3}},
            "servers": {"git*": {"budget": 2, "tools": {"list_*": {"level": "off"}}}}}"#,
    )
    .unwrap();
    let none = Overrides::default();
    let budget = |server, tool| settings.rules(server, Some(tool), &none).budget.unwrap();
    assert_eq!([budget("fs", "x"), budget("github", "x"), budget("github", "get_me")], [1, 2, 3]);
    assert_eq!(budget("github", "get_issue"), 4);

    let flag = Overrides::level(Some(Level::Lossless));
    assert_eq!(settings.rules("github", Some("x"), &flag).level, Level::Lossless);
    assert_eq!(settings.rules("github", Some("list_issues"), &flag).level, Level::Off);
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let saved = "\u{feff}// mine\r\n{\r\n\t\"level\": \"lossless\", /* for now */\r\n}";
    assert_eq!(Settings::parse(saved).unwrap().rules("", None, &Overrides::default()).level, Level::Lossless);
    assert_eq!(Settings::parse("").unwrap().rules("", None, &Overrides::default()), Rules::default());
}

#[test]
fn an_error_names_the_setting() {
    for (text, cause) in [
        (r#"{"servers": {"fs": {"tools": {"a": {"level": "high"}}}}}"#, "servers.fs.tools.a.level: unknown variant"),
        (r#"{"levle": "off"}"#, "levle: unknown field"),
        (r#"{"minSavingPercent": 101}"#, "minSavingPercent: expected 0 to 100"),
        (r#"{"cache": {"days": -1}}"#, "cache: invalid value"),
        (r#"{"servers": {"a": {"store": false}, "a": {}}}"#, "servers.a is there twice"),
        ("[]", "the file must be an object"),
        ("{\n\"level\": }", "line 2"),
    ] {
        let error = Settings::parse(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_name_in_another_case_still_applies() {
    let settings = Settings::parse(r#"{"servers": {"vault": {"budget": 1}, "Vault": {"store": false, "budget": 2}}}"#);
    let rules = settings.unwrap().rules("vault", None, &Overrides::default());
    assert_eq!((rules.store, rules.budget), (false, Some(1)));
}
