//! Keeps the renames that were found between two commits. They never change, and finding one can take a
//! hundred files' worth of reading.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::lines::short_hash;

/// A longer file is started afresh, since each call reads all of it.
const MAX_BYTES: usize = 256 * 1024;

/// Each line of the file is a JSON pair: a question's hash, and the new path or null. Processes append to it
/// side by side, and a line that is torn is passed over.
pub(crate) struct RenameCache {
    file: PathBuf,
    known: OnceCell<RefCell<HashMap<String, Option<String>>>>,
}

impl RenameCache {
    pub(crate) fn new(file: PathBuf) -> Self {
        Self { file: file.with_extension("renames"), known: OnceCell::new() }
    }

    /// `question` must say all that the answer depends on.
    pub(crate) fn get_or_find(
        &self,
        question: &str,
        find: impl FnOnce() -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        let (known, key) =
            (self.known.get_or_init(|| RefCell::new(self.read())), short_hash(question.as_bytes()));
        if let Some(answer) = known.borrow().get(&key) {
            return Ok(answer.clone());
        }
        let answer = find()?;
        let line = format!("{}\n", serde_json::json!([key, answer]));
        let file = File::options().create(true).append(true).open(&self.file);
        if let Err(error) = file.and_then(|mut file| file.write_all(line.as_bytes())) {
            tracing::debug!(%error, "cannot keep a rename");
        }
        known.borrow_mut().insert(key, answer.clone());
        Ok(answer)
    }

    fn read(&self) -> HashMap<String, Option<String>> {
        let bytes = fs::read(&self.file).unwrap_or_default();
        if bytes.len() > MAX_BYTES {
            _ = fs::remove_file(&self.file);
        }
        bytes
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()
    }
}
