//! Issuing, listing, rotating and revoking tokens.

use lorekeep_store::{ProjectKey, Reader, TokenRecord, Writer};
use lorekeep_types::requests::NewToken;
use lorekeep_types::{
    Error, ErrorCode, GLOBAL, IssuedToken, Permission, Result, TokenInfo, did_you_mean, quoted,
};

use crate::access::{CONFIGURED_TOKEN, MAINTENANCE, PAIRING_TOKEN};
use crate::projects::Target;
use crate::{Engine, Principal, Secret};

const EVER_ISSUED: &str = "token_ever_issued";

impl Engine {
    pub fn create_token(&self, who: &Principal, request: NewToken) -> Result<IssuedToken> {
        who.require(Permission::Admin)?;
        self.store.write(|writer| self.issue(writer, who, request))
    }

    /// Gives the owner a token with every scope, unless this store has ever had one.
    pub fn create_first_token(&self, who: &Principal) -> Result<Option<IssuedToken>> {
        who.require(Permission::Admin)?;
        self.store.write(|writer| {
            let scopes = <Permission as lorekeep_types::Choice>::ALL.to_vec();
            let request = NewToken { name: "owner".to_owned(), scopes, projects: None };
            writer
                .setting(EVER_ISSUED)?
                .is_none()
                .then(|| self.issue(writer, who, request))
                .transpose()
        })
    }

    pub fn tokens(&self, who: &Principal) -> Result<Vec<TokenInfo>> {
        who.require(Permission::Admin)?;
        self.store.read(|reader| {
            reader.tokens()?.into_iter().map(|record| describe(reader, record)).collect()
        })
    }

    /// The old secret stops working at once.
    pub fn rotate_token(&self, who: &Principal, name: &str) -> Result<IssuedToken> {
        who.require(Permission::Admin)?;
        let secret = Secret::generate()?;
        let info = self.store.write(|writer| {
            describe_found(
                writer,
                name,
                writer.rotate_token(name, &secret.hash().0, self.clock.now())?,
            )
        })?;
        Ok(IssuedToken { token: secret.reveal(), info })
    }

    pub fn revoke_token(&self, who: &Principal, name: &str) -> Result<TokenInfo> {
        who.require(Permission::Admin)?;
        self.store.write(|writer| describe_found(writer, name, writer.remove_token(name)?))
    }

    fn issue(
        &self,
        writer: &Writer<'_>,
        who: &Principal,
        request: NewToken,
    ) -> Result<IssuedToken> {
        if [PAIRING_TOKEN, CONFIGURED_TOKEN, MAINTENANCE]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(&request.name))
        {
            return Err(Error::invalid(format!(
                "The name {} is reserved. Choose another.",
                quoted(&request.name)
            )));
        }
        let project_key = |name: &String| {
            let project = Target::to_write(writer, who, Some(name), None)?
                .register(writer, self.clock.now())?;
            Ok(project.map_or(ProjectKey::GLOBAL, |project| project.key))
        };
        let record = TokenRecord {
            projects: request
                .projects
                .map(|names| names.iter().map(project_key).collect::<Result<_>>())
                .transpose()?,
            name: request.name,
            scopes: request.scopes,
            created_at: self.clock.now(),
            rotated_at: None,
        };
        let secret = Secret::generate()?;
        if !writer.add_token(&record, &secret.hash().0)? {
            let message = format!(
                "A token named {} exists. Choose another name, or rotate that one.",
                quoted(&record.name)
            );
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        writer.set_setting(EVER_ISSUED, "yes")?;
        Ok(IssuedToken { token: secret.reveal(), info: describe(writer, record)? })
    }
}

fn describe_found(
    reader: &Reader<'_>,
    name: &str,
    found: Option<TokenRecord>,
) -> Result<TokenInfo> {
    let Some(record) = found else {
        let tokens = reader.tokens()?;
        let hint = did_you_mean(name, tokens.iter().map(|token| token.name.as_str()));
        let message =
            format!("No token is named {}.{hint} `lorekeep token list` shows them.", quoted(name));
        return Err(Error::new(ErrorCode::NotFound, message));
    };
    describe(reader, record)
}

fn describe(reader: &Reader<'_>, record: TokenRecord) -> Result<TokenInfo> {
    let all = reader.projects()?;
    // A project that was deleted or merged away is no longer covered.
    let name = |key: ProjectKey| match key {
        ProjectKey::GLOBAL => Some(GLOBAL.to_owned()),
        _ => all
            .iter()
            .find(|project| project.key == key && project.deleted_at.is_none())
            .map(|project| project.name.clone()),
    };
    Ok(TokenInfo {
        name: record.name,
        scopes: record.scopes,
        projects: record.projects.map(|keys| keys.into_iter().filter_map(name).collect()),
        created_at: record.created_at,
        rotated_at: record.rotated_at,
    })
}
