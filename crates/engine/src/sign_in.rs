//! The ways in which a caller comes to be a [`Principal`].

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{Credential, Reader, StoredGrant, Task};
use lorekeep_types::{Choice, Error, ErrorCode, Labels, Permission, Provenance, Result};
use parking_lot::Mutex;

use crate::{Engine, Principal, SecretHash};

/// The names under which those who have no stored token sign what they write. No token's name may
/// start as these do.
pub const PAIRING_TOKEN: &str = "(local)";
pub(crate) const CONFIGURED_TOKEN: &str = "(settings)";
const MAINTENANCE: &str = "(maintenance)";
pub(crate) const PASSWORD: &str = "(password)";
pub(crate) const PROXY: &str = "(proxy)";
const UNKNOWN: &str =
    "The token is unknown, expired, rotated or revoked. Get one with `lorekeep token create NAME`.";
/// A proxy signs its user in with each request. That goes on record this often.
const PROXY_SIGN_IN: SignedDuration = SignedDuration::from_hours(12);

/// All that lets someone in without being in the store.
#[derive(Default)]
pub struct Keys {
    /// The token of the bridge and the CLI.
    pub pairing_token: Option<SecretHash>,
    /// The token from the settings, and its scopes.
    pub configured_token: Option<(SecretHash, Vec<Permission>)>,
    /// The owner's user name and password. It turns on OAuth.
    pub login: Option<(String, SecretHash)>,
}

#[derive(Default)]
pub(crate) struct ProxyUsers(Mutex<HashMap<String, Timestamp>>);

pub(crate) fn unauthorized(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Unauthorized, message)
}

impl Engine {
    pub fn authenticate(&self, token: &str, labels: Labels) -> Result<Principal> {
        // Comparing hashes, the time taken says nothing about the token.
        let hash = SecretHash::of(token);
        let who = if self.keys.pairing_token == Some(hash) {
            Principal {
                is_paired: true,
                ..Principal::new(hash, PAIRING_TOKEN, Permission::ALL, labels)
            }
        } else if let Some((_, scopes)) =
            self.keys.configured_token.as_ref().filter(|(own, _)| *own == hash)
        {
            Principal::new(hash, CONFIGURED_TOKEN, scopes, labels)
        } else {
            self.store.read(|reader| self.stored(reader, hash, labels))?
        };
        Ok(self.with_defaults(who))
    }

    pub(crate) fn stored(
        &self,
        reader: &Reader<'_>,
        hash: SecretHash,
        labels: Labels,
    ) -> Result<Principal> {
        let now = self.clock.now();
        if let Some(record) = reader.token_with_hash(&hash.0)? {
            if let Some(time) = record.expires_at.filter(|time| *time <= now) {
                return Err(unauthorized(format!(
                    "The token expired at {time:.0}. Get another with `lorekeep token create NAME`."
                )));
            }
            return Ok(Principal {
                projects: record.projects,
                ..Principal::new(hash, &record.name, &record.scopes, labels)
            });
        }
        match reader.grant_of(Credential::Access, &hash.0, now)?.filter(|_| self.has_login()) {
            Some((grant, _)) => Ok(Principal::of_grant(&grant, labels)),
            None => Err(unauthorized(UNKNOWN)),
        }
    }

    pub fn has_login(&self) -> bool {
        self.keys.login.is_some()
    }

    /// The caller must limit how often this is tried.
    pub fn sign_in(&self, user: &str, password: &str, labels: Labels) -> Result<Principal> {
        let who = Principal::of_password(labels);
        let is_right = self.keys.login.as_ref().is_some_and(|(own, hash)| {
            (*hash == SecretHash::of(password)) & own.eq_ignore_ascii_case(user.trim())
        });
        // Without the name that was tried, which is now and then a password in the wrong field.
        self.note(&who, if is_right { "sign_in" } else { "fail_sign_in" }, None)?;
        is_right.then(|| self.with_defaults(who)).ok_or_else(|| {
            unauthorized(if self.has_login() {
                "The user name or the password is wrong."
            } else {
                UNKNOWN
            })
        })
    }

    /// Unlike [`Self::authenticate`], it goes on record.
    pub fn sign_in_by_token(&self, token: &str, labels: Labels) -> Result<Principal> {
        let who = self.authenticate(token, labels)?;
        self.note(&who, "sign_in", None).map(|()| who)
    }

    /// The caller must have checked that the proxy is one whose word counts.
    pub fn sign_in_by_proxy(
        &self,
        user: &str,
        scopes: &[Permission],
        labels: Labels,
    ) -> Result<Principal> {
        let labels = Labels { user: Some(user.to_owned()), ..labels };
        let who = self.with_defaults(Principal::new(
            SecretHash::of(&format!("{PROXY} {user}")),
            PROXY,
            scopes,
            labels,
        ));
        let (now, mut seen) = (self.clock.now(), self.proxy_users.0.lock());
        seen.retain(|_, time| now.duration_since(*time) < PROXY_SIGN_IN);
        if !seen.contains_key(user) {
            seen.insert(user.to_owned(), now);
            drop(seen);
            self.note(&who, "sign_in", None)?;
        }
        Ok(who)
    }
}

impl Principal {
    pub(crate) fn of_command() -> Self {
        Self::new(SecretHash::of(PAIRING_TOKEN), PAIRING_TOKEN, Permission::ALL, Labels::default())
    }

    pub(crate) fn of_password(labels: Labels) -> Self {
        Self::new(SecretHash::of(PASSWORD), PASSWORD, Permission::ALL, labels)
    }

    pub(crate) fn of_maintenance() -> Self {
        Self::new(SecretHash::of(MAINTENANCE), MAINTENANCE, Permission::ALL, Labels::default())
    }

    /// Signs as the caller who asked for the task, and whose rights were checked then.
    pub(crate) fn of_task(Task { by, connection, .. }: &Task) -> Self {
        let Provenance { user, device, client, token, .. } = by.clone();
        let labels =
            Labels { user, device, client, session: connection.clone(), ..Labels::default() };
        let name = token.unwrap_or_default();
        Self::new(SecretHash::of(&name), &name, Permission::ALL, labels)
    }

    /// It is the same caller whichever of the grant's tokens it has.
    pub(crate) fn of_grant(StoredGrant { id, terms, .. }: &StoredGrant, labels: Labels) -> Self {
        let name = format!("(grant {id})");
        let labels = Labels {
            user: terms.user.clone().or(labels.user),
            client: Some(terms.client_name.clone()),
            ..labels
        };
        Self {
            projects: terms.projects.clone(),
            audience: Some(terms.resource.clone()),
            ..Self::new(SecretHash::of(&name), &name, &terms.scopes, labels)
        }
    }
}
