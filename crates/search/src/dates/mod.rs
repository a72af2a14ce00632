//! Finds the times that an English text names: "on 8 May 2023", "in March", "last week".

mod calendar;
mod relative;

pub use calendar::MONTHS;
use std::ops::Range;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use crate::words::{Class, words};

/// Whole days, in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period {
    pub first: Date,
    pub last: Date,
    /// No year was named: this is the latest such time, but any year's may be meant.
    pub is_yearly: bool,
    pub reach: Reach,
}

/// Whether the time before or after the period is meant too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Within,
    Before,
    After,
}

pub(crate) fn day_of(time: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(time).date()
}

impl Period {
    fn new(first: Date, last: Date) -> Self {
        Self { first, last, is_yearly: false, reach: Reach::Within }
    }

    /// The first and last instant.
    pub fn instants(&self) -> (Timestamp, Timestamp) {
        let utc = |time| TimeZone::UTC.to_timestamp(time);
        let (start, end) = (utc(self.first.into()), utc(self.last.at(23, 59, 59, 999_999_000)));
        (start.unwrap_or(Timestamp::MIN), end.unwrap_or(Timestamp::MAX))
    }

    /// Zero within the period, and negative before it.
    pub fn days_past(&self, time: Timestamp) -> i32 {
        self.days_past_day(day_of(time))
    }

    pub(crate) fn days_past_day(&self, day: Date) -> i32 {
        let past = |day: Date| (day - day.clamp(self.first, self.last.max(self.first))).get_days();
        if !self.is_yearly {
            return past(day);
        }
        let years = i32::from(self.first.year()) - i32::from(day.year());
        let shifted = (years - 1..=years + 1)
            .filter_map(|years| day.checked_add(jiff::Span::new().try_years(years).ok()?).ok());
        shifted.map(past).min_by_key(|days| days.abs()).unwrap_or(i32::MAX)
    }

    /// The same days in the year in which they include `time`, if they do in any that may be meant.
    pub(crate) fn around(&self, time: Timestamp) -> Option<Self> {
        let day = day_of(time);
        let years =
            if self.is_yearly { i32::from(day.year()) - i32::from(self.first.year()) } else { 0 };
        let mut shifted = (years - i32::from(self.is_yearly)..=years).filter_map(|years| {
            let shift =
                |date: Date| date.checked_add(jiff::Span::new().try_years(years).ok()?).ok();
            Some(Self {
                first: shift(self.first)?,
                last: shift(self.last)?,
                is_yearly: false,
                ..*self
            })
        });
        shifted.find(|period| (period.first..=period.last).contains(&day))
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.days_past_day(other.first) <= 0 && self.days_past_day(other.last) >= 0
    }

    fn days(&self) -> i32 {
        (self.last - self.first).get_days() + 1
    }

    /// Narrows by the words before it, such as "early" or "the last week of".
    fn narrowed(self, before: &[String]) -> Self {
        let (days, third) = (self.days(), self.days() / 3);
        let mut earlier =
            before.iter().rev().map(String::as_str).filter(|word| !matches!(*word, "of" | "in"));
        let (from, to) = match (earlier.next(), earlier.next()) {
            _ if days < 28 => return self,
            (Some("early" | "beginning" | "start"), _) => (0, third + 1),
            (Some("mid" | "middle"), _) => (third - 1, 2 * third + 1),
            (Some("late" | "end"), _) => (2 * third - 1, days),
            (Some("half"), Some("first")) => (0, days / 2),
            (Some("half"), Some("second")) => (days / 2, days),
            (Some("week" | "weekend"), Some("first")) => (0, 8),
            (Some("week" | "weekend"), Some("second")) => (6, 15),
            (Some("week" | "weekend"), Some("third")) => (13, 22),
            (Some("week" | "weekend"), Some("last" | "final")) => (days - 8, days),
            _ => return self,
        };
        Self {
            first: self.first.saturating_add(from.days()),
            last: self.first.saturating_add((to - 1).days()),
            ..self
        }
    }
}

/// Relative times count from `now`. A date that could be read two ways, like 03/04, is ignored.
/// Each period comes with the bytes of the text that name it.
pub fn periods(text: &str, now: Timestamp) -> Vec<(Period, Range<usize>)> {
    let found = words(text).filter(|word| word.class == Class::Word);
    let (words, spans): (Vec<_>, Vec<_>) = found
        .flat_map(|word| pieces(word.text).into_iter().map(move |piece| (piece, word.span())))
        .unzip();
    let (today, mut periods) = (day_of(now), Vec::<(Period, Range<usize>)>::new());
    let (mut index, mut previous_end) = (0, None);
    while index < words.len() {
        let (before, rest) = words.split_at(index);
        let Some((period, length)) =
            calendar::read(before, rest, today).or_else(|| relative::read(before, rest, today))
        else {
            index += 1;
            continue;
        };
        let period = Period { reach: reach(before), ..period.narrowed(before) };
        let joint =
            previous_end.filter(|end| end + 1 == index).map(|end: usize| words[end].as_str());
        let is_range = matches!(joint, Some("to" | "through" | "until"))
            || (joint == Some("and") && before.iter().any(|word| word == "between"));
        let end = spans[index + length - 1].end;
        match periods.last_mut().filter(|_| is_range) {
            Some((start, bytes)) => (*start, bytes.end) = (span(*start, period), end),
            None => periods.push((period, spans[index].start..end)),
        }
        index += length;
        previous_end = Some(index);
    }
    periods
}

/// "mid-March" is two words, but "2026-03-14" is one.
fn pieces(word: &str) -> Vec<String> {
    let word = word.to_lowercase();
    match word.split_once('-') {
        Some((part @ ("early" | "mid" | "late"), rest)) => vec![part.to_owned(), rest.to_owned()],
        _ => vec![word],
    }
}

fn reach(before: &[String]) -> Reach {
    let mut earlier = before.iter().rev().map(String::as_str).filter(|word| *word != "the");
    match (earlier.next(), earlier.next()) {
        (Some("before" | "by" | "until"), _)
        | (Some("of"), Some("as"))
        | (Some("to"), Some("prior")) => Reach::Before,
        (Some("after" | "since"), _) => Reach::After,
        _ => Reach::Within,
    }
}

/// In "from March to May 2025", the year is that of both.
fn span(start: Period, end: Period) -> Period {
    let in_year =
        |year| start.first.with().year(year).build().ok().filter(|first| *first <= end.last);
    let first = if start.is_yearly {
        in_year(end.last.year()).or_else(|| in_year(end.last.year() - 1))
    } else {
        Some(start.first)
    };
    Period { first: first.unwrap_or(end.first).min(end.first), reach: Reach::Within, ..end }
}
