//! Saves one memory: finds where it belongs, and inserts it unless it repeats another.

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_store::{MAX_INLINE_BYTES, PreparedText, Project, ProjectKey, Reader, Record};
use lorekeep_types::requests::{Fields, Remember};
use lorekeep_types::{
    Error, GLOBAL, Memory, MemoryId, Object, Result, SaveStatus, Saved, Scope, details, path,
};

use super::editor::{Edit, Vectors};
use crate::base::{Database, Principal, random_bits};
use crate::domain::projects::{Location, Target, key_of, refused_name_note};
use crate::models::embedding::Embeddings;

/// A save whose slow parts were done before taking the write lock.
pub(crate) struct Prepared {
    request: Remember,
    text: PreparedText,
    vectors: Option<Vectors>,
}

impl Prepared {
    pub(crate) fn new(
        db: &Database,
        who: &Principal,
        request: Remember,
        embeddings: &Embeddings,
    ) -> Self {
        let request = dated(db, who, request);
        let text = db.store.prepare(draft(db, who, &request));
        Self { vectors: embeddings.embed_new_memory(&text), request, text }
    }

    /// Leaves the embedding to a job. `bytes` counts the text of the batch so far.
    pub(crate) fn in_batch(
        db: &Database,
        who: &Principal,
        request: Remember,
        bytes: &mut usize,
    ) -> Self {
        let request = dated(db, who, request);
        *bytes += request.content.len();
        let draft = draft(db, who, &request);
        let text = if *bytes <= MAX_INLINE_BYTES {
            db.store.prepare(draft)
        } else {
            db.store.prepare_without_chunks(draft)
        };
        Self { request, text, vectors: None }
    }
}

/// Returns the one project that all these saves go to, if there is one.
pub(crate) fn common_project(
    reader: &Reader<'_>,
    who: &Principal,
    saves: &[Prepared],
) -> Result<Option<ProjectKey>> {
    let places = saves.iter().map(|save| &save.request.fields);
    let mut projects = Vec::new();
    // A path decides the project only if nothing else does, which is rare enough to cost a second try.
    for fields in
        places.unique_by(|fields| (&fields.project, fields.scope == Some(Scope::Global))).take(2)
    {
        let (project, path) = (fields.project.as_deref(), fields.path.as_deref());
        projects.push(locate(reader, who, project, fields.scope, path)?.0.registered_key());
    }
    Ok(projects.into_iter().all_equal_value().ok().flatten())
}

/// A save that was delivered late must not pass for newer than those that were made meanwhile.
fn dated(db: &Database, who: &Principal, mut request: Remember) -> Remember {
    let saved_at = who
        .labels
        .saved_at
        .and_then(|time| Timestamp::from_microsecond(time.as_microsecond()).ok());
    request.fields.at = request.fields.at.or(saved_at.filter(|time| *time < db.now()));
    request
}

/// Returns the memory as it will most likely be saved. A fault in the request is left to the transaction.
fn draft(db: &Database, who: &Principal, request: &Remember) -> Memory {
    let mut draft = request.to_memory(MemoryId::from_random(0), db.now());
    let Fields { project, scope, path, .. } = &request.fields;
    if path.is_some() {
        let (project, path) = (project.as_deref(), path.as_deref());
        let located = db.read(|reader| locate(reader, who, project, *scope, path));
        draft.text.path = located.ok().and_then(|(_, path)| path);
    }
    draft
}

/// Finds the project of a save, and its path as it is stored there.
fn locate(
    reader: &Reader<'_>,
    who: &Principal,
    project: Option<&str>,
    scope: Option<Scope>,
    given_path: Option<&str>,
) -> Result<(Target, Option<String>)> {
    let named = if scope == Some(Scope::Global) { Some(GLOBAL) } else { project };
    let mut target = Target::to_write(reader, who, named, given_path)?;
    if scope == Some(Scope::Project) && target.name().is_none() {
        let folder = given_path.filter(|folder| path::is_absolute(&path::normal(folder)));
        let message = "scope is \"project\", but there is no current project. Pass project.";
        let folder = folder.ok_or_else(|| Error::invalid(message))?;
        target = Target::to_write(reader, who, Some(folder), None)?;
    }
    let path = match given_path {
        Some(given) => Location::of(reader, who, &target)?.stored(given),
        None => None,
    };
    if scope == Some(Scope::File) && path.is_none() {
        return Err(Error::invalid(
            "scope is \"file\", but path is the project's top folder. Name a file, or drop scope.",
        ));
    }
    Ok((target, path))
}

