//! The vocabulary that every other crate shares: memories, requests, replies and errors.
//!
//! Requests are parsed here, once, from the loose JSON that agents send, so every transport
//! accepts the same spellings and gives the same errors.

mod args;
mod caller;
mod choice;
mod error;
mod id;
pub mod limits;
mod memory;
mod param;
mod replies;
pub mod requests;
mod suggest;
mod time;

pub use caller::{Labels, Permission};
pub use choice::Choice;
pub use error::{Error, ErrorCode, Result, quoted};
pub use id::MemoryId;
pub use memory::{Kind, Memory, Scope, Text, Tier};
pub use param::{Param, json_schema};
pub use replies::{
    Forgotten, Health, Hit, IssuedToken, ModelStatus, ProjectCount, Recalled, SaveStatus, Saved,
    SignalShare, Similar, Stats, TokenInfo,
};
pub use suggest::{closest, did_you_mean};

/// A JSON object.
pub type Object = serde_json::Map<String, serde_json::Value>;

/// The name that stands for "no project" wherever a project is named.
pub const GLOBAL: &str = "global";
