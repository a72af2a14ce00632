//! Makes large changes in steps, so that they hold up no other write.
//!
//! The call that asks for a change records it as a task, does the first step in that transaction, and
//! then the rest. Each step reads the task's state afresh, so after a crash anyone can take over: the
//! background, another server, or a retry.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{
    ProjectKey, SelectedMemory, Task, TaskId, TaskOutcome, TaskState, UserKey, Work, Writer,
};
use lorekeep_types::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

use super::step::step;
use crate::base::{ActiveCalls, Background, Database, Principal, Signal};
use crate::domain::edit::Editor;
use crate::models::embedding::Embeddings;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A task is kept longer than an idempotency key, so that a retry can read the outcome.
const RETENTION: SignedDuration = SignedDuration::from_hours(48);

pub(crate) struct TaskRunner {
    db: Database,
    editor: Editor,
    embeddings: Arc<Embeddings>,
    calls: ActiveCalls,
    stop: Arc<Signal>,
}

/// The result of a task's first transaction.
#[derive(Serialize, Deserialize)]
pub(crate) enum Started {
    Finished(TaskOutcome),
    Running(TaskId),
}

pub(crate) struct NewTask<'a> {
    pub(crate) work: Work,
    pub(crate) projects: Vec<ProjectKey>,
    /// The task is to change this many shared memories, and this many of each user's.
    pub(crate) sizes: HashMap<Option<UserKey>, usize>,
    /// This holds its id if some of its memories are listed already, and the memories that are not.
    pub(crate) listed: (Option<TaskId>, &'a [SelectedMemory]),
}

impl<'a> NewTask<'a> {
    /// Describes a task that finds its memories as it goes.
    pub(crate) fn new(work: Work, projects: Vec<ProjectKey>, size: u64) -> Self {
        let user = projects.first().and_then(|key| key.user());
        Self { work, projects, sizes: HashMap::from([(user, size as usize)]), listed: (None, &[]) }
    }

    /// `listed` is what [`TaskRunner::list_memories`] made of the memories.
    pub(crate) fn on(
        work: Work,
        memories: &[SelectedMemory],
        listed: (Option<TaskId>, &'a [SelectedMemory]),
    ) -> Self {
        let projects = memories.iter().map(|memory| memory.project);
        let sizes = projects.clone().counts_by(ProjectKey::user);
        Self { work, projects: projects.unique().sorted().collect(), sizes, listed }
    }
}

impl TaskRunner {
    pub(crate) fn start(
        db: &Database,
        editor: &Editor,
        embeddings: &Arc<Embeddings>,
        stop: &Arc<Signal>,
        background: &mut Background,
    ) -> Result<Arc<Self>> {
        let (db, editor, embeddings, stop) =
            (db.clone(), editor.clone(), embeddings.clone(), stop.clone());
        let runner = Self { db, editor, embeddings, stop, calls: ActiveCalls::default() };
        background.poll("tasks", POLL_INTERVAL, runner, Self::round)
    }

    /// Gives some time to each task that no call is working on. Returns whether there was any work.
    fn round(&self) -> Result<bool> {
        let oldest = self.db.now().checked_sub(RETENTION).unwrap_or(Timestamp::MIN);
        let (running, idle) = self.db.read(|reader| {
            Ok::<_, Error>((reader.running_tasks()?, reader.idle_task_before(oldest)?))
        })?;
        if let Some(id) = idle {
            self.db.store.write(|writer| writer.delete_task(id))?;
        }
        let has_work = !running.is_empty() && self.calls.count() == 0;
        if has_work {
            // A task that fails must not keep the others from their turn.
            let turn = |id| self.run(id, Some(Instant::now() + POLL_INTERVAL)).map(drop);
            let outcomes = running.iter().map(|(id, _)| turn(*id)).collect_vec();
            outcomes.into_iter().collect::<Result<()>>()?;
        }
        Ok(has_work || idle.is_some())
    }

