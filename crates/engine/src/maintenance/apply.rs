//! Makes the changes of a run, each on record in the same transaction, and takes them back.

use std::collections::VecDeque;

use lorekeep_store::{JobKind, Reader, Record, Standing, Step, TaskOutcome, Writer};
use lorekeep_types::{Action, Change, Error, MemoryId, Result, Run};

use super::{CHANGES_SHOWN, Maintenance, Planned};
use crate::memories::Edit;
use crate::{Principal, chores};

impl Maintenance {
    /// In steps. A change is left out if what it rests on has changed since it was planned.
    pub(super) fn apply(
        &self,
        who: &Principal,
        run: &mut Run,
        changes: Vec<Planned>,
    ) -> Result<()> {
        let (mut steps, mut changes) = (self.store.steps(), VecDeque::from(changes));
        let maintenance = Principal::of_maintenance();
        while !changes.is_empty() {
            steps.write(|writer| -> Result<_> {
                let (edit, before) = (self.edit(writer, &maintenance)?, run.tally);
                while let Some(change) = changes.pop_front_if(|_| writer.take_room()) {
                    if !change.still_holds(writer)? {
                        continue;
                    }
                    let step = self.make(&edit, &change)?;
                    // A run gets its id with its first change.
                    let id = run.id.map_or_else(|| writer.add_run(run), Ok)?;
                    writer.add_step(*run.id.insert(id), &step)?;
                    change.report_in(run);
                }
                if let Some(id) = run.id.filter(|_| run.tally != before) {
                    writer.set_tally(id, run.tally)?;
                    writer.name_subject(id);
                    writer.append_audit(who.deed("maintain"), edit.now)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn make(
        &self,
        edit: &Edit<'_>,
        Planned { memory, action, topic, basis }: &Planned,
    ) -> Result<Step> {
        let (writer, Standing { key, project, mut version, .. }) = (edit.writer, basis[0].clone());
        let record =
            || writer.memory(memory)?.ok_or_else(|| Error::internal("A planned memory is gone."));
        let mut reflection = None;
        match action {
            Action::Demoted { to, .. } => writer.set_tier(key, *to)?,
            Action::Consolidated { .. } | Action::Resolved { .. } => {
                let current = record()?;
                let mut next = current.clone();
                next.memory.supersedes.extend(superseded(action).iter().cloned());
                version = edit.commit_for_maintenance(&current, next)?;
                superseded(action)
                    .iter()
                    .try_for_each(|old| writer.mark_superseded_by_maintenance(old, key))?;
            }
            Action::Reflected { .. } => {
                let cited: Vec<_> = basis.iter().map(|standing| standing.key).collect();
                let topic = topic.as_deref().unwrap_or_default();
                reflection = Some(writer.add_reflection(project, topic, &cited, edit.now)?);
                if self.models.has_llm {
                    writer.enqueue(JobKind::Reflect, key)?;
                }
            }
            Action::Trashed { policy, .. } => {
                writer.trash(
                    &record()?,
                    edit.now,
                    Some(&format!("By retention policy {policy}.")),
                )?;
            }
            Action::Purged { .. } => {
                chores::schedule_scrub(writer, edit.now)?;
                writer.purge_now_or_by_task(&record()?, edit.who.provenance(), edit.now)?;
            }
        }
        let (memory, action) = (memory.clone(), action.clone());
        Ok(Step { row: 0, memory, version, taken_at: edit.now, action, reflection })
    }

    pub(super) fn edit<'a>(&self, writer: &'a Writer<'a>, who: &'a Principal) -> Result<Edit<'a>> {
        let mut edit = Edit::new(writer, who, self.clock.now(), self.models)?;
        edit.is_a_use = false;
        Ok(edit)
    }
}

impl Planned {
    fn still_holds(&self, reader: &Reader<'_>) -> Result<bool> {
        if let Action::Trashed { policy, .. } | Action::Purged { policy, .. } = self.action
            && !reader.policies()?.iter().any(|known| known.id == policy)
        {
            return Ok(false);
        }
        // Being used does not make a memory any less fit to be cited.
        let minds_use = !matches!(self.action, Action::Reflected { .. });
        for then in &self.basis {
            let is_the_same = |now: Standing| {
                if minds_use {
                    now == *then
                } else {
                    Standing { usage: then.usage, tier: then.tier, novelty: then.novelty, ..now }
                        == *then
                }
            };
            if !reader.standing_of(&then.id)?.is_some_and(is_the_same)
                || reader.is_awaiting_trash(then.key)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Edit<'_> {
    /// Undoes the steps of a run before the row `before`, last first, while there is room. True if none
    /// is left.
    pub(crate) fn undo_some(
        &self,
        run: i64,
        before: &mut i64,
        outcome: &mut TaskOutcome,
    ) -> Result<bool> {
        // One at a time, since undoing one can move on the version that an earlier expects.
        while let Some(step) = self.writer.run_steps(run, *before, 1)?.pop() {
            if !self.writer.take_room() {
                return Ok(false);
            }
            *before = step.row;
            let Some(why) = self.undo(&step)? else {
                outcome.changed += 1;
                continue;
            };
            outcome.skipped += 1;
            if outcome.skipped_changes.len() < CHANGES_SHOWN {
                outcome.skipped_changes.push(Change {
                    id: step.memory,
                    action: step.action,
                    reason: why.to_owned(),
                });
            }
        }
        Ok(true)
    }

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
    fn undo(&self, step: &Step) -> Result<Option<&'static str>> {
        let writer = self.writer;
        if let Some(reflection) = step.reflection {
            return Ok(
                (!writer.remove_reflection(reflection)?).then_some("It has been dismissed since.")
            );
        }
        let record = match writer.memory(&step.memory)? {
            Some(record) if !writer.is_being_purged(record.key)? => record,
            _ => return Ok(Some("It has been purged.")),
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
