//! Notes which memories were of use, and writes that down in batches, so that no read waits on a
//! write. What a crash loses of it is a second's worth.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use lorekeep_store::Store;
use lorekeep_types::{Error, MemoryId, Result};
use parking_lot::Mutex;

use crate::background::Background;

const INTERVAL: Duration = Duration::from_secs(1);
/// While the store is away, further uses go unnoted.
const MOST_WAITING: usize = 50_000;

pub(crate) struct Uses {
    store: Arc<Store>,
    waiting: Mutex<Vec<(MemoryId, Timestamp)>>,
    /// Held while a batch is written, so that whoever flushes next sees it stored.
    flushing: Mutex<()>,
}

impl Uses {
    pub(crate) fn start(store: &Arc<Store>) -> Result<(Arc<Self>, Background)> {
        let uses = Arc::new(Self {
            store: Arc::clone(store),
            waiting: Mutex::default(),
            flushing: Mutex::default(),
        });
        let own = Arc::clone(&uses);
        Ok((uses, Background::start("uses", INTERVAL, move || own.flush().map(|()| false))?))
    }

    pub(crate) fn note<'a>(
        &self,
        memories: impl IntoIterator<Item = &'a MemoryId>,
        now: Timestamp,
    ) {
        let mut waiting = self.waiting.lock();
        if waiting.len() < MOST_WAITING {
            waiting.extend(memories.into_iter().map(|id| (id.clone(), now)));
        }
    }

    pub(crate) fn flush(&self) -> Result<()> {
        let _only_one = self.flushing.lock();
        let batch = std::mem::take(&mut *self.waiting.lock());
        self.store.write_each(batch, |writer, (id, time)| {
            if let Some(standing) =
                writer.standing_of(&id)?.filter(|standing| standing.deleted_at.is_none())
            {
                writer.set_usage(standing.key, standing.usage.used(time))?;
            }
            Ok::<_, Error>(())
        })
    }
}

impl Drop for Uses {
    fn drop(&mut self) {
        if let Err(error) = self.flush() {
            tracing::warn!(%error, "the last uses were not written down");
        }
    }
}
