//! Who is calling, and what they may do. Each use case checks with these.

use std::sync::Arc;

use lorekeep_store::{ProjectKey, Reader, Record};
use lorekeep_types::{
    Deed, Error, ErrorCode, Labels, MemoryId, Permission, Provenance, Result, quoted,
};

use crate::SecretHash;
use crate::idempotency::KeyedCall;
use crate::sign_in::PROXY;

/// A caller who has been let in. Only the engine makes one.
#[derive(Debug, Clone)]
pub struct Principal {
    pub(crate) identity: SecretHash,
    pub(crate) token_name: String,
    pub(crate) scopes: Vec<Permission>,
    /// `None` means every project.
    pub(crate) projects: Option<Vec<ProjectKey>>,
    pub(crate) labels: Labels,
    pub(crate) is_paired: bool,
    pub(crate) audience: Option<String>,
    pub(crate) call: Option<Arc<KeyedCall>>,
}

impl Principal {
    pub(crate) fn new(
        identity: SecretHash,
        token_name: &str,
        scopes: &[Permission],
        labels: Labels,
    ) -> Self {
        Self {
            identity,
            token_name: token_name.to_owned(),
            scopes: scopes.to_vec(),
            projects: None,
            labels,
            is_paired: false,
            audience: None,
            call: None,
        }
    }

    /// `admin` can mint any token, so it includes the other scopes.
    pub fn may(&self, permission: Permission) -> bool {
        self.scopes.contains(&permission) || self.scopes.contains(&Permission::Admin)
    }

    /// True for the bridge and the CLI on the server's own machine.
    pub fn is_paired(&self) -> bool {
        self.is_paired
    }

    /// The same for all calls with one token, of one grant, or by one user of a proxy.
    pub fn identity(&self) -> SecretHash {
        self.identity
    }

    /// The resource that an OAuth token was issued for.
    pub fn audience(&self) -> Option<&str> {
        self.audience.as_deref()
    }

    /// If a proxy has said who it is.
    pub fn vouched_user(&self) -> Option<String> {
        self.labels.user.clone().filter(|_| self.token_name == PROXY)
    }

    pub(crate) fn deed(&self, action: &str) -> Deed {
        Deed {
            action: action.to_owned(),
            by: self.provenance(),
            address: self.labels.address.map(|address| address.to_string()),
            ..Deed::default()
        }
    }

    /// For what a transport learns only after the token was checked. Labels grant nothing.
    pub fn labels_mut(&mut self) -> &mut Labels {
        &mut self.labels
    }

    /// Without a session.
    pub(crate) fn provenance(&self) -> Provenance {
        Provenance {
            user: self.labels.user.clone(),
            device: self.labels.device.clone(),
            client: self.labels.client.clone(),
            token: Some(self.token_name.clone()),
            session: None,
        }
    }

    /// For a change whose reply shows what was there before.
    pub(crate) fn require_read_and(&self, permission: Permission) -> Result<()> {
        self.require(permission).and_then(|()| self.require(Permission::Read))
    }

    /// For what would tell a limited token which other projects exist.
    pub(crate) fn require_every_project(&self) -> Result<()> {
        let message = "This needs a token that is not limited to some projects.";
        self.projects.as_ref().map_or(Ok(()), |_| Err(Error::new(ErrorCode::Forbidden, message)))
    }

    pub fn require(&self, permission: Permission) -> Result<()> {
        if self.may(permission) {
            return Ok(());
        }
        Err(Error::new(
            ErrorCode::Forbidden,
            format!(
                "This needs the scope {permission}, which the token lacks. Use a token that has it."
            ),
        ))
    }

    pub(crate) fn sees(&self, project: ProjectKey) -> bool {
        self.projects.as_ref().is_none_or(|projects| projects.contains(&project))
    }

    /// What can be read from within a project: it and the global scope.
    pub(crate) fn reach_from(&self, project: ProjectKey) -> Vec<ProjectKey> {
        let mut projects = vec![project, ProjectKey::GLOBAL];
        projects.dedup();
        projects.retain(|project| self.sees(*project));
        projects
    }

    /// Reads the same whether or not the project exists.
    pub(crate) fn refusal_of(&self, project: &str) -> Error {
        Error::new(
            ErrorCode::Forbidden,
            format!(
                "The token does not cover the project {}. Name one that it does; status lists them.",
                quoted(project)
            ),
        )
    }

    /// Those in projects that the token does not cover.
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

    /// A memory in a project that the token does not cover is as good as absent.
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
