//! A million memories, whose vectors are derived from real ones, since computing them takes hours.

use std::path::Path;

use anyhow::{Context, Result};
use indicatif::ProgressIterator;
use lorekeep_search::rank::Quantized;
use lorekeep_store::{ChunkVectors, PreparedText};
use lorekeep_types::{Memory, MemoryId, Text};

use super::bench::{Bench, open_store, report_memory};
use super::nearest::stored_vectors;

const MILLION: usize = 1_000_000;
/// The stride is odd, so that its multiples are distinct and spread out.
const STRIDE: u64 = 0x9E37_79B9_7F4A_7C15;

impl Bench {
    pub(super) fn at_a_million(&self) -> Result<()> {
        let folder = self.folder.join("speed-million");
        if !folder.exists() {
            let copy = self.copy_of_filled()?;
            self.add_derived(copy.path(), MILLION)?;
            std::fs::rename(copy.keep(), &folder)?;
        }
        let server = self.start(&folder)?;
        self.recalls(&server, "1M", 4.0)?;
        report_memory(&server, "1M", "500 MB")
    }

    /// Brings the store up to `total` memories. The sentences are used again as often as it takes.
    pub(super) fn add_derived(&self, folder: &Path, total: usize) -> Result<()> {
        let store = open_store(folder)?;
        let real = stored_vectors(&store)?;
        let (pattern, model) = store
            .read(|reader| anyhow::Ok(reader.memory(&real[0].0)?.zip(reader.adopted_model()?)))?
            .context("the store is empty")?;
        store.write_each((real.len()..total).progress(), |writer, index| {
            let bits = (index as u64).wrapping_mul(STRIDE);
            let content = self.texts.sentences[index % self.texts.sentences.len()].clone();
            let text = Text { content, ..Text::default() };
            let (own, other) =
                (&real[index % real.len()].1, &real[(bits >> 32) as usize % real.len()].1);
            let vector = crossed(&own.vector, &other.vector)?;
            let vectors = ChunkVectors { vector, tokens: own.tokens.clone() };
            let memory = Memory { id: MemoryId::from_random(bits), text, ..pattern.memory.clone() };
            let (_, chunks) = writer.insert(memory, pattern.project, &PreparedText::UNDER_LOCK)?;
            for chunk in chunks.context("a sentence was too long to be indexed at once")? {
                writer.add_vectors(model, chunk, &vectors)?;
            }
            Ok(())
        })
    }
}

/// Takes every fourth dimension from the other vector.
fn crossed(own: &Quantized, other: &Quantized) -> Result<Quantized> {
    let (mut bytes, other) = (own.to_bytes(), other.to_bytes());
    // The first four bytes are the scale.
    (4..bytes.len()).step_by(4).for_each(|at| bytes[at] = other[at]);
    Quantized::from_bytes(&bytes).context("a vector is damaged")
}
