//! Finds the files of an import: in a folder, in an archive, or in an upload.

mod archive;
mod disk;
mod folder;
mod selection;
mod stream;

pub use archive::read_bytes;
pub use disk::{read, read_found};
pub use stream::read_in_parts;
