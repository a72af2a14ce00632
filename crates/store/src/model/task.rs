//! A task is a change that is too large for one transaction.

use jiff::Timestamp;
use lorekeep_types::requests::TagChange;
use lorekeep_types::{Change, Provenance};
use serde::{Deserialize, Serialize};

use super::keys::{EntityKey, ProjectKey, UserKey};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub work: Work,
    /// The projects that the task changes.
    pub projects: Vec<ProjectKey>,
    pub started_at: Timestamp,
    pub by: Provenance,
    /// The conversation in which the task was asked for.
    pub connection: Option<String>,
}

impl Task {
    /// How many memories one call of `Writer::list_for_task` lists.
    pub const LIST_BATCH: usize = 500;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Tag(TagChange),
    Trash {
        reason: Option<String>,
    },
    Purge,
    TrashProject(ProjectKey),
    PurgeProject(ProjectKey),
    /// Erases all that is private to the user.
    PurgeUser(UserKey),
    /// Brings back the memories that were trashed at `deleted_at`.
    RestoreProject {
        project: ProjectKey,
        deleted_at: Timestamp,
    },
    MergeProject {
        from: ProjectKey,
        into: ProjectKey,
    },
    MergeEntity {
        from: EntityKey,
        into: EntityKey,
    },
    DeleteEntity(EntityKey),
    /// Undoes the steps before the row `before`.
    UndoRun {
        run: i64,
        before: i64,
    },
}

impl Work {
    /// Whether it erases memories for good.
    pub fn erases(&self) -> bool {
        matches!(self, Self::Purge | Self::PurgeProject(_) | Self::PurgeUser(_))
    }

    pub fn is_on_a_whole_project(&self) -> bool {
        matches!(
            self,
            Self::TrashProject(_)
                | Self::PurgeProject(_)
                | Self::RestoreProject { .. }
                | Self::MergeProject { .. }
        )
    }

    /// Whether the project will be gone when the task is finished.
    pub fn ends_project(&self, key: ProjectKey) -> bool {
        matches!(self, Self::PurgeProject(own) | Self::MergeProject { from: own, .. } if *own == key)
    }

    /// Whether it trashes or erases memories.
    pub(crate) fn removes(&self) -> bool {
        self.erases() || matches!(self, Self::Trash { .. } | Self::TrashProject(_))
    }

    pub(crate) fn delete_reason(&self) -> Option<String> {
        match self {
            Self::Trash { reason } => reason.clone(),
            Self::TrashProject(_) => Some("Its project was deleted.".to_owned()),
            _ => None,
        }
    }
}

/// What a task has done so far. It holds no text of a memory.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskOutcome {
    pub changed: u64,
    pub skipped: u64,
    pub skipped_changes: Vec<Change>,
}

#[derive(Debug, Default)]
pub struct TaskState {
    /// This is `None` once the task is finished.
    pub task: Option<Task>,
    pub outcome: TaskOutcome,
}
