//! The vocabulary that every other crate shares: memories, requests, replies and errors.
//!
//! Requests are parsed here, once, from the loose JSON that agents send, so every transport
//! accepts the same spellings and gives the same errors.

mod arguments;
mod caller;
mod choice;
mod claim;
pub mod derived_id;
pub mod details;
mod error;
pub mod export;
mod ids;
mod kind;
pub mod limits;
mod memory;
pub mod path;
mod replies;
pub mod requests;
mod seen;
mod suggest;
mod texts;
mod tie;
mod topic;
mod zone;

pub use arguments::{Param, Shape, conformed, full_schema, tool_schema};
pub use caller::{Labels, Permission, Provenance};
pub use choice::Choice;
pub use claim::{Claim, Origin};
pub use error::{Error, ErrorCode, Result, quoted};
pub use ids::{MemoryId, former, spelled_id};
pub use kind::{Audience, Kind, Scope, Tier};
pub use limits::check_metadata;
pub use memory::{Memory, Text, add_new};
pub use replies::*;
pub use seen::Seen;
pub use suggest::{closest, did_you_mean};
pub use texts::{TextVisitor, Texts};
pub use tie::{
    BranchWork, CheckoutState, Fingerprint, LineSample, MissingPath, Tie, TiedFile, TiedSymbol,
};
pub use topic::Topic;
pub use zone::Zone;

/// A JSON object.
pub type Object = serde_json::Map<String, serde_json::Value>;

/// The name that stands for "no project" wherever a project is named.
pub const GLOBAL: &str = "global";

/// The name that stands for every project where memories are read.
pub const EVERY_PROJECT: &str = "*";

/// A hook gives this tag to an instruction that the user gave, until an agent saves it properly.
pub const UNCONFIRMED: &str = "unconfirmed";
