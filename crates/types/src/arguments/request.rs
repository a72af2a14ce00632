//! The trait that makes a struct a request, and the helpers that its `serde` attributes name.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::normalize::normalized;
use super::param::Param;
use super::schema::params_of;
use crate::{Error, Object, Result};

/// The arguments of one operation. A field's doc comment is its help, wherever that is shown.
pub trait Request: DeserializeOwned + JsonSchema + 'static {
    /// Checks the rules that span several arguments.
    fn validate(&mut self) -> Result<()> {
        Ok(())
    }

    /// Sets the defaults that apply only when the reply is read as text, by an agent or a person.
    fn add_text_defaults(_arguments: &mut Object) {}

    fn params() -> &'static [Param] {
        params_of::<Self>()
    }

    fn parse(arguments: Value) -> Result<Self> {
        deserialized(arguments)
    }
}

/// An operation that takes no arguments has this request.
impl Request for () {
    fn parse(arguments: Value) -> Result<Self> {
        normalized(arguments, &[]).map(drop)
    }
}

/// This is what [`Request::parse`] does unless a request overrides it.
pub(crate) fn deserialized<R: Request>(arguments: Value) -> Result<R> {
    let arguments = normalized(arguments, R::params())?.into();
    let mut request: R =
        serde_json::from_value(arguments).map_err(|error| Error::invalid(error.to_string()))?;
    request.validate().map(|()| request)
}

/// Parses the items of the list `name`. A refusal says which item it is about.
pub(crate) fn each_item<T>(
    name: &str,
    list: Option<Value>,
    parse: impl Fn(Value) -> Result<T>,
) -> Result<Vec<T>> {
    let Some(Value::Array(items)) = list else { return Ok(Vec::new()) };
    let parse = |(index, item)| parse(item).map_err(|error| error.in_list_at(name, index));
    items.into_iter().enumerate().map(parse).collect()
}

/// `serde` takes a default only as a function: `#[serde(default = "number::<10>")]`.
pub(crate) fn number<const N: usize>() -> usize {
    N
}

/// Tells an argument that `rules::clearable` made null from one that was left out.
pub(crate) fn present<'de, D: Deserializer<'de>>(
    value: D,
) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(value).map(Some)
}
