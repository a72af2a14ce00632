//! The shapes of input that an importer can ask for.

use std::path::{Path, PathBuf};

use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::rows::{Row, Tables};

pub(crate) type Reader<T> = fn(T, &mut ImportBatch) -> Result<()>;
pub(crate) type FileReader = fn(&Path, &mut ImportBatch) -> Result<()>;

/// Each variant has a way to recognise the input, and a function that reads it.
pub(crate) enum Importer {
    /// A database, a dump or a JSON object is recognised by having all of these tables.
    Tables(&'static [&'static str], Reader<Tables>),
    /// A JSON list or a CSV file is recognised by its first row.
    Rows(fn(&Row) -> bool, Reader<Vec<Row>>),
    /// JSON lines are recognised by the first of them, or by the whole text.
    JsonLines(fn(&Row, &str) -> bool, fn(&str, &mut ImportBatch) -> Result<()>),
    /// A folder is recognised by finding its data. The reader may hand a file in it back.
    Folder(fn(&Path) -> Option<PathBuf>, fn(&Path, &mut ImportBatch, FileReader) -> Result<()>),
}
