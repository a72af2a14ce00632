//! The request that searches.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::filters::Filters;
use crate::arguments::rules::{
    bare, brief, end_of_period, file_path, token_budget, unlisted, verbatim,
};
use crate::arguments::{Request, Time, number};
use crate::choice::choice;
use crate::{Error, Object, Result, Zone, limits};

choice! {
    /// How much work a recall may do.
    #[derive(Default)]
    Depth {
        /// It uses no model.
        Quick = "quick",
        /// It searches by keyword and by meaning.
        #[default]
        Standard = "standard",
        /// It also follows the graph, and uses the cross-encoder if that is switched on.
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
    #[schemars(transform = brief("A question or keywords. Omit for the latest."))]
    pub query: Option<String>,
    /// Default: the current one, with global memories. * is all.
    #[schemars(transform = brief("* is all."))]
    pub project: Option<String>,
    /// A file or folder: brings up its notes, and leaves out others'.
    #[schemars(transform = file_path)]
    #[schemars(transform = brief("A file or folder."))]
    pub path: Option<String>,
    #[serde(flatten)]
    pub filters: Filters,
    /// Search the store as it was at this time.
    #[schemars(with = "Option<Time>", transform = end_of_period)]
    #[schemars(transform = brief("Search as of this date."))]
    pub as_of: Option<Timestamp>,
    /// 1 to 200. Default: 10.
    #[serde(default = "number::<10>")]
    #[schemars(range(min = 1, max = limits::HITS))]
    #[schemars(transform = bare)]
    pub limit: usize,
    /// Most tokens in the reply. Default: 1500.
    #[schemars(transform = token_budget)]
    #[schemars(transform = brief("Tokens."))]
    pub budget: Option<usize>,
    /// quick is by keyword only; deep is slower, and follows the graph.
    #[serde(default)]
    #[schemars(transform = bare)]
    pub depth: Depth,
    /// Show why each hit ranks where it does.
    #[serde(default)]
    #[schemars(transform = bare)]
    pub explain: bool,
    /// Leave out the hits that match much less well than the best, and count them.
    #[serde(default)]
    #[schemars(transform = unlisted)]
    pub only_good: bool,
    /// vector ranks by cosine alone.
    #[serde(default)]
    #[schemars(transform = unlisted)]
    pub mode: Mode,
    /// The time of asking.
    #[schemars(with = "Option<Time>", transform = unlisted)]
    pub now: Option<Timestamp>,
    /// The IANA name of the zone that dates are in. Default: the Lorekeep-Timezone header, or the server's setting.
    #[schemars(with = "Option<String>", transform = unlisted)]
    pub timezone: Option<Zone>,
}

impl Request for Recall {
    /// A caller who names a limit, or asks why, wants the whole ranking.
    fn add_text_defaults(arguments: &mut Object) {
        let is_given = |name| arguments.get(name).is_some_and(|value| !value.is_null());
        if !["limit", "explain", "only_good"].into_iter().any(is_given) {
            arguments.insert("only_good".to_owned(), true.into());
        }
    }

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
