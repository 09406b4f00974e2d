use super::{search, slim};
use crate::json::{Value, parse};

fn tool(schema: &str) -> Value {
    parse(&format!(r#"{{"name":"git_log","title":"Git Log","inputSchema":{schema}}}"#)).unwrap()
}

fn assert_slims(before: &str, after: &str) {
    let mut slimmed = tool(before);
    assert_eq!(slim(&mut slimmed), before != after, "{before}");
    assert_eq!(slimmed.to_string(), tool(after).to_string());
    assert!(!slim(&mut slimmed));
}

#[test]
fn only_unreachable_definitions_go() {
    assert_slims(
        r##"{"$defs":{"a":{"$ref":"#/$defs/b"},"b":{"$ref":"#/$defs/a"}},"type":"object"}"##,
        r#"{"type":"object"}"#,
    );
    assert_slims(
        r##"{"$defs":{"a/b":{"$ref":"#/definitions/c~0/items"},"x":{}},"definitions":{"c~":{"items":{"$ref":"#"}},"a/b":{}},"$ref":"#/$defs/a~1b"}"##,
        r##"{"$defs":{"a/b":{"$ref":"#/definitions/c~0/items"}},"definitions":{"c~":{"items":{"$ref":"#"}}},"$ref":"#/$defs/a~1b"}"##,
    );
}

#[test]
fn definitions_stay_when_their_use_cannot_be_ruled_out() {
    for schema in [
        r##"{"$defs":{"a":{"$anchor":"x"}},"$ref":"#x"}"##,
        r##"{"$defs":{"a":{"$id":"a.json"}},"items":{"$ref":"a.json"}}"##,
        r##"{"$defs":{"a":{"$dynamicAnchor":"x"}},"items":{"$dynamicRef":"#x"}}"##,
        r##"{"$defs":{"a b":{}},"$ref":"#/$defs/a%20b"}"##,
        r##"{"definitions":{"type":"string"},"$ref":"#/definitions"}"##,
        r##"{"$defs":{"a":{}},"discriminator":{"mapping":{"x":"#/$defs/a"}}}"##,
        r#"{"$defs":{"Filter":{}},"properties":{"where":{"type":"string","description":"A Filter, as JSON"}}}"#,
    ] {
        assert_slims(schema, schema);
    }
}

#[test]
fn titles_that_repeat_a_name_go() {
    assert_slims(
        r#"{"title":"git_logArguments","properties":{"max_count":{"title":"Max Count","description":""},"n":{"title":"Depth"}},"required":[]}"#,
        r#"{"properties":{"max_count":{},"n":{"title":"Depth"}}}"#,
    );
}

#[test]
fn data_and_properties_named_like_keywords_stay() {
    for schema in [
        r#"{"properties":{"title":{"type":"string"},"$defs":{"type":"object"},"$schema":{},"required":{}}}"#,
        r#"{"properties":{"a":{"const":{"title":"a","$defs":{"x":1}},"default":{"required":[]}}}}"#,
        r#"{"properties":{"a":{"enum":[{"title":""}],"examples":[{"properties":{"b":{"title":"B"}}}]}}}"#,
        r#"{"properties":{"size":{"description":"Size?"}},"additionalProperties":true}"#,
    ] {
        assert_slims(schema, schema);
    }
}

#[test]
fn the_dialect_goes_only_where_drafts_agree() {
    let draft = r#""$schema":"http://json-schema.org/draft-07/schema#""#;
    assert_slims(&format!(r#"{{{draft},"items":{{"minimum":1.0}}}}"#), r#"{"items":{"minimum":1.0}}"#);
    for schema in [
        format!(r#"{{{draft},"properties":{{"a":{{"items":[{{"type":"string"}}]}}}}}}"#),
        format!(r#"{{{draft},"dependencies":{{"a":["b"]}}}}"#),
        format!(r##"{{{draft},"items":{{"$ref":"#","minItems":1}}}}"##),
        r#"{"$schema":"http://json-schema.org/draft-04/schema#","type":"integer"}"#.to_owned(),
    ] {
        assert_slims(&schema, &schema);
    }
}

#[test]
fn references_still_resolve_in_random_schemas() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let next: Vec<usize> = (0..8).map(|_| random.usize(..8)).collect();
        let definitions: Vec<String> =
            (0..8).map(|id| format!(r##""d{id}":{{"items":{{"$ref":"#/$defs/d{}"}}}}"##, next[id])).collect();
        let mut slimmed =
            tool(&format!(r##"{{"$defs":{{{}}},"not":{{"$ref":"#/$defs/d0"}}}}"##, definitions.join(",")));
        slim(&mut slimmed);
        let used: Vec<usize> = std::iter::successors(Some(0), |id| Some(next[*id])).take(8).collect();
        for id in 0..8 {
            assert_eq!(
                slimmed.pointer(&format!("/inputSchema/$defs/d{id}")).is_some(),
                used.contains(&id),
                "seed {seed}"
            );
        }
    }
}

fn tracker() -> Vec<Value> {
    let entry = |(name, description, choices): (&str, &str, &str)| {
        let reads = ["get", "list", "search"].iter().any(|verb| name.starts_with(verb));
        let schema = format!(r#"{{"properties":{{"action":{{"enum":[{choices}]}}}}}}"#);
        let annotations = format!(r#"{{"readOnlyHint":{reads}}}"#);
        parse(&format!(
            r#"{{"name":"{name}","description":"{description}","inputSchema":{schema},"annotations":{annotations}}}"#
        ))
        .unwrap()
    };
    [
        ("createIssueComment", "Adds a comment to an issue", ""),
        ("createIssue", "Creates an issue", ""),
        ("deleteIssue", "Deletes an issue for good", ""),
        ("listIssues", "Lists the issues of a team", ""),
        ("pin_message", "Pins a message in a channel", ""),
        ("unpin_message", "Takes a message off the top", ""),
        ("search-messages", "Full-text search in all channels", ""),
        ("get_configuration", "Returns the workspace's settings", ""),
        ("manage_sprint", "Acts on a sprint", r#""archive","extend""#),
        ("merge_pull_request", "Merges a pull request", ""),
        ("request_access", "Asks an owner for access", ""),
    ]
    .map(entry)
    .into()
}

#[test]
fn plain_words_find_the_tool() {
    let tools = tracker();
    for (task, expected) in [
        ("make a new ticket", "createIssue"),
        ("commenting on issues", "createIssueComment"),
        ("erase this bug", "deleteIssue"),
        ("which issues are there?", "listIssues"),
        ("remove the pin", "unpin_message"),
        ("find a message about lunch", "search-messages"),
        ("config", "get_configuration"),
        ("archive it", "manage_sprint"),
        ("land the PR", "merge_pull_request"),
        (" CREATEISSUE ", "createIssue"),
    ] {
        let found = search(&tools, task, 1);
        assert_eq!(found.iter().map(|at| tools[*at].text("name").unwrap()).collect::<Vec<_>>(), [expected], "{task}");
    }
}

#[test]
fn only_matches_are_returned_up_to_the_limit() {
    let tools = tracker();
    assert_eq!(search(&tools, "issue", 3).len(), 3);
    assert_eq!(search(&tools, "issue", 50).len(), 4);
    for query in ["", "the of a", "zebra", "日本語", &"é".repeat(100_000)] {
        assert!(search(&tools, query, 5).is_empty());
    }
    assert!(search(&[], "issue", 5).is_empty());
    assert!(search(&[Value::Null, tool("7")], "issue", 5).is_empty());
}
