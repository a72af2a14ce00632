//! The data sets, each read into memories to save and questions to ask.
//!
//! Only `Item::memory` and a question's text, project and time reach the server.

mod coding;
mod locomo;
mod longmemeval;
mod xquad;

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::de::DeserializeOwned;

use crate::metrics::Measure;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Name {
    Locomo,
    Longmemeval,
    Coding,
    Xquad,
}

impl Name {
    pub(crate) fn load(self, data: &Path) -> Result<Set> {
        match self {
            Self::Locomo => locomo::load(data),
            Self::Longmemeval => longmemeval::load(data),
            Self::Coding => coding::load(data),
            Self::Xquad => xquad::load(data),
        }
    }

    pub(crate) fn slug(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub(crate) struct Set {
    pub(crate) title: String,
    pub(crate) items: Vec<Item>,
    pub(crate) questions: Vec<Question>,
    pub(crate) measures: &'static [Measure],
    /// How many hits to ask for: enough to rank ten sessions, where there are sessions.
    pub(crate) hits: usize,
    pub(crate) is_judged_by_session: bool,
}

pub(crate) struct Item {
    pub(crate) memory: serde_json::Value,
    /// Numbers the conversation that it is part of, across the whole set.
    pub(crate) session: usize,
    /// Whether the rules that read facts and traits may be worked out on it.
    pub(crate) is_for_fitting: bool,
}

#[derive(Default)]
pub(crate) struct Question {
    pub(crate) text: String,
    pub(crate) project: String,
    pub(crate) now: Option<String>,
    /// The row under which it is reported, in a set that is reported in parts.
    pub(crate) part: Option<&'static str>,
    /// Items that once answered it, and must now rank below those that do.
    pub(crate) outdated: Vec<usize>,
    /// The items that answer it.
    pub(crate) relevant: Vec<usize>,
    /// The sessions that answer it.
    pub(crate) sessions: Vec<usize>,
    pub(crate) is_for_fitting: bool,
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || -> Result<T> {
        let file = File::open(path)?;
        let is_gzip = path.extension().is_some_and(|extension| extension == "gz");
        let input: Box<dyn Read> =
            if is_gzip { Box::new(flate2::read::GzDecoder::new(file)) } else { Box::new(file) };
        Ok(serde_json::from_reader(BufReader::new(input))?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn distinct(mut numbers: Vec<usize>) -> Vec<usize> {
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}
