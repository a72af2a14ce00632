use jiff::Timestamp;
use serde_json::Value;

use super::{Filters, Request, budget};
use crate::args::Args;
use crate::choice::choice;
use crate::param::Shape;
use crate::time::Edge;
use crate::{Choice, Error, Param, Result, limits};

choice! {
    /// How much work a recall may do.
    #[derive(Default)]
    Depth {
        /// No model.
        Quick = "quick",
        #[default]
        Standard = "standard",
        /// With the graph and a cross-encoder.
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

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Recall {
    /// Without one, the latest memories are listed.
    pub query: Option<String>,
    pub project: Option<String>,
    pub path: Option<String>,
    pub filters: Filters,
    /// Search the store as it was then.
    pub as_of: Option<Timestamp>,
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
    fn params() -> Vec<Param> {
        let mut params = vec![
            Param::text(
                "query",
                "A question or keywords. \"A phrase\" must appear; -word must not. Omit for the latest.",
            ),
            Param::text("project", "Default: the current one, with global memories. * is all."),
            Param::text("path", "A file or folder: brings up its notes, and leaves out others'."),
        ];
        params.extend(Filters::params());
        params.extend([
            Param::new("as_of", Shape::Time, "Search the store as it was at this time."),
            Param::new("limit", Shape::Count(1, limits::HITS), "1 to 200. Default: 10."),
            budget("Most tokens in the reply. Default: 1500."),
            Param::new(
                "depth",
                Shape::OneOf(Depth::NAMES),
                "quick is by keyword only; deep is slower, and follows the graph.",
            ),
            Param::new("explain", Shape::Flag, "Show why each hit ranks where it does."),
            Param::new("mode", Shape::OneOf(Mode::NAMES), "vector ranks by cosine alone.")
                .unlisted(),
            Param::new("now", Shape::Time, "The time of asking.").unlisted(),
        ]);
        params
    }

    fn parse(arguments: Value) -> Result<Self> {
        let mut args = Args::of::<Self>(arguments)?;
        let request = Self {
            query: args.text("query", limits::QUERY_BYTES, "Ask in a sentence or two.")?,
            project: args.name("project")?,
            path: args.path("path")?,
            filters: Filters::read(&mut args)?,
            as_of: args.time("as_of", Edge::End)?,
            limit: args.count("limit")?.unwrap_or(10),
            depth: args.choice("depth")?.unwrap_or_default(),
            mode: args.choice("mode")?.unwrap_or_default(),
            explain: args.flag("explain")?,
            budget: args.count("budget")?,
            now: args.time("now", Edge::Start)?,
        };
        if request.mode == Mode::Vector && request.depth != Depth::Standard {
            return Err(Error::invalid(format!(
                "mode \"vector\" has no depth \"{}\". Drop one of them.",
                request.depth
            )));
        }
        Ok(request)
    }
}
