//! The plain model: lists of projects and memories, and what the docs say each write does to them.
//!
//! It knows nothing of the engine. A write that it refuses leaves it as it was.

mod access;
mod bulk;
mod memories;
mod projects;

use std::collections::BTreeMap;

pub(crate) use access::{Principal, Scope};
use serde_json::{Value, json};

use crate::operations::{FUTURE, Id, Operation, PRIVATE, SHARED, Word};

/// A place in the list of projects, or none for the global scope.
pub(crate) type Home = Option<usize>;

/// The fields that the reply must have, or why there is none.
pub(crate) type Outcome<T = Value> = Result<T, Refusal>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Refusal {
    Invalid = 400,
    Forbidden = 403,
    NotFound = 404,
    Conflict = 409,
}

#[derive(Clone, Default)]
pub(crate) struct Model {
    pub(crate) projects: Vec<Project>,
    /// Oldest first.
    pub(crate) memories: Vec<Memory>,
    /// The projects in the trash, in the order in which they went there.
    pub(crate) trash: Vec<usize>,
    pub(crate) purged: Vec<Id>,
}

#[derive(Clone)]
pub(crate) struct Project {
    pub(crate) name: String,
    pub(crate) former_names: Vec<String>,
    /// False once it is in the trash, merged away or purged.
    pub(crate) is_live: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Memory {
    pub(crate) id: Id,
    pub(crate) user: Option<Word>,
    /// Oldest first. Purging a project leaves gaps in their numbers.
    pub(crate) versions: Vec<Version>,
    pub(crate) trashed: Option<Trashed>,
    /// Those that it supersedes because maintenance found them to be copies of it.
    pub(crate) copies: Vec<Id>,
    /// Those of them that have changed since, and which its next version lets go.
    released: Vec<Id>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trashed {
    Alone,
    WithProject,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Version {
    pub(crate) number: u32,
    pub(crate) home: Home,
    pub(crate) private_to: Option<Word>,
    pub(crate) kind: Word,
    pub(crate) content: String,
    pub(crate) title: Option<Word>,
    pub(crate) path: Option<Word>,
    pub(crate) tags: Vec<Word>,
    pub(crate) metadata: BTreeMap<Word, Word>,
    pub(crate) importance: f64,
    /// None if the server's clock gave it.
    pub(crate) at: Option<Word>,
    pub(crate) expires: Option<Word>,
    pub(crate) pinned: bool,
    pub(crate) supersedes: Vec<Id>,
}

impl Memory {
    pub(crate) fn now(&self) -> &Version {
        self.versions.last().unwrap()
    }

    pub(crate) fn state(&self) -> Word {
        match self.trashed {
            Some(_) => "trash",
            None if self.now().has_expired() => "expired",
            None => "live",
        }
    }

    /// Makes a version if this changes anything, and says whether it did.
    pub(crate) fn change(&mut self, edit: impl FnOnce(&mut Version)) -> bool {
        let mut next = self.now().clone();
        edit(&mut next);
        let differs = next != *self.now();
        if differs {
            self.add_version(next);
        }
        differs
    }

    fn add_version(&mut self, mut next: Version) {
        let released = std::mem::take(&mut self.released);
        next.supersedes.retain(|old| !released.contains(old));
        self.copies.retain(|copy| next.supersedes.contains(copy));
        self.versions.push(Version { number: self.now().number + 1, ..next });
    }

    fn leave_trash(&mut self) {
        if self.trashed.take().is_some() {
            self.add_version(self.now().clone());
        }
    }
}

impl Version {
    pub(crate) fn audience(&self) -> Word {
        self.private_to.map_or(SHARED, |_| PRIVATE)
    }

    fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires != FUTURE)
    }
}

impl Model {
    /// `ids` are those in the server's reply, which the model gives to the memories that it makes.
    pub(crate) fn apply(&mut self, who: &Principal, operation: &Operation, ids: &[Id]) -> Outcome {
        match operation {
            Operation::Save(draft) => self.save(who, draft, ids.first()),
            Operation::Batch(drafts) => self.save_batch(who, drafts, ids),
            Operation::Revise(id, revision) => self.revise(who, id, revision),
            Operation::Forget(id) => self.forget(who, id),
            Operation::Undelete(id) => self.undelete(who, id),
            Operation::Purge(id) => self.purge(who, id),
            Operation::Bulk { selection, change, dry_run } => {
                self.bulk(who, selection, change, *dry_run)
            }
            Operation::CreateProject(name) => self.create_project(who, name),
            Operation::RenameProject { project, name } => self.rename_project(who, project, name),
            Operation::DeleteProject(project) => self.delete_project(who, project),
            Operation::RestoreProject(project) => self.restore_project(who, project),
            Operation::MergeProject { project, into } => self.merge_project(who, project, into),
            Operation::PurgeProject(project) => self.purge_project(who, project),
            Operation::Import { project, notes } => self.import(who, project, notes),
        }
    }

    pub(crate) fn memory(&self, id: &str) -> Option<&Memory> {
        self.memories.iter().find(|memory| memory.id == id)
    }

    pub(crate) fn name_of(&self, home: Home) -> Option<&str> {
        home.map(|project| self.projects[project].name.as_str())
    }

    /// One version of a memory, as REST shows it to this principal.
    pub(crate) fn shown(&self, who: &Principal, memory: &Memory, version: &Version) -> Value {
        let mut supersedes = version.supersedes.clone();
        supersedes.retain(|old| !self.hides(who, old));
        let mut shown = json!({
            "id": memory.id, "user": memory.user, "version": version.number,
            "project": self.name_of(version.home), "kind": version.kind, "content": version.content,
            "audience": version.audience(), "title": version.title, "path": version.path, "tags": version.tags,
            "metadata": version.metadata, "importance": version.importance,
            "expires": version.expires, "pinned": version.pinned, "supersedes": supersedes,
        });
        if let Some(at) = version.at {
            shown["at"] = json!(at);
        }
        shown
    }
}

fn refuse_if(condition: bool, refusal: Refusal) -> Outcome<()> {
    if condition { Err(refusal) } else { Ok(()) }
}
