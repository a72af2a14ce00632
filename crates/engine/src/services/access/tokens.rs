//! Issues, lists, rotates and revokes the tokens that are kept in the store.

use lorekeep_store::{ProjectKey, ProjectSet, Reader, TokenRecord, Writer};
use lorekeep_types::requests::{NamedToken, NewToken};
use lorekeep_types::{
    Error, GLOBAL, IssuedToken, Permission, Result, TokenInfo, did_you_mean, quoted,
};

use super::sign_in::check_name;
use crate::base::{Database, Principal, Secret};
use crate::domain::projects::{Target, key_of, rejoin_names};

const EVER_ISSUED: &str = "token_ever_issued";

pub struct TokenService<'a> {
    pub(crate) db: &'a Database,
}

impl TokenService<'_> {
    pub fn create(&self, who: &Principal, request: NewToken) -> Result<IssuedToken> {
        who.require(Permission::Admin)?;
        self.db.commit(who, "create_token", |writer| self.issue(writer, who, request))
    }

    /// Gives the owner a token with every scope, unless this store has ever had one.
    pub fn create_first(&self, who: &Principal) -> Result<Option<IssuedToken>> {
        who.require(Permission::Admin)?;
        let was_issued =
            |reader: &Reader<'_>| Ok::<_, Error>(reader.setting(EVER_ISSUED)?.is_some());
        if self.db.read(was_issued)? {
            return Ok(None);
        }
        let scopes = <Permission as lorekeep_types::Choice>::ALL.to_vec();
        let request = NewToken {
            name: "owner".to_owned(),
            scopes,
            projects: None,
            user: None,
            any_user: false,
            expires: None,
        };
        self.db.commit(who, "create_token", |writer| {
            (!was_issued(writer)?).then(|| self.issue(writer, who, request)).transpose()
        })
    }

    pub fn list(&self, who: &Principal) -> Result<Vec<TokenInfo>> {
        who.require(Permission::Admin)?;
        self.db.read(|reader| {
            reader.tokens()?.into_iter().map(|record| describe(reader, record)).collect()
        })
    }

    /// The old secret stops working at once.
    pub fn rotate(&self, who: &Principal, NamedToken { name }: NamedToken) -> Result<IssuedToken> {
        who.require(Permission::Admin)?;
        let secret = Secret::generate()?;
        self.db.commit(who, "rotate_token", |writer| {
            let rotated = writer.rotate_token(&name, &secret.hash().0, self.db.now())?;
            let info = describe_found(writer, &name, rotated)?;
            Ok(IssuedToken { token: secret.reveal(), info })
        })
    }

    pub fn revoke(&self, who: &Principal, NamedToken { name }: NamedToken) -> Result<TokenInfo> {
        who.require(Permission::Admin)?;
        self.db.commit(who, "revoke_token", |writer| {
            describe_found(writer, &name, writer.remove_token(&name)?)
        })
    }

    fn issue(
        &self,
        writer: &Writer<'_>,
        who: &Principal,
        request: NewToken,
    ) -> Result<IssuedToken> {
        check_name("name", &request.name)?;
        request.user.iter().try_for_each(|user| check_name("user", user))?;
        if let Some(time) = request.expires.filter(|time| *time <= self.db.now()) {
            return Err(Error::invalid(format!(
                "expires is {time:.0}, which has passed. Give a later time."
            )));
        }
        writer.set_audit_subject(&request.name);
        let project_key = |name: &String| {
            let target = Target::to_write(writer, who, Some(name), None)?;
            Ok(key_of(target.register(writer, self.db.now())?.as_ref()))
        };
        let keys =
            |names| rejoin_names(writer, names)?.iter().map(project_key).collect::<Result<_>>();
        let user = request
            .user
            .map(|name| writer.register_user(&name, self.db.now()))
            .transpose()?
            .map(|user| user.key);
        user.into_iter().try_for_each(|user| writer.mark_invited(user))?;
        let record = TokenRecord {
            user,
            any_user: request.any_user,
            projects: request.projects.map(keys).transpose()?,
            name: request.name,
            scopes: request.scopes,
            created_at: self.db.now(),
            rotated_at: None,
            expires_at: request.expires,
        };
        let secret = Secret::generate()?;
        if !writer.add_token(&record, &secret.hash().0)? {
            return Err(Error::conflict(format!(
                "A token named {} exists. Choose another name, or rotate that one.",
                quoted(&record.name)
            )));
        }
        writer.set_setting(EVER_ISSUED, "yes")?;
        Ok(IssuedToken { token: secret.reveal(), info: describe(writer, record)? })
    }
}

fn describe_found(
    writer: &Writer<'_>,
    name: &str,
    found: Option<TokenRecord>,
) -> Result<TokenInfo> {
    let Some(record) = found else {
        let tokens = writer.tokens()?;
        let hint = did_you_mean(name, tokens.iter().map(|token| token.name.as_str()));
        let message =
            format!("No token is named {}.{hint} `lorekeep token list` shows them.", quoted(name));
        return Err(Error::not_found(message));
    };
    writer.set_audit_subject(&record.name);
    describe(writer, record)
}

fn describe(reader: &Reader<'_>, record: TokenRecord) -> Result<TokenInfo> {
    let user = record.user.map(|user| reader.user(user)).transpose()?.flatten();
    Ok(TokenInfo {
        user: user.map(|user| user.name),
        any_user: record.any_user,
        name: record.name,
        scopes: record.scopes,
        projects: project_names(reader, record.projects)?,
        created_at: record.created_at,
        rotated_at: record.rotated_at,
        expires: record.expires_at,
    })
}

/// A project that was deleted or merged away is no longer covered.
pub(super) fn project_names(
    reader: &Reader<'_>,
    keys: Option<Vec<ProjectKey>>,
) -> Result<Option<Vec<String>>> {
    let Some(keys) = keys else { return Ok(None) };
    let all = reader.live_projects(&ProjectSet::Only(keys.clone()), usize::MAX)?;
    let name = |key: ProjectKey| match key {
        ProjectKey::GLOBAL => Some(GLOBAL.to_owned()),
        _ => all.iter().find(|project| project.key == key).map(|project| project.name.clone()),
    };
    Ok(Some(keys.into_iter().filter_map(name).collect()))
}
