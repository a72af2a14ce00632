//! Every size limit. Past one, a request is refused whole; nothing is cut to fit.

use serde_json::Value;

use crate::{Error, Object, Result};

const KIB: usize = 1024;
const MIB: usize = KIB * KIB;

pub const REQUEST_BYTES: usize = 16 * MIB;
pub const CONTENT_BYTES: usize = 256 * KIB;
pub(crate) const METADATA_BYTES: usize = 64 * KIB;
pub const METADATA_DEPTH: usize = 32;
pub const QUERY_BYTES: usize = 8 * KIB;
pub const TITLE_BYTES: usize = KIB;
pub const PATH_BYTES: usize = 4 * KIB;
/// This limits a tag, a keyword, an author, a thread, a source, and a project's, entity's or token's name.
pub const NAME_BYTES: usize = 512;
/// This limits a memory's tags, keywords, `about` and `supersedes`, and an entity's new aliases.
pub const TAGS: usize = 64;
pub const CUES: usize = 5;
pub const CUE_BYTES: usize = 200;
/// This limits the tools of an agent configuration.
pub const TOOLS: usize = 512;
/// This limits the quoted phrases and exclusions of one query.
pub const PHRASES: usize = 16;
/// This limits what a client says of its working tree, and so a memory's tie.
pub const CHECKOUT_BYTES: usize = 16 * KIB;
pub const BATCH: usize = 1000;
pub const HITS: usize = 200;

/// Refuses `what` if it is over `limit` bytes.
pub fn check_size(what: &str, bytes: usize, limit: usize, fix: &str) -> Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    Err(Error::too_large(format!("{what} is {bytes} bytes; the limit is {}. {fix}", spell(limit))))
}

pub fn check_metadata(name: &str, metadata: &Object) -> Result<()> {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(object) => 1 + object.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    let depth = 1 + metadata.values().map(depth).max().unwrap_or(0);
    if depth > METADATA_DEPTH {
        let problem =
            format!("{name} is nested {depth} deep; the limit is {METADATA_DEPTH}. Flatten it.");
        return Err(Error::invalid(problem));
    }
    let bytes = serde_json::to_vec(metadata).map_or(0, |json| json.len());
    check_size(name, bytes, METADATA_BYTES, "Save long text as content.")
}

/// The refusal of a request over [`REQUEST_BYTES`], whose full size may be unknown.
pub fn request_too_large() -> Error {
    let limit = spell(REQUEST_BYTES);
    Error::too_large(format!("The request is over the limit of {limit}. Send it in smaller parts."))
}

fn spell(bytes: usize) -> String {
    match bytes {
        MIB.. => format!("{} MiB ({bytes} bytes)", bytes / MIB),
        KIB.. => format!("{} KiB ({bytes} bytes)", bytes / KIB),
        _ => format!("{bytes} bytes"),
    }
}
