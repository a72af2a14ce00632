//! What every request passes through, whatever it asks for.

mod arguments;
pub mod body;
pub(crate) mod connections;
mod form;
pub(crate) mod guard;

pub use arguments::Arguments;
pub use form::Form;
