//! Real text to save, and real questions to ask of it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::sets::Name;

/// The first stage leaves this many memories for the others.
pub(super) const FILLED: usize = 100_000;
/// A short memory has this many bytes.
const BYTES: std::ops::RangeInclusive<usize> = 60..=240;
const QUESTIONS: usize = 400;
/// This many sentences are kept out of the filled store, for saves that are timed.
const SPARE: usize = 50_000;

pub(super) struct Texts {
    /// The distinct sentences of LongMemEval's conversations, in order.
    pub(super) sentences: Vec<String>,
    /// The questions are all of LongMemEval's, and as many of LoCoMo's as it takes.
    pub(super) questions: Vec<String>,
}

impl Texts {
    pub(super) fn load(data: &Path) -> Result<Self> {
        let (set, mut seen) = (Name::Longmemeval.load(data)?, HashSet::new());
        let lines = set
            .items
            .iter()
            .filter_map(|item| item.memory["content"].as_str())
            .flat_map(str::lines);
        let sentences = lines.flat_map(|line| line.split_inclusive(". ")).map(str::trim);
        let sentences = sentences.filter(|sentence| {
            BYTES.contains(&sentence.len()) && seen.insert(sentence.to_lowercase())
        });
        let sentences: Vec<_> = sentences.map(str::to_owned).collect();
        ensure!(
            sentences.len() >= FILLED + SPARE,
            "the data has only {} sentences",
            sentences.len()
        );
        let more = Name::Locomo.load(data)?.questions.into_iter().step_by(7);
        let questions = set
            .questions
            .into_iter()
            .chain(more)
            .take(QUESTIONS)
            .map(|question| question.text)
            .collect();
        Ok(Self { sentences, questions })
    }

    /// The filled store does not have these sentences.
    pub(super) fn spare(&self) -> &[String] {
        &self.sentences[FILLED..]
    }
}
