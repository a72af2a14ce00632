//! What a network that we have built is given for a text.

use std::io;

use rten_tensor::Tensor;
use tokenizers::Encoding;

pub(crate) trait Inputs: Send + Sync {
    /// Returns each input of the network, with its name.
    fn of(&self, encoding: &Encoding) -> io::Result<Vec<(&'static str, Tensor)>>;
}
