//! Reads times. Only year-first spellings are accepted, so a date is never guessed.

use jiff::civil::{Date, DateTime};
use jiff::{Timestamp, ToSpan, tz::TimeZone};

const YEAR_ZERO: i64 = -62_167_219_200;

/// `schemars` does not know this version of `jiff`, so this stands in for a `Timestamp` in schemas.
#[derive(schemars::JsonSchema)]
#[schemars(inline, description = "", extend("format" = "date-time"))]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct Time(String);

/// Which instant a whole day or month stands for.
#[derive(Debug, Clone, Copy)]
pub(super) enum Edge {
    Start,
    End,
}

pub(super) fn parse(text: &str, edge: Edge) -> Option<Timestamp> {
    let text = text.trim();
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let (start, length) = match text.len() {
        7 => (format!("{text}-01").parse::<Date>().ok()?, 1.month()),
        10 => (text.parse::<Date>().ok()?, 1.day()),
        _ => return instant(text),
    };
    match edge {
        Edge::Start => utc(start.into()),
        // The last days of year 9999 are a common "no end", and lie past the last timestamp.
        Edge::End => match start.checked_add(length).ok().and_then(|next| utc(next.into())) {
            Some(next) => next.checked_sub(1.microsecond()).ok(),
            None => Some(Timestamp::MAX),
        },
    }
}

fn instant(text: &str) -> Option<Timestamp> {
    let time = text.parse().ok().or_else(|| utc(text.parse().ok()?))?;
    // The store keeps microseconds, and RFC 3339 cannot write a year before 0.
    Timestamp::from_microsecond(time.as_microsecond())
        .ok()
        .filter(|time| time.as_second() >= YEAR_ZERO)
}

fn utc(time: DateTime) -> Option<Timestamp> {
    TimeZone::UTC.to_timestamp(time).ok()
}
