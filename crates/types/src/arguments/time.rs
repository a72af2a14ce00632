//! Reads times. Only year-first spellings are accepted, so a date is never guessed. One with no
//! offset is in the caller's zone.

use jiff::Timestamp;
use jiff::civil::Date;

use crate::Zone;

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
    let (first, last) = match text.len() {
        7 => format!("{text}-01").parse().map(|first: Date| (first, first.last_of_month())).ok()?,
        10 => text.parse().map(|day: Date| (day, day)).ok()?,
        _ => return instant(text),
    };
    let zone = Zone::current();
    let time = if is_end { zone.end_of(last) } else { zone.instant(first.into())? };
    Some(time.max(Timestamp::constant(YEAR_ZERO, 0)))
}

fn instant(text: &str) -> Option<Timestamp> {
    let time = text.parse().ok().or_else(|| Zone::current().instant(text.parse().ok()?))?;
    // The store keeps microseconds, and RFC 3339 cannot write a year before 0.
    let time = Timestamp::from_microsecond(time.as_microsecond()).ok()?;
    (time.as_second() >= YEAR_ZERO).then_some(time)
}
