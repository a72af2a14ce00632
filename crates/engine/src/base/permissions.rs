//! Checks every permission: which scopes a caller has, and which projects and memories it can see.
//!
//! An operation calls `who.require(..)`, itself or through `View::read`. It then reaches data through
//! `sees`, `find`, or a `Target`, which applies `sees` to the project that a call names.

use lorekeep_store::{ProjectKey, ProjectSet, Reader, Record, UserKey};
use lorekeep_types::{Audience, Error, ErrorCode, MemoryId, Permission, Result, quoted};

use super::principal::Principal;

impl Principal {
    /// `admin` can mint any token, so it includes the other scopes.
    pub fn may(&self, permission: Permission) -> bool {
        self.scopes.contains(&permission) || self.scopes.contains(&Permission::Admin)
    }

    /// A change whose reply shows what was there before also needs `read`.
    pub(crate) fn require_read_and(&self, permission: Permission) -> Result<()> {
        self.require(permission).and_then(|()| self.require(Permission::Read))
    }

    /// Guards operations that would tell a limited token which other projects exist.
    pub(crate) fn require_every_project(&self) -> Result<()> {
        let message = "This needs a token that is not limited to some projects.";
        self.projects.as_ref().map_or(Ok(()), |_| Err(Error::new(ErrorCode::Forbidden, message)))
    }

    /// A user can let a client act for them.
    pub fn require_to_consent(&self) -> Result<()> {
        self.bound_name().map_or_else(|| self.require(Permission::Admin), |_| Ok(()))
    }

    /// A user can take all that they see with them.
    pub fn require_to_export(&self) -> Result<()> {
        self.require(self.bound_name().map_or(Permission::Admin, |_| Permission::Read))
    }

    pub fn require(&self, permission: Permission) -> Result<()> {
        if self.may(permission) {
            return Ok(());
        }
        let message = format!(
            "This needs the scope {permission}, which the token lacks. Use a token that has it."
        );
        Err(Error::new(ErrorCode::Forbidden, message))
    }

    pub(crate) fn sees(&self, project: ProjectKey) -> bool {
        let is_covered = self.projects.as_ref().is_none_or(|own| own.contains(&project.shared()));
        is_covered && ProjectSet::VisibleTo(self.user()).contains(project)
    }

    /// Returns all that the caller sees.
    pub(crate) fn visible(&self) -> ProjectSet {
        match &self.projects {
            Some(own) => self.parts_of(own.iter().copied()),
            None => ProjectSet::VisibleTo(self.user()),
        }
    }

    /// Returns the shared parts of these projects and the caller's own, as far as the token covers them.
    pub(crate) fn parts_of(&self, projects: impl IntoIterator<Item = ProjectKey>) -> ProjectSet {
        ProjectSet::of(projects.into_iter().filter(|key| self.sees(key.shared())), self.user())
    }

    /// Returns the project and the global scope, as far as the caller sees them.
    pub(crate) fn readable_from(&self, project: ProjectKey) -> ProjectSet {
        self.parts_of([project, ProjectKey::GLOBAL])
    }

    /// Returns what a write to this part of a project may refer to. Nothing shared may rest on what is private.
    pub(crate) fn referable_from(&self, part: ProjectKey) -> ProjectSet {
        let covered = [part.shared(), ProjectKey::GLOBAL].into_iter().filter(|key| self.sees(*key));
        ProjectSet::of(covered, part.user())
    }

    /// An application passes on its users' words, which must not end up in a note that all can read.
    pub(crate) fn require_to_change(&self, Record { memory, .. }: &Record) -> Result<()> {
        match &self.labels.for_user {
            Some(name)
                if memory.audience.is_shared() && memory.created_by.user.as_ref() != Some(name) =>
            {
                let message = format!(
                    "{} is shared, and a call for a user can change only that user's memories.",
                    memory.id
                );
                Err(Error::new(ErrorCode::Forbidden, message))
            }
            _ => Ok(()),
        }
    }

    /// Returns the user to whom a write is private, if it is. `default` applies only to some callers.
    pub(crate) fn private_to(
        &self,
        chosen: Option<Audience>,
        default: Audience,
    ) -> Result<Option<UserKey>> {
        match (chosen, &self.binding) {
            (Some(Audience::Private), None) => Err(Error::new(
                ErrorCode::Forbidden,
                "audience is \"private\", but the token stands for no user, so nothing was saved. Use a token from `lorekeep invite NAME`, or drop audience.",
            )),
            (Some(Audience::Private), Some(binding)) => Ok(Some(binding.user)),
            (None, Some(binding)) if self.labels.for_user.is_some() => Ok(Some(binding.user)),
            (None, Some(binding)) if binding.has_private_defaults && !default.is_shared() => {
                Ok(Some(binding.user))
            }
            _ => Ok(None),
        }
    }

    /// Returns the user to whom the caller's logs, findings and folders are private, as its sessions are.
    pub(crate) fn reports_private_to(&self) -> Option<UserKey> {
        self.private_to(None, Audience::Private).ok().flatten()
    }

    /// The message is the same whether or not the project exists.
    pub(crate) fn forbidden_project(&self, project: &str) -> Error {
        let message = format!(
            "The token does not cover the project {}. Name one that it does; status lists them.",
            quoted(project)
        );
        Error::new(ErrorCode::Forbidden, message)
    }

    /// Returns the ids of the memories that the caller does not see.
    pub(crate) fn hidden_among(
        &self,
        reader: &Reader<'_>,
        ids: &[MemoryId],
    ) -> Result<Vec<MemoryId>> {
        let mut hidden = Vec::new();
        for id in ids {
            let is_limited = self.projects.is_some();
            if reader.memory(id)?.map_or(is_limited, |record| !self.sees(record.project)) {
                hidden.push(id.clone());
            }
        }
        Ok(hidden)
    }

    /// A memory that is someone else's, or in a project that the token does not cover, is reported as absent.
    pub(crate) fn find(&self, reader: &Reader<'_>, id: &MemoryId) -> Result<Record> {
        match reader.memory(id)? {
            Some(record) if self.sees(record.project) && !reader.is_being_purged(record.key)? => {
                Ok(record)
            }
            _ => Err(Error::not_found(format!(
                "No memory has the id {id}. Use recall to find the right one."
            ))),
        }
    }
}
