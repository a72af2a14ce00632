//! A loaded embedder, and its place in the store.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jiff::Timestamp;
use lorekeep_models::{Embedder, Embedding, ModelError, Purpose};
use lorekeep_search::{Quantized, TokenSigns, embedding_input};
use lorekeep_store::{ChunkVectors, ModelKey, Store};
use lorekeep_types::{Result, Text};

/// Names the model for which every live memory has either vectors or a job.
const COVERED_BY: &str = "embedding_covered_by";

pub(super) struct Model {
    pub(super) key: ModelKey,
    embedder: Box<dyn Embedder>,
}

impl Model {
    /// Queues whatever this model has not embedded.
    pub(super) fn adopt(
        embedder: Box<dyn Embedder>,
        store: &Store,
        now: Timestamp,
    ) -> Result<Self> {
        let key = store.write(|writer| -> Result<_> {
            let key = writer.adopt_model(embedder.identity(), now)?;
            if writer.setting(COVERED_BY)?.as_deref() != Some(embedder.identity()) {
                writer.enqueue_unembedded(key)?;
                writer.set_setting(COVERED_BY, embedder.identity())?;
            }
            Ok(key)
        })?;
        Ok(Self { key, embedder })
    }

    pub(super) fn embed(
        &self,
        texts: &[&str],
        purpose: Purpose,
    ) -> Result<Vec<Embedding>, ModelError> {
        catch_unwind(AssertUnwindSafe(|| self.embedder.embed(texts, purpose)))
            .unwrap_or_else(|_| Err(ModelError::Rejected("the model crashed".to_owned())))
    }

    pub(super) fn embed_passages(
        &self,
        passages: &[(&Text, Range<usize>)],
    ) -> Result<Vec<ChunkVectors>, ModelError> {
        let inputs: Vec<_> =
            passages.iter().map(|(text, span)| embedding_input(text, span.clone())).collect();
        let compact = |embedding: Embedding| ChunkVectors {
            vector: Quantized::new(&embedding.vector),
            tokens: TokenSigns::new(embedding.tokens.iter().map(|token| token.vector.as_slice())),
        };
        let embeddings =
            self.embed(&inputs.iter().map(String::as_str).collect::<Vec<_>>(), Purpose::Passage)?;
        Ok(embeddings.into_iter().map(compact).collect())
    }
}

/// Saves get no job while there is no embedder, so the next one has to look for them.
pub(super) fn note_absence(store: &Store) -> Result<()> {
    Ok(store.write(|writer| writer.set_setting(COVERED_BY, ""))?)
}
