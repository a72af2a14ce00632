//! Records which memories were used. It writes in batches, so that no read waits on a write, and a
//! crash loses at most a second of them.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use lorekeep_store::Store;
use lorekeep_types::{Error, MemoryId, Result};
use parking_lot::Mutex;

use crate::base::Background;

const INTERVAL: Duration = Duration::from_secs(1);
/// While the store is unavailable, uses beyond this many are dropped.
const MAX_WAITING: usize = 50_000;

pub(crate) struct UsageLog {
    store: Arc<Store>,
    waiting: Mutex<Vec<(MemoryId, Timestamp)>>,
    /// This is held while a batch is written, so that whoever flushes next sees it stored.
    flushing: Mutex<()>,
}

impl UsageLog {
    pub(crate) fn start(store: &Arc<Store>, background: &mut Background) -> Result<Arc<Self>> {
        let log =
            Self { store: store.clone(), waiting: Mutex::default(), flushing: Mutex::default() };
        background.repeat("uses", INTERVAL, log, |log| log.flush().map(|()| false))
    }

    pub(crate) fn record<'a>(
        &self,
        memories: impl IntoIterator<Item = &'a MemoryId>,
        now: Timestamp,
    ) {
        let mut waiting = self.waiting.lock();
        if waiting.len() < MAX_WAITING {
            waiting.extend(memories.into_iter().map(|id| (id.clone(), now)));
        }
    }

    pub(crate) fn flush(&self) -> Result<()> {
        let _only_one = self.flushing.lock();
        let batch = std::mem::take(&mut *self.waiting.lock());
        if batch.is_empty() {
            return Ok(());
        }
        let keys = self.store.read(|reader| reader.keys_of(batch.iter().map(|(id, _)| id)))?;
        let uses =
            Vec::from_iter(batch.iter().filter_map(|(id, time)| Some((*keys.get(id)?, id, *time))));
        self.store.write_each_by_memory(
            &uses,
            |(key, ..)| *key,
            |writer, &(_, id, time)| {
                if let Some(lifecycle) = writer.lifecycle_by_id(id)?
                    && lifecycle.deleted_at.is_none()
                {
                    writer.set_usage(lifecycle.key, lifecycle.usage.used(time))?;
                }
                Ok::<_, Error>(())
            },
        )
    }
}

impl Drop for UsageLog {
    fn drop(&mut self) {
        if let Err(error) = self.flush() {
            tracing::warn!(%error, "the last uses were not written down");
        }
    }
}
