//! Presents the tools to the SDK.

use axum::http::request::Parts;
use lorekeep_engine::Principal;
use lorekeep_types::{did_you_mean, json_schema, quoted};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

use super::tools::{Effect, INSTRUCTIONS, TOOLS, Tool};
use crate::App;

pub(super) struct Handler(pub(super) App);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        // Some clients list resources and prompts whatever a server declares, and log the errors.
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_resources()
                .enable_prompts()
                .build(),
        )
        .with_server_info(Implementation::new("lorekeep", env!("CARGO_PKG_VERSION")))
        .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let who = principal(&context)?;
        Ok(ListToolsResult::with_all_items(
            TOOLS.iter().filter(|tool| who.may(tool.needs)).map(describe).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = TOOLS
            .iter()
            .find(|tool| tool.name == request.name)
            .ok_or_else(|| unknown_tool(&request.name))?;
        let (who, arguments) = (principal(&context)?, request.arguments.unwrap_or_default().into());
        let result = match self.0.call(move |engine| (tool.run)(engine, &who, arguments)).await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.message)]),
        };
        Ok(result.into())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let message = format!("No resource has the URI {}.", quoted(&request.uri));
        Err(ErrorData::resource_not_found(message, Some(json!({"uri": request.uri}))))
    }
}

fn principal(context: &RequestContext<RoleServer>) -> Result<Principal, ErrorData> {
    let principal =
        context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Principal>());
    principal.cloned().ok_or_else(|| {
        ErrorData::internal_error("The call reached the tools without a token.", None)
    })
}

fn describe(tool: &Tool) -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Reads)
        .destructive(tool.effect == Effect::Removes)
        .idempotent(true)
        .open_world(false);
    rmcp::model::Tool::new(tool.name, tool.description, json_schema(tool.params))
        .with_annotations(annotations)
}

fn unknown_tool(name: &str) -> ErrorData {
    let names = || TOOLS.iter().map(|tool| tool.name);
    let all = names().collect::<Vec<_>>().join(", ");
    ErrorData::invalid_params(
        format!(
            "Unknown tool {}.{} The tools are: {all}.",
            quoted(name),
            did_you_mean(name, names())
        ),
        None,
    )
}
