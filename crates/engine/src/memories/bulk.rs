//! Listing, tagging and deleting all the memories that pass some filters.

use jiff::Timestamp;
use lorekeep_search::MemoryKey;
use lorekeep_store::{Candidates, Label, Reader, Writer};
use lorekeep_types::requests::{BulkDelete, BulkTag, Cursor, List, Order, Selection, State};
use lorekeep_types::{Bulk, Error, Memories, Permission, Result, add_new};

use crate::projects::{Location, Target};
use crate::recall::filter_of;
use crate::{Engine, Principal};

impl Engine {
    pub fn list(
        &self,
        who: &Principal,
        List { selection, order, paging }: &List,
    ) -> Result<Memories> {
        who.require(Permission::Read)?;
        self.store.read(|reader| {
            let candidates = selected(reader, who, selection, self.clock.now())?;
            let keys =
                candidates.page(state_of(selection), *order, paging.after, paging.fetched())?;
            let mut records = reader.memories(keys)?;
            let next_cursor = paging.cut(&mut records, |last| Cursor {
                order: if *order == Order::At { last.memory.at } else { last.memory.updated_at }
                    .as_microsecond(),
                row: last.key.0,
            });
            let memories = records
                .into_iter()
                .map(|record| self.shown(reader, who, record.memory))
                .collect::<Result<_>>()?;
            Ok(Memories { memories, next_cursor })
        })
    }

    /// Each memory that changes gets a new version. Those in the trash stay as they are.
    pub fn tag_all(&self, who: &Principal, request: &BulkTag) -> Result<Bulk> {
        who.require_read_and(Permission::Write)?;
        let (request, _) = self.masked(request.clone());
        let tag = |writer: &Writer<'_>| {
            let edit = self.edit(writer, who)?;
            let (keys, mut changed) = (all_selected(writer, who, &request.selection, edit.now)?, 0);
            writer.each_memory(&keys, |record| {
                let mut next = record.clone();
                let tags = &mut next.memory.text.tags;
                if let Some(set) = &request.set {
                    tags.clone_from(set);
                }
                tags.retain(|tag| {
                    !request.remove.iter().any(|gone| gone.to_lowercase() == tag.to_lowercase())
                });
                add_new("tags", tags, &request.add)?;
                if next != record && record.memory.deleted_at.is_none() {
                    changed += 1;
                    if !request.dry_run {
                        edit.commit(&record, next, None)?;
                    }
                }
                Ok::<_, Error>(())
            })?;
            Ok(Bulk { matched: keys.len() as u64, changed, dry_run: request.dry_run })
        };
        if request.dry_run { self.store.write(tag) } else { self.write(who, "tag_all", tag) }
    }

    pub fn delete_all(&self, who: &Principal, request: &BulkDelete) -> Result<Bulk> {
        let BulkDelete { selection, reason, purge, in_trash, dry_run } =
            &self.masked(request.clone()).0;
        who.require_read_and(if *purge { Permission::Admin } else { Permission::Delete })?;
        let delete = |writer: &Writer<'_>| {
            let now = self.clock.now();
            let (keys, mut changed) = (all_selected(writer, who, selection, now)?, 0);
            writer.each_memory(&keys, |record| {
                super::check_state(
                    &record.memory.id,
                    record.memory.deleted_at.is_some(),
                    *in_trash,
                )?;
                let is_affected = *purge || record.memory.deleted_at.is_none();
                changed += u64::from(is_affected);
                match purge {
                    _ if *dry_run || !is_affected => {}
                    true => writer.purge(&record)?,
                    false => writer.trash(&record, now, reason.as_deref())?,
                }
                Ok::<_, Error>(())
            })?;
            Ok(Bulk { matched: keys.len() as u64, changed, dry_run: *dry_run })
        };
        match (dry_run, purge) {
            (true, _) => self.store.write(delete),
            (false, true) => self.erase(who, "purge_all", delete),
            (false, false) => self.write(who, "delete_all", delete),
        }
    }
}

/// Memories that are named by id are meant whatever state they are in.
fn state_of(selection: &Selection) -> State {
    selection.state.unwrap_or(if selection.ids.is_some() { State::All } else { State::Live })
}

fn all_selected(
    reader: &Reader<'_>,
    who: &Principal,
    selection: &Selection,
    now: Timestamp,
) -> Result<Vec<MemoryKey>> {
    Ok(selected(reader, who, selection, now)?.page(
        state_of(selection),
        Order::At,
        Cursor::START,
        usize::MAX,
    )?)
}

fn selected<'a>(
    reader: &'a Reader<'a>,
    who: &Principal,
    selection: &Selection,
    now: Timestamp,
) -> Result<Candidates<'a>> {
    let target = match (&selection.ids, selection.project.as_deref()) {
        (Some(_), None) => Target::Unspecified,
        (_, project) => Target::existing(reader, who, project)?,
    };
    let mut filter = filter_of(reader, &selection.filters, target.readable(who), now)?;
    filter.projects = target.exactly(who);
    if let Some(given) = &selection.path {
        let folder = Location::of(reader, who, &target)?.stored(given);
        let top = || Error::invalid("path is the project's top folder. Pass project instead.");
        filter.labels.push(vec![Label::within(&folder.ok_or_else(top)?)]);
    }
    let mut candidates = reader.candidates(&filter)?;
    if let Some(ids) = &selection.ids {
        let keys = ids.iter().map(|id| Ok(who.find(reader, id)?.key));
        candidates.keep_only(keys.collect::<Result<Vec<_>>>()?);
    }
    Ok(candidates)
}
