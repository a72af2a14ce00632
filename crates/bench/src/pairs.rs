//! Pairs of an earlier and a later note, labelled with how they relate.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The order is that of the judge's classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Label {
    BothHold,
    Replaces,
    Repeats,
}

#[derive(Deserialize)]
pub(crate) struct Pair {
    pub(crate) lang: String,
    pub(crate) earlier: String,
    pub(crate) later: String,
    /// The earlier note answered this.
    pub(crate) query: String,
    pub(crate) label: Label,
    /// These are the earlier note's cues, and the later's.
    pub(crate) cues: Option<[Vec<String>; 2]>,
}

pub(crate) fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let read = || -> Result<_> {
        let text = std::fs::read_to_string(path)?;
        Ok(serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
