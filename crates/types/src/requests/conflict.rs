use serde_json::Value;

use super::{PROJECT, Paging, Request};
use crate::args::{Args, missing};
use crate::choice::choice;
use crate::param::Shape;
use crate::{Choice, Param, Result};

choice! {
    #[derive(Default)]
    ConflictState { #[default] Open = "open", Resolved = "resolved" }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ListConflicts {
    pub project: Option<String>,
    pub state: ConflictState,
    pub paging: Paging,
}

impl Request for ListConflicts {
    fn params() -> Vec<Param> {
        let state = Param::new("state", Shape::OneOf(ConflictState::NAMES), "Default: open.");
        [[PROJECT, state], Paging::PARAMS].concat()
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            project: args.name("project")?,
            state: args.choice("state")?.unwrap_or_default(),
            paging: Paging::read(&mut args)?,
        })
    }
}

choice! {
    /// Which side of a conflict holds.
    Keep { Later = "later", Earlier = "earlier", Both = "both" }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ResolveConflict {
    pub conflict: i64,
    pub keep: Keep,
}

impl Request for ResolveConflict {
    fn params() -> Vec<Param> {
        let keep = "The side that holds, which then supersedes the other; or both.";
        vec![
            Param::number("conflict", "The conflict's id."),
            Param::new("keep", Shape::OneOf(Keep::NAMES), keep).required(),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            conflict: args.number("conflict")?,
            keep: args
                .choice("keep")?
                .ok_or_else(|| missing("keep", "Pass later, earlier or both."))?,
        })
    }
}
