//! Authenticates a caller by a token, the password or a proxy.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{OAuthTokenKind, Reader, User};
use lorekeep_types::{Defaults, Error, ErrorCode, Labels, Permission, Result, quoted};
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

/// The server's own callers have names that start with a bracket.
fn is_reserved(name: &str) -> bool {
    name.starts_with('(')
}

pub(super) fn check_name(what: &str, name: &str) -> Result<()> {
    if !is_reserved(name) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "The {what} {} is reserved, as are all that start with a bracket. Choose another.",
        quoted(name)
    )))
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
        let (who, acts_for) = if self.keys.pairing_token == Some(hash) {
            let acts_for = labels.for_user.clone();
            let owner = Principal::for_owner(hash, PAIRING_TOKEN, labels);
            (Principal { is_paired: true, ..owner }, acts_for)
        } else if let Some((_, scopes)) =
            self.keys.configured_token.as_ref().filter(|(own, _)| *own == hash)
        {
            (Principal::new(hash, CONFIGURED_TOKEN, scopes, labels), None)
        } else {
            self.db.read(|reader| self.authenticate_stored(reader, hash, labels))?
        };
        let who = match acts_for.map(|name| self.user_named(&name, &who)).transpose()?.flatten() {
            Some(user) => who.bound_to(user, true),
            None => who,
        };
        Ok(self.defaults.apply(who))
    }

    /// A user who is new is added, unless the caller could save nothing for them and need not be them.
    fn user_named(&self, name: &str, who: &Principal) -> Result<Option<User>> {
        check_name("user", name)?;
        Ok(match self.db.read(|reader| reader.user_named(name))? {
            None if who.may(Permission::Write) || who.labels.for_user.is_some() => {
                Some(self.db.store.write(|writer| writer.register_user(name, self.db.now()))?)
            }
            known => known,
        })
    }

    /// For a token that acts for any user, this also returns the name of the one whom the call names.
    pub(super) fn authenticate_stored(
        &self,
        reader: &Reader<'_>,
        hash: SecretHash,
        labels: Labels,
    ) -> Result<(Principal, Option<String>)> {
        let now = self.db.now();
        if let Some(record) = reader.token_with_hash(&hash.0)? {
            if let Some(time) = record.expires_at.filter(|time| *time <= now) {
                return Err(unauthorized(format!(
                    "The token expired at {time:.0}. Get another with `lorekeep token create NAME`."
                )));
            }
            let acts_for = labels.user.clone().filter(|_| record.any_user);
            let mut who = Principal::new(hash, &record.name, &record.scopes, labels);
            if let Some(user) = record.user {
                who = who
                    .bound_to(reader.user(user)?.ok_or_else(|| unauthorized(UNKNOWN_TOKEN))?, true);
            }
            return Ok((Principal { projects: record.projects, ..who }, acts_for));
        }
        match reader.grant_of(OAuthTokenKind::Access, &hash.0, now)?.filter(|_| self.has_login()) {
            Some((grant, _)) => {
                if let Some(hash) = grant.terms.token {
                    self.authenticate_stored(reader, SecretHash(hash), Labels::default())?;
                }
                Ok((Principal::for_grant(&grant, labels), None))
            }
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
            // There is only one such user, so the name may be left out.
            (*hash == SecretHash::of(password))
                & (user.trim().is_empty() | own.eq_ignore_ascii_case(user.trim()))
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
        let mut who = self.defaults.apply(Principal::new(identity, PROXY, scopes, labels));
        // A proxy may have served a team before it had users, so only an invitation changes their defaults.
        if !is_reserved(user)
            && let Some(known) = self.user_named(user, &who)?
        {
            let is_invited = known.is_invited;
            who = who.bound_to(known, is_invited);
        }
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
