//! Makes the changes of a run, each on record in the same transaction, and takes them back.

use lorekeep_store::{JobKind, Record, Step, Writer};
use lorekeep_types::{Action, Error, MemoryId, Result, Run};

use super::{Maintenance, Planned};
use crate::memories::Edit;
use crate::{Principal, chores};

impl Maintenance {
    /// Returns the run's id, which it gets with its first change.
    pub(super) fn apply(&self, writer: &Writer<'_>, run: &Run, changes: &[Planned]) -> Result<i64> {
        let (id, mut tally) = (run.id.map_or_else(|| writer.add_run(run), Ok)?, run.tally);
        let who = Principal::of_maintenance();
        let edit = self.edit(writer, &who)?;
        for Planned { memory, action, topic } in changes {
            let record = writer
                .memory(memory)?
                .ok_or_else(|| Error::internal("A planned memory is gone."))?;
            let (mut version, mut reflection) = (record.memory.version, None);
            match action {
                Action::Demoted { to, .. } => writer.set_tier(record.key, *to)?,
                Action::Consolidated { .. } | Action::Resolved { .. } => {
                    let mut next = record.clone();
                    next.memory.supersedes.extend(superseded(action).iter().cloned());
                    version = edit.commit_for_maintenance(&record, next)?;
                    superseded(action).iter().try_for_each(|old| {
                        writer.mark_superseded_by_maintenance(old, record.key)
                    })?;
                }
                Action::Reflected { with } => {
                    let mut cited = vec![record.key];
                    for id in with {
                        cited.extend(writer.memory(id)?.map(|other| other.key));
                    }
                    let topic = topic.as_deref().unwrap_or_default();
                    reflection =
                        Some(writer.add_reflection(record.project, topic, &cited, edit.now)?);
                    if self.models.has_llm {
                        writer.enqueue(JobKind::Reflect, record.key)?;
                    }
                }
                Action::Trashed { policy, .. } => {
                    writer.trash(
                        &record,
                        edit.now,
                        Some(&format!("By retention policy {policy}.")),
                    )?;
                }
                Action::Purged { .. } => {
                    chores::schedule_scrub(writer, edit.now)?;
                    writer.purge(&record)?;
                }
            }
            let step = Step {
                row: 0,
                memory: memory.clone(),
                version,
                taken_at: edit.now,
                action: action.clone(),
                reflection,
            };
            writer.add_step(id, &step)?;
            tally.add(action);
        }
        writer.set_tally(id, tally)?;
        Ok(id)
    }

    pub(super) fn edit<'a>(&self, writer: &'a Writer<'a>, who: &'a Principal) -> Result<Edit<'a>> {
        let mut edit = Edit::new(writer, who, self.clock.now(), self.models)?;
        edit.is_a_use = false;
        Ok(edit)
    }
}

impl Edit<'_> {
    /// Returns the new version.
    fn commit_for_maintenance(&self, current: &Record, next: Record) -> Result<u32> {
        let version = self.commit(current, next, None)?.memory.version;
        self.writer.follow_version(&current.memory.id, (current.memory.version, version))?;
        Ok(version)
    }

    /// Makes `successor` supersede these no more.
    pub(super) fn release(&self, successor: &Record, superseded: &[MemoryId]) -> Result<()> {
        let mut next = successor.clone();
        next.memory.supersedes.retain(|id| !superseded.contains(id));
        self.commit_for_maintenance(successor, next)?;
        // Or the next run would do the same again.
        for id in superseded {
            if let Some(record) = self.writer.memory(id)? {
                self.writer.leave_conflicts_to_people(record.key)?;
            }
        }
        Ok(())
    }

    /// If it cannot be taken back, returns why.
    pub(super) fn undo(&self, step: &Step) -> Result<Option<&'static str>> {
        let writer = self.writer;
        if let Some(reflection) = step.reflection {
            return Ok(
                (!writer.remove_reflection(reflection)?).then_some("It has been dismissed since.")
            );
        }
        let Some(record) = writer.memory(&step.memory)? else {
            return Ok(Some("It has been purged."));
        };
        let (memory, usage) = (&record.memory, writer.standing(record.key)?.usage);
        let trashed_at = matches!(step.action, Action::Trashed { .. }).then_some(step.taken_at);
        if memory.version != step.version || memory.deleted_at != trashed_at {
            return Ok(Some("It has been edited or forgotten since."));
        }
        if writer.project(record.project)?.is_some_and(|project| project.deleted_at.is_some()) {
            return Ok(Some("Its project is in the trash."));
        }
        match &step.action {
            Action::Demoted { from, to, .. }
                if memory.tier == *to && usage.used_at <= step.taken_at =>
            {
                writer.set_tier(record.key, *from)?;
            }
            Action::Demoted { .. } => {
                return Ok(Some("It has been used, or demoted further, since."));
            }
            Action::Consolidated { .. } | Action::Resolved { .. } => {
                self.release(&record, superseded(&step.action))?;
            }
            Action::Reflected { .. } => {}
            Action::Trashed { .. } | Action::Purged { .. } => {
                self.commit_for_maintenance(&record, record.clone())?;
            }
        }
        Ok(None)
    }
}

fn superseded(action: &Action) -> &[MemoryId] {
    match action {
        Action::Consolidated { sources } => sources,
        Action::Resolved { outdated } => std::slice::from_ref(outdated),
        _ => &[],
    }
}
