//! Lists and resolves conflicts, which are memories that repeat or contradict each other.

use jiff::Timestamp;
use lorekeep_search::MemoryKey;
use lorekeep_store::{Reader, Record, StoredConflict};
use lorekeep_types::requests::{Cursor, Keep, ListConflicts, ResolveConflict};
use lorekeep_types::{Conflict, Conflicts, Error, Permission, Result, Similar};

use crate::base::{Database, Principal};
use crate::domain::edit::Editor;
use crate::domain::hits;
use crate::domain::projects::Target;
use crate::domain::similar::present_similar;

pub struct ConflictService {
    pub(crate) db: Database,
    pub(crate) editor: Editor,
}

impl ConflictService {
    pub fn list(&self, who: &Principal, request: ListConflicts) -> Result<Conflicts> {
        who.require(Permission::Read)?;
        self.db.read(|reader| {
            let projects = Target::existing(reader, who, request.project.as_deref())?.readable(who);
            let now = self.db.now();
            let mut stored =
                reader.conflicts(request.state, projects.as_deref(), now, request.paging)?;
            let next_cursor =
                request.paging.cut(&mut stored, |last| Cursor { order: 0, row: last.id });
            let conflicts = stored.iter().map(|conflict| present(reader, who, conflict, now));
            Ok(Conflicts { conflicts: conflicts.collect::<Result<_>>()?, next_cursor })
        })
    }

    /// The side that is kept supersedes the other. Nothing is deleted, and it can be resolved again.
    pub fn resolve(&self, who: &Principal, request: ResolveConflict) -> Result<Conflict> {
        who.require_read_and(Permission::Write)?;
        self.db.commit(who, "resolve_conflict", |writer| {
            let conflict =
                writer.conflict(request.conflict, who.projects.as_deref())?.ok_or_else(|| {
                    Error::not_found(format!(
                        "No conflict has the id {}. List them to find it.",
                        request.conflict
                    ))
                })?;
            let edit = self.editor.begin(writer, who)?;
            let [earlier, later] = sides(writer, &conflict)?;
            if let Some(gone) =
                [&earlier, &later].iter().find(|side| side.memory.deleted_at.is_some())
            {
                let id = &gone.memory.id;
                return Err(Error::conflict(format!(
                    "{id} is in the trash, so there is nothing to settle."
                )));
            }
            let mut changes = [(&earlier, &later, Keep::Earlier), (&later, &earlier, Keep::Later)];
            // The winner changes last, or the two would supersede each other for a moment.
            changes.sort_by_key(|(.., side)| *side == request.keep);
            for (own, other, side) in changes {
                let (mut next, other) = (own.clone(), &other.memory.id);
                if side != request.keep {
                    next.memory.supersedes.retain(|id| id != other);
                } else if !next.memory.supersedes.contains(other) {
                    next.memory.supersedes.push(other.clone());
                }
                edit.add_version(own, next, None)?;
            }
            writer.resolve_conflict(conflict.id, request.keep)?;
            let resolved = StoredConflict { kept: Some(request.keep), ..conflict };
            Ok(Conflict { notes: edit.take_notes(), ..present(writer, who, &resolved, edit.now)? })
        })
    }
}

/// Returns the other sides of the memory's latest open conflicts.
pub(crate) fn open_conflicts_of(
    reader: &Reader<'_>,
    who: &Principal,
    memory: MemoryKey,
    now: Timestamp,
    limit: usize,
) -> Result<Vec<Similar>> {
    let conflicts = reader.open_conflicts_of(&[memory], who.projects.as_deref(), now)?;
    let other_side = |conflict: &StoredConflict| {
        let [earlier, later] = sides(reader, conflict)?;
        let other = if earlier.key == memory { later } else { earlier };
        Ok(present_similar(
            &other.memory,
            &other.memory.text.content,
            conflict.relation,
            conflict.similarity,
        ))
    };
    conflicts.iter().rev().take(limit).map(other_side).collect()
}

fn sides(reader: &Reader<'_>, conflict: &StoredConflict) -> Result<[Record; 2]> {
    pair(reader.memories([conflict.earlier, conflict.later])?)
}

fn pair<T>(sides: Vec<T>) -> Result<[T; 2]> {
    sides.try_into().map_err(|_| Error::internal("A conflict has lost one of its sides."))
}

fn present(
    reader: &Reader<'_>,
    who: &Principal,
    conflict: &StoredConflict,
    now: Timestamp,
) -> Result<Conflict> {
    let [earlier, later] =
        pair(hits::openings(reader, &sides(reader, conflict)?, who.projects.as_deref(), now)?)?;
    let StoredConflict { id, relation, similarity, created_at, kept, .. } = *conflict;
    Ok(Conflict { id, relation, similarity, earlier, later, created_at, kept, notes: Vec::new() })
}
