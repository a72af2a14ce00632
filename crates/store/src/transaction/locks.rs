//! Chooses the narrowest lock for a write, or for each part of a series of them.

use itertools::Itertools;
use lorekeep_search::keys::MemoryKey;

use super::reader::Reader;
use super::store::Store;
use super::writer::Writer;
use crate::error::{Result, StoreError};
use crate::model::{Lock, ProjectKey};
use crate::sql::is_among;

const BATCH_SIZE: usize = 200;

impl Store {
    /// Returns the lock for a write to the project that `locate` finds. If it finds none, as for a project
    /// that is yet to be made, that is the store's. A wrong answer costs only a second try.
    pub fn lock_for<E: From<StoreError>>(
        &self,
        locate: impl FnOnce(&Reader<'_>) -> Result<Option<ProjectKey>, E>,
    ) -> Result<Lock, E> {
        if !self.is_shared() {
            return Ok(Lock::Rows);
        }
        let project = self.read(locate)?.filter(|project| !project.is_global());
        Ok(project.map_or(Lock::Store, |project| Lock::Project(project.shared())))
    }

    /// Works like [`Self::write_each`], with a narrower lock. An item may be tried twice.
    pub fn write_each_with<T, E: From<StoreError>>(
        &self,
        lock: Lock,
        items: &[T],
        mut work: impl FnMut(&Writer<'_>, &T) -> Result<(), E>,
    ) -> Result<(), E> {
        self.write_all(lock, items, |writer, rest| {
            within_budget(writer, rest, |item| work(writer, item))
        })
    }

    /// Does `work` for each item with the lock of its memory's project. It must not change what a
    /// global memory says. An item may be tried twice.
    pub fn write_each_by_memory<T, E: From<StoreError>>(
        &self,
        items: &[T],
        memory: impl Fn(&T) -> MemoryKey,
        mut work: impl FnMut(&Writer<'_>, &T) -> Result<(), E>,
    ) -> Result<(), E> {
        if !self.is_shared() {
            return self.write_each_with(Lock::Rows, items, work);
        }
        for batch in items.chunks(BATCH_SIZE) {
            let homes = self.read(|reader| reader.projects_of(batch.iter().map(&memory)))?;
            let home =
                |item: &&T| homes.iter().find(|(key, _)| *key == memory(item)).map(|own| own.1);
            for (project, group) in batch.iter().into_group_map_by(home) {
                self.write_all(
                    project.map_or(Lock::Rows, Lock::Project),
                    &group,
                    |writer, rest| {
                        let now = writer.projects_of(rest.iter().map(|item| memory(item)))?;
                        if now.iter().any(|(_, own)| Some(*own) != project) {
                            writer.require_store_lock()?;
                        }
                        within_budget(writer, rest, |item| work(writer, item))
                    },
                )?;
            }
        }
        Ok(())
    }

    /// `step` is given the items that are left, and returns how many of them it has done.
    fn write_all<T, E: From<StoreError>>(
        &self,
        lock: Lock,
        mut rest: &[T],
        mut step: impl FnMut(&Writer<'_>, &[T]) -> Result<usize, E>,
    ) -> Result<(), E> {
        while !rest.is_empty() {
            rest = &rest[self.write_with(lock, |writer| step(writer, rest))?..];
        }
        Ok(())
    }
}

/// Returns how many of the items were done.
fn within_budget<T, E>(
    writer: &Writer<'_>,
    items: &[T],
    mut work: impl FnMut(&T) -> Result<(), E>,
) -> Result<usize, E> {
    let mut affordable = items.iter().take_while(|_| writer.try_reserve());
    affordable.try_fold(0, |done, item| work(item).map(|()| done + 1))
}

impl Reader<'_> {
    /// A private part gives its project. A memory that has been erased is left out.
    fn projects_of(
        &self,
        memories: impl Iterator<Item = MemoryKey>,
    ) -> Result<Vec<(MemoryKey, ProjectKey)>> {
        let sql = format!("SELECT id, project_id FROM memories WHERE {}", is_among("id", memories));
        self.sql.all(&sql, &[], |row| {
            Ok((row.get("id")?, row.get::<ProjectKey>("project_id")?.shared()))
        })
    }
}
