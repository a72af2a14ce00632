//! The one connection that writes. Writes that wait for it together share one commit, and so one flush of the disk.
//!
//! Each but the first of a group runs in a savepoint, so that its failure undoes only itself. None is
//! acknowledged before the commit.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard, RwLock};
use rusqlite::Connection;

use super::chunk_table::ChunkTable;
use super::postings;
use super::signs::Signs;
use crate::error::{Result, StoreError};
use crate::sql::IndexChange;

/// A group takes no more writes after this long.
const MAX_GROUP_TIME: Duration = Duration::from_millis(10);

pub(super) struct WriteConnection {
    state: Mutex<State>,
    /// This many writes that may share a commit are waiting for their turn.
    waiting: AtomicUsize,
}

struct State {
    connection: Connection,
    /// These writes have ended, and their transaction is still open.
    group: Option<Group>,
}

struct Group {
    started: Instant,
    changes: Vec<IndexChange>,
    new_signs: Option<Signs>,
    outcome: Arc<OnceLock<Result<()>>>,
}

/// One write's turn at the connection. Dropping it undoes the write, unless that has been committed.
pub(super) struct Turn<'a> {
    state: MutexGuard<'a, State>,
    waiting: &'a AtomicUsize,
    chunks: &'a RwLock<ChunkTable>,
    may_share: bool,
    is_open: bool,
}

impl WriteConnection {
    pub(super) fn new(connection: Connection) -> Self {
        Self { state: Mutex::new(State { connection, group: None }), waiting: 0.into() }
    }

    /// A turn that may not share a commit starts outside any transaction.
    pub(super) fn turn<'a>(&'a self, chunks: &'a RwLock<ChunkTable>, may_share: bool) -> Turn<'a> {
        self.waiting.fetch_add(may_share.into(), Ordering::SeqCst);
        let state = self.state.lock();
        self.waiting.fetch_sub(may_share.into(), Ordering::SeqCst);
        let mut turn = Turn { state, waiting: &self.waiting, chunks, may_share, is_open: false };
        if !may_share {
            turn.commit_group();
        }
        turn
    }
}

impl Turn<'_> {
    pub(super) fn connection(&self) -> &Connection {
        &self.state.connection
    }

    pub(super) fn begin(&mut self) -> Result<()> {
        self.run(if self.state.group.is_some() { "SAVEPOINT write" } else { "BEGIN IMMEDIATE" })?;
        self.is_open = true;
        Ok(())
    }

    /// Returns once the write is on disk, and the index in memory has its changes.
    pub(super) fn commit(
        mut self,
        changes: Vec<IndexChange>,
        new_signs: Option<Signs>,
    ) -> Result<()> {
        if self.state.group.is_some() {
            self.run("RELEASE write")?;
        }
        self.is_open = false;
        let group = self.state.group.get_or_insert_with(|| Group {
            started: Instant::now(),
            changes: Vec::new(),
            new_signs: None,
            outcome: Arc::default(),
        });
        group.changes.extend(changes);
        group.new_signs = new_signs.or(group.new_signs.take());
        let outcome = Arc::clone(&group.outcome);
        drop(self);
        outcome.wait().clone()
    }

    fn run(&self, sql: &str) -> Result<()> {
        Ok(self.connection().prepare_cached(sql)?.execute([]).map(drop)?)
    }

    fn commit_group(&mut self) {
        let Some(mut group) = self.state.group.take() else { return };
        // Postings go last, because FTS5 writes out a segment whenever another statement intervenes.
        let committed =
            postings::apply(self.connection(), &group.changes).and_then(|()| self.run("COMMIT"));
        match &committed {
            Ok(()) => self
                .chunks
                .write()
                .apply(group.new_signs.take(), std::mem::take(&mut group.changes)),
            Err(_) => self.roll_back_all(),
        }
        if matches!(committed, Err(StoreError::Full)) {
            // The log may be all that is full. Once it is folded into the database, it is used again.
            _ = self.connection().execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
        }
        _ = group.outcome.set(committed);
    }

    /// On a full disk, SQLite may have undone the whole transaction by itself, and then the group fails too.
    fn roll_back(&mut self) {
        let undo_own = || self.run("ROLLBACK TO write").and_then(|()| self.run("RELEASE write"));
        if self.state.group.is_none() || undo_own().is_err() {
            self.roll_back_all();
            if let Some(group) = self.state.group.take() {
                _ = group.outcome.set(Err(StoreError::Full));
            }
        }
    }

    fn roll_back_all(&self) {
        if !self.connection().is_autocommit()
            && let Err(error) = self.run("ROLLBACK")
        {
            tracing::error!(%error, "could not roll back");
        }
    }
}

impl Drop for Turn<'_> {
    /// A group is left open only for a write that is waiting, which then has to do this in its turn.
    fn drop(&mut self) {
        if self.is_open {
            self.roll_back();
        }
        let has_room =
            self.state.group.as_ref().is_some_and(|own| own.started.elapsed() < MAX_GROUP_TIME);
        if !(has_room && self.may_share && self.waiting.load(Ordering::SeqCst) > 0) {
            self.commit_group();
        }
    }
}

/// A panic during the commit must not leave the group's other writes waiting.
impl Drop for Group {
    fn drop(&mut self) {
        _ = self.outcome.set(Err(StoreError::backend("the commit was cut short")));
    }
}
