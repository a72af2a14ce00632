//! Requests on beliefs and reflections.

use schemars::JsonSchema;
use serde::Deserialize;

use super::paging::Paging;
use crate::arguments::rules::{bare, row_id, token_budget, unlisted, verbatim};
use crate::arguments::{Request, missing};
use crate::choice::choice;
use crate::{Error, Result, limits};

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct AskInsights {
    /// A belief or a subject, to see the evidence for and against.
    #[schemars(transform = verbatim(limits::QUERY_BYTES, "Ask in a sentence or two."))]
    #[schemars(transform = bare)]
    pub query: Option<String>,
    /// Default: the current project.
    #[schemars(transform = bare)]
    pub project: Option<String>,
    /// Items in each list. Default: 20, and 200 for the persona.
    #[schemars(range(min = 1, max = limits::HITS), transform = unlisted)]
    pub limit: Option<usize>,
    /// Most tokens in the reply. Default: 1500.
    #[schemars(transform = token_budget)]
    #[schemars(transform = bare)]
    pub budget: Option<usize>,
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

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ListBeliefs {
    /// Default: the current project.
    pub project: Option<String>,
    /// Default: both.
    #[schemars(extend("enum" = ["fact", "trait"]))]
    pub sort: Option<Sort>,
    /// Only those of this subject.
    pub subject: Option<String>,
    /// Default: current.
    #[serde(default)]
    pub state: BeliefState,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct NamedBelief {
    /// The belief's id.
    #[schemars(transform = row_id)]
    pub belief: i64,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ListReflections {
    /// Default: the current project.
    pub project: Option<String>,
    /// List those that were dismissed.
    #[serde(default)]
    pub dismissed: bool,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Request for AskInsights {}
impl Request for ListBeliefs {}
impl Request for NamedBelief {}
impl Request for ListReflections {}

/// What a person can do about something derived.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Correction<'a> {
    /// This text is right instead.
    Correct(&'a str),
    Dismiss,
    Reinstate,
}

impl<'a> Correction<'a> {
    fn of(name: &str, correction: Option<&'a str>, dismissed: Option<bool>) -> Result<Self> {
        match (correction, dismissed) {
            (Some(correction), None) => Ok(Self::Correct(correction)),
            (None, Some(true)) => Ok(Self::Dismiss),
            (None, Some(false)) => Ok(Self::Reinstate),
            (None, None) => Err(missing(name, "Pass what is right, or else dismissed.")),
            _ => Err(Error::invalid(format!("Pass {name} or dismissed, not both."))),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct JudgeBelief {
    /// The belief's id.
    #[schemars(transform = row_id)]
    pub belief: i64,
    /// The right value, which is saved as a memory.
    object: Option<String>,
    /// true sets it aside as wrong; false brings it back.
    dismissed: Option<bool>,
}

impl JudgeBelief {
    pub fn verdict(&self) -> Result<Correction<'_>> {
        Correction::of("object", self.object.as_deref(), self.dismissed)
    }
}

impl Request for JudgeBelief {
    fn validate(&mut self) -> Result<()> {
        self.verdict().map(drop)
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct JudgeReflection {
    /// The reflection's id.
    #[schemars(transform = row_id)]
    pub reflection: i64,
    /// Your own wording, which is saved as a memory in its place.
    #[schemars(transform = verbatim(limits::CONTENT_BYTES, "Shorten it."))]
    text: Option<String>,
    /// true sets it aside as wrong; false brings it back.
    dismissed: Option<bool>,
}

impl JudgeReflection {
    pub fn verdict(&self) -> Result<Correction<'_>> {
        Correction::of("text", self.text.as_deref(), self.dismissed)
    }
}

impl Request for JudgeReflection {
    fn validate(&mut self) -> Result<()> {
        self.verdict().map(drop)
    }
}
