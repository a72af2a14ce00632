//! Reads a request's struct from the loose JSON that agents send.
//!
//! A request derives `Deserialize` and `JsonSchema`. `schema` lists its fields as [`Param`]s, from which
//! come its tool schema, its part of the OpenAPI document and its flags. `normalize` brings each
//! argument into its declared shape or refuses it, and `serde` does the rest.

mod coerce;
mod conform;
mod normalize;
mod param;
mod request;
pub(crate) mod rules;
mod schema;
mod time;

pub use coerce::as_word;
pub(crate) use coerce::{missing, require};
pub use conform::conformed;
pub(crate) use normalize::normalized;
pub use param::{Param, Shape, full_schema, tool_schema};
pub use request::Request;
pub(crate) use request::{deserialized, each_item, number, present};
pub(crate) use time::Time;
