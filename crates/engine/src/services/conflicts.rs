//! Lists and resolves conflicts, which are memories that repeat or contradict each other.

use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{ProjectSet, Reader, Record, StoredConflict};
use lorekeep_types::requests::{
    ConflictState, Cursor, ListConflicts, Paging, ReopenConflict, ResolveConflict,
};
use lorekeep_types::{Conflict, Conflicts, Error, Permission, Relation, Result, Similar};

use crate::base::{Database, Principal};
use crate::domain::edit::Editor;
use crate::domain::hits;
use crate::domain::similar::present_similar;
use crate::domain::view::View;

pub struct ConflictService<'a> {
    pub(crate) db: &'a Database,
    pub(crate) editor: &'a Editor,
}

impl ConflictService<'_> {
    pub fn list(&self, who: &Principal, request: ListConflicts) -> Result<Conflicts> {
        let ListConflicts { project, state, paging } = request;
        View::read(self.db, who, project.as_deref(), |view| conflict_page(view, who, state, paging))
    }

    /// The side that is kept supersedes the other. Nothing is deleted, and it can be resolved again.
    pub fn resolve(&self, who: &Principal, request: ResolveConflict) -> Result<Conflict> {
        who.require_read_and(Permission::Write)?;
        self.db.commit(who, "resolve_conflict", |writer| {
            let projects = &who.visible();
            let conflict = find(writer, request.conflict, projects)?;
            let edit = self.editor.begin(writer, who)?;
            edit.settle(&sides(writer, &conflict)?, request.keep)?;
            let resolved = StoredConflict { kept: Some(request.keep), ..conflict };
            let view = View::new(writer, projects, edit.now).shown_to(who);
            Ok(Conflict { notes: edit.take_notes(), ..present(view, &resolved)? })
        })
    }

    /// Undoes a ruling. A conflict that has none stays as it is.
    pub fn reopen(&self, who: &Principal, request: ReopenConflict) -> Result<Conflict> {
        who.require_read_and(Permission::Write)?;
        self.db.commit(who, "reopen_conflict", |writer| {
            let projects = &who.visible();
            let conflict = find(writer, request.conflict, projects)?;
            let edit = self.editor.begin(writer, who)?;
            if conflict.kept.is_some() {
                edit.unsettle(&sides(writer, &conflict)?)?;
                match conflict.relation {
                    // Such a pair was never in doubt, and was stored only for its ruling.
                    Relation::Related => {
                        writer.drop_conflict_between(conflict.earlier, conflict.later)?
                    }
                    _ => writer.reopen_conflict(conflict.id)?,
                }
            }
            let view = View::new(writer, projects, edit.now).shown_to(who);
            present(view, &StoredConflict { kept: None, ..conflict })
        })
    }
}

fn find(reader: &Reader<'_>, id: i64, projects: &ProjectSet) -> Result<StoredConflict> {
    reader.conflict(id, projects)?.ok_or_else(|| {
        Error::not_found(format!("No conflict has the id {id}. List them to find it."))
    })
}

pub(crate) fn conflict_page(
    view: View<'_>,
    who: &Principal,
    state: ConflictState,
    paging: Paging,
) -> Result<Conflicts> {
    let mut stored = view.reader.conflicts(state, view.projects, view.now, paging)?;
    let next_cursor = paging.cut(&mut stored, |last| Cursor { order: 0, row: last.id });
    let view = View { projects: &who.visible(), ..view };
    let conflicts = stored.iter().map(|conflict| present(view, conflict));
    Ok(Conflicts { conflicts: conflicts.collect::<Result<_>>()?, next_cursor })
}

/// Returns the other sides of the memory's latest open conflicts.
pub(crate) fn open_conflicts_of(
    View { reader, projects, now, .. }: View<'_>,
    memory: MemoryKey,
    limit: usize,
) -> Result<Vec<Similar>> {
    let conflicts = reader.open_conflicts_of(&[memory], projects, now)?;
    let other_side = |conflict: &StoredConflict| {
        let [earlier, later] = sides(reader, conflict)?;
        let other = if earlier.key == memory { later.memory } else { earlier.memory };
        Ok(present_similar(
            &other,
            &other.text.content,
            (conflict.relation, conflict.similarity),
            conflict.earlier == memory,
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

pub(crate) fn present(view: View<'_>, conflict: &StoredConflict) -> Result<Conflict> {
    let [earlier, later] = pair(hits::openings(view, &sides(view.reader, conflict)?)?)?;
    let StoredConflict { id, relation, similarity, created_at, kept, .. } = *conflict;
    Ok(Conflict { id, relation, similarity, earlier, later, created_at, kept, notes: Vec::new() })
}
