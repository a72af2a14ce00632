//! One operation, and how an entry of the table becomes one.

use axum::http::Method;
use lorekeep_engine::{Engine, Principal};
use lorekeep_types::requests::{Inspect, Request};
use lorekeep_types::{Error, Inspected, Object, Param, Permission, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::budget::{Fit, fitted};
use crate::profile::{Effect, Handler, Tool};
use crate::text::{Audience, Render, page};

/// Every route's path starts with this.
pub const API: &str = "/api/v1";

pub struct Operation {
    pub id: &'static str,
    pub method: Method,
    /// It is under [`API`]. `{name}` stands for the argument of that name.
    pub path: &'static str,
    pub summary: &'static str,
    pub params: fn() -> &'static [Param],
    /// Finds the faults in arguments that can be found without the store.
    pub check: fn(Value) -> Result<()>,
    pub add_text_defaults: fn(&mut Object),
    /// Words a reply for a person, unless it is not one of this operation's.
    pub render: fn(&Value) -> Option<String>,
    pub(crate) group: &'static str,
    pub(crate) reply: fn(&mut SchemaGenerator) -> Schema,
    /// Returns the reply as JSON.
    pub(crate) run: Handler<String>,
    pub(crate) tool: Option<Tool>,
}

impl Operation {
    pub fn is_in_path(&self, param: &Param) -> bool {
        self.path.contains(&format!("{{{}}}", param.name))
    }

    /// Without a body, its arguments go in the query string, since proxies drop the body of a GET.
    pub fn has_body(&self) -> bool {
        !matches!(self.method, Method::GET | Method::DELETE)
    }

    pub(crate) fn writes(&self) -> bool {
        self.tool.map_or(self.method != Method::GET, |tool| tool.effect != Effect::Reads)
    }
}

type Call<R, T> = &'static (dyn Fn(&Engine, &Principal, R) -> Result<T> + Sync);

/// An entry of the table, which still knows the types of its request and its reply.
pub(super) struct Entry<R: 'static, T: 'static> {
    call: Call<R, T>,
    call_as_tool: Call<R, String>,
    /// A tool has a name, an effect, the scopes that it needs, and a description.
    tool: Option<(&'static str, Effect, &'static [Permission], &'static str)>,
}

/// The table is built once, and lives as long as the program.
fn leak<R, T>(call: impl Fn(&Engine, &Principal, R) -> Result<T> + Sync + 'static) -> Call<R, T> {
    Box::leak(Box::new(call))
}

impl<R: Request, T: Serialize + DeserializeOwned + JsonSchema + Render> Entry<R, T> {
    pub(super) fn new(call: fn(&Engine, &Principal, R) -> Result<T>) -> Self {
        let call_as_tool = leak(move |engine, who, request| {
            Ok(call(engine, who, request)?.render(Audience::Agent))
        });
        Self { call: leak(call), call_as_tool, tool: None }
    }

    /// Cuts the reply to the request's budget. An agent always has one, even if it names none.
    pub(super) fn budget(self, budget: fn(&mut R) -> &mut Option<usize>) -> Self
    where
        T: Fit,
    {
        let whole = self.call;
        let call = leak(move |engine, who, mut request| {
            let tokens = *budget(&mut request);
            Ok(fitted(whole(engine, who, request)?, tokens))
        });
        let call_as_tool = leak(move |engine, who, mut request| {
            budget(&mut request).get_or_insert(T::DEFAULT_TOKENS);
            Ok(call(engine, who, request)?.render(Audience::Agent))
        });
        Self { call, call_as_tool, ..self }
    }

    /// Offers the operation to agents.
    pub(super) fn tool(
        self,
        name: &'static str,
        effect: Effect,
        needs: &'static [Permission],
        description: &'static str,
    ) -> Self {
        Self { tool: Some((name, effect, needs, description)), ..self }
    }

    pub(super) fn into_operation(
        self,
        (group, id): (&'static str, &'static str),
        (method, path): (Method, &'static str),
        summary: &'static str,
    ) -> Operation {
        let Self { call, call_as_tool, tool } = self;
        let tool = tool.map(|(name, effect, needs, description)| {
            let run: Handler<_> =
                Box::leak(Box::new(move |engine: &Engine, who, mut arguments: Value| {
                    arguments.as_object_mut().into_iter().for_each(R::add_text_defaults);
                    Ok(call_as_tool(engine, &who, R::parse(arguments)?)?.into())
                }));
            Tool { name, description, params: R::params, effect, needs, run }
        });
        Operation {
            id,
            method,
            path,
            summary,
            params: R::params,
            check: |arguments| R::parse(arguments).map(drop),
            add_text_defaults: R::add_text_defaults,
            render: |reply| Some(T::deserialize(reply).ok()?.render(Audience::Person)),
            group,
            reply: SchemaGenerator::subschema_for::<T>,
            run: Box::leak(Box::new(move |engine: &Engine, who, arguments| {
                serde_json::to_string(&call(engine, &who, R::parse(arguments)?)?).map_err(|error| {
                    Error::internal(format!("The reply cannot be written: {error}."))
                })
            })),
            tool,
        }
    }
}

impl Entry<Inspect, Inspected> {
    /// An agent gets a long memory one page at a time.
    pub(super) fn paged(self) -> Self {
        let call = self.call;
        let call_as_tool = leak(move |engine, who, request: Inspect| {
            let number = request.page;
            page(&call(engine, who, request)?, number)
        });
        Self { call_as_tool, ..self }
    }
}
