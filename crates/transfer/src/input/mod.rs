//! Turns bytes into text, rows and tables, whatever product wrote them.

pub(crate) mod claude_code;
pub(crate) mod decode;
pub(crate) mod delimited;
pub(crate) mod documents;
pub(crate) mod file_type;
pub(crate) mod front_matter;
pub(crate) mod json;
pub(crate) mod lines;
pub(crate) mod meter;
pub(crate) mod pg_dump;
pub(crate) mod rows;
pub(crate) mod sections;
pub(crate) mod sqlite;
pub(crate) mod times;
pub(crate) mod yaml;
