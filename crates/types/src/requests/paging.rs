//! How a list is read page by page.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::arguments::{Request, number};
use crate::{Error, Result, limits, quoted};

/// The place of an item in its list: what the list is ordered by, and the row that settles ties.
/// It stays valid however the list changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Cursor {
    pub order: i64,
    pub row: i64,
}

impl Cursor {
    /// Every list runs from the greatest down, so this comes before its first item.
    pub const START: Self = Self { order: i64::MAX, row: i64::MAX };
}

impl Default for Cursor {
    fn default() -> Self {
        Self::START
    }
}

impl TryFrom<String> for Cursor {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let number = |digits| u64::from_str_radix(digits, 16).ok().map(u64::cast_signed);
        let parts = text.strip_prefix('c').and_then(|rest| rest.split_once('_'));
        let cursor =
            parts.and_then(|(order, row)| Some(Self { order: number(order)?, row: number(row)? }));
        cursor.ok_or_else(|| {
            Error::invalid(format!(
                "cursor {} is not one of ours. Pass the next_cursor of the page before.",
                quoted(&text)
            ))
        })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "c{:x}_{:x}", self.order, self.row)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct Paging {
    /// Items a page. Default: 50.
    #[serde(default = "number::<50>")]
    #[schemars(range(min = 1, max = limits::HITS))]
    pub limit: usize,
    /// The `next_cursor` of the page before.
    #[serde(default, rename = "cursor")]
    pub after: Cursor,
}

impl Request for Paging {}

impl Paging {
    pub fn first(limit: usize) -> Self {
        Self { after: Cursor::START, limit }
    }

    /// One more than the page is fetched, so that [`Self::cut`] can tell whether there are more.
    pub fn fetched(self) -> usize {
        self.limit + 1
    }

    /// Cuts what was fetched to a page, and returns the cursor of the next.
    pub fn cut<T>(self, items: &mut Vec<T>, place: impl Fn(&T) -> Cursor) -> Option<String> {
        let has_more = items.len() > self.limit;
        items.truncate(self.limit);
        items.last().filter(|_| has_more).map(|last| place(last).to_string())
    }
}
