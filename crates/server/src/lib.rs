//! MCP, REST and OAuth. Each handler parses a request, calls the engine and renders the reply.
//!
//! From the top down, each module uses only those below it:
//!
//! | Module | Its job |
//! |---|---|
//! | `serve` | Puts the routes together, with those that other crates add |
//! | `mcp`, `rest`, `oauth` | The three protocols |
//! | `operations` | The table from which the routes, the tools and the commands come |
//! | `auth` | Finds out who is calling |
//! | `http` | Connections, bodies and the checks on every request |
//! | `app` | What the handlers share, and their way to the engine |
//! | `budget`, `text` | Replies as text, within a number of tokens |
//! | `throttle`, `options`, `profile`, `failure` | Rate limits, settings, sets of tools, and errors |

mod app;
pub mod auth;
pub mod budget;
pub mod failure;
pub mod http;
mod mcp;
mod oauth;
mod operations;
mod options;
pub mod profile;
pub mod rest;
mod serve;
pub mod text;
mod throttle;

pub use app::App;
pub use mcp::{
    RpcEnvelope, client_name, mcp_headers, offline_result, own_profile, rpc_error, tool_reply,
};
pub use operations::{API, Finish, Finished, Operation, UNFINISHED};
pub use options::{AllowedHosts, Bounds, Options, Proxies, Redirects};
pub use profile::Profile;
pub use serve::{Extensions, serve};
pub use text::{Recipient, Render, code_facts, deadline, indented, one_line, printable};
