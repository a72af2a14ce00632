use serde_json::Value;

use super::Request;
use super::by_id::IN_TRASH;
use crate::args::Args;
use crate::param::Shape;
use crate::{EVERY_PROJECT, Error, GLOBAL, Param, Result, limits, quoted};

const NAME: Param = Param::text("project", "The project's name.").required();
const PERSISTENT: Param =
    Param::new("persistent", Shape::Flag, "Whether maintenance is to leave its memories alone.");

const TAKE_OVER: Param = Param::new(
    "take_over",
    Shape::Flag,
    "Take the name even if it leads to another project, whose callers then reach this one.",
);

fn name(args: &mut Args, argument: &str) -> Result<String> {
    usable(args.required_name(argument, "Pass a project's name.")?)
}

fn usable(name: String) -> Result<String> {
    if name.eq_ignore_ascii_case(GLOBAL) || name == EVERY_PROJECT {
        return Err(Error::invalid(format!(
            "{} stands for no project or for all, and cannot be the name of one.",
            quoted(&name)
        )));
    }
    Ok(name)
}

fn description(args: &mut Args) -> Result<Option<String>> {
    args.text("description", limits::QUERY_BYTES, "Save the rest as memories.")
}

#[derive(Debug, Clone, PartialEq)]
pub struct NamedProject(pub String);

impl Request for NamedProject {
    fn params() -> Vec<Param> {
        vec![NAME]
    }

    fn parse(arguments: Value) -> Result<Self> {
        name(&mut Args::of::<Self>(arguments)?, "project").map(Self)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct NewProject {
    pub name: String,
    pub description: Option<String>,
    pub persistent: bool,
    pub take_over: bool,
}

impl Request for NewProject {
    fn params() -> Vec<Param> {
        vec![
            Param::text("name", "What arguments will call it.").required(),
            Param::text("description", "Opens its briefings."),
            PERSISTENT,
            TAKE_OVER,
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            name: name(&mut args, "name")?,
            description: description(&mut args)?,
            persistent: args.flag("persistent")?,
            take_over: args.flag("take_over")?,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct EditProject {
    pub project: String,
    pub name: Option<String>,
    /// `Some(None)` removes it.
    pub description: Option<Option<String>>,
    pub persistent: Option<bool>,
    pub take_over: bool,
}

impl Request for EditProject {
    fn params() -> Vec<Param> {
        vec![
            NAME,
            Param::text("name", "A new name. The old one keeps working."),
            Param::text("description", "Opens its briefings. An empty one removes it."),
            PERSISTENT,
            TAKE_OVER,
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let is_described = !arguments["description"].is_null();
        let mut args = Args::of::<Self>(arguments)?;
        let request = Self {
            project: name(&mut args, "project")?,
            name: args.name("name")?.map(usable).transpose()?,
            description: is_described.then_some(description(&mut args)?),
            persistent: args.maybe_flag("persistent")?,
            take_over: args.flag("take_over")?,
        };
        if request.name.is_none() && !is_described && request.persistent.is_none() {
            return Err(Error::invalid("Nothing to change. Pass name, description or persistent."));
        }
        Ok(request)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct MergeProject {
    pub project: String,
    pub into: String,
}

impl Request for MergeProject {
    fn params() -> Vec<Param> {
        vec![NAME, Param::text("into", "The project that takes in all of it.").required()]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self { project: name(&mut args, "project")?, into: name(&mut args, "into")? })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct DeleteProject {
    pub project: String,
    pub purge: bool,
    pub in_trash: Option<bool>,
}

impl Request for DeleteProject {
    fn params() -> Vec<Param> {
        let purge = "Erase it for good instead of moving it to the trash. Needs admin.";
        vec![NAME, Param::new("purge", Shape::Flag, purge), IN_TRASH]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            project: name(&mut args, "project")?,
            purge: args.flag("purge")?,
            in_trash: args.maybe_flag("in_trash")?,
        })
    }
}
