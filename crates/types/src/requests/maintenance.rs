use jiff::Timestamp;
use serde_json::Value;

use super::{Paging, Request};
use crate::args::{Args, missing};
use crate::choice::choice;
use crate::param::Shape;
use crate::time::Edge;
use crate::{Choice, Error, Kind, MemoryId, Param, Result, Tier, limits};

choice! {
    /// The parts of maintenance, in the order in which they run.
    Upkeep {
        Retention = "retention",
        Consolidation = "consolidation",
        Conflicts = "conflicts",
        Reflections = "reflections",
        Tiers = "tiers",
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Maintain {
    /// The time at which tiers are judged, if it is not the present.
    pub now: Option<Timestamp>,
    pub dry_run: bool,
    pub jobs: Option<Vec<Upkeep>>,
}

impl Request for Maintain {
    fn params() -> Vec<Param> {
        let jobs = "Of retention, consolidation, reflections and tiers. Default: those that are switched on.";
        vec![
            Param::new("dry_run", Shape::Flag, "Only show what would change."),
            Param::new(
                "now",
                Shape::Time,
                "Judge tiers as of this time. Retention goes by the real one.",
            ),
            Param::new("jobs", Shape::List, jobs),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            now: args.time("now", Edge::Start)?,
            dry_run: args.flag("dry_run")?,
            jobs: args.choices("jobs")?,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ListRuns(pub Paging);

impl Request for ListRuns {
    fn params() -> Vec<Param> {
        Paging::PARAMS.into()
    }

    fn parse(arguments: Value) -> Result<Self> {
        Paging::read(&mut Args::of::<Self>(arguments)?).map(Self)
    }
}

const RUN: Param = Param::number("run", "The run's id.");

#[derive(Debug, Clone, PartialEq)]
pub struct ReadRun {
    pub run: i64,
    pub paging: Paging,
}

impl Request for ReadRun {
    fn params() -> Vec<Param> {
        [&[RUN][..], &Paging::PARAMS].concat()
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self { run: args.number("run")?, paging: Paging::read(&mut args)? })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct UndoRun(pub i64);

impl Request for UndoRun {
    fn params() -> Vec<Param> {
        vec![RUN]
    }

    fn parse(arguments: Value) -> Result<Self> {
        Args::of::<Self>(arguments)?.number("run").map(Self)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct UndoSupersessions {
    /// `None` means all that are not of copies.
    pub ids: Option<Vec<MemoryId>>,
    pub dry_run: bool,
}

impl Request for UndoSupersessions {
    fn params() -> Vec<Param> {
        vec![
            Param::new("ids", Shape::List, "The superseded memories; up to 1,000."),
            Param::new("all", Shape::Flag, "All that differ from their successors."),
            Param::new("dry_run", Shape::Flag, "Only count what would change."),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        let ids = args.ids("ids", limits::BATCH)?;
        if ids.is_some() == args.flag("all")? {
            return Err(Error::invalid("Pass either ids or all."));
        }
        Ok(Self { ids, dry_run: args.flag("dry_run")? })
    }
}

choice! {
    #[derive(Default)]
    Disposal {
        /// Moves what has been idle to the trash.
        #[default]
        Trash = "trash",
        /// Erases what has been in the trash.
        Purge = "purge",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct NewPolicy {
    /// `*` for all.
    pub project: String,
    pub kind: Option<Kind>,
    pub source: Option<String>,
    pub tier: Option<Tier>,
    pub days: u32,
    pub action: Disposal,
}

impl Request for NewPolicy {
    fn params() -> Vec<Param> {
        let action = "trash (the default) takes what has been idle for that long; purge erases what has been in \
                      the trash for that long.";
        vec![
            Param::text("project", "A project, `global`, or * for all.").required(),
            Param::new("days", Shape::Count(1, 36_500), "After how many days.").required(),
            Param::new("action", Shape::OneOf(Disposal::NAMES), action),
            Param::new("kind", Shape::OneOf(Kind::NAMES), "Only this kind."),
            Param::text("source", "Only from this source."),
            Param::new("tier", Shape::OneOf(Tier::NAMES), "Only this tier."),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        args.refuse_blanks(&Self::params())?;
        Ok(Self {
            project: args.required_name("project", "Name one, or pass * for all.")?,
            kind: args.choice("kind")?,
            source: args.name("source")?,
            tier: args.choice("tier")?,
            days: args.count("days")?.ok_or_else(|| missing("days", "Say after how many."))? as u32,
            action: args.choice("action")?.unwrap_or_default(),
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct NamedPolicy(pub i64);

impl Request for NamedPolicy {
    fn params() -> Vec<Param> {
        vec![Param::number("policy", "The policy's id.")]
    }

    fn parse(arguments: Value) -> Result<Self> {
        Args::of::<Self>(arguments)?.number("policy").map(Self)
    }
}
