//! What one conversation has been shown, so that nothing is sent to it twice.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;

use crate::{Error, MemoryId};

/// Each memory is listed with the time at which it was last shown. As text, an entry is the id, `@` and
/// the milliseconds since 1970, and a comma ends it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Seen(pub HashMap<MemoryId, Timestamp>);

impl Seen {
    pub const HEADER: &str = "lorekeep-seen";
    /// Only this many of the latest are written, since proxies refuse a long header.
    const MAX_WRITTEN: usize = 200;

    /// A memory that has changed since it was shown is new again.
    pub fn has(&self, id: &MemoryId, changed_at: Timestamp) -> bool {
        self.0.get(id).is_some_and(|shown| shown.as_millisecond() >= changed_at.as_millisecond())
    }
}

impl FromStr for Seen {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let entry = |entry: &str| {
            let (id, time) = entry.split_once('@')?;
            Some((id.parse().ok()?, Timestamp::from_millisecond(time.parse().ok()?).ok()?))
        };
        let entries = text.split(',').map(str::trim).filter(|entry| !entry.is_empty());
        entries.map(entry).collect::<Option<_>>().map(Self).ok_or_else(|| {
            Error::invalid("The Lorekeep-Seen header must list entries like ID@MILLISECONDS, with commas between.")
        })
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut entries = Vec::from_iter(&self.0);
        entries.sort_by_key(|(id, time)| std::cmp::Reverse((*time, id.as_str())));
        entries.truncate(Self::MAX_WRITTEN);
        entries.iter().try_for_each(|(id, time)| write!(f, "{id}@{},", time.as_millisecond()))
    }
}
