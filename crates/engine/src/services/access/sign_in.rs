//! Authenticates a caller by a token, the password or a proxy.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{OAuthTokenKind, Reader};
use lorekeep_types::{Choice, Defaults, Error, ErrorCode, Labels, Permission, Result};
use parking_lot::Mutex;

use super::defaults::DefaultsService;
use crate::base::{CONFIGURED_TOKEN, Database, PAIRING_TOKEN, PROXY, Principal, SecretHash};

const UNKNOWN_TOKEN: &str =
    "The token is unknown, expired, rotated or revoked. Get one with `lorekeep token create NAME`.";
/// A proxy signs its user in with each request, which is audited only this often.
const PROXY_AUDIT_INTERVAL: SignedDuration = SignedDuration::from_hours(12);

/// The credentials that are not kept in the store.
#[derive(Default)]
pub struct Keys {
    /// The bridge and the CLI use this token.
    pub pairing_token: Option<SecretHash>,
    /// This token comes from the settings, with its scopes.
    pub configured_token: Option<(SecretHash, Vec<Permission>)>,
    /// Setting the owner's user name and password turns on OAuth.
    pub login: Option<(String, SecretHash)>,
}

pub(super) fn unauthorized(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Unauthorized, message)
}

/// Turns a token, a password, a cookie or the word of a proxy into a [`Principal`].
pub struct AccessService {
    pub(super) db: Database,
    pub(super) keys: Keys,
    pub(crate) defaults: DefaultsService,
    /// This holds the time at which the sign-in of each user of a proxy was last audited.
    proxy_sign_ins: Mutex<HashMap<String, Timestamp>>,
}

impl AccessService {
    pub(crate) fn new(db: Database, keys: Keys, defaults: Defaults) -> Self {
        let defaults = DefaultsService::new(db.clone(), defaults);
        Self { db, keys, defaults, proxy_sign_ins: Mutex::default() }
    }

    pub fn authenticate(&self, token: &str, labels: Labels) -> Result<Principal> {
        // Hashes are compared, so the time taken says nothing about the token.
        let hash = SecretHash::of(token);
        let who = if self.keys.pairing_token == Some(hash) {
            let owner = Principal::new(hash, PAIRING_TOKEN, Permission::ALL, labels);
            Principal { is_paired: true, ..owner }
        } else if let Some((_, scopes)) =
            self.keys.configured_token.as_ref().filter(|(own, _)| *own == hash)
        {
            Principal::new(hash, CONFIGURED_TOKEN, scopes, labels)
        } else {
            self.db.read(|reader| self.authenticate_stored(reader, hash, labels))?
        };
        Ok(self.defaults.apply(who))
    }

    pub(super) fn authenticate_stored(
        &self,
        reader: &Reader<'_>,
        hash: SecretHash,
        labels: Labels,
    ) -> Result<Principal> {
        let now = self.db.now();
        if let Some(record) = reader.token_with_hash(&hash.0)? {
            if let Some(time) = record.expires_at.filter(|time| *time <= now) {
                return Err(unauthorized(format!(
                    "The token expired at {time:.0}. Get another with `lorekeep token create NAME`."
                )));
            }
            let who = Principal::new(hash, &record.name, &record.scopes, labels);
            return Ok(Principal { projects: record.projects, ..who });
        }
        match reader.grant_of(OAuthTokenKind::Access, &hash.0, now)?.filter(|_| self.has_login()) {
            Some((grant, _)) => Ok(Principal::for_grant(&grant, labels)),
            None => Err(unauthorized(UNKNOWN_TOKEN)),
        }
    }

    pub fn has_login(&self) -> bool {
        self.keys.login.is_some()
    }

    /// The caller must limit how often this is tried.
    pub fn sign_in(&self, user: &str, password: &str, labels: Labels) -> Result<Principal> {
        let who = Principal::for_password(labels);
        let is_right = self.keys.login.as_ref().is_some_and(|(own, hash)| {
            (*hash == SecretHash::of(password)) & own.eq_ignore_ascii_case(user.trim())
        });
        // The name that was tried is not recorded, since it may be a password in the wrong field.
        self.db.audit(&who, if is_right { "sign_in" } else { "fail_sign_in" }, None)?;
        match (is_right, self.has_login()) {
            (true, _) => Ok(self.defaults.apply(who)),
            (false, true) => Err(unauthorized("The user name or the password is wrong.")),
            (false, false) => Err(unauthorized(UNKNOWN_TOKEN)),
        }
    }

    /// Unlike [`Self::authenticate`], this is audited.
    pub fn sign_in_by_token(&self, token: &str, labels: Labels) -> Result<Principal> {
        let who = self.authenticate(token, labels)?;
        self.db.audit(&who, "sign_in", None).map(|()| who)
    }

    /// The caller must have checked that the proxy is trusted.
    pub fn sign_in_by_proxy(
        &self,
        user: &str,
        scopes: &[Permission],
        labels: Labels,
    ) -> Result<Principal> {
        let labels = Labels { user: Some(user.to_owned()), ..labels };
        let identity = SecretHash::of(&format!("{PROXY} {user}"));
        let who = self.defaults.apply(Principal::new(identity, PROXY, scopes, labels));
        let (now, mut seen) = (self.db.now(), self.proxy_sign_ins.lock());
        seen.retain(|_, time| now.duration_since(*time) < PROXY_AUDIT_INTERVAL);
        if !seen.contains_key(user) {
            seen.insert(user.to_owned(), now);
            drop(seen);
            self.db.audit(&who, "sign_in", None)?;
        }
        Ok(who)
    }
}
