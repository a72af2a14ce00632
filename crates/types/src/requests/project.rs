//! Requests on whole projects.

use schemars::{JsonSchema, Schema};
use serde::Deserialize;

use crate::arguments::rules::{clearable, if_missing, verbatim};
use crate::arguments::{Request, present};
use crate::texts::texts;
use crate::{EVERY_PROJECT, Error, GLOBAL, Result, limits, quoted};

texts! {
    NewProject => description;
    EditProject => description;
}

fn project_name(schema: &mut Schema) {
    if_missing("Pass a project's name.")(schema);
}

fn description(schema: &mut Schema) {
    verbatim(limits::QUERY_BYTES, "Save the rest as memories.")(schema);
}

fn refuse_reserved(name: &str) -> Result<()> {
    if name.eq_ignore_ascii_case(GLOBAL) || name == EVERY_PROJECT {
        return Err(Error::invalid(format!(
            "{} stands for no project or for all, and cannot be the name of one.",
            quoted(name)
        )));
    }
    Ok(())
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct NamedProject {
    /// The project's name.
    #[schemars(transform = project_name)]
    pub project: String,
}

impl Request for NamedProject {
    fn validate(&mut self) -> Result<()> {
        refuse_reserved(&self.project)
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct NewProject {
    /// What arguments will call it.
    #[schemars(transform = project_name)]
    pub name: String,
    /// Opens its briefings.
    #[schemars(transform = description)]
    pub description: Option<String>,
    /// Whether maintenance is to leave its memories alone.
    #[serde(default)]
    pub persistent: bool,
    /// Take the name even if it leads to another project, whose callers then reach this one.
    #[serde(default)]
    pub take_over: bool,
}

impl Request for NewProject {
    fn validate(&mut self) -> Result<()> {
        refuse_reserved(&self.name)
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct EditProject {
    /// The project's name.
    #[schemars(transform = project_name)]
    pub project: String,
    /// A new name. The old one keeps working.
    pub name: Option<String>,
    /// Opens its briefings. An empty one removes it.
    #[serde(default, deserialize_with = "present")]
    #[schemars(transform = description, transform = clearable)]
    pub description: Option<Option<String>>,
    /// Whether maintenance is to leave its memories alone.
    pub persistent: Option<bool>,
    /// Take the name even if it leads to another project, whose callers then reach this one.
    #[serde(default)]
    pub take_over: bool,
}

impl Request for EditProject {
    fn validate(&mut self) -> Result<()> {
        [&self.project].into_iter().chain(&self.name).try_for_each(|name| refuse_reserved(name))?;
        if self.name.is_none() && self.description.is_none() && self.persistent.is_none() {
            return Err(Error::invalid("Nothing to change. Pass name, description or persistent."));
        }
        Ok(())
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct MergeProject {
    /// The project's name.
    #[schemars(transform = project_name)]
    pub project: String,
    /// The project that takes in all of it.
    #[schemars(transform = project_name)]
    pub into: String,
}

impl Request for MergeProject {
    fn validate(&mut self) -> Result<()> {
        refuse_reserved(&self.project).and(refuse_reserved(&self.into))
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct DeleteProject {
    /// The project's name.
    #[schemars(transform = project_name)]
    pub project: String,
    /// Erase it for good instead of moving it to the trash. Needs admin.
    #[serde(default)]
    pub purge: bool,
    /// Refuse unless it is in the trash; if false, unless it is not. Default: either.
    pub in_trash: Option<bool>,
}

impl Request for DeleteProject {
    fn validate(&mut self) -> Result<()> {
        refuse_reserved(&self.project)
    }
}
