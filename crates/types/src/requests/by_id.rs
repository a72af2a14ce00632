use serde_json::Value;

use super::{Cursor, Paging, Request};
use crate::args::Args;
use crate::param::Shape;
use crate::{MemoryId, Param, Result, limits};

pub(super) const ID: Param = Param::text("id", "The id shown in [brackets].").required();
pub(super) const REASON: Param = Param::text("reason", "Why, for whoever looks in the trash.");

pub(super) const IN_TRASH: Param = Param::new(
    "in_trash",
    Shape::Flag,
    "Refuse unless it is in the trash; if false, unless it is not. Default: either.",
);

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

#[derive(Debug, Clone, PartialEq)]
pub struct Purge {
    pub id: MemoryId,
    pub in_trash: Option<bool>,
}

impl Request for Purge {
    fn params() -> Vec<Param> {
        vec![ID, IN_TRASH]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self { id: args.id()?, in_trash: args.maybe_flag("in_trash")? })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ListVersions {
    pub id: MemoryId,
    /// The number to start from.
    pub first: u32,
    pub limit: usize,
}

impl ListVersions {
    const MAX_LIMIT: usize = 1000;

    pub fn from_version(id: MemoryId, first: u32) -> Self {
        Self { id, first, limit: Self::MAX_LIMIT }
    }
}

impl Request for ListVersions {
    fn params() -> Vec<Param> {
        let limit = "Versions a page, which also ends after 2 MiB. Default: 1,000.";
        vec![ID, Param::new("limit", Shape::Count(1, Self::MAX_LIMIT), limit), Paging::CURSOR]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            id: args.id()?,
            first: Cursor::read(&mut args)?.map_or(1, |at| at.row.try_into().unwrap_or(u32::MAX)),
            limit: args.count("limit")?.unwrap_or(Self::MAX_LIMIT),
        })
    }
}
