//! The three tools that stand in for a long tool list.

use shadowshield_core::json::{self, Value};
use shadowshield_core::tools;

use super::catalog::Catalog;

pub(super) const SEARCH: &str = "search_tools";
const CALL_READING: &str = "call_read_tool";
const CALL_WRITING: &str = "call_write_tool";
const MATCHES: usize = 5;
/// About 700 tokens of names.
const MAX_NAME_BYTES: usize = 3200;

/// The search tool names the server's tools, so that a model knows what is worth searching for.
pub(super) fn definitions(hidden: &[Value]) -> Vec<Value> {
    let mut names = String::new();
    for name in hidden.iter().filter_map(|tool| tool.text("name")) {
        if names.len() + name.len() > MAX_NAME_BYTES {
            names.push_str(" and more");
            break;
        }
        names.extend([" ", name]);
    }
    let define = |name: &str, description: String, schema: &str, read_only: bool| {
        let schema = json::parse(schema).expect("the schema is valid");
        let annotations = Value::object([("readOnlyHint", Value::Bool(read_only))]);
        let members = [("description", description.into()), ("inputSchema", schema), ("annotations", annotations)];
        Value::object([("name", name.into())].into_iter().chain(members))
    };
    let search = r#"{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}"#;
    let call = r#"{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object"}},"required":["name"]}"#;
    vec![
        define(
            SEARCH,
            format!(
                "Get the schemas of this server's tools, by a name below or by a task in plain words. Tools:{names}"
            ),
            search,
            true,
        ),
        define(CALL_READING, format!("Call a read-only tool found with {SEARCH}."), call, true),
        define(CALL_WRITING, format!("Call a tool found with {SEARCH} that may change something."), call, false),
    ]
}

/// One definition a line, the best match first.
pub(super) fn search(catalog: &Catalog, query: &str) -> String {
    let describe = |tool: &Value| {
        let read_only = tool.text("name").and_then(|name| catalog.get(name)).is_some_and(|tool| tool.read_only);
        let members =
            ["name", "description", "inputSchema"].into_iter().filter_map(|key| Some((key, tool.get(key)?.clone())));
        let door = if read_only { CALL_READING } else { CALL_WRITING };
        Value::object(members.chain([("callWith", door.into())])).to_string()
    };
    let named = catalog.hidden.iter().find(|tool| tool.text("name") == Some(query.trim()));
    let found: Vec<_> = match named {
        Some(tool) => vec![describe(tool)],
        None => {
            tools::search(&catalog.hidden, query, MATCHES).into_iter().map(|at| describe(&catalog.hidden[at])).collect()
        }
    };
    if found.is_empty() { "No tool matches. Try other words.".into() } else { found.join("\n") }
}

pub(super) fn is_door(name: &str) -> bool {
    name == CALL_READING || name == CALL_WRITING
}

/// Turns the parameters of a call through a door into those of the call behind it.
pub(super) fn open_door(catalog: &Catalog, params: &mut Value) -> Result<(), String> {
    let outer = params.get("arguments").unwrap_or(&Value::Null);
    let name = outer.text("name").ok_or("name must be the name of a tool")?.to_owned();
    let arguments = match outer.get("arguments") {
        None | Some(Value::Null) => Value::object([]),
        Some(Value::String(text)) => json::parse(text).unwrap_or_default(),
        Some(arguments) => arguments.clone(),
    };
    if !matches!(arguments, Value::Object(_)) {
        return Err("arguments must be an object".into());
    }
    // The client may allow the reading door without asking, so nothing that writes may pass through it.
    if params.text("name") == Some(CALL_READING) && !catalog.get(&name).is_some_and(|tool| tool.read_only) {
        return Err(format!("{name} is not known to be read-only. Look it up with {SEARCH}, or use {CALL_WRITING}."));
    }
    params.set("name", name.into());
    params.set("arguments", arguments);
    Ok(())
}
