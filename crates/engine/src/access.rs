//! Who is calling, and what they may do. All permission checks are here.

use lorekeep_store::{ProjectKey, Reader, Record};
use lorekeep_types::{
    Choice, Error, ErrorCode, Labels, MemoryId, Permission, Provenance, Result, quoted,
};

use crate::{Engine, SecretHash};

/// The names under which those who have no stored token sign what they write.
pub(crate) const PAIRING_TOKEN: &str = "(local)";
pub(crate) const CONFIGURED_TOKEN: &str = "(settings)";
pub(crate) const MAINTENANCE: &str = "(maintenance)";

/// A caller whose token has been checked. Only [`Engine::authenticate`] makes one.
#[derive(Debug, Clone, PartialEq)]
pub struct Principal {
    token: SecretHash,
    token_name: String,
    scopes: Vec<Permission>,
    /// `None` means every project.
    pub(crate) projects: Option<Vec<ProjectKey>>,
    pub(crate) labels: Labels,
    is_paired: bool,
}

impl Engine {
    pub fn authenticate(&self, token: &str, mut labels: Labels) -> Result<Principal> {
        // Comparing hashes, the time taken says nothing about the token.
        let token = SecretHash::of(token);
        let is_paired = self.pairing_token == Some(token);
        let (token_name, scopes, projects) = if is_paired {
            (PAIRING_TOKEN.to_owned(), Permission::ALL.to_vec(), None)
        } else if let Some((_, scopes)) =
            self.configured_token.as_ref().filter(|(hash, _)| *hash == token)
        {
            (CONFIGURED_TOKEN.to_owned(), scopes.clone(), None)
        } else {
            let record = self.store.read(|reader| reader.token_with_hash(&token.0))?.ok_or_else(|| {
                Error::new(
                    ErrorCode::Unauthorized,
                    "The token is unknown, rotated or revoked. Get one with `lorekeep token create NAME`.",
                )
            })?;
            (record.name, record.scopes, record.projects)
        };
        labels.user = labels.user.or_else(|| self.default_user.clone());
        labels.device = labels.device.or_else(|| self.default_device.clone());
        Ok(Principal { token, token_name, scopes, projects, labels, is_paired })
    }
}

impl Principal {
    pub(crate) fn of_maintenance() -> Self {
        Self {
            token: SecretHash::of(""),
            token_name: MAINTENANCE.to_owned(),
            scopes: Permission::ALL.to_vec(),
            projects: None,
            labels: Labels::default(),
            is_paired: false,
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

    pub fn has_same_token(&self, other: &Self) -> bool {
        self.token == other.token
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

    pub(crate) fn require(&self, permission: Permission) -> Result<()> {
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

    /// A memory in a project that the token does not cover is as good as absent.
    pub(crate) fn find(&self, reader: &Reader<'_>, id: &MemoryId) -> Result<Record> {
        reader.memory(id)?.filter(|record| self.sees(record.project)).ok_or_else(|| {
            Error::not_found(format!(
                "No memory has the id {id}. Use recall to find the right one."
            ))
        })
    }
}
