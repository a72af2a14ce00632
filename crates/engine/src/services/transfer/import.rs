//! Imports records in steps. Each can be sent again, so an import that was cut short is simply repeated.

use std::collections::HashSet;
use std::thread;

use lorekeep_store::{ImportOutcome, PreparedRecord, ProjectSet, Reader, Record, User};
use lorekeep_types::export::{Exported, ExportedMemory, Import, ProjectRef};
use lorekeep_types::{
    Audience, Imported, Kind, Memory, Permission, RecordOutcome, Result, Text, former, limits,
};

use super::queue::Queue;
use super::reimport::use_earlier_ids;
use super::service::TransferService;
use super::update::{self, Match};
use crate::base::Principal;
use crate::domain::edit::Edit;
use crate::domain::graph::add_subjects;
use crate::domain::projects::{Target, name_taken_warning, project_reached_by};

impl TransferService<'_> {
    /// If any record is unsound, none is imported.
    pub fn import(&self, who: &Principal, mut request: Import) -> Result<Imported> {
        who.require(Permission::Admin)?;
        if let Some(first_try) = self.db.replay(who)? {
            return Ok(first_try);
        }
        let _pause = self.embeddings.pause_jobs();
        if request.as_saves {
            self.db.read(|reader| use_earlier_ids(self.masker, reader, &mut request.records))?;
            request.records.iter_mut().try_for_each(|record| set_audience(who, record))?;
            request.records.iter_mut().for_each(add_hinted_keywords);
        }
        let (records, masked) = self.masker.mask(request.records);
        // A memory that is being purged would be taken for known, and then erased.
        if self.db.read(|reader| has_any_being_purged(reader, &records))? {
            self.tasks.finish_matching(|task| task.work.erases())?;
        }
        self.db.read(|reader| check_projects(reader, &records))?;
        let mut imported =
            Imported { credentials_masked: masked.0.len() as u64, ..Imported::default() };
        let (mut steps, mut unindexed, mut is_begun) =
            (self.db.store.import_steps(), Vec::new(), false);
        let options = (request.as_saves, request.restore);
        thread::scope(|threads| -> Result<()> {
            let mut queue = Queue::start(threads, &self.db.store, records);
            while queue.wait() {
                let step = steps.write(|writer| -> Result<_> {
                    let edit = self.editor.begin(writer, who)?;
                    while let Some(record) = queue.pop_if(|| writer.try_reserve()) {
                        let outcome = import_record(&edit, record, options, &mut imported)?;
                        imported.outcomes.extend(request.as_saves.then_some(outcome));
                    }
                    unindexed.extend(writer.take_unindexed());
                    // The reply is stored with the last step, since the disk may have no room afterwards.
                    if let Some(call) = who.call.as_ref().filter(|_| queue.is_finished()) {
                        call.run_part(writer, call.next_part(), edit.now, || Ok(imported.clone()))?;
                    }
                    Ok(writer.append_audit(who.audit_event("import"), edit.now)?)
                });
                step.map_err(|error| {
                    if is_begun { error.partway("Importing again adds the rest.") } else { error }
                })?;
                is_begun = true;
            }
            Ok(())
        })?;
        self.db.indexer.index(&unindexed);
        self.embeddings.wake_after_batch();
        Ok(imported)
    }
}

/// A user's imported conversations and preferences are as private as those that they save.
fn set_audience(who: &Principal, record: &mut Exported) -> Result<()> {
    if let Exported::Memory(exported) = record {
        let chosen = exported.hints.is_private.then_some(Audience::Private);
        let default = Audience::default_for(exported.memory.kind, exported.home.is_none());
        if who.private_to(chosen, default)?.is_some() {
            let name = who.bound_name().unwrap_or(User::OWNER_NAME);
            exported.home = Some(ProjectRef::private(exported.home.take(), name));
        }
    }
    Ok(())
}

fn add_hinted_keywords(record: &mut Exported) {
    if let Exported::Memory(exported) = record {
        let keywords = &mut exported.memory.text.keywords;
        keywords.append(&mut exported.hints.keywords);
        keywords.truncate(limits::TAGS);
    }
}

