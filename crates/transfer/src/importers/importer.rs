//! The shapes of input that an importer can ask for.

use std::path::{Path, PathBuf};

use crate::batch::ImportBatch;
use crate::error::Result;
use crate::input::rows::{NumberedRow, Row, Tables};

pub(crate) type Reader<T> = fn(T, &mut ImportBatch) -> Result<()>;
pub(crate) type Log<'a> = &'a mut dyn Iterator<Item = NumberedRow>;
pub(crate) type FileReader = fn(&Path, &mut ImportBatch) -> Result<()>;

/// Each variant has a way to recognise the input, and a function that reads it.
pub(crate) enum Importer {
    /// A database, a dump or a JSON object is recognised by having all of these tables.
    Tables(&'static [&'static str], Reader<Tables>),
    /// The same is recognised by a test, where products share the names of their tables.
    Columns(fn(&Tables) -> bool, Reader<Tables>),
    /// A JSON list or a CSV file is recognised by its first row.
    Rows(fn(&Row) -> bool, Reader<Vec<Row>>),
    /// The items of a list are read one at a time, so the list may be of any size. The report calls each by
    /// this word.
    Items(&'static str, fn(&Row) -> bool, fn(&Row, &mut ImportBatch) -> Result<()>),
    /// JSON lines are recognised by the first of them.
    JsonLines(fn(&Row) -> bool, fn(&str, &mut ImportBatch) -> Result<()>),
    /// A log's JSON lines are recognised by the start of its text, and read one at a time.
    Log(fn(&str) -> bool, fn(Log<'_>, &mut ImportBatch) -> Result<()>),
    /// A folder is recognised by finding its data. The reader may hand a file in it back.
    Folder(fn(&Path) -> Option<PathBuf>, fn(&Path, &mut ImportBatch, FileReader) -> Result<()>),
}

impl Importer {
    /// Reads the database that `find` finds in a product's own folder.
    pub(super) const fn database_in(find: fn(&Path) -> Option<PathBuf>) -> Self {
        Self::Folder(find, |database, batch, read_file| read_file(database, batch))
    }
}

pub(super) fn file_in(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(name)).filter(|file| file.is_file())
}
