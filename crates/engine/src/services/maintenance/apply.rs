//! Makes the changes of a run, and records each in the same transaction.

use std::collections::VecDeque;

use lorekeep_store::{JobKind, Lifecycle, Reader, RunStep};
use lorekeep_types::{Action, Error, Result, Run};

use super::plan::PlannedChange;
use crate::base::{Database, Principal, schedule_scrub};
use crate::domain::edit::{Edit, Editor, superseded_in};

/// Works in steps, and skips a change whose memories have changed since it was planned.
pub(super) fn apply(
    db: &Database,
    editor: &Editor,
    who: &Principal,
    run: &mut Run,
    changes: Vec<PlannedChange>,
) -> Result<()> {
    let (mut steps, mut changes) = (db.store.steps(), VecDeque::from(changes));
    let maintenance = Principal::for_maintenance();
    while !changes.is_empty() {
        steps.write(|writer| -> Result<_> {
            let (edit, before) = (editor.begin_maintenance(writer, &maintenance)?, run.tally);
            while let Some(change) = changes.pop_front_if(|_| writer.try_reserve()) {
                if !change.still_holds(writer)? {
                    continue;
                }
                let step = make(editor, &edit, &change)?;
                // A run gets its id with its first change.
                let id = run.id.map_or_else(|| writer.add_run(run), Ok)?;
                writer.add_step(*run.id.insert(id), &step)?;
                change.report_in(run);
            }
            if let Some(id) = run.id.filter(|_| run.tally != before) {
                writer.set_tally(id, run.tally)?;
                writer.set_audit_subject(id);
                writer.append_audit(who.audit_event("maintain"), edit.now)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn make(
    editor: &Editor,
    edit: &Edit<'_>,
    PlannedChange { memory, action, topic, basis }: &PlannedChange,
) -> Result<RunStep> {
    let (writer, Lifecycle { key, project, mut version, .. }) = (edit.writer, basis[0].clone());
    let record =
        || writer.memory(memory)?.ok_or_else(|| Error::internal("A planned memory is gone."));
    let mut reflection = None;
    match action {
        Action::Demoted { to, .. } => writer.set_tier(key, *to)?,
        Action::Consolidated { .. } | Action::Resolved { .. } => {
            let current = record()?;
            let mut next = current.clone();
            next.memory.supersedes.extend(superseded_in(action).iter().cloned());
            version = edit.add_maintenance_version(&current, next)?;
            for old in superseded_in(action) {
                writer.mark_superseded_by_maintenance(old, key)?;
            }
        }
        Action::Reflected { .. } => {
            let cited: Vec<_> = basis.iter().map(|lifecycle| lifecycle.key).collect();
            let topic = topic.as_deref().unwrap_or_default();
            reflection = Some(writer.add_reflection(project, topic, &cited, edit.now)?);
            if editor.has_llm {
                writer.enqueue(JobKind::Reflect, key)?;
            }
        }
        Action::Trashed { policy, .. } => {
            writer.trash(&record()?, edit.now, Some(&format!("By retention policy {policy}.")))?;
        }
        Action::Purged { .. } => {
            schedule_scrub(writer, edit.now)?;
            writer.purge_now_or_by_task(&record()?, edit.who.provenance(), edit.now)?;
        }
    }
    let (memory, action) = (memory.clone(), action.clone());
    Ok(RunStep { row: 0, memory, version, taken_at: edit.now, action, reflection })
}

impl PlannedChange {
    fn still_holds(&self, reader: &Reader<'_>) -> Result<bool> {
        if let Action::Trashed { policy, .. } | Action::Purged { policy, .. } = self.action
            && !reader.policies()?.iter().any(|known| known.id == policy)
        {
            return Ok(false);
        }
        // Being used does not make a memory any less fit to be cited.
        let minds_use = !matches!(self.action, Action::Reflected { .. });
        for then in &self.basis {
            let is_the_same = |mut now: Lifecycle| {
                if !minds_use {
                    (now.usage, now.tier, now.novelty) = (then.usage, then.tier, then.novelty);
                }
                now == *then
            };
            if !reader.lifecycle_by_id(&then.id)?.is_some_and(is_the_same)
                || reader.is_awaiting_trash(then.key)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
