//! One operation, and how an entry of the table becomes one.

use axum::http::Method;
use lorekeep_engine::{Engine, Principal};
use lorekeep_types::requests::{Inspect, Report, Request};
use lorekeep_types::{Error, Inspected, Object, Param, Permission, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::budget::{CheckTie, Fit, ShowsMemories, add_ties, checked, fitted, log, report_of};
use crate::profile::{Answer, Effect, Handler, Tool};
use crate::text::{Recipient, Render, page};

/// Every route's path starts with this.
pub const API: &str = "/api/v1";

/// In a tool's `structuredContent`, this field holds the reply for the bridge to finish.
pub const UNFINISHED: &str = "lorekeep/unfinished";

/// Takes a call's arguments and its reply, and checks the ties in that.
pub type Finish =
    &'static (dyn Fn(Value, Value, Recipient, CheckTie<'_>) -> Result<Finished> + Sync);

pub struct Finished {
    pub json: Value,
    pub text: String,
    /// What the reply shows, if it had ties. Otherwise the server has logged that.
    pub report: Option<Report>,
}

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
    /// It is present if the reply shows memories, whose ties a client then has to check.
    pub finish: Option<Finish>,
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
    call_as_tool: Call<R, Answer>,
    finish: Option<Finish>,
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
            Ok(call(engine, who, request)?.render(Recipient::Agent).into())
        });
        Self { call: leak(call), call_as_tool, finish: None, tool: None }
    }

    /// Cuts the reply to the request's budget. An agent always has one, even if it names none.
    pub(super) fn budget(self, budget: fn(&mut R) -> &mut Option<usize>) -> Self
    where
        T: Fit + ShowsMemories + Clone,
    {
        let tokens = move |request: &mut R, recipient| {
            let default = (recipient == Recipient::Agent).then_some(T::DEFAULT_TOKENS);
            let tokens = budget(request);
            *tokens = tokens.or(default);
            *tokens
        };
        self.showing_memories(tokens, fitted, |reply, _| Ok(reply.render(Recipient::Agent)))
    }

    /// `size` reads from a request how much of the reply is wanted. `cut` leaves that much, and `text`
    /// words it for an agent.
    fn showing_memories<S: Copy + 'static>(
        self,
        size: impl Fn(&mut R, Recipient) -> S + Copy + Sync + 'static,
        cut: fn(T, S) -> T,
        text: fn(&T, S) -> Result<String>,
    ) -> Self
    where
        T: ShowsMemories + Clone,
    {
        let whole = self.call;
        let call = leak(move |engine, who, mut request| {
            let size = size(&mut request, Recipient::Person);
            let mut reply = whole(engine, who, request)?;
            if add_ties(engine, who, &mut reply)? {
                return Ok(reply);
            }
            let reply = cut(reply, size);
            log(engine, who, || {
                report_of(T::EVENT, &reply.render(Recipient::Agent), reply.session())
            })?;
            Ok(reply)
        });
        let call_as_tool = leak(move |engine, who, mut request| {
            let size = size(&mut request, Recipient::Agent);
            let mut reply = whole(engine, who, request)?;
            let structured = add_ties(engine, who, &mut reply)?.then(|| json!({UNFINISHED: reply}));
            let reply = cut(reply, size);
            let text = text(&reply, size)?;
            if structured.is_none() {
                log(engine, who, || report_of(T::EVENT, &text, reply.session()))?;
            }
            Ok(Answer { text, structured })
        });
        let finish = move |arguments, reply, recipient, check: CheckTie<'_>| {
            let size = size(&mut R::parse(arguments)?, recipient);
            let mut reply: T = serde_json::from_value(reply)
                .map_err(|error| Error::internal(format!("The reply cannot be read: {error}.")))?;
            let has_ties = reply.memories().any(|memory| memory.code.is_some());
            let reply = checked(reply, |reply| cut(reply, size), check);
            let text = match recipient {
                Recipient::Agent => text(&reply, size)?,
                Recipient::Person => reply.render(recipient),
            };
            let report = has_ties.then(|| report_of(T::EVENT, &text, reply.session()));
            Ok(Finished { json: json!(reply), text, report })
        };
        Self { call, call_as_tool, finish: Some(Box::leak(Box::new(finish))), ..self }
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
        let Self { call, call_as_tool, finish, tool } = self;
        let tool = tool.map(|(name, effect, needs, description)| {
            let run: Handler<_> =
                Box::leak(Box::new(move |engine: &Engine, who, mut arguments: Value| {
                    arguments.as_object_mut().into_iter().for_each(R::add_text_defaults);
                    call_as_tool(engine, &who, R::parse(arguments)?)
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
            render: |reply| Some(T::deserialize(reply).ok()?.render(Recipient::Person)),
            finish,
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
        self.showing_memories(|request, _| request.page, |reply, _| reply, page)
    }
}
