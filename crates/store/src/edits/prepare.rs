//! Analyses a memory's text before the write lock is taken.
//!
//! A memory gets its final form only inside the transaction, so what is prepared is a draft. The writer
//! uses each part of the analysis only if it holds for the final memory, and otherwise redoes that part.

use std::borrow::Cow;

use jiff::tz::TimeZone;
use lorekeep_search::facts::rate_usefulness;
use lorekeep_search::text::Chunk;
use lorekeep_types::{Admission, Memory, Text};

use crate::index::PreparedChunks;
use crate::insights::PreparedClaim;
use crate::transaction::{Store, Writer};

/// No transaction's budget covers indexing more text than this.
pub const MAX_INLINE_BYTES: usize = 48 * 1024;
/// Until a text is analysed, it is taken to have one term for this many bytes.
const BYTES_PER_TERM: usize = 3;

/// The chunks, claims and admission score of a draft. It is good only for the store that made it.
pub struct PreparedText(Option<Analysis>);

struct Analysis {
    draft: Memory,
    /// Without chunks, indexing is left to a job.
    chunks: Option<PreparedChunks>,
    claims: Vec<PreparedClaim>,
    admission: Admission,
}

impl Store {
    /// A text of more than [`MAX_INLINE_BYTES`] gets no chunks, and is indexed by a job.
    pub fn prepare(&self, draft: Memory) -> PreparedText {
        let is_short = draft.text.content.len() <= MAX_INLINE_BYTES;
        self.analyse(is_short.then(|| self.prepare_chunks(&draft.text)), draft)
    }

    /// Leaves indexing to a job. Use it once the earlier texts of a batch have filled the transaction.
    pub fn prepare_without_chunks(&self, draft: Memory) -> PreparedText {
        self.analyse(None, draft)
    }

    /// Prepares only what [`Writer::index_some`] needs.
    pub fn prepare_chunks(&self, text: &Text) -> PreparedChunks {
        PreparedChunks::new(&self.codec, text)
    }

    fn analyse(&self, chunks: Option<PreparedChunks>, draft: Memory) -> PreparedText {
        let claims = PreparedClaim::all_of(&self.codec, &draft);
        let admission = rate_usefulness(&draft.text, draft.kind, 1.0);
        PreparedText(Some(Analysis { draft, chunks, claims, admission }))
    }
}

impl PreparedText {
    /// Use this for a memory that is known only inside the transaction. The writer then analyses what
    /// has changed while it holds the lock, and leaves a text that exceeds its budget to a job.
    pub const UNDER_LOCK: Self = Self(None);

    /// The draft's text and chunks, from which its vectors can be made.
    pub fn chunks(&self) -> Option<(&Text, &[Chunk])> {
        let analysis = self.0.as_ref()?;
        Some((&analysis.draft.text, analysis.chunks.as_ref()?.chunks()))
    }

    pub(super) fn chunks_for(
        &self,
        writer: &Writer<'_>,
        text: &Text,
    ) -> Option<Cow<'_, PreparedChunks>> {
        if let Some(Analysis { draft, chunks, .. }) = &self.0
            && draft.text.searched_fields().eq(text.searched_fields())
        {
            return chunks.as_ref().map(Cow::Borrowed);
        }
        let bytes: usize = text.searched_fields().map(str::len).sum();
        let is_affordable = writer.budget.can_afford(bytes / BYTES_PER_TERM);
        is_affordable.then(|| Cow::Owned(PreparedChunks::new(writer.codec, text)))
    }

    pub(super) fn claims_for(
        &self,
        writer: &Writer<'_>,
        memory: &Memory,
    ) -> Cow<'_, [PreparedClaim]> {
        // A new memory's `at` is a moment after its draft's. Claims depend only on the day.
        let day = |memory: &Memory| TimeZone::UTC.to_datetime(memory.at).date();
        let holds = |draft: &Memory| {
            day(draft) == day(memory)
                && memory.reads_like(&Memory { at: memory.at, ..draft.clone() })
        };
        match &self.0 {
            Some(own) if holds(&own.draft) => Cow::Borrowed(&own.claims),
            _ => Cow::Owned(PreparedClaim::all_of(writer.codec, memory)),
        }
    }

    pub(super) fn admission_for(&self, memory: &Memory) -> Admission {
        match &self.0 {
            Some(own) if scores_alike(&own.draft, memory) => own.admission,
            _ => rate_usefulness(&memory.text, memory.kind, 1.0),
        }
    }
}

pub(super) fn scores_alike(one: &Memory, other: &Memory) -> bool {
    one.kind == other.kind && one.text.embeds_like(&other.text)
}
