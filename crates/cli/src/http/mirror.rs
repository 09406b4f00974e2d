//! The headers that repeat a stateless request's fields, so that the servers' routers need not read its body.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde_json::Value;
use shadowshield_adapters::jsonrpc::Object;
use ureq::http::HeaderName;

use super::endpoint::Headers;

const ANNOTATION: &str = "x-mcp-header";

/// For each tool, the arguments that its schema wants in headers.
#[derive(Default)]
pub struct Parameters(Mutex<HashMap<String, Vec<Parameter>>>);

#[derive(Debug)]
struct Parameter {
    header: String,
    path: Vec<String>,
}

impl Parameters {
    pub fn headers(&self, version: &str, method: &str, params: &Object) -> Headers {
        let mut headers = vec![("mcp-protocol-version".into(), version.into()), ("mcp-method".into(), method.into())];
        let name = match method {
            "tools/call" | "prompts/get" => params.text("name"),
            "resources/read" => params.text("uri"),
            "tasks/get" | "tasks/update" | "tasks/cancel" => params.text("taskId"),
            _ => None,
        };
        let Some(name) = name else { return headers };
        headers.push(("mcp-name".into(), encode(&name)));
        if let Some(parameters) = self.0.lock().get(&name).filter(|_| method == "tools/call") {
            let arguments = params.object("arguments");
            headers.extend(parameters.iter().filter_map(|parameter| {
                Some((format!("mcp-param-{}", parameter.header), encode(&parameter.value(&arguments)?)))
            }));
        }
        headers
    }

    /// Learns from an answer to `tools/list`. If it has tools that a client must reject, returns it without them.
    pub fn learn(&self, answer: &Object) -> Option<Object> {
        let result = answer.object("result");
        let mut tools: Vec<Object> = result.get("tools")?;
        let listed = tools.len();
        tools.retain(|tool| {
            let name = tool.text("name").unwrap_or_default();
            let mut found = Vec::new();
            let checked = collect(&tool.get("inputSchema").unwrap_or_default(), Some(&[]), &mut found);
            match checked {
                Ok(()) => _ = self.0.lock().insert(name, found),
                Err(reason) => eprintln!("shadowshield: the tool {name} is left out: an {ANNOTATION} {reason}"),
            }
            checked.is_ok()
        });
        (tools.len() < listed).then(|| answer.clone().with("result", result.with("tools", tools)))
    }
}

impl Parameter {
    fn value(&self, arguments: &Object) -> Option<String> {
        let (key, parents) = self.path.split_last()?;
        let parent = parents.iter().fold(arguments.clone(), |object, key| object.object(key));
        let json = parent.raw(key)?.get();
        parent.text(key).or_else(|| (!json.starts_with(['{', '['])).then(|| json.to_owned()))
    }
}

/// `path` leads from the root to `schema`, and is none once a step was not through `properties`.
fn collect(schema: &Value, path: Option<&[String]>, found: &mut Vec<Parameter>) -> Result<(), &'static str> {
    if let Value::Array(schemas) = schema {
        return schemas.iter().try_for_each(|schema| collect(schema, None, found));
    }
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match keyword.as_str() {
            ANNOTATION => {
                let path = path.filter(|path| !path.is_empty()).ok_or("is not on a plain property")?;
                let header = value.as_str().and_then(|name| HeaderName::try_from(name).ok());
                let header = header.ok_or("is not a header name")?.to_string();
                let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
                if !types.iter().all(|kind| matches!(kind.as_str(), Some("string" | "integer" | "boolean" | "null"))) {
                    return Err("is not on a string, integer or boolean");
                }
                if found.iter().any(|earlier| earlier.header == header) {
                    return Err("is used twice");
                }
                found.push(Parameter { header, path: path.to_vec() });
            }
            "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions" => {
                for (name, schema) in value.as_object().into_iter().flatten() {
                    let path = path.filter(|_| keyword == "properties");
                    collect(schema, path.map(|path| [path, std::slice::from_ref(name)].concat()).as_deref(), found)?;
                }
            }
            "default" | "const" | "enum" | "examples" | "dependentRequired" => {}
            _ => collect(value, None, found)?,
        }
    }
    Ok(())
}

fn encode(value: &str) -> String {
    let looks_encoded = value.starts_with("=?base64?") && value.ends_with("?=");
    if value.bytes().all(|byte| matches!(byte, b' '..=b'~')) && value.trim() == value && !looks_encoded {
        return value.to_owned();
    }
    format!("=?base64?{}?=", BASE64_STANDARD.encode(value))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_that_a_header_cannot_hold_are_encoded() {
        assert_eq!(encode("eu west"), "eu west");
        assert_eq!(encode("é"), "=?base64?w6k=?=");
        for value in [" a", "a\r\nb: c", "=?base64?YQ==?="] {
            assert_eq!(encode(value), format!("=?base64?{}?=", BASE64_STANDARD.encode(value)));
        }
    }

    #[test]
    fn only_tools_with_invalid_annotations_are_left_out() {
        let marked = |kind, header| json!({"type": kind, ANNOTATION: header});
        let tool = |name, properties| json!({"name": name, "inputSchema": {"properties": properties}});
        let tools = [
            tool("nested", json!({"a": {"properties": {"b": marked("integer", "B")}}})),
            tool("property named so", json!({ANNOTATION: {"type": "string"}})),
            tool("float", json!({"a": marked("number", "A")})),
            tool("in a list", json!({"a": {"items": marked("string", "A")}})),
            tool("twice", json!({"a": marked("string", "A"), "b": marked("string", "a")})),
            tool("no name", json!({"a": marked("string", "A b")})),
        ];
        let parameters = Parameters::default();
        let kept = parameters.learn(&Object::default().with("result", json!({"tools": tools}))).unwrap();
        assert_eq!(kept.object("result").get::<Vec<Value>>("tools").unwrap(), tools[..2]);

        let call = Object::parse(r#"{"name":"nested","arguments":{"a":{"b":-7}}}"#).unwrap();
        let headers = parameters.headers("2026-07-28", "tools/call", &call);
        assert_eq!(headers.last(), Some(&("mcp-param-b".into(), "-7".into())));
    }
}
