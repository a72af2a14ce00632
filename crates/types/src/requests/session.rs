//! Requests on sessions and briefings.

use schemars::JsonSchema;
use serde::Deserialize;

use super::paging::Paging;
use crate::arguments::rules::{
    bare, brief, file_path, if_missing, token_budget, unlisted, verbatim,
};
use crate::arguments::{Request, missing};
use crate::choice::choice;
use crate::texts::texts;
use crate::{Result, Topic, limits};

texts! {
    StartSession => task, path;
    EndSession => summary, handoff;
}

/// A briefing without a session is asked for with this too.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
pub struct StartSession {
    /// Default: the current project.
    #[schemars(transform = bare)]
    pub project: Option<String>,
    /// What you are about to do.
    #[schemars(transform = verbatim(limits::QUERY_BYTES, "Say it in a sentence or two."))]
    pub task: Option<String>,
    /// The file or folder that you will work on.
    #[schemars(transform = file_path)]
    #[schemars(transform = brief("A file or folder."))]
    pub path: Option<String>,
    /// Most tokens in the reply. Default: 2000.
    #[schemars(transform = token_budget)]
    #[schemars(transform = brief("Tokens."))]
    pub budget: Option<usize>,
    /// Include what was shown before.
    #[serde(default)]
    pub full: bool,
    /// Only this section.
    #[schemars(transform = unlisted)]
    pub section: Option<Topic>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
pub struct EndSession {
    /// What was done.
    #[schemars(transform = verbatim(limits::CONTENT_BYTES, "Shorten it."))]
    #[schemars(transform = bare)]
    pub summary: Option<String>,
    /// What the next session must know or do.
    #[schemars(transform = verbatim(limits::CONTENT_BYTES, "Shorten it."))]
    pub handoff: Option<String>,
    /// Default: the current project.
    #[schemars(transform = bare)]
    pub project: Option<String>,
    /// Default: your latest.
    #[schemars(transform = bare)]
    pub session: Option<String>,
}

impl Request for EndSession {
    fn validate(&mut self) -> Result<()> {
        if self.summary.is_none() && self.handoff.is_none() && self.session.is_none() {
            return Err(missing("summary", "Say what was done, and in handoff what is left."));
        }
        Ok(())
    }
}

choice! {
    SessionState { Open = "open", Ended = "ended" }
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ListSessions {
    /// Default: the current project.
    pub project: Option<String>,
    /// Default: both.
    pub state: Option<SessionState>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct NamedSession {
    /// The session's id.
    #[schemars(transform = if_missing("Pass the session's id."))]
    pub session: String,
}

impl Request for StartSession {}
impl Request for ListSessions {}
impl Request for NamedSession {}
