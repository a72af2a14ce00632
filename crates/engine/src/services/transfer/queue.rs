//! Analyses an import's records on another thread, while the earlier ones are written.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::Scope;
use std::time::Duration;

use itertools::Itertools;
use lorekeep_store::{PreparedRecord, Store};
use lorekeep_types::export::Exported;

use crate::base::ANALYSED_BYTES;

/// The text that is analysed ahead is handed over in this many batches.
const BATCHES: usize = 16;
/// Under the lock, a batch is awaited this long. Ending the step instead would cost another commit.
const MAX_WAIT: Duration = Duration::from_millis(15);

pub(super) struct Queue {
    batches: Receiver<Vec<PreparedRecord>>,
    ready: VecDeque<PreparedRecord>,
    remaining: usize,
}

impl Queue {
    /// The thread ends when the queue is dropped.
    pub(super) fn start<'scope>(
        threads: &'scope Scope<'scope, '_>,
        store: &'scope Store,
        records: Vec<Exported>,
    ) -> Self {
        let ((sender, batches), remaining) = (sync_channel(BATCHES), records.len());
        let mut all = records.into_iter().batching(|records| next_batch(store, records));
        threads.spawn(move || all.all(|batch| sender.send(batch).is_ok()));
        Self { batches, ready: VecDeque::new(), remaining }
    }

    /// Waits until a record is ready, and returns false if none is left. Do not call it under a lock.
    pub(super) fn wait(&mut self) -> bool {
        if self.ready.is_empty() {
            self.ready.extend(self.batches.recv().unwrap_or_default());
        }
        !self.ready.is_empty()
    }

    /// Takes the next record, if `has_room` agrees and it is ready soon.
    pub(super) fn pop_if(&mut self, has_room: impl FnOnce() -> bool) -> Option<PreparedRecord> {
        if !has_room() {
            return None;
        }
        if self.ready.is_empty() {
            self.ready.extend(self.batches.recv_timeout(MAX_WAIT).unwrap_or_default());
        }
        self.ready.pop_front().inspect(|_| self.remaining -= 1)
    }

    pub(super) fn is_finished(&self) -> bool {
        self.remaining == 0
    }
}

fn next_batch(
    store: &Store,
    records: &mut impl Iterator<Item = Exported>,
) -> Option<Vec<PreparedRecord>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < ANALYSED_BYTES / BATCHES
        && let Some(record) = records.next()
    {
        bytes += match &record {
            Exported::Memory(exported) => exported.memory.text.content.len(),
            Exported::Version { memory, .. } => memory.text.content.len(),
            _ => 0,
        };
        batch.push(store.prepare_import(record));
    }
    (!batch.is_empty()).then_some(batch)
}
