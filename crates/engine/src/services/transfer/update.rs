//! Makes a new version of the memory that a file gave before, when that file has changed.
//!
//! A record's id is made of what it says, so it changes with every edit. Its place in the file becomes an
//! alias, by which the next wording finds the memory.

use lorekeep_store::{ProjectKey, Record};
use lorekeep_types::export::{ExportedMemory, Origin};
use lorekeep_types::{Memory, MemoryId, Result, Text, former};
use serde_json::json;

use crate::domain::edit::Edit;

pub(super) enum Match {
    /// The store has nothing of it.
    New,
    /// Its id leads to a memory that has moved on with another file, so it needs this one.
    NewWithId(MemoryId),
    Unchanged(Box<Record>),
    Changed(Box<Record>),
}

/// Returns the alias for the record's place. The same file gives each project memories of its own.
pub(super) fn place_id(exported: &ExportedMemory, project: ProjectKey) -> Option<MemoryId> {
    let Some(Origin::Place(place)) = exported.hints.origin else { return None };
    Some(former::memory_id(&json!(["place", project, place]).to_string()))
}

pub(super) fn find(edit: &Edit<'_>, file: &Memory, place: Option<&MemoryId>) -> Result<Match> {
    let by_id = edit.writer.memory(&file.id)?;
    let by_place = place.map(|place| edit.writer.memory(place)).transpose()?.flatten();
    let is_at_its_place = by_place.is_some();
    let own_key = by_id.as_ref().map(|known| known.key);
    let Some(known) = by_place.or(by_id).map(Box::new) else { return Ok(Match::New) };
    let is_unchanged = match (place, known.memory.text.metadata.get(Text::IMPORTED_AS)) {
        _ if !edit.who.sees(known.project) => true,
        (None, _) => has_held(edit, &known, file)?,
        (_, Some(last)) => last == file.id.as_str(),
        (_, None) => own_key == Some(known.key) || has_held(edit, &known, file)?,
    };
    Ok(match place {
        _ if is_unchanged => Match::Unchanged(known),
        Some(place) if !is_at_its_place => Match::NewWithId(place.clone()),
        _ => Match::Changed(known),
    })
}

/// An export that is older than the store must not undo what was changed since.
fn has_held(edit: &Edit<'_>, known: &Record, file: &Memory) -> Result<bool> {
    let says_all = |memory: &Memory| updated(memory, file).differences(memory).is_empty();
    for version in 1..known.memory.version {
        if edit.writer.past_version(known.key, version)?.is_some_and(|past| says_all(&past.memory))
        {
            return Ok(true);
        }
    }
    Ok(says_all(&known.memory))
}

pub(super) fn update(edit: &Edit<'_>, known: &Record, exported: &ExportedMemory) -> Result<()> {
    let file = &exported.memory;
    let mut memory = updated(&known.memory, file);
    for old in &file.supersedes {
        let old = edit
            .writer
            .memory(old)?
            .filter(|old| old.memory.deleted_at.is_none() && old.key != known.key);
        let id = old.map(|old| old.memory.id).filter(|id| !memory.supersedes.contains(id));
        memory.supersedes.extend(id);
    }
    if exported.hints.origin != Some(Origin::OwnId) {
        memory.text.metadata.insert(Text::IMPORTED_AS.to_owned(), file.id.as_str().into());
        (memory.at, memory.scope, memory.text.path) = (file.at, file.scope, file.text.path.clone());
        // A note that someone edits, and gives no expiry, is meant to be found.
        if memory.has_expired(edit.now) {
            memory.expires = file.expires;
        }
        edit.writer.add_alias(&file.id, known.key)?;
    }
    edit.add_version(known, Record { memory, ..known.clone() }).map(drop)
}

/// What the file leaves out stays, since people and agents add tags, cues and pins to a memory.
fn updated(known: &Memory, file: &Memory) -> Memory {
    let (mut next, given) = (known.clone(), &file.text);
    let text = &mut next.text;
    if !text.content.split_whitespace().eq(given.content.split_whitespace()) {
        text.content.clone_from(&given.content);
    }
    text.title = given.title.clone().or(text.title.take());
    for (own, given) in [
        (&mut text.tags, &given.tags),
        (&mut text.keywords, &given.keywords),
        (&mut text.cues, &given.cues),
        (&mut text.about, &given.about),
    ] {
        if !given.is_empty() {
            own.clone_from(given);
        }
    }
    text.metadata.extend(given.metadata.clone());
    if file.kind != known.kind || !given.details.is_empty() {
        text.details.clone_from(&given.details);
    }
    if file.importance != Memory::DEFAULT_IMPORTANCE {
        next.importance = file.importance;
    }
    Memory {
        kind: file.kind,
        pinned: known.pinned || file.pinned,
        expires: file.expires.or(known.expires),
        ..next
    }
}
