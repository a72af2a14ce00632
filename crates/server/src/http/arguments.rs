//! Gathers a call's arguments from its body, its query string and its path.

use axum::extract::{FromRequest, FromRequestParts, Query, RawPathParams, Request};
use lorekeep_types::{Error, Object, quoted};
use serde_json::Value;

use super::body::{self, BodyPermit};
use crate::App;
use crate::failure::Failure;

pub struct Arguments(pub Value, pub BodyPermit);

impl FromRequest<App> for Arguments {
    type Rejection = Failure;

    async fn from_request(request: Request, app: &App) -> Result<Self, Failure> {
        let (mut parts, body) = request.into_parts();
        let (bytes, permit) = body::read(app, &parts.headers, body).await?;
        let json = if bytes.trim_ascii().is_empty() { Value::Null } else { body::json(&bytes)? };
        let mut arguments = match json {
            Value::Null => Object::new(),
            Value::Object(object) => object,
            _ => return Err(Error::invalid("The body must be a JSON object of arguments.").into()),
        };
        let Query(pairs) =
            Query::<Vec<(String, String)>>::try_from_uri(&parts.uri).map_err(|error| {
                Error::invalid(format!("The query string cannot be read: {error}."))
            })?;
        let segments = RawPathParams::from_request_parts(&mut parts, app).await;
        let segments =
            segments.map_err(|_| Error::invalid("The path must be percent-encoded UTF-8."))?;
        let pairs = pairs.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in pairs.chain(&segments) {
            if arguments.insert(name.to_owned(), value.into()).is_some_and(|other| other != value) {
                let name = quoted(name);
                let message = format!(
                    "The argument {name} is given twice. Give it once; a list takes commas."
                );
                return Err(Error::invalid(message).into());
            }
        }
        Ok(Self(arguments.into(), permit))
    }
}
