//! ShadowShield's own MCP server, on rmcp.
#![expect(deprecated, reason = "roots are deprecated, but they are how today's clients name their folders")]

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams, GetPromptResponse,
    Implementation, InputRequest, InputRequiredResult, ListPromptsResult, ListRootsResult, ListToolsResult,
    PaginatedRequestParams, ProtocolVersion, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use shadowshield_engine::{Engine, Origin};

use super::gateway::Front;
use super::tools::{self, Invocation, SERVER};
use super::{project, prompts};

const ROOTS_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Handler {
    pub engine: Arc<Engine>,
    pub front: Arc<Front>,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = self.front.capabilities().unwrap_or_else(|| json!({"tools": {}, "prompts": {}}));
        capabilities["experimental"] = json!({project::CODEX_SANDBOX: {}});
        let mut config = ServerConfig::new(serde_json::from_value(capabilities).unwrap_or_default())
            .with_server_info(Implementation::new(SERVER, env!("CARGO_PKG_VERSION")));
        config.instructions = self.front.instructions();
        config
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = tools::offer(&self.engine, &context.client_info().map(|info| info.name).unwrap_or_default());
        typed(tools).map(ListToolsResult::with_all_items)
    }

    async fn list_prompts(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        typed(prompts::definitions()).map(ListPromptsResult::with_all_items)
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let prompt = prompts::get(&request.name, &request.arguments.unwrap_or_default())
            .map_err(|cause| ErrorData::invalid_params(cause, None))?;
        typed(prompt).map(GetPromptResponse::Complete)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::find(&request.name) else {
            return Err(ErrorData::invalid_params(format!("There is no tool {}", request.name), None));
        };
        let Some(mut roots) = roots(&request, &context).await else {
            let question = [("roots".into(), InputRequest::ListRoots(Default::default()))];
            return Ok(InputRequiredResult::from_input_requests(question.into()).into());
        };
        let client = context.client_info().map(|info| info.name).unwrap_or_default();
        if context.client_capabilities().is_none_or(|capabilities| capabilities.roots.is_none()) {
            roots.extend(project::root(&client, &context.meta));
        }
        let call = Invocation {
            engine: self.engine.clone(),
            origin: Origin::new(&client, SERVER, &request.name),
            arguments: request.arguments.unwrap_or_default(),
            roots,
        };
        let outcome = tokio::task::spawn_blocking(move || tool(call)).await.map_err(anyhow::Error::from).flatten();
        Ok(CallToolResponse::Complete(match outcome {
            Ok(blocks) => CallToolResult::success(blocks.into_iter().map(ContentBlock::text).collect()),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        }))
    }
}

/// JSON as one of rmcp's types.
fn typed<T: DeserializeOwned>(json: impl Serialize) -> Result<T, ErrorData> {
    let typed = serde_json::to_string(&json).and_then(|json| serde_json::from_str(&json));
    typed.map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

/// The client's roots, fresh for each call that reads a file. None if a stateless client has yet to be asked.
async fn roots(request: &CallToolRequestParams, context: &RequestContext<RoleServer>) -> Option<Vec<String>> {
    let has_roots = context.client_capabilities().is_some_and(|capabilities| capabilities.roots.is_some());
    if !has_roots || !request.arguments.as_ref().is_some_and(|given| tools::reads_a_file(&request.name, given)) {
        return Some(Vec::new());
    }
    let is_stateless =
        context.protocol_version().is_some_and(|it| it.as_str() >= ProtocolVersion::V_2026_07_28.as_str());
    let listed: Option<ListRootsResult> = if is_stateless {
        request.input_responses.as_ref()?.get("roots").and_then(|given| serde_json::from_value(given.clone()).ok())
    } else {
        tokio::time::timeout(ROOTS_TIMEOUT, context.peer.list_roots()).await.ok().and_then(Result::ok)
    };
    Some(listed.into_iter().flat_map(|listed| listed.roots).map(|root| root.uri).collect())
}
