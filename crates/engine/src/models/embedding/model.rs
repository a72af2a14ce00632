//! Wraps a loaded embedder, and decides what text it is given.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use itertools::Itertools;
use lorekeep_models::{Embedder, EmbedderChoice, Embedding, ModelError, Purpose};
use lorekeep_search::keys::{ChunkKey, MemoryKey};
use lorekeep_search::rank::{Calibration, Quantized, TokenSigns};
use lorekeep_search::text::embedding_input;
use lorekeep_store::{ChunkVectors, ModelKey, Reader, StoreError};
use lorekeep_types::{MemoryId, Result, Text, limits};

use crate::models::outage::Outage;

/// Background work yields to calls for this long at most, so that steady queries cannot starve it.
pub(super) const MAX_YIELD: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ModelLocation {
    Local,
    Remote { titles_only: bool },
}

impl ModelLocation {
    pub(super) fn of(choice: &EmbedderChoice) -> Self {
        match choice {
            EmbedderChoice::Remote(provider) => Self::Remote { titles_only: provider.titles_only },
            _ => Self::Local,
        }
    }
}

/// Identifies a model's vectors in the store, and says how to read their similarities.
#[derive(Clone, Copy)]
pub(crate) struct VectorSpace {
    pub(crate) key: ModelKey,
    pub(crate) calibration: Calibration,
}

/// The chunks of one memory that lack a model's vectors, and the text to embed for each.
pub(super) struct Missing {
    pub(super) id: Option<MemoryId>,
    pub(super) chunks: Vec<ChunkKey>,
    pub(super) inputs: Vec<String>,
}

pub(super) struct Model {
    pub(super) space: VectorSpace,
    pub(super) location: ModelLocation,
    pub(super) outage: Outage,
    pub(super) embedder: Box<dyn Embedder>,
}

impl Model {
    pub(super) fn new(
        key: ModelKey,
        embedder: Box<dyn Embedder>,
        location: ModelLocation,
    ) -> Result<Self, ModelError> {
        let unrelated = embedder.embed(&Calibration::UNRELATED, Purpose::Passage)?;
        let vectors = unrelated.iter().map(|text| {
            (&text.vector[..], text.tokens.iter().map(|token| &token.vector[..]).collect())
        });
        let calibration = Calibration::measure(embedder.identity(), &vectors.collect::<Vec<_>>());
        let outage = Outage::new("embedder", Duration::from_secs(60));
        Ok(Self { space: VectorSpace { key, calibration }, location, outage, embedder })
    }

    pub(super) fn embed(
        &self,
        texts: &[&str],
        purpose: Purpose,
    ) -> Result<Vec<Embedding>, ModelError> {
        if let Some(cause) = self.outage.cause().filter(|_| self.outage.is_paused()) {
            return Err(ModelError::Unavailable { cause, retry_after: None });
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| self.embedder.embed(texts, purpose)))
            .unwrap_or_else(|_| Err(ModelError::Rejected("the model crashed".to_owned())));
        // If the provider can embed something else, the fault lies with these texts.
        let others_work =
            || self.embedder.embed(&Calibration::UNRELATED[..1], Purpose::Query).is_ok();
        let outcome = match outcome {
            Err(ModelError::Unavailable { cause, retry_after: None })
                if purpose == Purpose::Passage && others_work() =>
            {
                Err(ModelError::Rejected(cause))
            }
            outcome => outcome,
        };
        match &outcome {
            Err(ModelError::Unavailable { cause, retry_after }) => {
                self.outage.record(cause, *retry_after)
            }
            _ => self.outage.end(),
        }
        outcome
    }

    /// Returns the text to embed for each chunk. If only titles may be sent, there is at most one.
    pub(super) fn inputs(
        &self,
        text: &Text,
        spans: impl Iterator<Item = Range<usize>>,
    ) -> Vec<String> {
        if self.location != (ModelLocation::Remote { titles_only: true }) {
            return spans.map(|span| embedding_input(text, span)).collect();
        }
        let mut heading = text.title.iter().chain(&text.keywords).join(", ");
        heading.truncate(heading.floor_char_boundary(4 * limits::TITLE_BYTES));
        spans.take(usize::from(!heading.is_empty())).map(|_| heading.clone()).collect()
    }

    pub(super) fn missing(
        &self,
        reader: &Reader<'_>,
        memory: MemoryKey,
    ) -> Result<Missing, StoreError> {
        let chunks = reader.chunks_of([memory])?;
        let keys = chunks.iter().map(|chunk| chunk.key).collect_vec();
        let embedded = reader.vectors(self.space.key, &keys)?;
        let record = reader.memories([memory])?.pop();
        let (id, text) = record.map(|record| (record.memory.id, record.memory.text)).unzip();
        let inputs =
            self.inputs(&text.unwrap_or_default(), chunks.iter().map(|chunk| chunk.span.clone()));
        let (chunks, inputs) =
            keys.into_iter().zip(inputs).filter(|(chunk, _)| !embedded.contains_key(chunk)).unzip();
        Ok(Missing { id, chunks, inputs })
    }

    pub(super) fn embed_passages(
        &self,
        inputs: &[String],
    ) -> Result<Vec<ChunkVectors>, ModelError> {
        let compact = |embedding: Embedding| ChunkVectors {
            vector: Quantized::new(&embedding.vector),
            tokens: TokenSigns::new(embedding.tokens.iter().map(|token| token.vector.as_slice())),
        };
        let inputs = inputs.iter().map(String::as_str).collect_vec();
        Ok(self.embed(&inputs, Purpose::Passage)?.into_iter().map(compact).collect())
    }
}
