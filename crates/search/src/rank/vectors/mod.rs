//! Stores a model's vectors compactly, compares them, and puts every model's similarities on one scale.

mod calibration;
mod late_interaction;
mod quantized;

pub use calibration::{Calibration, FittedModel};
pub(super) use late_interaction::TokenMatcher;
pub use quantized::{Quantized, TokenSigns};
