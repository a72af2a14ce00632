use jiff::Timestamp;
use serde_json::Value;

use super::Request;
use crate::args::{Args, missing};
use crate::param::Shape;
use crate::time::Edge;
use crate::{Error, Param, Permission, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct NewToken {
    pub name: String,
    pub scopes: Vec<Permission>,
    /// `None` means every project.
    pub projects: Option<Vec<String>>,
    pub expires: Option<Timestamp>,
}

impl NewToken {
    /// What an agent needs: everything but `admin`.
    pub const DEFAULT_SCOPES: [Permission; 4] =
        [Permission::Read, Permission::Write, Permission::Delete, Permission::Stats];
}

impl Request for NewToken {
    fn params() -> Vec<Param> {
        vec![
            Param::new("name", Shape::Text, "Who or what will use it.").required(),
            Param::new(
                "scopes",
                Shape::List,
                "Of memory:read, memory:write, memory:delete, stats:read and admin. Default: all but admin.",
            ),
            Param::new("projects", Shape::List, "Default: every project."),
            Param::new("expires", Shape::Time, "It stops working at this time. Default: never."),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        // Elsewhere an empty string means "absent"; here that would grant the most.
        if let Some(name) = ["scopes", "projects", "expires"]
            .into_iter()
            .find(|name| arguments[name].as_str().is_some_and(|list| list.trim().is_empty()))
        {
            return Err(missing(name, "Give it a value, or leave it out."));
        }
        let mut args = Args::of::<Self>(arguments)?;
        let request = Self {
            name: args.required_name("name", "Name the token after its user.")?,
            scopes: args.choices("scopes")?.unwrap_or_else(|| Self::DEFAULT_SCOPES.into()),
            projects: args.names("projects")?,
            expires: args.time("expires", Edge::Start)?,
        };
        if request.scopes.is_empty() {
            return Err(missing("scopes", "List at least one, or leave it out for all but admin."));
        }
        if request.projects.as_ref().is_some_and(Vec::is_empty) {
            return Err(missing(
                "projects",
                "List at least one, or leave it out for every project.",
            ));
        }
        if request.projects.is_some() && request.scopes.contains(&Permission::Admin) {
            return Err(Error::invalid(
                "A token with the admin scope can create any other, so it cannot be limited to \
                 projects. Drop admin or projects.",
            ));
        }
        Ok(request)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct NamedToken(pub String);

impl Request for NamedToken {
    fn params() -> Vec<Param> {
        vec![Param::text("name", "The token's name.").required()]
    }

    fn parse(arguments: Value) -> Result<Self> {
        Args::of::<Self>(arguments)?.required_name("name", "Pass the token's name.").map(Self)
    }
}

/// `Some(None)` goes back to the server's setting.
#[derive(Debug, Clone, PartialEq)]
pub struct SetDefaults {
    pub user: Option<Option<String>>,
    pub device: Option<Option<String>>,
}

impl Request for SetDefaults {
    fn params() -> Vec<Param> {
        vec![
            Param::text("user", "An empty one goes back to the server's setting."),
            Param::text("device", "Likewise."),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let [has_user, has_device] = ["user", "device"].map(|name| !arguments[name].is_null());
        let mut args = Args::of::<Self>(arguments)?;
        if !has_user && !has_device {
            return Err(Error::invalid("Nothing to change. Pass user or device."));
        }
        Ok(Self {
            user: has_user.then_some(args.name("user")?),
            device: has_device.then_some(args.name("device")?),
        })
    }
}
