use serde_json::Value;

use super::{Paging, Request};
use crate::args::Args;
use crate::export::Exported;
use crate::param::Shape;
use crate::{Error, Param, Result};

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

#[derive(Debug, Clone, PartialEq)]
pub struct NamedBackup(pub String);

impl Request for NamedBackup {
    fn params() -> Vec<Param> {
        vec![Param::text("backup", "The backup's name.").required()]
    }

    fn parse(arguments: Value) -> Result<Self> {
        Args::of::<Self>(arguments)?.required_name("backup", "Pass the backup's name.").map(Self)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Import {
    pub records: Vec<Exported>,
    /// They are from another program, so a repeat joins the memory that it repeats, as in a save.
    pub as_saves: bool,
    /// A memory that is in the trash here, and not in the records, comes back.
    pub restore: bool,
}

impl Request for Import {
    fn params() -> Vec<Param> {
        let help = "Up to 1,000 records of an export, in order, without their checksums.";
        let as_saves = "Let a repeat join the memory that it repeats, and create the entities that memories are about.";
        vec![
            Param::new("records", Shape::Items(Vec::new), help).required(),
            Param::new("as_saves", Shape::Flag, as_saves),
            Param::new(
                "restore",
                Shape::Flag,
                "Bring back those of its memories that are in the trash.",
            ),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        let items = args.batch("records", r#"Send {"records": [{"type": "…"}]}."#)?;
        let parse = |(index, item)| {
            let record = serde_json::from_value::<Exported>(item);
            let record =
                record.map_err(|error| Error::invalid(format!("It is no record: {error}.")));
            record
                .and_then(|record| record.check().map(|()| record))
                .map_err(|error| error.in_list_at("records", index))
        };
        let records = items.into_iter().enumerate().map(parse).collect::<Result<_>>()?;
        Ok(Self { records, as_saves: args.flag("as_saves")?, restore: args.flag("restore")? })
    }
}
