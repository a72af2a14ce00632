//! The handle through which a transaction writes, and what it gathers to store just before its commit.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use itertools::Itertools;
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::MemoryId;

use super::budget::{Budget, REMOVAL_COST};
use super::reader::Reader;
use crate::error::{Result, StoreError};
use crate::model::{Lock, ProjectKey, Record, UserKey};
use crate::sql::{is_among, params};

const COUNTS_BATCH: usize = 400;
const MAX_AUDITED_IDS: usize = 50;
/// An audit entry has this project if it concerns more than one.
const SEVERAL_PROJECTS: ProjectKey = ProjectKey(-1);
/// The same for what is private, with the user's key added.
const SEVERAL_PRIVATE_PARTS: ProjectKey = ProjectKey(ProjectKey::USER_STEP - 1);

/// Writes within one transaction, and holds a [`Lock`] meanwhile. It reads its own changes.
pub struct Writer<'a> {
    reader: Reader<'a>,
    pub(crate) lock: Lock,
    /// The transaction has reached beyond its lock, and so must not commit.
    has_overreached: Cell<bool>,
    pub(crate) budget: Budget<'a>,
    /// What is private to a user gets an audit entry of its own.
    pub(crate) touched: RefCell<BTreeMap<Option<UserKey>, Touched>>,
    pub(crate) audit_subject: RefCell<Option<String>>,
    /// The memories whose indexing this transaction has left to a job.
    pub(crate) unindexed: RefCell<Vec<MemoryKey>>,
    changed_projects: RefCell<BTreeSet<ProjectKey>>,
    /// Changes to the index's counts are summed here, so that a batch writes each count once.
    term_counts: RefCell<BTreeMap<(i64, ProjectKey), i64>>,
    project_sizes: RefCell<BTreeMap<ProjectKey, SizeChange>>,
}

/// What a transaction's audit entry will name.
#[derive(Default)]
pub(crate) struct Touched {
    pub(crate) project: Option<ProjectKey>,

    pub(crate) memories: Vec<MemoryId>,
    pub(crate) count: u64,
}

#[derive(Default)]
struct SizeChange {
    chunks: i64,
    length: i64,
}

impl<'a> Deref for Writer<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}

impl<'a> Writer<'a> {
    pub(super) fn new(reader: Reader<'a>, lock: Lock, budget: Budget<'a>) -> Self {
        Self {
            reader,
            lock,
            has_overreached: Cell::new(false),
            budget,
            touched: RefCell::default(),
            audit_subject: RefCell::default(),
            unindexed: RefCell::default(),
            changed_projects: RefCell::default(),
            term_counts: RefCell::default(),
            project_sizes: RefCell::default(),
        }
    }

    /// Call this before a change rests on what the project holds. In a merge, that is spread over two.
    pub fn require_lock(&self, project: ProjectKey) -> Result<()> {
        let is_held =
            |projects: Vec<_>| projects.into_iter().all(|own| self.lock.allows_changing(own));
        if self.lock == Lock::Store || is_held(self.with_merge_partner(project)?) {
            return Ok(());
        }
        self.require_store_lock()
    }

    /// Call this before a change that the writes of other projects could depend on.
    pub(crate) fn require_store_lock(&self) -> Result<()> {
        if self.lock == Lock::Store {
            return Ok(());
        }
        self.has_overreached.set(true);
        Err(StoreError::NeedsStoreLock)
    }

    pub(super) fn needs_store_lock(&self) -> bool {
        self.has_overreached.get() || self.lock.is_for_bookkeeping() && self.sql.was_blocked()
    }

    /// Charges one more item of work to this transaction, or returns false if it is time to commit.
    pub fn try_reserve(&self) -> bool {
        self.budget.try_reserve()
    }

    /// Repeats a statement that changes a few rows and returns them, while the budget lasts. Returns
    /// whether it ran out of rows.
    pub(crate) fn repeat_within_budget(&self, statement: &str) -> Result<bool> {
        loop {
            let changed = self.sql.row_count(statement, &[])?;
            self.budget.spend(changed * REMOVAL_COST);
            if changed == 0 || !self.try_reserve() {
                return Ok(changed == 0);
            }
        }
    }

