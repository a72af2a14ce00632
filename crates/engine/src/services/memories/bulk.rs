//! Lists, tags and deletes all the memories that pass some filters.

use itertools::Itertools;
use lorekeep_store::{Reader, Record, SelectedMemory, Work, Writer};
use lorekeep_types::requests::{BulkDelete, BulkTag, Cursor, List, Order, Selection, State};
use lorekeep_types::{Bulk, Memories, Permission, Result};

use super::remove::check_state;
use super::service::MemoryService;
use crate::base::Principal;
use crate::domain::selection::selected;
use crate::domain::tasks::NewTask;

impl MemoryService<'_> {
    pub fn list(&self, who: &Principal, request: List) -> Result<Memories> {
        who.require(Permission::Read)?;
        let List { mut selection, order, paging } = request;
        if order == Order::Deleted {
            selection.state = Some(State::Trash);
        }
        self.db.read(|reader| {
            let candidates = selected(reader, who, &selection, self.db.now())?;
            let keys =
                candidates.page(state_of(&selection), order, paging.after, paging.fetched())?;
            let mut records = reader.memories(keys)?;
            let next_cursor = paging.cut(&mut records, |last| Cursor {
                order: match order {
                    Order::At => last.memory.at,
                    Order::Updated => last.memory.updated_at,
                    Order::Deleted => last.memory.deleted_at.unwrap_or(last.memory.updated_at),
                }
                .as_microsecond(),
                row: last.key.0,
            });
            let memories = records.into_iter().map(|record| self.shown(reader, who, record.memory));
            Ok(Memories { memories: memories.try_collect()?, next_cursor })
        })
    }

    /// Counts what all the pages of a list hold.
    pub fn count(&self, who: &Principal, selection: &Selection) -> Result<u64> {
        who.require(Permission::Read)?;
        self.db.read(|reader| {
            Ok(selected(reader, who, selection, self.db.now())?.count_in(state_of(selection))?)
        })
    }

    /// Each memory that changes gets a new version. Those in the trash stay as they are.
    pub fn tag_all(&self, who: &Principal, request: BulkTag) -> Result<Bulk> {
        who.require_read_and(Permission::Write)?;
        let (BulkTag { selection, change, dry_run }, _) = self.masker.mask(request);
        let work = (!dry_run).then(|| ("tag_all", Work::Tag(change.clone())));
        self.change_all(who, &selection, work, |reader, all| {
            let live = all.iter().filter(|memory| !memory.is_in_trash);
            let (keys, mut changing) = (live.map(|memory| memory.key).collect_vec(), Vec::new());
            reader.each_memory(&keys, |record| -> Result<_> {
                let tags = &record.memory.text.tags;
                if change.applied_to(tags)? != *tags {
                    changing.push(SelectedMemory::from(&record));
                }
                Ok(())
            })?;
            Ok(changing)
        })
    }

    pub fn delete_all(&self, who: &Principal, request: BulkDelete) -> Result<Bulk> {
        let (BulkDelete { selection, reason, purge, in_trash, dry_run }, _) =
            self.masker.mask(request);
        who.require_read_and(if purge { Permission::Admin } else { Permission::Delete })?;
        let work =
            if purge { ("purge_all", Work::Purge) } else { ("delete_all", Work::Trash { reason }) };
        let work = (!dry_run).then_some(work);
        let bulk = self.change_all(who, &selection, work, |reader, mut all| {
            let unexpected = all.iter().find(|memory| in_trash == Some(!memory.is_in_trash));
            for Record { memory, .. } in reader.memories(unexpected.map(|memory| memory.key))? {
                check_state(&memory.id, memory.deleted_at.is_some(), in_trash)?;
            }
            all.retain(|memory| purge || !memory.is_in_trash);
            Ok(all)
        })?;
        if purge && !dry_run {
            self.db.scrub();
        }
        Ok(bulk)
    }

    /// `choose` picks, from the selection, the memories that are to change. Without `work`, this is
    /// a dry run.
    fn change_all(
        &self,
        who: &Principal,
        selection: &Selection,
        work: Option<(&str, Work)>,
        choose: impl FnOnce(&Reader<'_>, Vec<SelectedMemory>) -> Result<Vec<SelectedMemory>>,
    ) -> Result<Bulk> {
        let finish = |(matched, started)| {
            Ok(Bulk { matched, changed: self.tasks.finish(started)?.changed, dry_run: false })
        };
        if let Some(first_try) = self.db.replay(who)? {
            return finish(first_try);
        }
        let (matched, chosen) = self.db.read(|reader| -> Result<_> {
            let mut all =
                selected(reader, who, selection, self.db.now())?.selected(state_of(selection))?;
            all.retain(|memory| who.labels.for_user.is_none() || memory.project.user().is_some());
            Ok((all.len() as u64, choose(reader, all)?))
        })?;
        let size = chosen.len() as u64;
        let Some((action, work)) = work else {
            return Ok(Bulk { matched, changed: size, dry_run: true });
        };
        let task = NewTask::on(work, &chosen, self.tasks.list_memories(&chosen)?);
        let begin = |writer: &Writer<'_>| Ok((matched, self.tasks.begin(writer, who, task)?));
        finish(self.db.commit(who, action, begin)?)
    }
}

/// Memories that are named by id are meant whatever state they are in.
fn state_of(selection: &Selection) -> State {
    selection.state.unwrap_or(if selection.ids.is_some() { State::All } else { State::Live })
}
