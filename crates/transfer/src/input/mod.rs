//! Turns bytes into text, rows and tables, whatever product wrote them.

pub(crate) mod claude_code;
pub(crate) mod decode;
pub(crate) mod delimited;
pub(crate) mod front_matter;
pub(crate) mod lines;
pub(crate) mod pg_dump;
pub(crate) mod rows;
pub(crate) mod sqlite;
pub(crate) mod times;
