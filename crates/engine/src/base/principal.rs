//! Describes who is calling. What a caller may do is decided in `permissions`.

use std::sync::Arc;

use lorekeep_store::{Binding, CallerKeys, ProjectKey, Reader, StoredGrant, Task, User, UserKey};
use lorekeep_types::{AuditEvent, Choice, Labels, Permission, Provenance};

use super::idempotency::KeyedCall;
use super::secret::SecretHash;

/// Callers without a stored token sign their writes with these names. No token's name may start
/// with a bracket.
pub const PAIRING_TOKEN: &str = "(local)";
pub(crate) const CONFIGURED_TOKEN: &str = "(settings)";
const MAINTENANCE: &str = "(maintenance)";
const LLM: &str = "(llm)";
pub(crate) const PASSWORD: &str = "(password)";
pub(crate) const PROXY: &str = "(proxy)";

/// A caller who has been let in. Only the engine makes one.
#[derive(Debug, Clone)]
pub struct Principal {
    pub(crate) identity: SecretHash,
    pub(crate) token_name: String,
    pub(crate) scopes: Vec<Permission>,
    /// `None` means every project.
    pub(crate) projects: Option<Vec<ProjectKey>>,
    /// Without this, the caller sees only what is shared.
    pub(crate) binding: Option<Binding>,
    pub(crate) labels: Labels,
    pub(crate) is_paired: bool,
    pub(crate) resource: Option<String>,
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
            resource: None,
            binding: None,
            call: None,
        }
    }

    /// The owner's saves are shared by default, since their own unbound tokens must find them.
    pub(crate) fn for_owner(identity: SecretHash, token_name: &str, labels: Labels) -> Self {
        let binding = Binding { user: UserKey::OWNER, name: None, has_private_defaults: false };
        Self { binding: Some(binding), ..Self::new(identity, token_name, Permission::ALL, labels) }
    }

    pub(crate) fn bound_to(mut self, user: User, has_private_defaults: bool) -> Self {
        self.labels.user = Some(user.name.clone());
        self.binding =
            Some(Binding { user: user.key, name: Some(user.name), has_private_defaults });
        self
    }

    pub(crate) fn for_command() -> Self {
        Self::for_owner(SecretHash::of(PAIRING_TOKEN), PAIRING_TOKEN, Labels::default())
    }

    pub(crate) fn for_password(labels: Labels) -> Self {
        Self::for_owner(SecretHash::of(PASSWORD), PASSWORD, labels)
    }

    pub(crate) fn for_maintenance() -> Self {
        Self::new(SecretHash::of(MAINTENANCE), MAINTENANCE, Permission::ALL, Labels::default())
    }

    pub(crate) fn for_llm() -> Self {
        Self::new(SecretHash::of(LLM), LLM, Permission::ALL, Labels::default())
    }

    /// Acts as the caller who asked for the task, whose rights were checked then.
    pub(crate) fn for_task(Task { by, connection, .. }: &Task) -> Self {
        let Provenance { user, device, client, token, .. } = by.clone();
        let labels =
            Labels { user, device, client, session: connection.clone(), ..Labels::default() };
        let name = token.unwrap_or_default();
        Self::new(SecretHash::of(&name), &name, Permission::ALL, labels)
    }

    /// All the tokens of one grant are the same caller.
    pub(crate) fn for_grant(StoredGrant { id, terms, .. }: &StoredGrant, labels: Labels) -> Self {
        let name = format!("(grant {id})");
        let labels = Labels {
            user: terms.user.clone().or(labels.user),
            client: Some(terms.client_name.clone()),
            ..labels
        };
        Self {
            projects: terms.projects.clone(),
            resource: Some(terms.resource.clone()),
            binding: terms.binding.clone(),
            ..Self::new(SecretHash::of(&name), &name, &terms.scopes, labels)
        }
    }

    /// The bridge and the CLI on the server's own machine are paired.
    pub fn is_paired(&self) -> bool {
        self.is_paired
    }

    /// All calls with one token, of one grant, or by one user of a proxy have the same identity.
    pub fn identity(&self) -> SecretHash {
        self.identity
    }

    /// Returns the resource that an OAuth token was issued for.
    pub fn resource(&self) -> Option<&str> {
        self.resource.as_deref()
    }

    /// Returns the user whose private memories the caller can read.
    pub(crate) fn user(&self) -> Option<UserKey> {
        self.binding.as_ref().map(|binding| binding.user)
    }

    /// Returns the name that the caller is bound to, which no label can change.
    pub fn bound_name(&self) -> Option<&str> {
        self.binding.as_ref()?.name.as_deref()
    }

    /// Returns the name under which the caller writes.
    pub(crate) fn user_name(&self) -> Option<&str> {
        self.bound_name().or(self.labels.user.as_deref())
    }

    pub fn proxy_user(&self) -> Option<String> {
        self.labels.user.clone().filter(|_| self.token_name == PROXY)
    }

    pub(crate) fn audit_event(&self, action: &str) -> AuditEvent {
        AuditEvent {
            action: action.to_owned(),
            by: self.provenance(),
            address: self.labels.address.map(|address| address.to_string()),
            ..AuditEvent::default()
        }
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// A transport may add what it learns after the token was checked. Labels grant nothing.
    pub fn labels_mut(&mut self) -> &mut Labels {
        &mut self.labels
    }

    pub(crate) fn provenance(&self) -> Provenance {
        Provenance {
            user: self.user_name().map(str::to_owned),
            device: self.labels.device.clone(),
            client: self.labels.client.clone(),
            token: Some(self.token_name.clone()),
            session: None,
        }
    }

    /// Returns the key under which the store files this caller's sessions.
    pub(crate) fn caller(&self, reader: &Reader<'_>) -> CallerKeys {
        reader.caller_keys(&self.provenance(), self.labels.session.as_deref())
    }
}