    /// Runs the task until it is finished or the deadline has passed.
    fn run(&self, id: TaskId, deadline: Option<Instant>) -> Result<TaskOutcome> {
        let (mut steps, mut unindexed) = (self.db.store.steps(), Vec::new());
        loop {
            let state = steps.write(|writer| -> Result<_> {
                let mut state = writer.task(id)?;
                if state.task.is_some() {
                    step(&self.editor, writer, id, &mut state)?;
                    writer.update_task(id, &state, self.db.now())?;
                }
                unindexed.extend(writer.take_unindexed());
                Ok(state)
            })?;
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Ok(state.outcome);
            }
            if state.task.is_none() {
                self.db.indexer.index(&unindexed);
                return Ok(state.outcome);
            }
            if deadline.is_none() && self.stop.is_stopping() {
                return Err(Error::new(ErrorCode::Unavailable, "the server is stopping."));
            }
        }
    }

    /// Lists all but the last few of a task's memories, which its first transaction has room for.
    pub(crate) fn list_memories<'m>(
        &self,
        memories: &'m [SelectedMemory],
    ) -> Result<(Option<TaskId>, &'m [SelectedMemory])> {
        let (mut early, last) = memories.split_at(memories.len().saturating_sub(Task::LIST_BATCH));
        if early.is_empty() {
            return Ok((None, last));
        }
        let id = self.db.store.write(|writer| writer.add_task(self.db.now()))?;
        self.db.store.write_in_steps(|writer| -> Result<_> {
            while !early.is_empty() && writer.try_reserve() {
                early = writer.list_for_task(id, early)?;
            }
            Ok(early.is_empty())
        })?;
        Ok((Some(id), last))
    }

    /// The task takes effect when this transaction commits. Pass the result to [`Self::finish`].
    pub(crate) fn begin(
        &self,
        writer: &Writer<'_>,
        who: &Principal,
        new: NewTask<'_>,
    ) -> Result<Started> {
        let (NewTask { work, projects, sizes, listed: (id, unlisted) }, now) = (new, self.db.now());
        let id = id.map_or_else(|| writer.add_task(now), Ok)?;
        writer.list_for_task(id, unlisted)?;
        projects.iter().for_each(|project| writer.touch_project(*project));
        let started_at = match work {
            // A restore finds the memories that went with a project by this time.
            Work::TrashProject(project) => {
                writer.project(project)?.and_then(|project| project.deleted_at).unwrap_or(now)
            }
            _ => now,
        };
        let (by, connection) = (who.provenance(), who.labels.session.clone());
        let task = Task { work, projects, started_at, by, connection };
        let mut state = TaskState { task: Some(task), ..TaskState::default() };
        writer.update_task(id, &state, now)?;
        step(&self.editor, writer, id, &mut state)?;
        if state.task.is_none() && writer.delete_task(id)? {
            return Ok(Started::Finished(state.outcome));
        }
        sizes.into_iter().for_each(|(user, size)| writer.set_audit_count(user, size as u64));
        writer.update_task(id, &state, now)?;
        Ok(Started::Running(id))
    }

    /// Finishes the running tasks that a call must come after.
    pub(crate) fn finish_matching(&self, matches_task: impl Fn(&Task) -> bool) -> Result<()> {
        let running = self.db.read(|reader| reader.running_tasks())?;
        let mut meant = running.iter().filter(|(_, task)| matches_task(task));
        meant.try_for_each(|(id, _)| self.finish(Started::Running(*id)).map(drop))
    }

    pub(crate) fn finish(&self, started: Started) -> Result<TaskOutcome> {
        let _working = self.calls.enter();
        let outcome = match started {
            Started::Finished(outcome) => Ok(outcome),
            Started::Running(id) => self
                .run(id, None)
                .map_err(|error| error.partway("The server finishes it as soon as it can.")),
        };
        self.embeddings.wake();
        outcome
    }
}
