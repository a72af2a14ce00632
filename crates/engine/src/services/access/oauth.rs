//! Keeps OAuth's clients, grants, codes and tokens. The server speaks its HTTP.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use lorekeep_store::{
    GrantTerms, OAuthClient, OAuthTokenKind, ProjectKey, Reader, StoredGrant, Writer,
};
use lorekeep_types::requests::NamedGrant;
use lorekeep_types::{Error, Grant, Grants, Labels, Permission, Result, quoted};

use super::tokens::project_names;
use crate::base::{Database, Principal, Secret, SecretHash, random_bits};
use crate::domain::projects::{Target, rejoin_names};

const CODE_LIFETIME: SignedDuration = SignedDuration::from_mins(5);
const ACCESS_LIFETIME: SignedDuration = SignedDuration::from_hours(1);
const REFRESH_LIFETIME: SignedDuration = SignedDuration::from_hours(90 * 24);
/// Two processes of one client may refresh together, and one that lost the reply tries again.
const REFRESH_GRACE: SignedDuration = SignedDuration::from_secs(30);
const IDLE_CLIENT_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);
const MAX_IDLE_CLIENTS: usize = 2000;

/// What someone who has signed in allows a client.
pub struct Consent {
    pub client: OAuthClient,
    pub redirect_uri: String,
    /// This is the PKCE challenge, by the S256 method.
    pub challenge: String,
    pub resource: String,
    pub scopes: Vec<Permission>,
    /// `None` means every project.
    pub projects: Option<Vec<String>>,
}

/// What a client presents for new tokens.
pub struct Redemption {
    pub client_id: String,
    /// This is a code if there is a verifier, and otherwise a refresh token.
    pub secret: String,
    pub verifier: Option<String>,
    /// If this is given, it must match the one that was granted.
    pub redirect_uri: Option<String>,
}

pub struct OAuthTokens {
    pub access: String,
    pub refresh: String,
    pub seconds: i64,
    pub scopes: Vec<Permission>,
}

pub struct OAuthService<'a> {
    pub(crate) db: &'a Database,
}

