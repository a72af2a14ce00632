//! Saving. A reply is sent only once the text and its keyword entry are on disk.

use jiff::Timestamp;
use lorekeep_search::{Chunk, ChunkKey, chunks, window};
use lorekeep_store::{
    ChunkVectors, Filter, JobKind, ModelKey, NewMemory, Project, ProjectKey, Reader, Record, Writer,
};
use lorekeep_types::requests::{Batch, Remember};
use lorekeep_types::{
    Error, GLOBAL, Kind, Memory, MemoryId, Permission, Result, SaveStatus, Saved, Scope, Similar,
    Tier, quoted,
};

use crate::projects::{Target, near_name_hint};
use crate::{Engine, Principal, random_bits};

const DEFAULT_IMPORTANCE: f64 = 0.5;
const SIMILAR_COSINE: f32 = 0.75;
const SIMILAR_SHOWN: usize = 3;
const SIMILAR_EXCERPT_BYTES: usize = 200;

/// A save whose slow parts were done before taking the write lock.
struct Prepared {
    request: Remember,
    chunks: Vec<Chunk>,
    vectors: Option<(ModelKey, Vec<ChunkVectors>)>,
}

impl Engine {
    pub fn remember(&self, who: &Principal, request: Remember) -> Result<Saved> {
        who.require(Permission::Write)?;
        let chunks = chunks(&request.text);
        let vectors = self.embeddings.of_new_memory(&request.text, &chunks);
        let prepared = Prepared { request, chunks, vectors };
        let (mut saved, record) =
            self.store.write(|writer| self.save(writer, who, &prepared, self.clock.now()))?;
        match &prepared.vectors {
            Some((model, vectors)) if saved.status == SaveStatus::Created => {
                // The save stands even if this fails.
                let similar =
                    self.store.read(|reader| similar_to(reader, who, &record, *model, vectors));
                saved.similar = similar.unwrap_or_default();
            }
            _ => self.embeddings.wake(),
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
            Some((model, vectors)) if record.memory.text.author == request.text.author => {
                for (chunk, vectors) in new_chunks.iter().zip(vectors) {
                    writer.add_vectors(*model, *chunk, vectors)?;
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
    let new_chunks = writer.amend(&existing, &next, &chunks(&next.memory.text))?;
    Ok((next, new_chunks))
}

fn similar_to(
    reader: &Reader<'_>,
    who: &Principal,
    saved: &Record,
    model: ModelKey,
    vectors: &[ChunkVectors],
) -> Result<Vec<Similar>> {
    let Some(first) =
        vectors.first().filter(|_| saved.memory.kind != Kind::Message && who.may(Permission::Read))
    else {
        return Ok(Vec::new());
    };
    let projects =
        [saved.project, ProjectKey::GLOBAL].into_iter().filter(|project| who.sees(*project));
    let mut candidates =
        reader.candidates(&Filter { projects: Some(projects.collect()), ..Filter::default() })?;
    candidates.leave_out([saved.key]);
    let mut similar = Vec::<Similar>::new();
    for (chunk, similarity) in candidates.nearest(model, &first.vector, SIMILAR_SHOWN)? {
        let Some(chunk) = reader.chunks([chunk])?.pop().filter(|_| similarity >= SIMILAR_COSINE)
        else {
            continue;
        };
        let Some(Record { memory, .. }) = reader.memories([chunk.memory])?.pop() else { continue };
        if similar.iter().all(|shown| shown.id != memory.id) {
            let passage = memory.text.content.get(chunk.span).unwrap_or_default();
            let excerpt = passage[window(passage, 0, SIMILAR_EXCERPT_BYTES)].to_owned();
            similar.push(Similar {
                id: memory.id,
                at: memory.at,
                excerpt,
                similarity: similarity.min(1.0),
            });
        }
    }
    Ok(similar)
}
