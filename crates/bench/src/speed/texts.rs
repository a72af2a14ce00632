//! Real text to save, and real questions to ask of it.

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::sets::Name;

/// The first stage leaves this many memories for the others.
pub(super) const FILLED: usize = 100_000;
/// A short memory has this many bytes.
const BYTES: std::ops::RangeInclusive<usize> = 60..=240;
const QUESTIONS: usize = 400;
/// This many sentences are kept out of the filled store, for saves that are timed.
const SPARE: usize = 50_000;

pub(crate) struct Texts {
    /// The distinct sentences of LongMemEval's conversations, in order.
    pub(crate) sentences: Vec<String>,
    /// The questions are all of LongMemEval's, and as many of LoCoMo's as it takes.
    pub(crate) questions: Vec<String>,
}

impl Texts {
    pub(crate) fn load(data: &Path) -> Result<Self> {
        let set = Name::Longmemeval.load(data)?;
        let contents = set.items.iter().filter_map(|item| item.memory["content"].as_str());
        let pieces = contents.flat_map(str::lines).flat_map(|line| line.split_inclusive(". "));
        let short = pieces.map(str::trim).filter(|sentence| BYTES.contains(&sentence.len()));
        let sentences = short.unique_by(|text| text.to_lowercase()).map_into().collect_vec();
        let count = sentences.len();
        ensure!(count >= FILLED + SPARE, "the data has only {count} sentences");
        let more = Name::Locomo.load(data)?.questions.into_iter().step_by(7);
        let questions = set.questions.into_iter().chain(more).take(QUESTIONS);
        Ok(Self { sentences, questions: questions.map(|question| question.text).collect() })
    }

    /// The filled store does not have these sentences.
    pub(crate) fn spare(&self) -> &[String] {
        &self.sentences[FILLED..]
    }
}
