use serde_json::Value;

use super::{Paging, Request};
use crate::args::Args;
use crate::param::Shape;
use crate::{Param, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct ListEntries {
    pub project: Option<String>,
    /// Only entries with a greater number.
    pub after: i64,
    pub paging: Paging,
}

impl Request for ListEntries {
    fn params() -> Vec<Param> {
        let own = [
            Param::text("project", "Only what concerned this one."),
            Param::new(
                "after",
                Shape::Count(0, 1 << 53),
                "Only what came after the entry with this number.",
            ),
        ];
        [own, Paging::PARAMS].concat()
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            project: args.name("project")?,
            after: args.count("after")?.unwrap_or(0) as i64,
            paging: Paging::read(&mut args)?,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct NamedGrant(pub i64);

impl Request for NamedGrant {
    fn params() -> Vec<Param> {
        vec![Param::number("grant", "The grant's id.")]
    }

    fn parse(arguments: Value) -> Result<Self> {
        Args::of::<Self>(arguments)?.number("grant").map(Self)
    }
}
