//! Sets the server's search by vector against one that measures every vector.

use std::path::Path;

use anyhow::{Context, Result};
use lorekeep_search::keys::MemoryKey;
use lorekeep_search::rank::Quantized;
use lorekeep_store::{ChunkVectors, Store};
use lorekeep_types::MemoryId;
use serde_json::json;

use super::bench::{Bench, PROJECT, open_store, report};

const TOP: usize = 10;
const BATCH_SIZE: usize = 500;

/// Reads the vectors of each memory's first chunk, which is the whole of a short memory.
pub(super) fn stored_vectors(store: &Store) -> Result<Vec<(MemoryId, ChunkVectors)>> {
    store.read(|reader| {
        let model = reader.adopted_model()?.context("the store has no vectors")?;
        let (mut all, mut after) = (Vec::new(), MemoryKey(0));
        loop {
            let memories = reader.lifecycles_after(after, BATCH_SIZE)?;
            let Some(last) = memories.last() else { return Ok(all) };
            after = last.key;
            let chunks = reader.chunks_of(memories.iter().map(|memory| memory.key))?;
            let keys: Vec<_> = chunks.iter().map(|chunk| chunk.key).collect();
            let mut vectors = reader.chunk_vectors(model, &keys)?;
            all.extend(memories.into_iter().filter_map(|memory| {
                let chunk = chunks.iter().find(|chunk| chunk.memory == memory.key)?.key;
                Some((memory.id, vectors.remove(&chunk)?))
            }));
        }
    })
}

impl Bench {
    pub(super) fn against_exact_search(&self, folder: &Path) -> Result<()> {
        let stored = stored_vectors(&open_store(folder)?)?;
        let (server, mut found) = (self.start(folder)?, 0);
        for query in &self.texts.questions {
            let vector = Quantized::new(&self.model.embed(query)?.vector);
            let cosine = |own: &ChunkVectors| own.vector.cosine(&vector).unwrap_or(-1.0);
            let mut exact: Vec<_> = stored.iter().map(|(id, own)| (cosine(own), id)).collect();
            exact.select_nth_unstable_by(TOP, |a, b| b.0.total_cmp(&a.0));
            let reply = server
                .post("/search", &json!({"query": query, "project": PROJECT, "mode": "vector"}))?;
            let hits = reply["hits"].as_array().context("the reply has no hits")?;
            let is_found = |id: &MemoryId| hits.iter().any(|hit| hit["id"] == id.as_str());
            found += exact[..TOP].iter().filter(|(_, id)| is_found(id)).count();
        }
        let share = 100.0 * found as f64 / (TOP * self.texts.questions.len()) as f64;
        let result = format!("{share:.1}% of the top 10");
        report("Candidates against exact search at 100k", result, "98%");
        Ok(())
    }
}
