//! The memories and the labelled questions of a data set.

#[derive(Default)]
pub(crate) struct Item {
    pub(crate) memory: serde_json::Value,
    /// Numbers the conversation that it is part of, across the whole set.
    pub(crate) session: usize,
    /// Whether the rules that read facts and traits may be worked out on it.
    pub(crate) is_for_fitting: bool,
}

#[derive(Default)]
pub(crate) struct Question {
    pub(crate) text: String,
    pub(crate) project: String,
    pub(crate) now: Option<String>,
    /// The row under which it is reported, in a set that is reported in parts.
    pub(crate) part: Option<&'static str>,
    /// Items that once answered it, and must now rank below those that do.
    pub(crate) outdated: Vec<usize>,
    /// The items that answer it.
    pub(crate) relevant: Vec<usize>,
    /// The sessions that answer it.
    pub(crate) sessions: Vec<usize>,
    pub(crate) is_for_fitting: bool,
}
