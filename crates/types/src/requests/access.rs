//! Requests on tokens, users, OAuth grants, the default caller and the audit log.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::paging::Paging;
use crate::arguments::rules::{clearable, if_missing, row_id};
use crate::arguments::{Request, Time, deserialized, missing, present, require};
use crate::{Error, Permission, Result};

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct NewToken {
    /// Who or what will use it.
    #[schemars(transform = if_missing("Name the token after its user."))]
    pub name: String,
    /// Any of memory:read, memory:write, memory:delete, stats:read and admin. Default: all but admin.
    #[serde(default = "default_scopes")]
    pub scopes: Vec<Permission>,
    /// Default: every project.
    pub projects: Option<Vec<String>>,
    /// The user whom it stands for. It then reads their private memories too. Default: nobody.
    pub user: Option<String>,
    /// For an application: it stands for whichever user a call names in the Lorekeep-For-User header.
    #[serde(default)]
    pub any_user: bool,
    /// It stops working at this time. Default: never.
    #[schemars(with = "Option<Time>")]
    pub expires: Option<Timestamp>,
}

impl NewToken {
    /// An agent needs every scope but `admin`.
    pub const DEFAULT_SCOPES: [Permission; 4] =
        [Permission::Read, Permission::Write, Permission::Delete, Permission::Stats];
}

fn default_scopes() -> Vec<Permission> {
    NewToken::DEFAULT_SCOPES.into()
}

impl Request for NewToken {
    fn parse(arguments: Value) -> Result<Self> {
        // Elsewhere an empty string means "absent"; here that would grant the most.
        let is_empty = |name: &&str| arguments[name].as_str().is_some_and(|s| s.trim().is_empty());
        match ["scopes", "projects", "user", "expires"].into_iter().find(is_empty) {
            Some(name) => Err(missing(name, "Give it a value, or leave it out.")),
            None => deserialized(arguments),
        }
    }

    fn validate(&mut self) -> Result<()> {
        match self.projects.as_deref() {
            _ if self.any_user && self.user.is_some() => Err(Error::invalid(
                "A token stands for one user or for any. Drop user or any_user.",
            )),
            _ if self.scopes.is_empty() => {
                Err(missing("scopes", "List at least one, or leave it out for all but admin."))
            }
            Some([]) => {
                Err(missing("projects", "List at least one, or leave it out for every project."))
            }
            Some(_) if self.scopes.contains(&Permission::Admin) => Err(Error::invalid(
                "A token with the admin scope can create any other, so it cannot be limited to \
                 projects. Drop admin or projects.",
            )),
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct NamedToken {
    /// The token's name.
    #[schemars(transform = if_missing("Pass the token's name."))]
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct EraseUser {
    /// The user's name.
    #[schemars(transform = if_missing("Pass the user's name."))]
    pub user: String,
    /// Also erase the shared memories and sessions that they saved.
    #[serde(default)]
    pub shared: bool,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct NamedGrant {
    /// The grant's id.
    #[schemars(transform = row_id)]
    pub grant: i64,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct SetDefaults {
    /// An empty one goes back to the server's setting.
    #[serde(default, deserialize_with = "present")]
    #[schemars(transform = clearable)]
    pub user: Option<Option<String>>,
    /// Likewise.
    #[serde(default, deserialize_with = "present")]
    #[schemars(transform = clearable)]
    pub device: Option<Option<String>>,
}

impl Request for SetDefaults {
    fn validate(&mut self) -> Result<()> {
        let has_changes = self.user.is_some() || self.device.is_some();
        require(has_changes, "Nothing to change. Pass user or device.")
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ListEntries {
    /// Only what concerned this one.
    pub project: Option<String>,
    /// Only what came after the entry with this number.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1_i64 << 53))]
    pub after: i64,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Request for NamedToken {}
impl Request for EraseUser {}
impl Request for NamedGrant {}
impl Request for ListEntries {}
