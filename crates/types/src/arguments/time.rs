//! Reads times. Only year-first spellings are accepted, so a date is never guessed.

use jiff::civil::{Date, DateTime};
use jiff::{Timestamp, ToSpan, tz::TimeZone};

const YEAR_ZERO: i64 = -62_167_219_200;

/// `schemars` does not know this version of `jiff`, so this stands in for a `Timestamp` in schemas.
#[derive(schemars::JsonSchema)]
#[schemars(inline, description = "", extend("format" = "date-time"))]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct Time(String);

/// A whole day or month stands for its last instant if `is_end`, and else for its first.
pub(super) fn parse(text: &str, is_end: bool) -> Option<Timestamp> {
    let text = text.trim();
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let (start, length) = match text.len() {
        7 => (format!("{text}-01").parse::<Date>().ok()?, 1.month()),
        10 => (text.parse::<Date>().ok()?, 1.day()),
        _ => return instant(text),
    };
    if !is_end {
        return utc(start.into());
    }
    // The last days of year 9999 are a common "no end", and lie past the last timestamp.
    let next = start.checked_add(length).ok().and_then(|next| utc(next.into()));
    next.map_or(Some(Timestamp::MAX), |next| next.checked_sub(1.microsecond()).ok())
}

fn instant(text: &str) -> Option<Timestamp> {
    let time = text.parse().ok().or_else(|| utc(text.parse().ok()?))?;
    // The store keeps microseconds, and RFC 3339 cannot write a year before 0.
    let time = Timestamp::from_microsecond(time.as_microsecond()).ok()?;
    (time.as_second() >= YEAR_ZERO).then_some(time)
}

fn utc(time: DateTime) -> Option<Timestamp> {
    TimeZone::UTC.to_timestamp(time).ok()
}
