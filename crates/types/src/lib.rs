//! The vocabulary that every other crate shares: memories, requests, replies and errors.
//!
//! Requests are parsed here, once, from the loose JSON that agents send, so every transport
//! accepts the same spellings and gives the same errors.

mod args;
mod caller;
mod choice;
mod claim;
mod conform;
pub mod derived_id;
pub mod details;
mod error;
pub mod export;
pub mod former;
mod id;
pub mod limits;
mod memory;
mod param;
pub mod path;
mod replies;
pub mod requests;
mod suggest;
mod texts;
mod time;

pub use caller::{Labels, Permission, Provenance};
pub use choice::Choice;
pub use claim::{Claim, Origin};
pub use conform::conformed;
pub use error::{Error, ErrorCode, Result, quoted};
pub use id::{MemoryId, spelled_id};
pub use memory::{Kind, Memory, Scope, Text, Tier, add_new, check_metadata};
pub use param::{Param, Shape, full_schema, tool_schema};
pub use replies::*;
pub use suggest::{closest, did_you_mean};
pub use texts::{Texts, Visit};

/// A JSON object.
pub type Object = serde_json::Map<String, serde_json::Value>;

/// The name that stands for "no project" wherever a project is named.
pub const GLOBAL: &str = "global";

/// The name that stands for every project where memories are read.
pub const EVERY_PROJECT: &str = "*";
