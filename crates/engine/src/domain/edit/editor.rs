//! Does what every write of a memory shares: its checks, its provenance, and the jobs that follow it.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use lorekeep_search::aging::Usage;
use lorekeep_search::keys::ChunkKey;
use lorekeep_store::{
    ChunkVectors, Job, JobKind, ModelKey, PreparedText, ProjectKey, Reader, Record, StoredSession,
    Writer,
};
use lorekeep_types::{Error, Kind, Memory, MemoryId, Provenance, Result, Tier};

use crate::base::{Clock, Principal, lease};
use crate::domain::graph::add_subjects;
use crate::domain::similar::can_conflict;
use crate::models::embedding::VectorSpace;

/// A caller that names no connection is not taken to be in a session that is older than this.
const MAX_SESSION_AGE: SignedDuration = SignedDuration::from_hours(24);

/// The LLM reads these. The other kinds are code, configuration, or about other memories.
pub(crate) const KINDS_READ: [Kind; 10] = [
    Kind::Fact,
    Kind::Decision,
    Kind::Procedure,
    Kind::Pattern,
    Kind::Preference,
    Kind::Observation,
    Kind::Issue,
    Kind::Task,
    Kind::Event,
    Kind::Message,
];

/// The list has an entry for each chunk of a text.
pub(crate) type Vectors = (VectorSpace, Vec<ChunkVectors>);

/// Begins an [`Edit`]. It knows which models this server has for the work that follows a write.
#[derive(Clone)]
pub(crate) struct Editor {
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) has_embedder: bool,
    pub(crate) has_llm: bool,
}

/// One caller's writes within one transaction.
pub(crate) struct Edit<'a> {
    pub(crate) writer: &'a Writer<'a>,
    pub(crate) who: &'a Principal,
    pub(crate) session: Option<StoredSession>,
    pub(crate) now: Timestamp,
    editor: &'a Editor,
    /// This is the store's model, which on a shared store may not be this server's.
    model: Option<ModelKey>,
    /// Set this if the caller will look for conflicts itself once the transaction is committed.
    pub(crate) compares_now: bool,
    /// This job looks for conflicts if the caller fails to.
    pub(crate) comparison: Cell<Option<Job>>,
    notes: RefCell<Vec<String>>,
    /// Maintenance works on everyone's memories, and its changes keep none from aging.
    is_maintenance: bool,
}

impl Editor {
    pub(crate) fn begin<'a>(
        &'a self,
        writer: &'a Writer<'a>,
        who: &'a Principal,
    ) -> Result<Edit<'a>> {
        let now = self.clock.now();
        Ok(Edit {
            editor: self,
            writer,
            who,
            session: current_session(writer, who, now)?,
            now,
            model: writer.adopted_model()?,
            compares_now: false,
            comparison: Cell::default(),
            notes: RefCell::default(),
            is_maintenance: false,
        })
    }

    /// Begins an edit that does not keep the memories it changes from aging.
    pub(crate) fn begin_maintenance<'a>(
        &'a self,
        writer: &'a Writer<'a>,
        who: &'a Principal,
    ) -> Result<Edit<'a>> {
        Ok(Edit { is_maintenance: true, ..self.begin(writer, who)? })
    }
}