    /// Deletes the rows that meet the condition, `batch` at a time. Returns whether none is left.
    pub(crate) fn delete_in_steps(&self, table: &str, condition: &str, batch: u32) -> Result<bool> {
        let some = format!("SELECT id FROM {table} WHERE {condition} LIMIT {batch}");
        self.repeat_within_budget(&format!("DELETE FROM {table} WHERE id IN ({some}) RETURNING 1"))
    }

    /// Names the memory in this transaction's audit entry, and marks its project as changed.
    pub fn touch(&self, record: &Record) {
        self.touch_project(record.project);
        let mut all = self.touched.borrow_mut();
        let touched = all.entry(record.project.user()).or_default();
        if touched.memories.last() != Some(&record.memory.id) {
            touched.count += 1;
            if touched.memories.len() < MAX_AUDITED_IDS {
                touched.memories.push(record.memory.id.clone());
            }
        }
    }

    pub fn touch_project(&self, project: ProjectKey) {
        if !self.lock.allows_changing(project) {
            self.has_overreached.set(true);
        }
        self.changed_projects.borrow_mut().insert(project);
        let (mut all, user) = (self.touched.borrow_mut(), project.user());
        let known = &mut all.entry(user).or_default().project;
        let several = user.map_or(SEVERAL_PROJECTS, |_| SEVERAL_PRIVATE_PARTS.with_user(user));
        let is_only_one = known.is_none_or(|known| known == project);
        *known = Some(if is_only_one { project } else { several });
    }

    pub(crate) fn count_terms(&self, project: ProjectKey, term_keys: &[i64], change: i64) {
        let mut counts = self.term_counts.borrow_mut();
        for key in term_keys {
            *counts.entry((*key, project)).or_default() += change;
        }
    }

    pub(crate) fn count_chunk(&self, project: ProjectKey, length: u16, change: i64) {
        let mut sizes = self.project_sizes.borrow_mut();
        let size = sizes.entry(project).or_default();
        size.chunks += change;
        size.length += change * i64::from(length);
    }

    /// Stores the counts and the changed projects that this transaction has gathered.
    pub(crate) fn flush(&self) -> Result<()> {
        if self.has_overreached.get() {
            return Err(StoreError::NeedsStoreLock);
        }
        self.flush_totals()?;
        let changes = self.term_counts.take().into_iter().filter(|(_, change)| *change != 0);
        for batch in changes.collect_vec().chunks(COUNTS_BATCH) {
            self.flush_term_counts(batch)?;
        }
        for (project, SizeChange { chunks, length }) in self.project_sizes.take() {
            let sql =
                "UPDATE projects SET chunks = chunks + ?2, length = length + ?3 WHERE id = ?1";
            self.sql.execute(sql, params![project, chunks, length])?;
        }
        let sql = "INSERT INTO changed_projects (project_id, due_at, changes) VALUES (?1, 0, 0)
            ON CONFLICT (project_id) DO UPDATE SET due_at = 0, changes = changed_projects.changes + 1";
        let changed = self.changed_projects.take();
        changed.into_iter().try_for_each(|project| self.sql.execute(sql, params![project]))
    }

    fn flush_term_counts(&self, changes: &[((i64, ProjectKey), i64)]) -> Result<()> {
        let (mut rows, mut decreased) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for &((term_key, ProjectKey(project)), change) in changes {
            rows.push(format!("({term_key},{project},{change})"));
            if change < 0 {
                decreased.entry(project).or_default().push(term_key);
            }
        }
        let sql = format!(
            "INSERT INTO term_counts (term_key, project_id, chunks) VALUES {}
             ON CONFLICT (term_key, project_id) DO UPDATE SET chunks = term_counts.chunks + excluded.chunks",
            rows.join(",")
        );
        self.sql.execute(&sql, &[])?;
        decreased.into_iter().try_for_each(|(project, term_keys)| {
            let among = is_among("term_key", term_keys);
            let sql = format!(
                "DELETE FROM term_counts WHERE chunks = 0 AND project_id = {project} AND {among}"
            );
            self.sql.execute(&sql, &[])
        })
    }
}
