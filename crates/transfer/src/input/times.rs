//! Times as programs and people write them. One without a zone is in UTC. None is guessed at.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime;
use jiff::tz::{Offset, TimeZone};
use lorekeep_search::language::{DateWords, LANGUAGES, fold};

use crate::error::Result;
use DateOrder::{DayFirst, MonthFirst};

/// Says how to read a date like 01/02/2026.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
pub enum DateOrder {
    #[serde(rename = "dmy")]
    DayFirst,
    #[serde(rename = "mdy")]
    MonthFirst,
}

pub(crate) const AMBIGUOUS: &str =
    "could have the day or the month first. Pass --dates dmy or --dates mdy";
const UNREADABLE: &str = "is no date that can be read. Write it like 2026-03-14";

/// The error follows the text, in a sentence about it.
pub(crate) fn parse(text: &str, order: Option<DateOrder>) -> Result<Timestamp> {
    let text = text.trim();
    let read = |own| order.is_none_or(|order| order == own).then(|| hand_written(text, own))?;
    let time = match machine_written(text) {
        Some(time) => time,
        None => match (read(DayFirst), read(MonthFirst)) {
            (Some(one), Some(other)) if one != other => return Err(AMBIGUOUS.into()),
            (one, other) => one.or(other).ok_or(UNREADABLE)?,
        },
    };
    // The store keeps microseconds, and no year before 0.
    let stored = Timestamp::from_microsecond(time.as_microsecond()).ok();
    stored.filter(|_| TimeZone::UTC.to_datetime(time).year() > 0).ok_or_else(|| UNREADABLE.into())
}

/// Reads the number of days by which a spreadsheet knows a date between 1954 and 2118.
pub(crate) fn serial(text: &str) -> Option<Timestamp> {
    const DAYS_TO_1970: f64 = 25_569.0;
    let days = text
        .trim()
        .replace(',', ".")
        .parse::<f64>()
        .ok()
        .filter(|days| (2e4..8e4).contains(days))?;
    Timestamp::from_second(((days - DAYS_TO_1970) * 86_400.0).round() as i64).ok()
}

/// The order that a column's dates have, if some can be read only one way and none only the other.
pub(crate) fn order_of(texts: impl Iterator<Item = String> + Clone) -> Option<DateOrder> {
    let needs = |own, other| {
        let reads = |text: &str, order| hand_written(text, order).is_some();
        texts.clone().any(|text| reads(&text, own) && !reads(&text, other))
    };
    match (needs(DayFirst, MonthFirst), needs(MonthFirst, DayFirst)) {
        (true, false) => Some(DayFirst),
        (false, true) => Some(MonthFirst),
        _ => None,
    }
}

fn machine_written(text: &str) -> Option<Timestamp> {
    // A Zettelkasten names its notes like this. As milliseconds, it would be in the 1970s.
    if text.len() == 12 && text.starts_with("20") && text.bytes().all(|byte| byte.is_ascii_digit())
    {
        return in_utc(DateTime::strptime("%Y%m%d%H%M", text).ok()?);
    }
    if let Ok(number) = text.parse::<f64>() {
        // A number is seconds or milliseconds since 1970. A smaller one may be a year, or a
        // spreadsheet's day.
        return match number {
            1e8..1e10 => Timestamp::from_microsecond((number * 1e6).round() as i64).ok(),
            1e11..1e13 => Timestamp::from_millisecond(number as i64).ok(),
            _ => {
                let date = Date::strptime("%Y%m%d", text).ok()?;
                let is_a_day = text.len() == 8 && (1900..2100).contains(&date.year());
                in_utc(date.into()).filter(|_| is_a_day)
            }
        };
    }
    let in_a_mail = || Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp());
    text.parse().ok().or_else(|| in_utc(text.parse().ok()?)).or_else(in_a_mail)
}

fn in_utc(time: DateTime) -> Option<Timestamp> {
    TimeZone::UTC.to_timestamp(time).ok()
}

fn hand_written(text: &str, order: DateOrder) -> Option<Timestamp> {
    LANGUAGES.iter().find_map(|language| in_language(text, order, &language.dates))
}

fn in_language(text: &str, order: DateOrder, words: &DateWords) -> Option<Timestamp> {
    let (text, offset) = split_offset(text);
    let text = fold(text).replace(['年', '月', '日'], " ");
    let (clock, rest): (Vec<_>, Vec<_>) = text
        .split([' ', ',', '\u{A0}', '\u{202F}'])
        .partition(|word| word.contains(':') || ["am", "pm"].contains(word));
    let is_short_for = |word: &str, forms: &str| {
        word.chars().count() >= 3 && forms.split('/').any(|name| name.starts_with(word))
    };
    let mut parts: Vec<_> = rest.iter().flat_map(|word| word.split(['/', '.', '-'])).collect();
    parts.retain(|part| {
        !["", "utc", "gmt"].contains(part)
            && !words.timestamp_joints.split(' ').any(|joint| joint == *part)
            && !words.weekdays.split(' ').any(|day| is_short_for(part, day))
    });
    let named = |part: &str| {
        let index = words.months.split(' ').position(|month| is_short_for(part, month))?;
        Some(index as i8 + 1)
    };
    let number = |part: &str| {
        words.ordinal_endings.split(' ').fold(part, str::trim_end_matches).parse::<i8>().ok()
    };
    let (year, month, day) = match parts[..] {
        [year, month, day] if year.len() == 4 && year.parse::<i16>().is_ok() => (year, month, day),
        [month, day, year] if named(month).is_some() => (year, month, day),
        [day, month, year] if named(month).is_some() || order == DayFirst => (year, month, day),
        [month, day, year] => (year, month, day),
        _ => return None,
    };
    // In 26-03-14 the year could as well come first.
    let may_be_short = named(month).is_some() || text.contains(['/', '.']);
    let year = match year.len() {
        4 => year.parse().ok()?,
        2 if may_be_short => Date::strptime("%y-%m-%d", format!("{year}-01-01")).ok()?.year(),
        _ => return None,
    };
    let date = Date::new(year, named(month).or(number(month))?, number(day)?).ok()?;
    let clock = clock.concat();
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%P", "%I:%M%P"];
    let time = if clock.is_empty() {
        Time::midnight()
    } else {
        formats.into_iter().find_map(|format| Time::strptime(format, &clock).ok())?
    };
    offset.to_timestamp(date.to_datetime(time)).ok()
}

/// Takes off an ending like ` +0100` that follows a time of day.
fn split_offset(text: &str) -> (&str, Offset) {
    let split = || {
        let (rest, last) = text.rsplit_once(' ').filter(|(rest, _)| rest.contains(':'))?;
        Some((rest, strtime::parse("%z", last.replace(':', "")).ok()?.offset()?))
    };
    split().unwrap_or((text, Offset::UTC))
}
