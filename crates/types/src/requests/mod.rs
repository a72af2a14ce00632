//! One type for each operation: its arguments, and how they are read from JSON.

mod by_id;
mod recall;
mod remember;
mod status;
mod token;

pub use by_id::{Forget, Inspect};
pub use recall::{Depth, Mode, Recall};
pub use remember::{Batch, Remember};
pub use status::Status;
pub use token::NewToken;

use crate::{Param, Result};

pub trait Request: Sized {
    const PARAMS: &'static [Param];

    fn parse(arguments: serde_json::Value) -> Result<Self>;
}
