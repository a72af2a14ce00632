use serde_json::Value;

use super::Request;
use crate::args::Args;
use crate::param::Shape;
use crate::{MemoryId, Param, Result, limits};

pub(super) const ID: Param = Param::text("id", "The id shown in [brackets].").required();
pub(super) const REASON: Param = Param::text("reason", "Why, for whoever looks in the trash.");

pub(super) fn reason(args: &mut Args) -> Result<Option<String>> {
    args.text("reason", limits::TITLE_BYTES, "Shorten it.")
}

#[derive(Debug, Clone, PartialEq)]
pub struct ById(pub MemoryId);

impl Request for ById {
    fn params() -> Vec<Param> {
        vec![ID]
    }

    fn parse(arguments: Value) -> Result<Self> {
        Args::of::<Self>(arguments)?.id().map(Self)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Inspect {
    pub id: MemoryId,
    /// From 1.
    pub page: usize,
    pub version: Option<u32>,
}

impl Request for Inspect {
    fn params() -> Vec<Param> {
        vec![
            ID,
            Param::new("page", Shape::Count(1, 10_000), "For a long memory."),
            Param::new("version", Shape::Count(1, i32::MAX as usize), "Default: the current."),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            id: args.id()?,
            page: args.count("page")?.unwrap_or(1),
            version: args.count("version")?.map(|version| version as u32),
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Forget {
    pub id: MemoryId,
    pub reason: Option<String>,
}

impl Request for Forget {
    fn params() -> Vec<Param> {
        vec![ID, REASON]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self { id: args.id()?, reason: reason(&mut args)? })
    }
}
