//! Fits replies to a number of tokens, as measured on the text that an agent would get.

mod briefing;
mod explored;
mod fit;
mod insights;
mod recalled;

pub use fit::{Fit, fitted};