impl Edit<'_> {
    pub(super) fn note(&self, sentence: String) {
        self.notes.borrow_mut().push(sentence);
    }

    pub(crate) fn take_notes(&self) -> Vec<String> {
        self.notes.take()
    }

    /// The session is recorded only on writes to its own project or the global scope.
    pub(super) fn by(&self, project: ProjectKey) -> Provenance {
        let session = self.session.as_ref();
        let session =
            session.filter(|session| project.is_global() || project.shared() == session.project);
        Provenance { session: session.map(|session| session.id.clone()), ..self.who.provenance() }
    }

    pub(super) fn insert(
        &self,
        mut memory: Memory,
        project: ProjectKey,
        text: &PreparedText,
        vectors: Option<&Vectors>,
    ) -> Result<Record> {
        self.supersede(&[], &mut memory, project)?;
        let (record, chunks) = self.writer.insert(memory, project, text)?;
        self.add_subjects(&record)?;
        let is_embedded = self.embed(&record, chunks.as_deref(), vectors)?;
        self.compare_later(&record, is_embedded)?;
        self.read_later(&record)?;
        Ok(record)
    }

    /// Records a version whose text is known only inside the transaction.
    pub(crate) fn add_version(&self, current: &Record, next: Record) -> Result<Record> {
        self.add_prepared_version(current, next, &PreparedText::UNDER_LOCK, None)
    }

    /// Records `next` as a new version, unless it is no different and not in the trash.
    pub(crate) fn add_prepared_version(
        &self,
        current: &Record,
        mut next: Record,
        text: &PreparedText,
        vectors: Option<&Vectors>,
    ) -> Result<Record> {
        let old = &current.memory;
        let was_trashed = old.deleted_at.is_some();
        if !was_trashed && next.memory.differences(old).is_empty() {
            return Ok(current.clone());
        }
        self.who.require_to_change(current)?;
        if let Some(deleted_at) = old.deleted_at {
            let released = self.released_since(current, deleted_at)?;
            next.memory.supersedes.retain(|id| !released.contains(id));
        }
        self.supersede(&old.supersedes, &mut next.memory, next.project)?;
        // Versions must follow each other in time even if the clock does not.
        next.memory.updated_at = self.now.max(old.deleted_at.unwrap_or(old.updated_at));
        next.memory.updated_by = Some(self.by(next.project));
        let is_reworded = next.memory.text.content != old.text.content;
        let is_moved = (next.project.shared(), &next.memory.text.path)
            != (current.project.shared(), &old.text.path);
        // A restored version brings its own tie.
        if (is_reworded || is_moved) && next.memory.tie == old.tie {
            next.memory.tie = self.tie_for(next.memory.kind, next.project)?;
        }
        if next.memory.at != old.at {
            next.asserted_at = next.memory.at;
        } else if is_reworded {
            next.asserted_at = self.now.max(current.asserted_at);
        }
        let (mut next, chunks) = self.writer.replace(current, next, text)?;
        let lifecycle = self.writer.lifecycle(next.key)?;
        if is_reworded {
            self.writer.set_novelty(next.key, 1.0)?;
        }
        // A restore from the trash counts as a use, or a policy would trash the memory again.
        if !self.is_maintenance || was_trashed {
            self.writer.set_usage(next.key, Usage { used_at: self.now, ..lifecycle.usage })?;
            next.memory.tier = Tier::Working;
        }
        if next.memory.supersedes != old.supersedes && self.writer.supersedes_itself(&next)? {
            return Err(Error::invalid(format!(
                "supersedes would make a cycle: {} is itself superseded by that memory, directly or \
                 through others. Clear supersedes there first.",
                old.id
            )));
        }
        self.add_subjects(&next)?;
        let mut is_embedded = self.embed(&next, chunks.as_deref(), vectors)?;
        // The model may have changed while it was in the trash.
        if was_trashed && !self.has_vectors(&next)? {
            is_embedded = self.embed_later(&next)?;
        }
        let says_something_new = !says_the_same(current, &next);
        if current.memory.text.content != next.memory.text.content
            || current.project.shared() != next.project.shared()
        {
            self.writer.drop_findings_of(next.key)?;
        }
        if says_something_new {
            self.writer.drop_conflicts_of(next.key)?;
            self.release_from_maintenance(&next)?;
        }
        if says_something_new || was_trashed {
            self.compare_later(&next, is_embedded)?;
        }
        if !next.memory.reads_like(old)
            || (was_trashed && self.writer.suggestions(next.key)?.is_none())
        {
            self.read_later(&next)?;
        }
        Ok(next)
    }

    fn add_subjects(&self, record: &Record) -> Result<()> {
        add_subjects(self.writer, record, &self.who.referable_from(record.project), self.now)
    }

    /// Ends the supersessions that maintenance made, since the memory now says something else.
    fn release_from_maintenance(&self, record: &Record) -> Result<()> {
        let successors = self.writer.successors_by_maintenance(record.key)?;
        for successor in self.writer.memories(successors)? {
            if successor.memory.deleted_at.is_none() {
                self.stop_superseding(&successor, &record.memory.id)?;
            }
        }
        Ok(())
    }

    pub(super) fn stop_superseding(&self, successor: &Record, old: &MemoryId) -> Result<()> {
        let mut next = successor.clone();
        next.memory.supersedes.retain(|id| id != old);
        self.add_version(successor, next).map(drop)
    }

    /// Returns the memories that `successor` would have released, had it not been in the trash
    /// since `time`.
    fn released_since(&self, successor: &Record, time: Timestamp) -> Result<Vec<MemoryId>> {
        let mut released = Vec::new();
        for id in &successor.memory.supersedes {
            let Some(mut version) = self.writer.memory(id)? else { continue };
            if !self.writer.successors_by_maintenance(version.key)?.contains(&successor.key) {
                continue;
            }
            while version.memory.updated_at >= time
                && let Some(before) =
                    self.writer.past_version(version.key, version.memory.version - 1)?
            {
                if !says_the_same(&before, &version) {
                    released.push(id.clone());
                    break;
                }
                version = before;
            }
        }
        Ok(released)
    }

    /// Checks what `memory` newly supersedes, and pins it if one of those is pinned. The old memory
    /// keeps its pin, which applies again if its successor goes.
    fn supersede(
        &self,
        before: &[MemoryId],
        memory: &mut Memory,
        project: ProjectKey,
    ) -> Result<()> {
        for id in memory.supersedes.iter().filter(|id| !before.contains(id)) {
            if *id == memory.id {
                return Err(Error::invalid(format!(
                    "supersedes would make a cycle: {id} is this very memory. Name the one that it replaces."
                )));
            }
            let old = match self.writer.memory(id)? {
                Some(old) if self.is_maintenance => old,
                _ => self.who.find(self.writer, id)?,
            };
            if old.project.shared() != project.shared()
                && !old.project.is_global()
                && !project.is_global()
            {
                return Err(Error::invalid(format!(
                    "supersedes names {id}, which is in another project, where this memory is never read. Save it there."
                )));
            }
            if old.project.user().is_none() && project.user().is_some() {
                self.note(format!("It is private, so it replaces {id} only for you."));
            }
            if old.memory.pinned && old.memory.deleted_at.is_none() && !memory.pinned {
                memory.pinned = true;
                let new = &memory.id;
                self.note(format!("{new} is now pinned, since it supersedes the pinned {id}."));
            }
        }
        Ok(())
    }

    /// Returns whether the memory is ready to be compared, or must wait for an embedding job.
    fn embed(
        &self,
        record: &Record,
        chunks: Option<&[ChunkKey]>,
        vectors: Option<&Vectors>,
    ) -> Result<bool> {
        match (chunks, vectors.filter(|(space, _)| Some(space.key) == self.model)) {
            (Some(chunks), Some((space, vectors))) => {
                for (chunk, vectors) in chunks.iter().zip(vectors) {
                    self.writer.add_vectors(space.key, *chunk, vectors)?;
                }
                Ok(true)
            }
            (Some([]), None) => Ok(true),
            _ => self.embed_later(record),
        }
    }

    fn has_vectors(&self, record: &Record) -> Result<bool> {
        Ok(self.model.map_or(Ok(false), |model| self.writer.is_embedded(record.key, model))?)
    }

    /// Returns true if this server has no embedder, and so no vectors to wait for.
    pub(crate) fn embed_later(&self, record: &Record) -> Result<bool> {
        if self.editor.has_embedder || self.model.is_some() {
            self.writer.enqueue(JobKind::Embed, record.key)?;
        }
        Ok(!self.editor.has_embedder)
    }

    /// Messages come by the thousand, and must not use up the LLM's daily cap before notes are read.
    fn read_later(&self, record: &Record) -> Result<()> {
        match record.memory.kind {
            kind if !self.editor.has_llm || !KINDS_READ.contains(&kind) => {}
            Kind::Message => self.writer.enqueue_last(JobKind::Read, record.key)?,
            _ => self.writer.enqueue(JobKind::Read, record.key)?,
        }
        Ok(())
    }

    pub(crate) fn compare_later(&self, record: &Record, is_embedded: bool) -> Result<()> {
        match is_embedded {
            _ if !can_conflict(record.memory.kind) => {}
            true if self.compares_now => {
                let end = lease::end(self.now);
                let job = self.writer.enqueue_claimed(JobKind::Compare, record.key, end)?;
                self.comparison.set(Some(job));
            }
            true => self.writer.enqueue(JobKind::Compare, record.key)?,
            false => self.writer.enqueue_after_embedding(JobKind::Compare, record.key)?,
        }
        Ok(())
    }
}

/// If two versions say the same, the conflicts that were found for one hold for the other.
fn says_the_same(one: &Record, other: &Record) -> bool {
    let (a, b) = (&one.memory, &other.memory);
    (one.project, a.kind, &a.text.path, &a.text.content)
        == (other.project, b.kind, &b.text.path, &b.text.content)
}

fn current_session(
    reader: &Reader<'_>,
    who: &Principal,
    now: Timestamp,
) -> Result<Option<StoredSession>> {
    let is_under_way = |session: &StoredSession| {
        session.ended_at.is_none()
            && (who.labels.session.is_some()
                || now.duration_since(session.started_at) < MAX_SESSION_AGE)
    };
    let latest = reader.session_of_connection(who.caller(reader), &who.visible())?;
    Ok(latest.filter(is_under_way))
}
