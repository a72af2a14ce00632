use serde_json::Value;

use super::Request;
use crate::args::{Args, missing};
use crate::param::Shape;
use crate::{MemoryId, Param, Result, limits};

const ID: Param = Param::new("id", Shape::Text, "The id shown in [brackets].").required();

fn id(args: &mut Args) -> Result<MemoryId> {
    args.name("id")?.ok_or_else(|| missing("id", "Pass an id from a recall result."))?.parse()
}

#[derive(Debug, Clone, PartialEq)]
pub struct Inspect {
    pub id: MemoryId,
    /// From 1.
    pub page: usize,
}

impl Request for Inspect {
    const PARAMS: &'static [Param] =
        &[ID, Param::new("page", Shape::Integer, "For a long memory. Default: 1.")];

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::new(arguments, Self::PARAMS)?;
        Ok(Self { id: id(&mut args)?, page: args.count("page", 1..=10_000)?.unwrap_or(1) })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Forget {
    pub id: MemoryId,
    pub reason: Option<String>,
}

impl Request for Forget {
    const PARAMS: &'static [Param] =
        &[ID, Param::new("reason", Shape::Text, "Why, for whoever looks in the trash.")];

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::new(arguments, Self::PARAMS)?;
        let id = id(&mut args)?;
        Ok(Self { id, reason: args.text("reason", limits::TITLE_BYTES, "Shorten it.")? })
    }
}
