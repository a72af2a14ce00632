//! Changes a memory, restores one of its versions, or brings it out of the trash.

use jiff::Timestamp;
use lorekeep_store::{Job, Reader, Record};
use lorekeep_types::requests::{ById, Clearable, Fields, Revise};
use lorekeep_types::{
    Error, GLOBAL, LogEvent, Memory, MemoryId, Permission, Result, Revised, Scope, Tier, details,
    quoted,
};

use super::service::MemoryService;
use super::versions::version_of;
use crate::base::Principal;
use crate::domain::edit::{Edit, fitting_scope};
use crate::domain::projects::key_of;

#[derive(Debug, Clone)]
pub struct SetTier {
    pub id: MemoryId,
    pub tier: Tier,
}

impl MemoryService<'_> {
    pub fn revise(&self, who: &Principal, request: Revise) -> Result<Revised> {
        who.require_read_and(Permission::Write)?;
        let (request, masked) = self.masker.mask(request);
        let mut comparison = None;
        let mut revised = match self.db.replay(who)? {
            Some(revised) => revised,
            None => self.write_revision(who, &request, &mut comparison)?,
        };
        self.embeddings.wake();
        self.logger.record_write(who, LogEvent::Revision, [&revised.memory.id], self.db.now());
        let says_something_new = |field: &String| {
            ["content", "project", "audience", "path", "kind"].contains(&field.as_str())
        };
        if revised.undeleted || revised.changed.iter().any(says_something_new) {
            revised.similar = self.comparer.report_similar(who, &revised.memory.id, comparison);
        }
        revised.notes.extend(masked.note());
        Ok(revised)
    }

    fn write_revision(
        &self,
        who: &Principal,
        request: &Revise,
        comparison: &mut Option<Job>,
    ) -> Result<Revised> {
        // A first draft is embedded before the lock is taken, and used if it is still right then.
        let (current, draft) =
            self.db.read(|reader| drafted(reader, who, request, self.db.now()))?;
        let text = self.db.store.prepare(draft.memory.clone());
        let draft = draft.memory.text;
        let is_reworded = !draft.embeds_like(&current.memory.text);
        let vectors = is_reworded.then(|| self.embeddings.embed_new_memory(&text)).flatten();
        self.db.commit_in_project(
            who,
            "revise",
            |_| Ok(Some(current.project)),
            |writer| {
                let mut edit = self.editor.begin(writer, who)?;
                edit.compares_now = true;
                let (current, mut next) = drafted(writer, who, request, edit.now)?;
                writer.require_lock(current.project)?;
                relocate(&edit, &mut next, &request.changes)?;
                edit.set_audience(&current, &mut next, request.changes.audience)?;
                if request.changes.path.is_some() {
                    edit.note_missing_path(&next.memory, next.project)?;
                } else if request.confirms() {
                    edit.follow_move(&mut next)?;
                }
                let vectors = vectors.as_ref().filter(|_| next.memory.text.embeds_like(&draft));
                let next = edit.add_prepared_version(&current, next, &text, vectors)?;
                if !request.still_holds && next.memory.text.path != current.memory.text.path {
                    writer.drop_findings_of(next.key)?;
                }
                if request.still_holds {
                    edit.confirm(&current.memory, next)?;
                } else if request.confirms() {
                    edit.tie_again(&current.memory, next)?;
                }
                request
                    .both_hold
                    .iter()
                    .try_for_each(|other| edit.keep_both(&request.id, other))?;
                let memory = who.find(writer, &request.id)?.memory;
                *comparison = edit.comparison.take();
                Ok(Revised {
                    changed: memory.differences(&current.memory),
                    undeleted: current.memory.deleted_at.is_some(),
                    memory: self.shown(writer, who, memory)?,
                    similar: Vec::new(),
                    notes: edit.take_notes(),
                })
            },
        )
    }

    /// The tier holds until the memory is next used, or maintenance lowers it.
    pub fn set_tier(&self, who: &Principal, SetTier { id, tier }: SetTier) -> Result<()> {
        who.require(Permission::Write)?;
        self.usage.flush()?;
        self.db.commit(who, "set_tier", |writer| {
            let record = who.find(writer, &id)?;
            writer.touch(&record);
            Ok(writer.set_tier(record.key, tier)?)
        })
    }

    /// Changes nothing if the memory is not in the trash.
    pub fn undelete(&self, who: &Principal, ById { id }: ById) -> Result<Revised> {
        who.require_read_and(Permission::Write)?;
        if let Some(revised) = self.db.replay(who)? {
            return Ok(revised);
        }
        let version = Some(self.db.read(|reader| who.find(reader, &id))?.memory.version);
        self.revise(who, Revise { version, restore: version, ..Revise::of(id) })
    }
}

