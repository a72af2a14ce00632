//! Checks every permission: which scopes a caller has, and which projects and memories it can see.
//!
//! An operation calls `who.require(..)`, itself or through `View::read`. It then reaches data through
//! `sees`, `find`, or a `Target`, which applies `sees` to the project that a call names.

use lorekeep_store::{ProjectKey, Reader, Record};
use lorekeep_types::{Error, ErrorCode, MemoryId, Permission, Result, quoted};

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
        self.projects.as_ref().is_none_or(|projects| projects.contains(&project))
    }

    /// Returns the project and the global scope, as far as the caller sees them.
    pub(crate) fn readable_from(&self, project: ProjectKey) -> Vec<ProjectKey> {
        let mut projects = vec![project, ProjectKey::GLOBAL];
        projects.dedup();
        projects.retain(|project| self.sees(*project));
        projects
    }

    /// The message is the same whether or not the project exists.
    pub(crate) fn forbidden_project(&self, project: &str) -> Error {
        let message = format!(
            "The token does not cover the project {}. Name one that it does; status lists them.",
            quoted(project)
        );
        Error::new(ErrorCode::Forbidden, message)
    }

    /// Returns the ids that are in projects which the token does not cover.
    pub(crate) fn hidden_among(
        &self,
        reader: &Reader<'_>,
        ids: &[MemoryId],
    ) -> Result<Vec<MemoryId>> {
        let mut hidden = Vec::new();
        for id in ids.iter().filter(|_| self.projects.is_some()) {
            if reader.memory(id)?.is_none_or(|record| !self.sees(record.project)) {
                hidden.push(id.clone());
            }
        }
        Ok(hidden)
    }

    /// A memory in a project that the token does not cover is reported as absent.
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
