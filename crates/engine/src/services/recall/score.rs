//! Scores the chunks of a pool by their own signals. It is shared by retrieval, which needs the best
//! hits so far to know what else to fetch, and by ranking.

use lorekeep_search::rank::{
    Candidate, Measured, Posting, Question, Ranked, WeightedTerm, rank, rank_by_vector,
};
use lorekeep_types::requests::Mode;

#[derive(Default)]
pub(super) struct Scores {
    /// There is one for each chunk that has been scored, so that none is measured twice.
    measured: Vec<Measured>,
    /// The hits were chosen from this many chunks.
    ranked: usize,
    /// This holds the best chunk of each memory, best first.
    pub(super) hits: Vec<Ranked>,
}

impl Scores {
    /// Measures the chunks, and leaves their ranking to [`Self::update`].
    pub(super) fn measuring(question: &Question<'_>, chunks: &[Candidate<'_>]) -> Self {
        Self {
            measured: chunks.iter().map(|chunk| question.measure(chunk)).collect(),
            ..Self::default()
        }
    }

    /// Scores are relative to the whole pool, so all are worked out again if it has grown.
    pub(super) fn update(
        &mut self,
        mode: Mode,
        question: &Question<'_>,
        chunks: &[Candidate<'_>],
        postings: &[(WeightedTerm, Vec<Posting>)],
    ) {
        if std::mem::replace(&mut self.ranked, chunks.len()) == chunks.len() {
            return;
        }
        let new = &chunks[self.measured.len()..];
        self.measured.extend(new.iter().map(|chunk| question.measure(chunk)));
        self.hits = match mode {
            Mode::Hybrid => rank(question, chunks, &self.measured, postings),
            Mode::Vector => rank_by_vector(question, chunks, &self.measured),
        };
    }
}
