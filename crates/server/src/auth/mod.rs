//! Finds out who is calling. What they may do is for the engine to decide.

pub mod browser;
mod headers;
mod labels;
mod middleware;
pub(crate) mod resource;
mod sign_in;

pub(crate) use headers::basic;
pub use headers::{bearer, is_from_another_page};
pub(crate) use labels::address;
pub use labels::{as_label, labels};
pub(crate) use middleware::authenticate;
pub(crate) use sign_in::by_proxy;
pub use sign_in::{by_password, too_many_sign_ins};
