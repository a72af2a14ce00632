//! The writes that the test makes, and the REST call for each.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::client::Call;

pub(crate) type Id = String;
pub(crate) type Word = &'static str;

pub(crate) const GLOBAL: &str = "global";
pub(crate) const PRIVATE: Word = "private";
pub(crate) const SHARED: Word = "shared";
/// Times are long past or far off, so that no result depends on the clock.
pub(crate) const PAST: [Word; 2] = ["2020-01-01T00:00:00Z", "2021-06-01T00:00:00Z"];
pub(crate) const FUTURE: Word = "2200-01-01T00:00:00Z";

pub(crate) enum Operation {
    Save(Draft),
    Batch(Vec<Draft>),
    Revise(Id, Revision),
    Forget(Id),
    Undelete(Id),
    Purge(Id),
    Bulk { selection: Selection, change: BulkChange, dry_run: bool },
    CreateProject(String),
    RenameProject { project: String, name: String },
    DeleteProject(String),
    RestoreProject(String),
    MergeProject { project: String, into: String },
    PurgeProject(String),
    Import { project: String, notes: Vec<(Id, String)> },
}

/// The arguments of a save.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Draft {
    pub(crate) project: String,
    pub(crate) audience: Option<Word>,
    pub(crate) kind: Word,
    pub(crate) content: String,
    pub(crate) title: Option<Word>,
    pub(crate) path: Option<Word>,
    pub(crate) tags: Vec<Word>,
    pub(crate) metadata: BTreeMap<Word, Word>,
    pub(crate) importance: Option<f64>,
    pub(crate) at: Option<Word>,
    pub(crate) expires: Option<Word>,
    pub(crate) pinned: Option<bool>,
    pub(crate) supersedes: Option<Id>,
}

/// The arguments of an update.
#[derive(Default, Serialize)]
pub(crate) struct Revision {
    pub(crate) version: Option<u32>,
    pub(crate) restore: Option<u32>,
    pub(crate) audience: Option<Word>,
    pub(crate) project: Option<String>,
    pub(crate) content: Option<String>,
    pub(crate) tags: Option<Vec<Word>>,
    pub(crate) metadata: Option<BTreeMap<Word, Word>>,
    pub(crate) expires: Option<Word>,
    pub(crate) pinned: Option<bool>,
    pub(crate) supersedes: Option<Id>,
}

#[derive(Default, Serialize)]
pub(crate) struct Selection {
    pub(crate) ids: Option<Vec<Id>>,
    pub(crate) project: Option<String>,
    pub(crate) kind: Option<Word>,
    pub(crate) tags: Option<Word>,
    pub(crate) metadata: Option<BTreeMap<Word, Word>>,
    pub(crate) state: Option<Word>,
}

pub(crate) enum BulkChange {
    AddTag(Word),
    RemoveTag(Word),
    Delete,
    Purge,
}

impl Operation {
    pub(crate) fn call(&self) -> Call {
        let post = |path: &str, arguments| Call::new("POST", path, arguments);
        let patch = |path: &str, arguments| Call::new("PATCH", path, arguments);
        let delete = |path: &str, arguments| Call::new("DELETE", path, arguments);
        match self {
            Self::Save(draft) => post("/memories", json!(draft)),
            Self::Batch(drafts) => post("/memories/batch", json!({"memories": drafts})),
            Self::Revise(id, revision) => patch(&format!("/memories/{id}"), json!(revision)),
            Self::Forget(id) => delete(&format!("/memories/{id}"), Value::Null),
            Self::Undelete(id) => post(&format!("/memories/{id}/undelete"), Value::Null),
            Self::Purge(id) => post(&format!("/memories/{id}/purge"), Value::Null),
            Self::Bulk { selection, change, dry_run } => {
                let (path, name, value) = match change {
                    BulkChange::AddTag(tag) => ("/memories/bulk-tag", "add", json!([tag])),
                    BulkChange::RemoveTag(tag) => ("/memories/bulk-tag", "remove", json!([tag])),
                    BulkChange::Delete => ("/memories/bulk-delete", "purge", json!(false)),
                    BulkChange::Purge => ("/memories/bulk-delete", "purge", json!(true)),
                };
                let mut arguments = json!(selection);
                (arguments[name], arguments["dry_run"]) = (value, json!(dry_run));
                post(path, arguments)
            }
            Self::CreateProject(name) => post("/projects", json!({"name": name})),
            Self::RenameProject { project, name } => {
                patch(&format!("/projects/{project}"), json!({"name": name}))
            }
            Self::DeleteProject(project) => delete(&format!("/projects/{project}"), Value::Null),
            Self::RestoreProject(project) => {
                post(&format!("/projects/{project}/restore"), Value::Null)
            }
            Self::MergeProject { project, into } => {
                post(&format!("/projects/{project}/merge"), json!({"into": into}))
            }
            Self::PurgeProject(project) => {
                delete(&format!("/projects/{project}"), json!({"purge": true}))
            }
            Self::Import { project, notes } => {
                post("/import", json!({"records": export_records(project, notes)}))
            }
        }
    }

    /// Whether it is recorded at once, and then done in steps that the server finishes by itself.
    pub(crate) fn is_stepwise(&self) -> bool {
        self.hides_at_once()
            || matches!(
                self,
                Self::Bulk { .. } | Self::RestoreProject(_) | Self::MergeProject { .. }
            )
    }

    /// Whether reads lose sight of all that it affects from its first step on.
    pub(crate) fn hides_at_once(&self) -> bool {
        matches!(
            self,
            Self::DeleteProject(_)
                | Self::PurgeProject(_)
                | Self::Bulk { change: BulkChange::Delete, .. }
        )
    }
}

fn export_records(project: &str, notes: &[(Id, String)]) -> Vec<Value> {
    let (home, time) = (json!({"name": project}), PAST[0]);
    let memories = notes.iter().map(|(id, content)| {
        let memory = json!({
            "id": id, "kind": "event", "scope": "project", "project": project, "content": content,
            "pinned": false, "importance": 0.5, "tier": "working", "version": 1, "supersedes": [],
            "at": time, "created_at": time, "updated_at": time,
        });
        json!({
            "type": "memory", "home": home, "memory": memory, "asserted_at": time, "used_at": time,
            "uses": 0, "stability": 7.0, "novelty": 1.0, "claims": [],
        })
    });
    let project = json!({
        "type": "project", "project": home, "persistent": false, "created_at": time,
        "identities": [],
    });
    [project].into_iter().chain(memories).collect()
}