/// Returns the current version and the next, which lacks only a change of project, path or audience.
fn drafted(
    reader: &Reader<'_>,
    who: &Principal,
    request: &Revise,
    now: Timestamp,
) -> Result<(Record, Record)> {
    let current = who.find(reader, &request.id)?;
    let Memory { id, version, deleted_at, .. } = &current.memory;
    if let Some(expected) = request.version.filter(|expected| expected != version) {
        return Err(Error::conflict(format!(
            "{id} is at version {version}, not {expected}, so nothing was changed. Inspect it, and try again."
        )));
    }
    if let (Some(saved_at), Some(_), Some(by)) =
        (who.labels.saved_at, &request.content, &current.memory.updated_by)
        && current.memory.updated_at > saved_at
        && (by.user.as_deref(), &by.device) != (who.user_name(), &who.labels.device)
    {
        return Err(Error::conflict(format!(
            "Someone else changed {id} while this revision waited, so nothing was changed. Inspect it, and try again."
        )));
    }
    if let Some(project) = reader.project(current.project)?
        && project.deleted_at.is_some()
    {
        return Err(Error::conflict(format!(
            "{id} is in the trash with its project. Restore the project {} first.",
            quoted(&project.name)
        )));
    }
    let mut next = match request.restore {
        Some(number) => restored(reader, &current, version_of(reader, who, &current, number)?)?,
        None if deleted_at.is_some() => {
            return Err(Error::conflict(format!(
                "{id} is in the trash. To bring it back, revise it with restore {version}."
            )));
        }
        None => current.clone(),
    };
    request.clear.iter().for_each(|field| clear(&mut next.memory, *field));
    if let (Some(content), None) = (&request.content, &request.changes.details) {
        let text = &mut next.memory.text;
        details::drop_statement_unless_kept(&mut text.details, &text.content, content);
    }
    apply(&mut next.memory, request.clone(), now)?;
    let memory = &mut next.memory;
    for id in who.hidden_among(reader, &current.memory.supersedes)? {
        if !memory.supersedes.contains(&id) {
            memory.supersedes.push(id);
        }
    }
    memory.scope =
        fitting_scope(Some(memory.scope), memory.project.is_some(), memory.text.path.is_some());
    Ok((current, next))
}

/// A project or a superseded memory that has gone since does not come back.
fn restored(reader: &Reader<'_>, current: &Record, mut past: Record) -> Result<Record> {
    if reader.project(past.project)?.is_some_and(|project| project.deleted_at.is_some()) {
        (past.project, past.memory.project) = (current.project, current.memory.project.clone());
    }
    for id in std::mem::take(&mut past.memory.supersedes) {
        if current.memory.supersedes.contains(&id) || reader.memory(&id)?.is_some() {
            past.memory.supersedes.push(id);
        }
    }
    past.memory.tier = current.memory.tier;
    Ok(Record { asserted_at: current.asserted_at, ..past })
}

fn clear(memory: &mut Memory, field: Clearable) {
    let text = &mut memory.text;
    match field {
        Clearable::Title => text.title = None,
        Clearable::Tags => text.tags.clear(),
        Clearable::Keywords => text.keywords.clear(),
        Clearable::Cues => text.cues.clear(),
        Clearable::Path => text.path = None,
        Clearable::Expires => memory.expires = None,
        Clearable::Pinned => memory.pinned = false,
        Clearable::Importance => memory.importance = Memory::DEFAULT_IMPORTANCE,
        Clearable::Supersedes => memory.supersedes.clear(),
        Clearable::About => text.about.clear(),
        Clearable::Metadata => text.metadata.clear(),
        Clearable::Details => text.details.clear(),
        Clearable::Author => text.author = None,
        Clearable::Thread => text.thread = None,
        Clearable::Source => text.source = None,
    }
}

fn apply(memory: &mut Memory, request: Revise, now: Timestamp) -> Result<()> {
    fn set<T>(field: &mut T, value: Option<impl Into<T>>) {
        if let Some(value) = value {
            *field = value.into();
        }
    }
    let (text, changes) = (&mut memory.text, request.changes);
    set(&mut text.content, request.content);
    set(&mut text.title, changes.title);
    set(&mut text.tags, changes.tags);
    set(&mut text.keywords, changes.keywords);
    set(&mut text.cues, changes.cues);
    set(&mut text.about, changes.about);
    set(&mut text.metadata, changes.metadata);
    set(&mut text.author, changes.author);
    set(&mut text.thread, changes.thread);
    set(&mut text.source, changes.source);
    set(&mut memory.kind, changes.kind);
    set(&mut memory.at, changes.at);
    set(&mut memory.expires, changes.expires);
    set(&mut memory.pinned, changes.pinned);
    set(&mut memory.importance, changes.importance);
    set(&mut memory.supersedes, changes.supersedes);
    // Otherwise a new grant would inherit the expiry of one that is over.
    if changes.details.is_some() {
        details::lapse(&mut text.details, now);
    }
    text.details =
        details::merged(memory.kind, &text.details, &changes.details.unwrap_or_default())?;
    Ok(())
}

fn relocate(edit: &Edit<'_>, record: &mut Record, changes: &Fields) -> Result<()> {
    let Fields { project, scope, path, .. } = changes;
    if project.is_none() && scope.is_none() && path.is_none() {
        return Ok(());
    }
    let memory = &mut record.memory;
    let is_widened = *scope == Some(Scope::Global)
        || (*scope == Some(Scope::Project) && memory.scope == Scope::File);
    let kept_path = memory.text.path.take().filter(|_| !is_widened && path.is_none());
    if *scope == Some(Scope::File) && path.is_none() && kept_path.is_none() {
        return Err(Fields::no_path_for_file_scope());
    }
    // A global memory that is given a project's scope or a path goes to the caller's project.
    let stays_global = kept_path.is_some() && *scope != Some(Scope::Project);
    let project =
        project.as_deref().or(memory.project.as_deref()).or(stays_global.then_some(GLOBAL));
    let asked = scope.filter(|scope| *scope != Scope::File || path.is_some());
    let destination = edit.destination(project, asked, path.as_deref())?;
    let was_for_a_folder = memory.scope == Scope::Project && kept_path.is_some();
    memory.text.path = destination.path.or(kept_path);
    let scope = scope.or(was_for_a_folder.then_some(Scope::Project));
    memory.scope = fitting_scope(scope, destination.project.is_some(), memory.text.path.is_some());
    record.project = key_of(destination.project.as_ref());
    memory.project = destination.project.map(|project| project.name);
    Ok(())
}
