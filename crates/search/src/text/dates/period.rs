//! A stretch of days that a text names.

use jiff::civil::Date;
use lorekeep_types::Zone;

use jiff::{Timestamp, ToSpan};

use crate::language::Part;

/// A period is made of whole days.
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

fn add_years(date: Date, years: i32) -> Option<Date> {
    date.checked_add(jiff::Span::new().try_years(years).ok()?).ok()
}

impl Period {
    pub(super) fn new(first: Date, last: Date) -> Self {
        Self { first, last, is_yearly: false, reach: Reach::Within }
    }

    /// The first and last instant.
    pub fn instants(&self, zone: &Zone) -> (Timestamp, Timestamp) {
        (zone.instant(self.first.into()).unwrap_or(Timestamp::MIN), zone.end_of(self.last))
    }

    /// The result is zero within the period, and negative before it.
    pub fn days_past(&self, day: Date) -> i32 {
        let past = |day: Date| (day - day.clamp(self.first, self.last.max(self.first))).get_days();
        if !self.is_yearly {
            return past(day);
        }
        let years = i32::from(self.first.year()) - i32::from(day.year());
        let shifted = (years - 1..=years + 1).filter_map(|years| add_years(day, years));
        shifted.map(past).min_by_key(|days| days.abs()).unwrap_or(i32::MAX)
    }

    /// Shifts a yearly period to the year in which it includes `day`. Returns `None` if no year
    /// does.
    pub(crate) fn around(&self, day: Date) -> Option<Self> {
        let years =
            if self.is_yearly { i32::from(day.year()) - i32::from(self.first.year()) } else { 0 };
        let mut shifted = (years - i32::from(self.is_yearly)..=years).filter_map(|years| {
            let (first, last) = (add_years(self.first, years)?, add_years(self.last, years)?);
            Some(Self { first, last, is_yearly: false, ..*self })
        });
        shifted.find(|period| (period.first..=period.last).contains(&day))
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.days_past(other.first) <= 0 && self.days_past(other.last) >= 0
    }

    /// A period shorter than a month has no parts, and stays whole.
    pub(super) fn narrowed(self, part: Part) -> Self {
        let days = (self.last - self.first).get_days() + 1;
        let third = days / 3;
        let (from, to) = match part {
            _ if days < 28 => return self,
            Part::Start => (0, third + 1),
            Part::Middle => (third - 1, 2 * third + 1),
            Part::End => (2 * third - 1, days),
            Part::FirstHalf => (0, days / 2),
            Part::SecondHalf => (days / 2, days),
            Part::Days(from, to) => (from, to),
            Part::LastWeek => (days - 8, days),
        };
        let day = |offset: i32| self.first.saturating_add(offset.days());
        Self { first: day(from), last: day(to - 1), ..self }
    }
}
