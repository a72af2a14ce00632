//! The operations. A REST route, its OpenAPI entry, its command and its MCP tool all come from one
//! entry of `table`.

mod operation;
mod table;

pub use operation::{API, Finish, Finished, Operation, UNFINISHED};
