//! Searches the versions that held at `as_of` and no longer do. No index covers them, so all are read.

use std::collections::HashSet;

use lorekeep_store::{Reader, Record, StoredChunk};
use lorekeep_types::Result;

use super::keywords::Keywords;
use super::plan::Embedded;

/// This many chunks are kept by keyword, and as many again by vector.
const MAX_CHUNKS: usize = 200;

pub(super) fn chunks(reader: &Reader<'_>, versions: &[Record]) -> Result<Vec<StoredChunk>> {
    let mut chunks = Vec::new();
    for version in versions {
        chunks.extend(reader.chunks_of_version(version)?);
    }
    Ok(chunks)
}

pub(super) fn best(
    reader: &Reader<'_>,
    mut chunks: Vec<StoredChunk>,
    Keywords { terms, corpus, .. }: &Keywords,
    embedded: Option<&Embedded>,
) -> Result<Vec<StoredChunk>> {
    let by_keyword = chunks.iter().map(|chunk| (chunk.key, corpus.bm25(terms, &chunk.terms)));
    let mut lists = [by_keyword.filter(|(_, score)| *score > 0.0).collect(), Vec::new()];
    if let Some(embedded) = embedded {
        for batch in chunks.chunks(1000) {
            let keys: Vec<_> = batch.iter().map(|chunk| chunk.key).collect();
            let vectors = reader.vectors(embedded.space.key, &keys)?.into_iter();
            lists[1].extend(
                vectors.filter_map(|(key, vector)| Some((key, vector.cosine(&embedded.vector)?))),
            );
        }
    }
    let mut kept = HashSet::new();
    for mut scored in lists {
        scored.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        kept.extend(scored.into_iter().take(MAX_CHUNKS).map(|(key, _)| key));
    }
    chunks.retain(|chunk| kept.contains(&chunk.key));
    Ok(chunks)
}
