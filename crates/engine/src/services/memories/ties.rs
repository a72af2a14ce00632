//! Hands out the ties of memories, for a client to check against its working tree.

use std::collections::HashSet;

use lorekeep_search::text::file_names;
use lorekeep_store::{Filter, Label, Record};
use lorekeep_types::details::Progress;
use lorekeep_types::requests::{Cursor, ListTies, Order, State};
use lorekeep_types::{Choice, Kind, MemoryId, Permission, Result, Text, TiedNote, TiedNotes};

use super::service::MemoryService;
use crate::base::Principal;
use crate::domain::projects::{Target, callers_project};

/// This much of a text is enough to tell the memory by.
const OPENING_BYTES: usize = 200;

impl MemoryService<'_> {
    /// Memories that are superseded or closed need no checking, and are left out. So a page may be
    /// short, or empty, and still not be the last.
    pub fn ties(
        &self,
        who: &Principal,
        ListTies { project, paging }: ListTies,
    ) -> Result<TiedNotes> {
        who.require(Permission::Read)?;
        self.db.read(|reader| {
            let (target, now) = (Target::existing(reader, who, project.as_deref())?, self.db.now());
            let is_a_note = |kind: &Kind| !matches!(kind, Kind::Message | Kind::Checkpoint);
            let filter = Filter {
                projects: target.exactly(who),
                kinds: Kind::ALL.iter().copied().filter(is_a_note).collect(),
                without: vec![Label::detail("status", Progress::Closed.name())],
                now: Some(now),
                ..Filter::default()
            };
            let keys = reader.candidates(&filter)?.page(
                State::Live,
                Order::At,
                paging.after,
                paging.fetched(),
            )?;
            let superseded = reader.supersessions(Some(&keys), &target.readable(who), now)?;
            let superseded: HashSet<_> = superseded.into_iter().map(|(old, _)| old).collect();
            let mut records = reader.memories(keys)?;
            let place =
                |last: &Record| Cursor { order: last.memory.at.as_microsecond(), row: last.key.0 };
            let next_cursor = paging.cut(&mut records, place);
            records.retain(|record| !superseded.contains(&record.key));
            let notes = records.into_iter().filter_map(|record| tied_note(who, record)).collect();
            Ok(TiedNotes { notes, next_cursor })
        })
    }

    /// Returns, in order, the tie of each memory that is at that version and belongs to the caller's folder.
    pub fn ties_of(
        &self,
        who: &Principal,
        wanted: &[(MemoryId, u32)],
    ) -> Result<Vec<Option<TiedNote>>> {
        if !who.may(Permission::Read) {
            return Ok(Vec::new());
        }
        self.db.read(|reader| {
            let own = callers_project(reader, &who.labels)?;
            let tie = |(id, version): &(MemoryId, u32)| {
                let is_meant = |record: &Record| {
                    Some(record.project.shared()) == own
                        && who.sees(record.project)
                        && record.memory.version == *version
                };
                Ok(reader.memory(id)?.filter(is_meant).and_then(|record| tied_note(who, record)))
            };
            wanted.iter().map(tie).collect()
        })
    }
}

/// Returns `None` for a memory of which there is nothing to check.
fn tied_note(who: &Principal, Record { mut memory, asserted_at, .. }: Record) -> Option<TiedNote> {
    // A memory that follows its file is not outdated by an edit of that file.
    let followed = memory.text.metadata.get(Text::LINKED_FILE);
    memory.text.path.take_if(|path| followed.is_some_and(|file| file == path));
    let mut text = memory.text.naming_code();
    let listed = memory.tie.as_ref().and_then(|tie| tie.files.as_ref());
    let names_code = match listed {
        _ if matches!(memory.kind, Kind::Message | Kind::Checkpoint) => false,
        Some(files) => memory.text.path.is_some() || !files.is_empty(),
        None => memory.text.path.is_some() || file_names(&text).next().is_some(),
    };
    if listed.is_some() {
        text.truncate(text.floor_char_boundary(OPENING_BYTES));
    }
    let device = memory.updated_by.unwrap_or(memory.created_by).device;
    let is_from_a_branch = memory.tie.as_ref().is_some_and(|tie| tie.work.is_some());
    (memory.project.is_some() && (names_code || is_from_a_branch)).then(|| TiedNote {
        id: memory.id,
        path: memory.text.path,
        text,
        at: asserted_at,
        is_from_here: device.is_none() || device == who.labels.device,
        tie: memory.tie.map(|tie| *tie),
    })
}