pub(crate) struct Destination {
    /// `None` means the global scope.
    pub(crate) project: Option<Project>,
    pub(crate) scope: Scope,
    pub(crate) path: Option<String>,
}

impl Edit<'_> {
    pub(crate) fn save(&self, prepared: &Prepared) -> Result<Saved> {
        let Fields { project, scope, path, .. } = &prepared.request.fields;
        let destination = self.destination(project.as_deref(), *scope, path.as_deref())?;
        let (status, record) = self.save_at(destination, prepared)?;
        self.note_missing_path(&record.memory, record.project)?;
        let Memory { id, project, audience, at, text, .. } = record.memory;
        let supersedes = prepared.request.fields.supersedes.clone().unwrap_or_default();
        let notes = self.take_notes();
        Ok(Saved {
            id,
            status,
            project,
            audience,
            path: text.path,
            at,
            supersedes,
            similar: Vec::new(),
            notes,
        })
    }

    /// Registers the project if it is new.
    pub(crate) fn destination(
        &self,
        project: Option<&str>,
        scope: Option<Scope>,
        given_path: Option<&str>,
    ) -> Result<Destination> {
        let (writer, who) = (self.writer, self.who);
        let (target, path) = locate(writer, who, project, scope, given_path)?;
        let notes = [target.creation_note(writer, who)?, refused_name_note(writer, &who.labels)?];
        notes.into_iter().flatten().for_each(|note| self.note(note));
        let project = target.register(writer, self.now)?;
        let scope = fitting_scope(scope, project.is_some(), path.is_some());
        Ok(Destination { project, scope, path })
    }

    pub(crate) fn save_at(
        &self,
        Destination { project, scope, path }: Destination,
        prepared: &Prepared,
    ) -> Result<(SaveStatus, Record)> {
        let request = &prepared.request;
        self.writer.require_lock(key_of(project.as_ref()))?;
        let key = self.part_for_save(key_of(project.as_ref()), &request.fields)?;
        let mut memory = Memory {
            scope,
            audience: key.audience(),
            project: project.map(|project| project.name),
            created_by: self.by(key),
            ..request.to_memory(unused_id(self.writer)?, self.now)
        };
        memory.text.path = path;
        memory.text.details = details::merged(memory.kind, &Object::new(), &memory.text.details)?;
        if memory.has_expired(self.now) {
            self.note("It has expired already, so recall will not show it.".to_owned());
        }
        self.record_clone(key)?;
        if let Some(joined) = self.join_repeat(request, &memory, key)? {
            return Ok((SaveStatus::Exists, self.tie_again(&joined.memory.clone(), joined)?));
        }
        memory.tie = self.tie_for(memory.kind, key)?;
        let record = self.insert(memory, key, &prepared.text, prepared.vectors.as_ref())?;
        Ok((SaveStatus::Created, record))
    }
}

/// Returns the scope that was asked for if it suits the project and the path, or else one that does.
pub(crate) fn fitting_scope(asked: Option<Scope>, has_project: bool, has_path: bool) -> Scope {
    match (has_project, has_path) {
        (true, true) if asked == Some(Scope::Project) => Scope::Project,
        (_, true) => Scope::File,
        (true, false) => Scope::Project,
        (false, false) => Scope::Global,
    }
}

pub(super) fn unused_id(reader: &Reader<'_>) -> Result<MemoryId> {
    loop {
        let id = MemoryId::from_random(random_bits()?);
        if reader.memory(&id)?.is_none() {
            return Ok(id);
        }
    }
}
