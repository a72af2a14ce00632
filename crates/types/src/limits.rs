//! Every size limit. Past one, a request is refused whole; nothing is cut to fit.

use crate::{Error, Result};

const KIB: usize = 1024;
const MIB: usize = KIB * KIB;

pub const REQUEST_BYTES: usize = 16 * MIB;
pub const CONTENT_BYTES: usize = 256 * KIB;
pub(crate) const METADATA_BYTES: usize = 64 * KIB;
pub const METADATA_DEPTH: usize = 32;
pub const QUERY_BYTES: usize = 8 * KIB;
pub const TITLE_BYTES: usize = KIB;
pub const PATH_BYTES: usize = 4 * KIB;
/// A tag, keyword, author, thread, source, project, entity or token name.
pub const NAME_BYTES: usize = 512;
/// Tags on one memory; likewise keywords, `about`, `supersedes`, and an entity's new aliases.
pub const TAGS: usize = 64;
/// Of an agent configuration.
pub const TOOLS: usize = 512;
/// Quoted phrases and exclusions in one query.
pub const PHRASES: usize = 16;
pub const BATCH: usize = 1000;
pub const HITS: usize = 200;

/// Refuses `what` if it is over `limit` bytes.
pub fn check_size(what: &str, bytes: usize, limit: usize, fix: &str) -> Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    Err(Error::too_large(format!("{what} is {bytes} bytes; the limit is {}. {fix}", spell(limit))))
}

/// The refusal of a request over [`REQUEST_BYTES`], whose full size may be unknown.
pub fn request_too_large() -> Error {
    Error::too_large(format!(
        "The request is over the limit of {}. Send it in smaller parts.",
        spell(REQUEST_BYTES)
    ))
}

fn spell(bytes: usize) -> String {
    match bytes {
        MIB.. => format!("{} MiB ({bytes} bytes)", bytes / MIB),
        KIB.. => format!("{} KiB ({bytes} bytes)", bytes / KIB),
        _ => format!("{bytes} bytes"),
    }
}
