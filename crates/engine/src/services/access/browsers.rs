//! Keeps a browser signed in for as long as the token or password that it used is valid.

use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{BrowserTokenKind, Credential, Reader, Writer};
use lorekeep_types::{Error, ErrorCode, Labels, Result};

use super::sign_in::{AccessService, unauthorized};
use crate::base::{
    CONFIGURED_TOKEN, PAIRING_TOKEN, PASSWORD, PROXY, Principal, Secret, SecretHash,
};

pub const COOKIE_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);
const LINK_LIFETIME: SignedDuration = SignedDuration::from_mins(5);

impl AccessService {
    /// Returns the cookie's secret.
    pub fn create_cookie(&self, who: &Principal) -> Result<String> {
        Ok(self.db.store.write(|writer| self.issue_pass(writer, BrowserTokenKind::Cookie, who))?.0)
    }

    /// Returns the code of a sign-in link, and when it expires.
    pub fn create_link(&self, who: &Principal) -> Result<(String, Timestamp)> {
        self.db.commit(who, "create_link", |writer| {
            self.issue_pass(writer, BrowserTokenKind::Link, who)
        })
    }

    /// Uses the link up, and returns the secret of a cookie.
    pub fn redeem_link(&self, code: &str, labels: Labels) -> Result<String> {
        let pass_holder = |reader: &Reader<'_>| {
            let who = self.pass_holder(reader, BrowserTokenKind::Link, code, labels.clone())?;
            let message = "This link has been used, or has expired. Run `lorekeep ui` for another.";
            who.ok_or_else(|| unauthorized(message))
        };
        // A wrong code must not take the write lock.
        let who = self.defaults.apply(self.db.read(pass_holder)?);
        self.db.commit(&who, "sign_in", |writer| {
            pass_holder(writer)?;
            writer.remove_browser_token(&SecretHash::of(code).0)?;
            Ok(self.issue_pass(writer, BrowserTokenKind::Cookie, &who)?.0)
        })
    }

    pub fn authenticate_cookie(&self, secret: &str, labels: Labels) -> Result<Option<Principal>> {
        let pass = BrowserTokenKind::Cookie;
        let who = self.db.read(|reader| self.pass_holder(reader, pass, secret, labels))?;
        Ok(who.map(|who| self.defaults.apply(who)))
    }

    pub fn sign_out(&self, who: &Principal, secret: &str) -> Result<()> {
        self.db.commit(who, "sign_out", |writer| {
            Ok(writer.remove_browser_token(&SecretHash::of(secret).0)?)
        })
    }

    fn issue_pass(
        &self,
        writer: &Writer<'_>,
        pass: BrowserTokenKind,
        who: &Principal,
    ) -> Result<(String, Timestamp)> {
        let (secret, now) = (Secret::generate()?.reveal(), self.db.now());
        let setting = |hash| Credential::Setting(proof(&secret, hash));
        let credential = match (who.token_name.as_str(), &self.keys.login) {
            (PAIRING_TOKEN, _) => Credential::Command,
            (PASSWORD, Some((_, password))) => setting(password),
            (CONFIGURED_TOKEN, _) => setting(&who.identity),
            (name, _) if name == PROXY || who.resource.is_some() => {
                return Err(Error::new(
                    ErrorCode::Forbidden,
                    "A browser is signed in by a token or the password, and not by OAuth or a proxy.",
                ));
            }
            _ => Credential::Token(who.identity.0),
        };
        let expires =
            now + if pass == BrowserTokenKind::Link { LINK_LIFETIME } else { COOKIE_LIFETIME };
        writer.add_browser_token(pass, &SecretHash::of(&secret).0, &credential, now..expires)?;
        Ok((secret, expires))
    }

    fn pass_holder(
        &self,
        reader: &Reader<'_>,
        pass: BrowserTokenKind,
        secret: &str,
        labels: Labels,
    ) -> Result<Option<Principal>> {
        Ok(match reader.browser_credential(pass, &SecretHash::of(secret).0, self.db.now())? {
            None => None,
            Some(Credential::Command) => Some(Principal { labels, ..Principal::for_command() }),
            Some(Credential::Token(hash)) => {
                match self.authenticate_stored(reader, SecretHash(hash), labels) {
                    Err(error) if error.code == ErrorCode::Unauthorized => None,
                    outcome => Some(outcome?.0),
                }
            }
            Some(Credential::Setting(given)) => {
                match (&self.keys.login, &self.keys.configured_token) {
                    (Some((_, hash)), _) if proof(secret, hash) == given => {
                        Some(Principal::for_password(labels))
                    }
                    (_, Some((hash, scopes))) if proof(secret, hash) == given => {
                        Some(Principal::new(*hash, CONFIGURED_TOKEN, scopes, labels))
                    }
                    _ => None,
                }
            }
        })
    }
}

fn proof(secret: &str, setting: &SecretHash) -> [u8; 32] {
    SecretHash::of(&format!("{secret} {setting}")).0
}
