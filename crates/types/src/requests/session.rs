use serde_json::Value;

use super::{PROJECT, Paging, Request, budget};
use crate::args::{Args, missing};
use crate::choice::choice;
use crate::param::Shape;
use crate::{Choice, Param, Result, limits};

/// Also what a briefing is asked for with, when no session is to start.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StartSession {
    pub project: Option<String>,
    pub task: Option<String>,
    pub path: Option<String>,
    /// In tokens.
    pub budget: Option<usize>,
}

impl Request for StartSession {
    fn params() -> Vec<Param> {
        vec![
            PROJECT,
            Param::text("task", "What you are about to do."),
            Param::text("path", "The file or folder that you will work on."),
            budget("Most tokens in the reply. Default: 2000."),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            project: args.name("project")?,
            task: args.text("task", limits::QUERY_BYTES, "Say it in a sentence or two.")?,
            path: args.path("path")?,
            budget: args.count("budget")?,
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct EndSession {
    pub summary: Option<String>,
    pub handoff: Option<String>,
    pub project: Option<String>,
    pub session: Option<String>,
}

impl Request for EndSession {
    fn params() -> Vec<Param> {
        vec![
            Param::text("summary", "What was done."),
            Param::text("handoff", "What the next session must know or do."),
            PROJECT.bare(),
            Param::text("session", "Default: your latest."),
        ]
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        let mut text = |name| args.text(name, limits::CONTENT_BYTES, "Shorten it.");
        let request = Self {
            summary: text("summary")?,
            handoff: text("handoff")?,
            project: args.name("project")?,
            session: args.name("session")?,
        };
        if request.summary.is_none() && request.handoff.is_none() && request.session.is_none() {
            return Err(missing("summary", "Say what was done, and in handoff what is left."));
        }
        Ok(request)
    }
}

choice! {
    SessionState { Open = "open", Ended = "ended" }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ListSessions {
    pub project: Option<String>,
    pub state: Option<SessionState>,
    pub paging: Paging,
}

impl Request for ListSessions {
    fn params() -> Vec<Param> {
        let state = Param::new("state", Shape::OneOf(SessionState::NAMES), "Default: both.");
        [[PROJECT, state], Paging::PARAMS].concat()
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        Ok(Self {
            project: args.name("project")?,
            state: args.choice("state")?,
            paging: Paging::read(&mut args)?,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct NamedSession(pub String);

impl Request for NamedSession {
    fn params() -> Vec<Param> {
        vec![Param::text("session", "The session's id.").required()]
    }

    fn parse(arguments: Value) -> Result<Self> {
        Args::of::<Self>(arguments)?.required_name("session", "Pass the session's id.").map(Self)
    }
}
