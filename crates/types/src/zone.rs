//! The time zone in which a caller writes and reads dates. Stored and returned times are in UTC.

use std::cell::RefCell;
use std::str::FromStr;
use std::sync::OnceLock;

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Deserializer};

use crate::{Error, Result, quoted};

static OF_THE_PROCESS: OnceLock<Zone> = OnceLock::new();

thread_local! {
    // Every argument that is parsed and every line that is worded may hold a date, so a call's zone is set
    // once around all of its work.
    static OF_THE_CALL: RefCell<Option<Zone>> = const { RefCell::new(None) };
}

/// It always has an IANA name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Zone(TimeZone);

impl Zone {
    pub const UTC: Self = Self(TimeZone::UTC);
    pub const HEADER: &str = "lorekeep-timezone";

    /// Returns `None` if the machine's zone has no name.
    pub fn of_this_machine() -> Option<Self> {
        TimeZone::try_system().ok()?.iana_name()?.parse().ok()
    }

    /// Returns the zone of the call that this thread is working on, or else the process's, or else UTC.
    pub fn current() -> Self {
        OF_THE_CALL
            .with_borrow(Clone::clone)
            .or_else(|| OF_THE_PROCESS.get().cloned())
            .unwrap_or_default()
    }

    /// A client has one zone for all that it does. Only the first call has an effect.
    pub fn set_for_process(self) {
        _ = OF_THE_PROCESS.set(self);
    }

    /// Makes this the current zone while `work` runs.
    pub fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<Zone>);
        impl Drop for Restore {
            fn drop(&mut self) {
                OF_THE_CALL.set(self.0.take());
            }
        }
        let _outer = Restore(OF_THE_CALL.replace(Some(self.clone())));
        work()
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    pub fn local(&self, time: Timestamp) -> DateTime {
        self.0.to_datetime(time)
    }

    pub fn offset_at(&self, time: Timestamp) -> Offset {
        self.0.to_offset(time)
    }

    pub fn day(&self, time: Timestamp) -> Date {
        self.local(time).date()
    }

    /// A time that daylight saving skips is moved forward, and one that it repeats is the first.
    pub fn instant(&self, time: DateTime) -> Option<Timestamp> {
        self.0.to_timestamp(time).ok()
    }

    /// Returns the day's last microsecond. The last days of year 9999 are a common "no end", and lie past the
    /// last timestamp.
    pub fn end_of(&self, day: Date) -> Timestamp {
        let next = day.tomorrow().ok().and_then(|next| self.instant(next.into()));
        next.and_then(|next| next.checked_sub(1.microsecond()).ok()).unwrap_or(Timestamp::MAX)
    }
}

impl Default for Zone {
    fn default() -> Self {
        Self::UTC
    }
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = TimeZone::get(name.trim()).ok().filter(|zone| zone.iana_name().is_some());
        known.map(Self).ok_or_else(|| {
            Error::invalid(format!(
                "timezone must be an IANA name like Europe/Berlin, not {}.",
                quoted(name)
            ))
        })
    }
}

impl<'de> Deserialize<'de> for Zone {
    fn deserialize<D: Deserializer<'de>>(text: D) -> Result<Self, D::Error> {
        String::deserialize(text)?
            .parse()
            .map_err(|error: Error| serde::de::Error::custom(error.message))
    }
}
