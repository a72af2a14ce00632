//! Saving. A reply is sent only once the text and its keyword entry are on disk.

use jiff::Timestamp;
use lorekeep_search::{Chunk, ChunkKey, chunks};
use lorekeep_store::{
    ChunkVectors, JobKind, NewMemory, Project, ProjectKey, Reader, Record, Writer,
};
use lorekeep_types::requests::{Batch, Remember};
use lorekeep_types::{
    Error, GLOBAL, Memory, MemoryId, Permission, Result, SaveStatus, Saved, Scope, Tier, quoted,
};

use crate::embedding::Space;
use crate::projects::{Target, near_name_hint};
use crate::similar::similar_to;
use crate::{Engine, Principal, random_bits};

const DEFAULT_IMPORTANCE: f64 = 0.5;

/// A save whose slow parts were done before taking the write lock.
struct Prepared {
    request: Remember,
    chunks: Vec<Chunk>,
    vectors: Option<(Space, Vec<ChunkVectors>)>,
}

impl Engine {
    pub fn remember(&self, who: &Principal, request: Remember) -> Result<Saved> {
        who.require(Permission::Write)?;
        let chunks = chunks(&request.text);
        let vectors = self.embeddings.of_new_memory(&request.text, &chunks);
        let prepared = Prepared { request, chunks, vectors };
        let (mut saved, record) =
            self.store.write(|writer| self.save(writer, who, &prepared, self.clock.now()))?;
        self.embeddings.wake();
        if saved.status == SaveStatus::Created {
            let space = prepared.vectors.as_ref().map(|(space, _)| *space);
            // The save stands even if this fails.
            saved.similar = self
                .store
                .read(|reader| similar_to(reader, who, &record, space))
                .unwrap_or_default();
        }
        Ok(saved)
    }

    /// Saves all of them, in order, or none.
    pub fn remember_all(&self, who: &Principal, batch: Batch) -> Result<Vec<Saved>> {
        who.require(Permission::Write)?;
        let prepare =
            |request: Remember| Prepared { chunks: chunks(&request.text), request, vectors: None };
        let batch: Vec<_> = batch.0.into_iter().map(prepare).collect();
        let saved = self.store.write(|writer| {
            let now = self.clock.now();
            let save = |(index, prepared)| {
                self.save(writer, who, prepared, now)
                    .map(|(saved, _)| saved)
                    .map_err(|error| error.in_batch_at(index))
            };
            batch.iter().enumerate().map(save).collect::<Result<_>>()
        })?;
        self.embeddings.wake();
        Ok(saved)
    }

    fn save(
        &self,
        writer: &Writer<'_>,
        who: &Principal,
        prepared: &Prepared,
        now: Timestamp,
    ) -> Result<(Saved, Record)> {
        let request = &prepared.request;
        let mut notes = Vec::new();
        let project = destination(writer, who, request, &mut notes)?;
        let project_key = project.as_ref().map_or(ProjectKey::GLOBAL, |project| project.key);
        let repeat_key = writer.repeat_key(request.kind, &request.text, request.at);
        let (status, (record, new_chunks)) = match writer.repeat_of(repeat_key, project_key)? {
            Some(existing) => (SaveStatus::Exists, repeat(writer, existing, request, now)?),
            None => {
                let memory = first_version(unused_id(writer)?, request, project, now);
                let new = NewMemory {
                    memory,
                    project: project_key,
                    repeat_key,
                    chunks: &prepared.chunks,
                };
                (SaveStatus::Created, writer.insert(new)?)
            }
        };
        match &prepared.vectors {
            Some((space, vectors)) if record.memory.text.author == request.text.author => {
                for (chunk, vectors) in new_chunks.iter().zip(vectors) {
                    writer.add_vectors(space.key, *chunk, vectors)?;
                }
            }
            _ if self.embeddings.is_on() && !new_chunks.is_empty() => {
                writer.enqueue(JobKind::Embed, record.key)?;
            }
            _ => {}
        }
        let Memory { id, project, at, .. } = record.memory.clone();
        Ok((Saved { id, status, project, at, similar: Vec::new(), notes }, record))
    }
}

/// `None` is the global scope.
fn destination(
    writer: &Writer<'_>,
    who: &Principal,
    request: &Remember,
    notes: &mut Vec<String>,
) -> Result<Option<Project>> {
    let named = if request.scope == Some(Scope::Global) {
        Some(GLOBAL)
    } else {
        request.project.as_deref()
    };
    let target = Target::resolve(writer, who, named)?;
    match &target {
        Target::Unspecified | Target::Global if request.scope == Some(Scope::Project) => {
            return Err(Error::invalid(
                "scope is \"project\", but there is no current project. Pass project.",
            ));
        }
        Target::Unspecified if !who.sees(ProjectKey::GLOBAL) => {
            return Err(Error::invalid(
                "The token covers several projects but not global memories. Pass project.",
            ));
        }
        Target::New { name, identity } => {
            let hint =
                if identity.is_none() { near_name_hint(writer, who, name)? } else { String::new() };
            notes.push(format!("The project {} is new.{hint}", quoted(name)));
        }
        _ => {}
    }
    target.register(writer)
}

fn unused_id(reader: &Reader<'_>) -> Result<MemoryId> {
    loop {
        let id = MemoryId::from_random(random_bits()?);
        if reader.memory(&id)?.is_none() {
            return Ok(id);
        }
    }
}

fn first_version(
    id: MemoryId,
    request: &Remember,
    project: Option<Project>,
    now: Timestamp,
) -> Memory {
    Memory {
        id,
        kind: request.kind,
        scope: if project.is_some() { Scope::Project } else { Scope::Global },
        project: project.map(|project| project.name),
        text: request.text.clone(),
        pinned: request.pinned,
        importance: request.importance.unwrap_or(DEFAULT_IMPORTANCE),
        tier: Tier::Working,
        version: 1,
        at: request.at.unwrap_or(now),
        created_at: now,
        updated_at: now,
        deleted_at: None,
        delete_reason: None,
    }
}

/// Adds what the repeat brings, as a new version. Returns any chunks that this made.
fn repeat(
    writer: &Writer<'_>,
    existing: Record,
    request: &Remember,
    now: Timestamp,
) -> Result<(Record, Vec<ChunkKey>)> {
    writer.reassert(existing.key, request.at.unwrap_or(now))?;
    let mut next = existing.clone();
    next.memory.text.absorb(&request.text)?;
    next.memory.pinned |= request.pinned;
    next.memory.importance = request.importance.unwrap_or(existing.memory.importance);
    if next == existing {
        return Ok((existing, Vec::new()));
    }
    next.memory.version += 1;
    next.memory.updated_at = now;
    let has_new_words = !next.memory.text.headings().eq(existing.memory.text.headings());
    let new_chunks = writer.amend(
        &existing,
        &next,
        has_new_words.then(|| chunks(&next.memory.text)).as_deref(),
    )?;
    Ok((next, new_chunks))
}
