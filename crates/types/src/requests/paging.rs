use std::fmt;

use crate::args::Args;
use crate::param::Shape;
use crate::{Error, Param, Result, limits, quoted};

/// The place of an item in its list: what the list is ordered by, and the row that settles ties.
/// It stays valid however the list changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cursor {
    pub order: i64,
    pub row: i64,
}

impl Cursor {
    /// Before the first item of a list, all of which run from the greatest down.
    pub const START: Self = Self { order: i64::MAX, row: i64::MAX };

    pub(super) fn read(args: &mut Args) -> Result<Option<Self>> {
        let Some(text) = args.name("cursor")? else { return Ok(None) };
        Self::parse(&text).map(Some).ok_or_else(|| {
            Error::invalid(format!(
                "cursor {} is not one of ours. Pass the next_cursor of the page before.",
                quoted(&text)
            ))
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let number = |digits| u64::from_str_radix(digits, 16).ok().map(u64::cast_signed);
        let (order, row) = text.strip_prefix('c')?.split_once('_')?;
        Some(Self { order: number(order)?, row: number(row)? })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "c{:x}_{:x}", self.order, self.row)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Paging {
    pub after: Cursor,
    pub limit: usize,
}

impl Paging {
    pub(super) const CURSOR: Param = Param::text("cursor", "The `next_cursor` of the page before.");
    pub(super) const PARAMS: [Param; 2] = [
        Param::new("limit", Shape::Count(1, limits::HITS), "Items a page. Default: 50."),
        Self::CURSOR,
    ];

    pub fn first(limit: usize) -> Self {
        Self { after: Cursor::START, limit }
    }

    pub(super) fn read(args: &mut Args) -> Result<Self> {
        let after = Cursor::read(args)?.unwrap_or(Cursor::START);
        Ok(Self { after, limit: args.count("limit")?.unwrap_or(50) })
    }

    /// How many to fetch, so that [`Self::cut`] can tell whether there are more.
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
