//! A loaded data set, and what the loaders share.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::de::DeserializeOwned;

use crate::labels::{Item, Question};
use crate::metrics::Measure;

#[derive(Default)]
pub(crate) struct Set {
    pub(crate) title: &'static str,
    pub(crate) items: Vec<Item>,
    pub(crate) questions: Vec<Question>,
    pub(crate) measures: &'static [Measure],
    /// How many hits to ask for: enough to rank ten sessions, where there are sessions.
    pub(crate) hits: usize,
    pub(crate) is_judged_by_session: bool,
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || -> Result<T> {
        let file = File::open(path)?;
        let is_gzip = path.extension().is_some_and(|extension| extension == "gz");
        let input: Box<dyn Read> =
            if is_gzip { Box::new(flate2::read::GzDecoder::new(file)) } else { Box::new(file) };
        Ok(serde_json::from_reader(BufReader::new(input))?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn distinct(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    numbers.sorted().dedup().collect()
}
