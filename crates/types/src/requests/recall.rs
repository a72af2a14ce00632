use jiff::Timestamp;
use serde_json::Value;

use super::Request;
use crate::args::Args;
use crate::choice::choice;
use crate::memory::check_metadata;
use crate::param::Shape;
use crate::time::Edge;
use crate::{Choice, Error, Kind, Object, Param, Result, limits};

choice! {
    /// How much work a recall may do.
    #[derive(Default)]
    Depth {
        /// No model.
        Quick = "quick",
        #[default]
        Standard = "standard",
        /// With a cross-encoder.
        Deep = "deep",
    }
}

choice! {
    #[derive(Default)]
    Mode {
        #[default]
        Hybrid = "hybrid",
        /// By cosine alone.
        Vector = "vector",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Recall {
    /// Without one, the latest memories are listed.
    pub query: Option<String>,
    pub project: Option<String>,
    /// Empty means any.
    pub kinds: Vec<Kind>,
    pub tags: Vec<String>,
    pub metadata: Object,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub limit: usize,
    pub depth: Depth,
    pub mode: Mode,
    pub explain: bool,
    /// In tokens.
    pub budget: Option<usize>,
    /// The time of asking, if it is not the present.
    pub now: Option<Timestamp>,
}

impl Request for Recall {
    const PARAMS: &'static [Param] = &[
        Param::new(
            "query",
            Shape::Text,
            "A question or keywords. \"A phrase\" must appear; -word must not. Omit for the latest.",
        ),
        Param::new(
            "project",
            Shape::Text,
            "Default: the current project. Global memories are included.",
        ),
        Param::new("kind", Shape::OneOf(Kind::NAMES), "Only this kind."),
        Param::new("tags", Shape::List, "Only memories with all of these."),
        Param::new("metadata", Shape::Object, "Only memories with these values."),
        Param::new("since", Shape::Text, "From this date (2026-03-14 or RFC 3339)."),
        Param::new("until", Shape::Text, "Up to and including this date."),
        Param::new("limit", Shape::Integer, "1 to 200. Default: 10."),
        Param::new("budget", Shape::Integer, "Most tokens in the reply, from 50. Default: 1500."),
        Param::new(
            "depth",
            Shape::OneOf(Depth::NAMES),
            "quick is by keyword only; deep is slower and more exact.",
        ),
        Param::new("explain", Shape::Flag, "Show why each hit ranks where it does."),
        Param::new("mode", Shape::OneOf(Mode::NAMES), "vector ranks by cosine alone.").unlisted(),
        Param::new("now", Shape::Text, "The time of asking.").unlisted(),
    ];

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::new(arguments, Self::PARAMS)?;
        let request = Self {
            query: args.text("query", limits::QUERY_BYTES, "Ask in a sentence or two.")?,
            project: args.name("project")?,
            kinds: args.choices("kind")?.unwrap_or_default(),
            tags: args.names("tags")?.unwrap_or_default(),
            metadata: args.object("metadata")?,
            since: args.time("since", Edge::Start)?,
            until: args.time("until", Edge::End)?,
            limit: args.count("limit", 1..=limits::HITS)?.unwrap_or(10),
            depth: args.choice("depth")?.unwrap_or_default(),
            mode: args.choice("mode")?.unwrap_or_default(),
            explain: args.flag("explain")?,
            budget: args.count("budget", 50..=1_000_000)?,
            now: args.time("now", Edge::Start)?,
        };
        check_metadata(&request.metadata)?;
        if request.mode == Mode::Vector && request.depth != Depth::Standard {
            return Err(Error::invalid(format!(
                "mode \"vector\" has no depth \"{}\". Drop one of them.",
                request.depth
            )));
        }
        if let (Some(since), Some(until)) = (request.since, request.until)
            && since > until
        {
            return Err(Error::invalid(format!(
                "since ({since}) is after until ({until:.0}), so nothing could match. Swap them."
            )));
        }
        Ok(request)
    }
}
