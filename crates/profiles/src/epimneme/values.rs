//! Epimneme's choices and ids, which its tools and its routes share.

use lorekeep_types::Shape::{self, OneOf};
use lorekeep_types::former;

use crate::format::{first_chars, inline};

pub(super) const KIND: Shape =
    OneOf(&["fact", "decision", "procedure", "pattern", "preference", "observation", "issue"]);
pub(super) const ENTITY_KIND: Shape = OneOf(&[
    "project", "file", "module", "concept", "tool", "person", "library", "config", "command",
]);
pub(super) const TIER: Shape = OneOf(&["L0", "L1", "L2", "L3", "full"]);
pub(super) const DIRECTION: Shape = OneOf(&["both", "outgoing", "incoming"]);

pub(super) fn short(id: &str) -> String {
    format!("{}…", inline(first_chars(id, 8)))
}

/// Projects have no ids here, so one is made of the name.
pub(super) fn project_id(name: &str) -> String {
    former::as_uuid(former::memory_id(&name.to_lowercase()).as_str())
}
