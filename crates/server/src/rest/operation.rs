//! One operation of the API. Its route, its part of the OpenAPI document and its command all come
//! from this.

use std::sync::LazyLock;

use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use lorekeep_engine::{Engine, Principal};
use lorekeep_types::requests::Request;
use lorekeep_types::{Error, Param, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Arguments;
use crate::App;
use crate::failure::Failure;
use crate::text::{Audience, Render};

type Run = dyn Fn(&Engine, &Principal, Value) -> Result<String> + Send + Sync;

pub struct Operation {
    pub id: &'static str,
    pub method: Method,
    /// Under [`super::API`]. `{name}` stands for the argument of that name.
    pub path: &'static str,
    pub summary: &'static str,
    pub params: fn() -> Vec<Param>,
    /// Finds the faults in arguments that can be found without the store.
    pub check: fn(Value) -> Result<()>,
    /// A reply as text for a person; `None` if it is not this operation's.
    pub render: fn(&Value) -> Option<String>,
    pub(super) group: &'static str,
    pub(super) reply: fn(&mut SchemaGenerator) -> Schema,
    pub(super) run: Box<Run>,
}

impl Operation {
    pub(super) fn new<R, T>(
        id: &'static str,
        (method, path): (Method, &'static str),
        summary: &'static str,
        run: fn(&Engine, &Principal, R) -> Result<T>,
    ) -> Self
    where
        R: Request + 'static,
        T: Serialize + DeserializeOwned + JsonSchema + Render + 'static,
    {
        Self {
            id,
            method,
            path,
            summary,
            params: R::params,
            check: |arguments| R::parse(arguments).map(drop),
            render: |reply| {
                Some(<T as Deserialize>::deserialize(reply).ok()?.render(Audience::Person))
            },
            group: "",
            reply: SchemaGenerator::subschema_for::<T>,
            run: Box::new(move |engine, who, arguments| {
                serde_json::to_string(&run(engine, who, R::parse(arguments)?)?).map_err(|error| {
                    Error::internal(format!("The reply cannot be written: {error}."))
                })
            }),
        }
    }

    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Operation>> = LazyLock::new(super::table::operations);
        &ALL
    }

    pub fn is_in_path(&self, param: &Param) -> bool {
        self.path.contains(&format!("{{{}}}", param.name))
    }

    pub(crate) async fn answer(
        &'static self,
        app: &App,
        who: Principal,
        Arguments(arguments, share): Arguments,
    ) -> Result<Response, Failure> {
        let writes = self.method != Method::GET && self.id != "recall";
        let json = app.run(who, (self.id, writes), arguments, move |engine, who, arguments| {
            ((self.run)(engine, &who, arguments), share).0
        });
        Ok(([(header::CONTENT_TYPE, "application/json")], json.await?).into_response())
    }

    /// If not, its arguments go in the query string, since proxies drop the body of a GET.
    pub fn has_body(&self) -> bool {
        !matches!(self.method, Method::GET | Method::DELETE)
    }
}
