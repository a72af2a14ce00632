//! The request that searches.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::filters::Filters;
use crate::arguments::rules::{end_of_period, file_path, token_budget, unlisted, verbatim};
use crate::arguments::{Request, Time, number};
use crate::choice::choice;
use crate::{Error, Result, limits};

choice! {
    /// How much work a recall may do.
    #[derive(Default)]
    Depth {
        /// It uses no model.
        Quick = "quick",
        /// It searches by keyword and by meaning.
        #[default]
        Standard = "standard",
        /// It also follows the graph, and uses a cross-encoder.
        Deep = "deep",
    }
}

choice! {
    #[derive(Default)]
    Mode { #[default] Hybrid = "hybrid", Vector = "vector" }
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
pub struct Recall {
    /// A question or keywords. "A phrase" must appear; -word must not. Omit for the latest.
    #[schemars(transform = verbatim(limits::QUERY_BYTES, "Ask in a sentence or two."))]
    pub query: Option<String>,
    /// Default: the current one, with global memories. * is all.
    pub project: Option<String>,
    /// A file or folder: brings up its notes, and leaves out others'.
    #[schemars(transform = file_path)]
    pub path: Option<String>,
    #[serde(flatten)]
    pub filters: Filters,
    /// Search the store as it was at this time.
    #[schemars(with = "Option<Time>", transform = end_of_period)]
    pub as_of: Option<Timestamp>,
    /// 1 to 200. Default: 10.
    #[serde(default = "number::<10>")]
    #[schemars(range(min = 1, max = limits::HITS))]
    pub limit: usize,
    /// Most tokens in the reply. Default: 1500.
    #[schemars(transform = token_budget)]
    pub budget: Option<usize>,
    /// quick is by keyword only; deep is slower, and follows the graph.
    #[serde(default)]
    pub depth: Depth,
    /// Show why each hit ranks where it does.
    #[serde(default)]
    pub explain: bool,
    /// vector ranks by cosine alone.
    #[serde(default)]
    #[schemars(transform = unlisted)]
    pub mode: Mode,
    /// The time of asking.
    #[schemars(with = "Option<Time>", transform = unlisted)]
    pub now: Option<Timestamp>,
}

impl Request for Recall {
    fn validate(&mut self) -> Result<()> {
        self.filters.validate()?;
        if self.mode == Mode::Vector && self.depth != Depth::Standard {
            let problem =
                format!("mode \"vector\" has no depth \"{}\". Drop one of them.", self.depth);
            return Err(Error::invalid(problem));
        }
        Ok(())
    }
}
