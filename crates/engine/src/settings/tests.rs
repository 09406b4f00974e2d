use super::*;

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