fn has_any_being_purged(reader: &Reader<'_>, records: &[Exported]) -> Result<bool> {
    if reader.running_tasks()?.iter().any(|(_, task)| task.work.erases()) {
        for record in records {
            if let Exported::Memory(exported) = record
                && let Some(known) = reader.memory(&exported.memory.id)?
                && reader.is_being_purged(known.key)?
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Each project that a record names must be in the store, or in a record before it.
fn check_projects(reader: &Reader<'_>, records: &[Exported]) -> Result<()> {
    let mut known = HashSet::new();
    for record in records {
        if let Exported::Project { project, .. } = record {
            known.insert((project.name.to_lowercase(), project.deleted_at));
        }
        for project in record.projects() {
            if known.insert((project.name.to_lowercase(), project.deleted_at)) {
                reader.resolve_project(&Some(project.clone()))?;
            }
        }
    }
    Ok(())
}

/// Records that have an origin are first looked for among those that their file gave before.
fn import_record(
    edit: &Edit<'_>,
    mut prepared: PreparedRecord,
    (as_saves, restore): (bool, bool),
    imported: &mut Imported,
) -> Result<RecordOutcome> {
    let exported = match prepared.record() {
        Exported::Memory(exported) if as_saves && exported.hints.origin.is_some() => exported,
        _ => return add_record(edit, prepared, (as_saves, restore), imported),
    };
    let place = update::place_id(exported, edit.writer.register_home(&exported.home)?);
    let id = match update::find(edit, &exported.memory, place.as_ref())? {
        Match::Changed(known)
            if known.memory.deleted_at.is_none() || restore && is_restorable(edit, &known)? =>
        {
            update::update(edit, &known, exported)?;
            imported.memories_updated += 1;
            return Ok(RecordOutcome::Updated);
        }
        Match::Changed(known) | Match::Unchanged(known) => known.memory.id,
        Match::NewWithId(id) => id,
        Match::New => exported.memory.id.clone(),
    };
    prepared.set_id(id.clone());
    let outcome = add_record(edit, prepared, (as_saves, restore), imported)?;
    if let Some((place, known)) = place.zip(edit.writer.memory(&id)?) {
        edit.writer.add_alias(&place, known.key)?;
    }
    Ok(outcome)
}

fn is_restorable(edit: &Edit<'_>, known: &Record) -> Result<bool> {
    Ok(edit.writer.project(known.project)?.is_none_or(|project| project.deleted_at.is_none()))
}

fn add_record(
    edit: &Edit<'_>,
    prepared: PreparedRecord,
    (as_saves, restore): (bool, bool),
    imported: &mut Imported,
) -> Result<RecordOutcome> {
    let mut is_live = false;
    if let Exported::Memory(exported) = prepared.record() {
        if as_saves && join_imported_repeat(edit, exported)? {
            imported.memories_repeated += 1;
            return Ok(RecordOutcome::Repeated);
        }
        is_live = exported.memory.deleted_at.is_none();
    }
    let warning = match prepared.record() {
        Exported::Project { project, .. } if project.deleted_at.is_none() => {
            register_callers_project(edit, &project.name)?;
            project_reached_by(edit.writer, &project.name)?
                .map(|rival| name_taken_warning(&project.name, &rival, "imported"))
        }
        _ => None,
    };
    match edit.writer.import(prepared, edit.now)? {
        ImportOutcome::NewMemory(record) => {
            imported.memories_created += 1;
            if as_saves {
                // Other programs link a global memory to a project's entity, which must not be doubled.
                let projects = match record.project.is_global() {
                    true => ProjectSet::VisibleTo(record.project.user()),
                    false => edit.who.referable_from(record.project),
                };
                add_subjects(edit.writer, &record, &projects, edit.now)?;
            }
            if is_live {
                let is_embedded = edit.embed_later(&record)?;
                // An export of ours brings its conflicts along.
                if as_saves {
                    edit.compare_later(&record, is_embedded)?;
                }
            }
            Ok(RecordOutcome::Created)
        }
        ImportOutcome::KnownMemory(known) => {
            imported.memories_existing += 1;
            if is_live && known.memory.deleted_at.is_some() && edit.who.sees(known.project) {
                if restore && is_restorable(edit, &known)? {
                    edit.add_version(&known, (*known).clone())?;
                    imported.memories_restored += 1;
                    return Ok(RecordOutcome::Updated);
                }
                imported.memories_in_trash += 1;
            }
            Ok(RecordOutcome::Unchanged)
        }
        ImportOutcome::New => {
            imported.others_created += 1;
            imported.warnings.extend(warning);
            Ok(RecordOutcome::Created)
        }
        ImportOutcome::Skipped => Ok(RecordOutcome::Unchanged),
    }
}

/// A client that imports into its folder's project sends that project's name, as a save would.
fn register_callers_project(edit: &Edit<'_>, name: &str) -> Result<()> {
    if edit.who.labels.project.is_some()
        && let target = Target::resolve(edit.writer, edit.who, None)?
        && target.name() == Some(name)
        && let Some(project) = target.register(edit.writer, edit.now)?
    {
        edit.record_clone(project.key)?;
    }
    Ok(())
}

/// Returns whether the record was merged into a memory that it repeats. Messages, events, and
/// records that are trashed or have a history are never merged.
fn join_imported_repeat(
    edit: &Edit<'_>,
    ExportedMemory { home, memory, .. }: &ExportedMemory,
) -> Result<bool> {
    if memory.deleted_at.is_some()
        || memory.version > 1
        || !memory.supersedes.is_empty()
        || matches!(memory.kind, Kind::Message | Kind::Event)
    {
        return Ok(false);
    }
    let merge = |known: &Memory| merged(known, memory);
    let project = edit.writer.register_home(home)?;
    let known = edit.writer.repeat_of(memory, project, |known| merge(known).is_some())?;
    let Some(known) = known else { return Ok(false) };
    if edit.writer.memory(&memory.id)?.is_some() {
        return Ok(false);
    }
    let Some(next) = merge(&known.memory) else { return Ok(false) };
    edit.add_version(&known, Record { memory: next, ..known.clone() })?;
    edit.writer.add_alias(&memory.id, known.key)?;
    Ok(true)
}

/// This is stricter than for a save: rows of a table that differ only in their date, or in which of
/// their columns are filled, are different rows.
fn merged(known: &Memory, repeat: &Memory) -> Option<Memory> {
    // Its id in the other program lives on as an alias.
    let columns = |memory: &Memory| {
        let mut metadata = memory.text.metadata.clone();
        metadata.remove(former::ID);
        metadata
    };
    let user = &repeat.created_by.user;
    let is_alike = (known.at, known.expires, known.importance, &known.text.details)
        == (repeat.at, repeat.expires, repeat.importance, &repeat.text.details)
        && columns(known) == columns(repeat)
        && (user.is_none() || *user == known.created_by.user);
    let repeat_text =
        is_alike.then(|| Text { metadata: columns(repeat), ..repeat.text.clone() })?;
    let text = known.text.merged_with(&repeat_text)?;
    Some(Memory { text, pinned: known.pinned || repeat.pinned, ..known.clone() })
}
