use serde_json::Value;

use super::{PROJECT, Paging, Request, budget};
use crate::args::{Args, missing};
use crate::choice::choice;
use crate::param::Shape;
use crate::{Choice, Error, Param, Result, limits};

#[derive(Debug, Clone, PartialEq)]
pub struct AskInsights {
    pub query: Option<String>,
    pub project: Option<String>,
    /// Of each list.
    pub limit: usize,
    pub budget: Option<usize>,
}

impl Request for AskInsights {
    fn params() -> Vec<Param> {
        vec![
            Param::text("query", "A belief or a subject, to see the evidence for and against."),
            PROJECT,
            Param::new("limit", Shape::Count(1, limits::HITS), "Items in each list. Default: 20.")
                .unlisted(),
            budget("Most tokens in the reply. Default: 1500."),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            query: args.text("query", limits::QUERY_BYTES, "Ask in a sentence or two.")?,
            project: args.name("project")?,
            limit: args.count("limit")?.unwrap_or(20),
            budget: args.count("budget")?,
        })
    }
}

choice! {
    Sort {
        Fact = "fact",
        /// Part of a persona.
        Trait = "trait",
        /// A memory taken as a whole, since no statement could be read from it.
        Memory = "memory",
    }
}

choice! {
    #[derive(Default)]
    BeliefState {
        #[default]
        Current = "current",
        Past = "past",
        Future = "future",
        /// Someone has said that its evidence was misread.
        Dismissed = "dismissed",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ListBeliefs {
    pub project: Option<String>,
    pub sort: Option<Sort>,
    pub subject: Option<String>,
    pub state: BeliefState,
    pub paging: Paging,
}

impl Request for ListBeliefs {
    fn params() -> Vec<Param> {
        let own = [
            PROJECT,
            Param::new("sort", Shape::OneOf(&["fact", "trait"]), "Default: both."),
            Param::text("subject", "Only those of this subject."),
            Param::new("state", Shape::OneOf(BeliefState::NAMES), "Default: current."),
        ];
        [&own[..], &Paging::PARAMS].concat()
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        let sort = args.choice("sort")?;
        if sort == Some(Sort::Memory) {
            return Err(Error::invalid("sort must be fact or trait."));
        }
        Ok(Self {
            project: args.name("project")?,
            sort,
            subject: args.name("subject")?,
            state: args.choice("state")?.unwrap_or_default(),
            paging: Paging::read(&mut args)?,
        })
    }
}

const BELIEF: Param = Param::number("belief", "The belief's id.");

#[derive(Debug, Clone, PartialEq)]
pub struct NamedBelief(pub i64);

impl Request for NamedBelief {
    fn params() -> Vec<Param> {
        vec![BELIEF]
    }

    fn parse(arguments: Value) -> Result<Self> {
        Args::of::<Self>(arguments)?.number("belief").map(Self)
    }
}

/// What a person can do about something derived.
#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    /// With what is right instead.
    Correct(String),
    Dismiss,
    Reinstate,
}

impl Verdict {
    const DISMISSED: Param =
        Param::new("dismissed", Shape::Flag, "true sets it aside as wrong; false brings it back.");

    fn of(name: &str, correction: Option<String>, args: &mut Args) -> Result<Self> {
        match (correction, args.maybe_flag("dismissed")?) {
            (Some(correction), None) => Ok(Self::Correct(correction)),
            (None, Some(true)) => Ok(Self::Dismiss),
            (None, Some(false)) => Ok(Self::Reinstate),
            (None, None) => Err(missing(name, "Pass what is right, or else dismissed.")),
            _ => Err(Error::invalid(format!("Pass {name} or dismissed, not both."))),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct JudgeBelief(pub i64, pub Verdict);

impl Request for JudgeBelief {
    fn params() -> Vec<Param> {
        let object = Param::text("object", "The right value, which is saved as a memory.");
        vec![BELIEF, object, Verdict::DISMISSED]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self(args.number("belief")?, Verdict::of("object", args.name("object")?, &mut args)?))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ListReflections {
    pub project: Option<String>,
    pub dismissed: bool,
    pub paging: Paging,
}

impl Request for ListReflections {
    fn params() -> Vec<Param> {
        let dismissed = Param::new("dismissed", Shape::Flag, "List those that were dismissed.");
        [[PROJECT, dismissed], Paging::PARAMS].concat()
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            project: args.name("project")?,
            dismissed: args.flag("dismissed")?,
            paging: Paging::read(&mut args)?,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct JudgeReflection(pub i64, pub Verdict);

impl Request for JudgeReflection {
    fn params() -> Vec<Param> {
        vec![
            Param::number("reflection", "The reflection's id."),
            Param::text("text", "Your own wording, which is saved as a memory in its place."),
            Verdict::DISMISSED,
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        let text = args.text("text", limits::CONTENT_BYTES, "Shorten it.")?;
        Ok(Self(args.number("reflection")?, Verdict::of("text", text, &mut args)?))
    }
}
