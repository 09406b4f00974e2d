//! The client and each server may speak either protocol: with a session, or stateless. This translates between them.

use shadowshield_adapters::jsonrpc::{self, Object, Outcome, VERSION_KEY};

use super::tasks;

const STATELESS: &str = "2026-07-28";
const NEWEST_WITH_SESSIONS: &str = "2025-11-25";
const INFO_KEY: &str = "io.modelcontextprotocol/clientInfo";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
const LOG_LEVEL_KEY: &str = "io.modelcontextprotocol/logLevel";
const APPS: &str = "io.modelcontextprotocol/ui";
const RESOURCE_NOT_FOUND: i64 = -32002;

/// Who the client is. Servers and the engine are told this, not the gateway's name.
#[derive(Clone)]
pub struct Identity {
    pub stateless: bool,
    version: String,
    info: Object,
    capabilities: Object,
}

impl Identity {
    /// From the parameters of `initialize`.
    pub fn in_session(params: &Object) -> Self {
        let version = params.text("protocolVersion").filter(|version| **version < *STATELESS);
        let version = version.unwrap_or_else(|| NEWEST_WITH_SESSIONS.into());
        Self {
            stateless: false,
            version,
            info: params.object("clientInfo"),
            capabilities: params.object("capabilities"),
        }
    }

    pub fn name(&self) -> String {
        self.info.text("name").unwrap_or_default()
    }

    /// From the parameters of a stateless request.
    pub fn stateless(params: &Object) -> Option<Self> {
        let meta = params.object("_meta");
        let info = meta.get(INFO_KEY).unwrap_or_else(|| Object::default().with("name", "unknown").with("version", "0"));
        let capabilities =
            meta.get(CAPABILITIES_KEY).filter(|_| meta.text(VERSION_KEY).as_deref() == Some(STATELESS))?;
        Some(Self { stateless: true, version: NEWEST_WITH_SESSIONS.into(), info, capabilities })
    }

    /// The parameters of `initialize`, with the capabilities that the gateway can carry.
    pub fn introduction(&self) -> Object {
        // A stateless client can be asked only during a call, and servers ask for roots when they start.
        let capabilities = self.capabilities.only(&["sampling", "elicitation", "roots"]);
        let capabilities = if self.stateless { capabilities.without("roots") } else { capabilities };
        let params = Object::default().with("protocolVersion", &self.version).with("capabilities", capabilities);
        params.with("clientInfo", &self.info).edit("capabilities", |all| self.with_extensions(all, &[APPS]))
    }

    /// Whether the client takes a task in place of a stateless server's result.
    pub fn takes_tasks(&self) -> bool {
        self.stateless && self.capabilities.object("extensions").has(tasks::EXTENSION)
    }

    /// Keeps to the extensions that the gateway can carry.
    fn with_extensions(&self, capabilities: Object, carried: &[&str]) -> Object {
        let declared = capabilities.get("extensions").unwrap_or_else(|| self.capabilities.object("extensions"));
        let kept = declared.only(carried);
        if kept.is_empty() { capabilities.without("extensions") } else { capabilities.with("extensions", kept) }
    }

    /// A request's parameters as a server of the given kind expects them.
    pub fn params_for(&self, server_is_stateless: bool, params: Object) -> Object {
        if server_is_stateless {
            // A client with a session cannot answer `input_required`, so it claims no capabilities.
            let capabilities = if self.stateless { self.capabilities.clone() } else { Object::default() };
            return params.edit("_meta", |meta| {
                let carried: &[_] = if self.stateless { &[APPS, tasks::EXTENSION] } else { &[APPS] };
                let capabilities = self.with_extensions(meta.get(CAPABILITIES_KEY).unwrap_or(capabilities), carried);
                meta.with(VERSION_KEY, STATELESS).with(INFO_KEY, &self.info).with(CAPABILITIES_KEY, capabilities)
            });
        }
        if !params.has("_meta") {
            return params;
        }
        let envelope = [VERSION_KEY, INFO_KEY, CAPABILITIES_KEY, LOG_LEVEL_KEY];
        params.edit("_meta", |meta| envelope.into_iter().fold(meta, Object::without))
    }

    /// The outcome of `method` as the client expects it.
    pub fn outcome_of(&self, method: &str, outcome: Outcome) -> Outcome {
        match outcome {
            Ok(result) if !self.stateless && result.text("resultType").is_some_and(|kind| kind != "complete") => {
                let text = format!("shadowshield: to finish this call, its server needs a client on MCP {STATELESS}");
                Err(jsonrpc::error(jsonrpc::INTERNAL_ERROR, &text))
            }
            Ok(result) if !self.stateless => Ok(with_object_structures(result)),
            Ok(result) if !result.has("resultType") => {
                let result = result.with("resultType", "complete");
                let is_cacheable = method.ends_with("/list") || method == "resources/read";
                Ok(if is_cacheable { result.with("ttlMs", 0).with("cacheScope", "private") } else { result })
            }
            Err(error) if self.stateless && error.get("code") == Some(RESOURCE_NOT_FOUND) => {
                Err(error.with("code", jsonrpc::INVALID_PARAMS))
            }
            outcome => outcome,
        }
    }
}

/// With a session, a structured result and its schema must be of an object. Clients refuse a whole list over one that
/// is not.
fn with_object_structures(result: Object) -> Object {
    if let Some(tools) = result.get::<Vec<Object>>("tools") {
        let is_of_object = |tool: &Object| tool.object("outputSchema").text("type").as_deref() == Some("object");
        let tools = tools.into_iter().map(|tool| if is_of_object(&tool) { tool } else { tool.without("outputSchema") });
        return result.with("tools", tools.collect::<Vec<_>>());
    }
    let Some(structured) = result.raw("structuredContent").filter(|it| !it.get().starts_with('{')) else {
        return result;
    };
    let mut content = result.get::<Vec<Object>>("content").unwrap_or_default();
    if !content.iter().any(|block| block.has("text")) {
        content.push(Object::default().with("type", "text").with("text", structured.get()));
    }
    result.without("structuredContent").with("content", content)
}

/// The result that puts a server's own request to a stateless client.
pub fn input_required(key: &str, request: &Object, state: &str) -> Object {
    let question = request.clone().without("jsonrpc").without("id");
    let result = Object::default().with("resultType", "input_required");
    result.with("inputRequests", Object::default().with(key, question)).with("requestState", state)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_with_a_session_gets_only_structures_that_are_objects() {
        let identity = Identity::in_session(&Object::default());
        let sent = |result| identity.outcome_of("", Ok(Object::parse(result).unwrap())).unwrap().to_string();
        assert_eq!(
            sent(r#"{"tools":[{"outputSchema":{"type":"array"}},{"outputSchema":{"type":"object"}}]}"#),
            r#"{"tools":[{},{"outputSchema":{"type":"object"}}]}"#
        );
        assert_eq!(sent(r#"{"content":[],"structuredContent":[1]}"#), r#"{"content":[{"type":"text","text":"[1]"}]}"#);
        assert_eq!(sent(r#"{"structuredContent":{"a":1}}"#), r#"{"structuredContent":{"a":1}}"#);
    }
}
