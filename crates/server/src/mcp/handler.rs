//! Presents the tools, resources and prompts to the SDK.

use axum::http::request::Parts;
use itertools::Itertools;
use lorekeep_engine::{Engine, Principal};
use lorekeep_types::{Error, ErrorCode, did_you_mean, quoted, tool_schema};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, Implementation, ListPromptsResult, ListResourceTemplatesResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use super::{prompts, resources};
use crate::App;
use crate::profile::{Answer, Effect, Profile, Tool};

pub(super) struct Handler {
    pub(super) app: App,
    pub(super) profile: &'static Profile,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        greeting(self.profile)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let who = principal(&context)?;
        let is_allowed = |tool: &&Tool| tool.needs.iter().all(|needed| who.may(*needed));
        let tools = self.profile.tools.iter().filter(is_allowed).map(describe);
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let profile = self.profile;
        let tool = profile.tools.iter().find(|tool| tool.name == request.name);
        let tool = tool.ok_or_else(|| unknown_tool(profile, &request.name))?;
        let (who, arguments) = (principal(&context)?, request.arguments.unwrap_or_default().into());
        let run = move |engine: &Engine, who, arguments| {
            if profile.refuses_unknown_arguments {
                refuse_unknown(&arguments, tool)?;
            }
            (tool.run)(engine, who, arguments)
        };
        match self.app.run(who, (tool.name, tool.effect != Effect::Reads), arguments, run).await {
            Ok(Answer { text, structured }) => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
                result.structured_content = structured;
                Ok(result.into())
            }
            Err(error) => (profile.failure)(error).map(Into::into),
        }
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let (who, profile) = (principal(&context)?, self.profile);
        let listed = self.app.call(move |engine| resources::list(engine, &who, profile)).await;
        Ok(ListResourcesResult::with_all_items(listed.map_err(|error| refusal(error, None))?))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates(self.profile)))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let (who, data) = (principal(&context)?, json!({"uri": request.uri}));
        let profile = self.profile;
        let read = self
            .app
            .call(move |engine| {
                who.labels().timezone.enter(|| resources::read(engine, &who, profile, &request.uri))
            })
            .await;
        Ok(ReadResourceResult::new(vec![read.map_err(|error| refusal(error, Some(data)))?]).into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::list(self.profile.prompts)))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(self.profile.prompts, &request.name, &request.arguments.unwrap_or_default())
            .map(Into::into)
    }
}

pub(super) fn greeting(profile: &Profile) -> ServerConfig {
    let offered = ServerCapabilities::builder().enable_tools().enable_resources().enable_prompts();
    let server = Implementation::new(profile.server_name, env!("CARGO_PKG_VERSION"));
    ServerConfig::new(offered.build())
        .with_server_info(server)
        .with_instructions(profile.instructions)
}

fn refuse_unknown(arguments: &Value, tool: &Tool) -> Result<(), Error> {
    let mut names = arguments.as_object().into_iter().flat_map(|given| given.keys());
    match names.find(|name| (tool.params)().iter().all(|param| param.name != *name)) {
        Some(name) => Err(Error::invalid(format!("Unknown argument {}.", quoted(name)))),
        None => Ok(()),
    }
}

fn refusal(Error { code, message }: Error, data: Option<Value>) -> ErrorData {
    match code {
        ErrorCode::NotFound => ErrorData::resource_not_found(message, data),
        ErrorCode::Internal | ErrorCode::Unavailable => ErrorData::internal_error(message, data),
        _ => ErrorData::invalid_params(message, data),
    }
}

fn principal(context: &RequestContext<RoleServer>) -> Result<Principal, ErrorData> {
    let parts = context.extensions.get::<Parts>();
    let who = parts.and_then(|parts| parts.extensions.get().cloned());
    who.ok_or_else(|| {
        ErrorData::internal_error("The call reached the tools without a token.", None)
    })
}

pub(super) fn describe(tool: &Tool) -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Reads)
        .destructive(tool.effect == Effect::Removes)
        .idempotent(tool.effect != Effect::AddsAnew)
        .open_world(false);
    let mut described =
        rmcp::model::Tool::new(tool.name, tool.description, tool_schema((tool.params)()))
            .with_annotations(annotations);
    // Claude Code hides other tools until the model searches for them, which it seldom does unasked.
    if ["remember", "recall"].contains(&tool.name) {
        let meta = described.meta.get_or_insert_default();
        meta.insert("anthropic/alwaysLoad".to_owned(), true.into());
    }
    described
}

fn unknown_tool(profile: &Profile, name: &str) -> ErrorData {
    let names = || profile.tools.iter().map(|tool| tool.name);
    let (hint, all) = (did_you_mean(name, names()), names().join(", "));
    let message = format!("Unknown tool {}.{hint} The tools are: {all}.", quoted(name));
    ErrorData::invalid_params(message, None)
}