impl OAuthService<'_> {
    /// Anyone may register, since it grants nothing.
    pub fn register_client(&self, name: String, redirect_uris: Vec<String>) -> Result<OAuthClient> {
        let id = format!("{:016x}{:016x}", random_bits()?, random_bits()?);
        let (client, now) = (OAuthClient { id, name, redirect_uris }, self.db.now());
        let oldest = now.checked_sub(IDLE_CLIENT_LIFETIME).unwrap_or(Timestamp::MIN);
        let idle = (MAX_IDLE_CLIENTS, oldest);
        self.db.store.write(|writer| writer.add_oauth_client(&client, now, idle))?;
        Ok(client)
    }

    pub fn registered_client(&self, id: &str) -> Result<Option<OAuthClient>> {
        Ok(self.db.read(|reader| reader.oauth_client(id))?)
    }

    /// Returns the code. Nobody can grant more than they have, or `admin`.
    pub fn grant(&self, who: &Principal, consent: Consent) -> Result<String> {
        who.require_every_project()?;
        consent.scopes.iter().try_for_each(|scope| who.require(*scope))?;
        if consent.scopes.is_empty() || consent.scopes.contains(&Permission::Admin) {
            return Err(Error::invalid("Choose at least one thing that it may do."));
        }
        let now = self.db.now();
        self.db.commit(who, "grant", |writer| {
            let key = |name: &String| match Target::existing(writer, who, Some(name))? {
                Target::Known { project, .. } => Ok(project.key),
                Target::Global => Ok(ProjectKey::GLOBAL),
                _ => Err(Error::not_found(format!("No project is named {}.", quoted(name)))),
            };
            let keys = |names| rejoin_names(writer, names)?.iter().map(key).collect();
            let terms = GrantTerms {
                projects: consent.projects.map(keys).transpose()?,
                client_id: consent.client.id,
                client_name: consent.client.name,
                redirect_uri: consent.redirect_uri,
                challenge: consent.challenge,
                resource: consent.resource,
                user: who.bound_name().map(str::to_owned).or(who.proxy_user()),
                binding: who.binding.clone(),
                token: who
                    .bound_name()
                    .and(writer.token_with_hash(&who.identity.0)?)
                    .map(|_| who.identity.0),
                scopes: consent.scopes,
            };
            let id = writer.add_grant(&terms, now)?;
            writer.set_audit_subject(id);
            issue(writer, id, OAuthTokenKind::Code, now, CODE_LIFETIME)
        })
    }

    /// Returns `None` if the secret is not valid. A secret that is used twice has been stolen, so
    /// that revokes its grant, unless it is a refresh token within its grace period.
    pub fn redeem(&self, request: &Redemption, labels: &Labels) -> Result<Option<OAuthTokens>> {
        let (hash, now) = (SecretHash::of(&request.secret).0, self.db.now());
        let kind =
            if request.verifier.is_some() { OAuthTokenKind::Code } else { OAuthTokenKind::Refresh };
        let fits = |terms: &GrantTerms| {
            terms.client_id == request.client_id
                && request.verifier.as_ref().is_none_or(|verifier| {
                    BASE64_URL_SAFE_NO_PAD.encode(SecretHash::of(verifier).0) == terms.challenge
                })
                && request.redirect_uri.as_ref().is_none_or(|uri| *uri == terms.redirect_uri)
        };
        let find = |reader: &Reader<'_>| -> Result<_> {
            Ok(reader.grant_of(kind, &hash, now)?.filter(|(grant, _)| fits(&grant.terms)))
        };
        // A wrong secret must not take the write lock.
        if self.db.read(find)?.is_none() {
            return Ok(None);
        }
        self.db.store.write(|writer| {
            let Some((grant, spent_at)) = find(writer)? else { return Ok(None) };
            let record = |action| {
                writer.set_audit_subject(grant.id);
                let who = Principal::for_grant(&grant, labels.clone());
                writer.append_audit(who.audit_event(action), now)
            };
            let is_in_grace =
                |at| kind == OAuthTokenKind::Refresh && now.duration_since(at) <= REFRESH_GRACE;
            if spent_at.is_some_and(|at| !is_in_grace(at)) {
                writer.remove_grant(grant.id)?;
                record("revoke_reused_grant")?;
                return Ok(None);
            }
            writer.spend_oauth_token(grant.id, &hash, now)?;
            if kind == OAuthTokenKind::Code {
                record("sign_in")?;
            }
            Ok(Some(OAuthTokens {
                access: issue(writer, grant.id, OAuthTokenKind::Access, now, ACCESS_LIFETIME)?,
                refresh: issue(writer, grant.id, OAuthTokenKind::Refresh, now, REFRESH_LIFETIME)?,
                seconds: ACCESS_LIFETIME.as_secs(),
                scopes: grant.terms.scopes,
            }))
        })
    }

    /// Whoever holds a token may revoke it. A refresh token takes its whole grant with it.
    pub fn revoke_token(&self, token: &str, labels: &Labels) -> Result<()> {
        let (hash, now) = (SecretHash::of(token).0, self.db.now());
        for kind in [OAuthTokenKind::Refresh, OAuthTokenKind::Access] {
            if let Some((grant, _)) = self.db.read(|reader| reader.grant_of(kind, &hash, now))? {
                let who = Principal::for_grant(&grant, labels.clone());
                self.db.commit(&who, "give_up_token", |writer| {
                    writer.set_audit_subject(grant.id);
                    match kind {
                        OAuthTokenKind::Refresh => Ok(writer.remove_grant(grant.id)?),
                        _ => Ok(writer.remove_oauth_token(&hash)?),
                    }
                })?;
            }
        }
        Ok(())
    }

    pub fn grants(&self, who: &Principal) -> Result<Grants> {
        who.require(Permission::Admin)?;
        self.db.read(|reader| {
            let grants =
                reader.grants(self.db.now())?.into_iter().map(|grant| present(reader, grant));
            Ok(Grants { grants: grants.collect::<Result<_>>()? })
        })
    }

    /// The grant's tokens stop working at once.
    pub fn revoke_grant(&self, who: &Principal, request: NamedGrant) -> Result<Grant> {
        who.require(Permission::Admin)?;
        let id = request.grant;
        self.db.commit(who, "revoke_grant", |writer| {
            let grant = writer.grants(self.db.now())?.into_iter().find(|grant| grant.id == id);
            let grant = grant.ok_or_else(|| {
                Error::not_found(format!("No grant has the id {id}. List them to find it."))
            })?;
            writer.set_audit_subject(id);
            writer.remove_grant(id)?;
            present(writer, grant)
        })
    }
}

fn issue(
    writer: &Writer<'_>,
    grant: i64,
    kind: OAuthTokenKind,
    now: Timestamp,
    lifetime: SignedDuration,
) -> Result<String> {
    let secret = Secret::generate()?;
    let expires = now.checked_add(lifetime).unwrap_or(Timestamp::MAX);
    writer.add_oauth_token(grant, kind, &secret.hash().0, expires)?;
    Ok(secret.reveal())
}

fn present(reader: &Reader<'_>, grant: StoredGrant) -> Result<Grant> {
    let StoredGrant { id, terms, created_at, refreshed_at } = grant;
    Ok(Grant {
        id,
        client: terms.client_name,
        redirect_uri: terms.redirect_uri,
        user: terms.user,
        scopes: terms.scopes,
        projects: project_names(reader, terms.projects)?,
        created_at,
        refreshed_at,
    })
}
