//! Indexes, in steps, the memories that were too large or too many to index as they were written.
//!
//! The call that wrote them does it, so that they can be found when it returns. What a crash or a
//! timeout leaves is done in the background.

use std::sync::Arc;
use std::time::{Duration, Instant};

use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{Job, PreparedChunks, Record, Steps, Store, StoreError};
use lorekeep_types::Result;

use super::active_calls::ActiveCalls;
use super::background::Background;

/// After this long, a call leaves the rest to the background.
const TIMEOUT: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const BATCH_SIZE: usize = 200;
/// At most this much text is analysed ahead, since its terms take ten times the room.
pub(crate) const ANALYSED_BYTES: usize = 256 * 1024;

pub(crate) struct Indexer {
    store: Arc<Store>,
    calls: ActiveCalls,
}

struct Analysed {
    job: Job,
    record: Record,
    chunks: PreparedChunks,
}

impl Indexer {
    pub(crate) fn start(store: &Arc<Store>, background: &mut Background) -> Result<Arc<Self>> {
        let indexer = Self { store: Arc::clone(store), calls: ActiveCalls::default() };
        background.poll("indexer", POLL_INTERVAL, indexer, |indexer| {
            let indexed = indexer.calls.count() == 0
                && indexer.index_some(None, &mut indexer.store.steps())?;
            Ok(indexer.remove_stale_entries(POLL_INTERVAL)? || indexed)
        })
    }

    /// The memories are saved already, so a failure is logged rather than returned.
    pub(crate) fn index(&self, memories: &[MemoryKey]) {
        let (deadline, mut steps) = (Instant::now() + TIMEOUT, self.store.steps());
        let _working = (!memories.is_empty()).then(|| self.calls.enter());
        for some in memories.chunks(BATCH_SIZE) {
            while Instant::now() < deadline {
                match self.index_some(Some(some), &mut steps) {
                    Ok(true) => {}
                    Ok(false) => break,
                    Err(error) => {
                        return tracing::warn!(%error, "could not index a memory; will retry");
                    }
                }
            }
        }
    }

    /// A scrub must call this first, or erased words would stay in the index.
    pub(crate) fn catch_up_on_removals(&self) -> Result<(), StoreError> {
        self.remove_stale_entries(TIMEOUT).map(drop)
    }

    /// Returns whether there were any.
    fn remove_stale_entries(&self, timeout: Duration) -> Result<bool, StoreError> {
        let deadline = Instant::now() + timeout;
        let has_any = self.store.read(|reader| reader.has_stale_entries())?;
        if has_any {
            self.store.write_in_steps(|writer| {
                writer.remove_stale_entries().map(|is_done| is_done || Instant::now() > deadline)
            })?;
        }
        Ok(has_any)
    }

    /// Returns whether there was anything to index.
    fn index_some(
        &self,
        among: Option<&[MemoryKey]>,
        steps: &mut Steps<'_>,
    ) -> Result<bool, StoreError> {
        let analysed = self.analyse_some(among)?;
        let (mut rest, mut next_chunk) = (&analysed[..], 0);
        while !rest.is_empty() {
            steps.write(|writer| -> Result<_, StoreError> {
                while let Some(Analysed { job, record, chunks }) =
                    rest.first().filter(|_| writer.try_reserve())
                {
                    // The job is gone if the memory has been changed or removed since it was read.
                    if writer.holds_job(*job)? {
                        next_chunk = writer.index_some(record, chunks, next_chunk)?;
                        if next_chunk < chunks.chunks().len() {
                            break;
                        }
                        writer.finish_job(*job)?;
                    }
                    (rest, next_chunk) = (&rest[1..], 0);
                }
                Ok(())
            })?;
        }
        Ok(!analysed.is_empty())
    }

    fn analyse_some(&self, among: Option<&[MemoryKey]>) -> Result<Vec<Analysed>, StoreError> {
        let (mut read, mut bytes) = (Vec::new(), 0);
        self.store.read(|reader| -> Result<_, StoreError> {
            for job in reader.index_jobs(among, BATCH_SIZE)? {
                if bytes < ANALYSED_BYTES
                    && let Some(record) = reader.memories([job.memory])?.pop()
                {
                    bytes += record.memory.text.content.len();
                    read.push((job, record));
                }
            }
            Ok(())
        })?;
        let analyse = |(job, record): (Job, Record)| Analysed {
            job,
            chunks: self.store.prepare_chunks(&record.memory.text),
            record,
        };
        Ok(read.into_iter().map(analyse).collect())
    }
}
