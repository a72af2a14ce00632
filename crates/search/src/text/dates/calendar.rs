//! Dates, months, seasons, quarters and years, by name.

use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use super::cursor::{Cursor, phrase_ending, position};
use super::period::Period;
use crate::language::{DateWords, is_among};

/// The period that starts at the cursor, and how many words it takes.
pub(super) fn read(at: Cursor<'_>, today: Date) -> Option<(Period, usize)> {
    let (language, first) = (at.language, at.word(0));
    if let Some(period) = iso(first) {
        return Some((period, 1));
    }
    if !language.counters[0].is_empty() {
        return counted(at, today);
    }
    let lead_in =
        || at.earlier(language.articles).next().filter(|word| is_among(word, language.lead_ins));
    let is_led_by = |list| lead_in().is_some_and(|word| is_among(word, list));
    let after_joint = |ahead| ahead + usize::from(is_among(at.word(ahead), language.joints));
    let (month, months, day, length) = if let Some(day) = day(first, language)
        && let Some(month) = month(at.word(after_joint(1)), language)
    {
        (month, 1, Some(day), after_joint(1) + 1)
    } else if let Some(month) = month(first, language) {
        let day = day(at.word(1), language);
        (month, 1, day, 1 + usize::from(day.is_some()))
    } else if let Some((month, length)) = at.phrase(0, language.seasons) {
        (month, 3, None, length)
    } else {
        let year =
            year(first).filter(|_| lead_in().is_some() && !is_led_by(language.weak_lead_ins))?;
        let first = Date::new(year, 1, 1).ok()?;
        return Some((Period::new(first, first.last_of_year()), 1));
    };
    let in_year = |year| {
        let first = Date::new(year, month, day.unwrap_or(1)).ok()?;
        let last = || first.checked_add(months.months()).ok()?.yesterday().ok();
        Some(Period::new(first, if day.is_some() { first } else { last()? }))
    };
    let year_start = after_joint(length);
    let relative_year =
        at.phrase(year_start, language.years).map(|(ahead, length)| (today.year() + ahead, length));
    if let Some((year, length)) = year(at.word(year_start)).map(|year| (year, 1)).or(relative_year)
    {
        return Some((in_year(year)?, year_start + length));
    }
    let is_only_a_month =
        is_among(first, language.months) && !is_among(first, language.ambiguous_months);
    let is_led_in = lead_in().is_some_and(|lead_in| {
        phrase_ending([first, lead_in].into_iter(), language.false_lead_ins).is_none()
    });
    if day.is_none() && !is_only_a_month && !is_led_in {
        return None;
    }
    let is_last = is_led_by(language.last);
    let is_past =
        |period: &Period| if is_last { period.last < today } else { period.first <= today };
    let latest = (0..8).filter_map(|back| in_year(today.year() - back)).find(is_past)?;
    Some((Period { is_yearly: !is_last && !is_led_by(language.this), ..latest }, length))
}

/// Reads a date like 14.03.2026.
pub(super) fn day_first(at: Cursor<'_>) -> Option<(Period, usize)> {
    let (day, month, last) = at.word(0).split(at.language.day_first_joints).collect_tuple()?;
    let date = Date::new(year(last)?, month.parse().ok()?, day.parse().ok()?).ok()?;
    Some((Period::new(date, date), 1))
}

/// Reads a date like 2026年3月14日, or its start, or its month and day.
fn counted(at: Cursor<'_>, today: Date) -> Option<(Period, usize)> {
    let (language, [of_year, of_month, of_day]) = (at.language, at.language.counters);
    let number = |ahead: usize, counter| -> Option<i8> {
        let word = Some(at.word(ahead)).filter(|_| is_among(at.word(ahead + 1), counter))?;
        word.parse().ok().or_else(|| Some(position(word, language.numbers)? as i8 + 1))
    };
    let in_digits =
        year(at.word(0)).filter(|_| is_among(at.word(1), of_year)).map(|year| (year, 2));
    let named = in_digits.or_else(|| {
        at.phrase(0, language.years).map(|(ahead, length)| (today.year() + ahead, length))
    });
    let start = named
        .map_or(0, |(_, length)| length + usize::from(is_among(at.word(length), language.joints)));
    let Some(month) = number(start, of_month) else {
        let first = Date::new(named?.0, 1, 1).ok()?;
        return Some((Period::new(first, first.last_of_year()), named?.1));
    };
    let day = number(start + 2, of_day);
    let in_year = |year| {
        let first = Date::new(year, month, day.unwrap_or(1)).ok()?;
        Some(Period::new(first, if day.is_some() { first } else { first.last_of_month() }))
    };
    let period = match named {
        Some((year, _)) => in_year(year)?,
        None => {
            let mut years = (0..8).filter_map(|back| in_year(today.year() - back));
            Period { is_yearly: true, ..years.find(|period| period.first <= today)? }
        }
    };
    Some((period, start + if day.is_some() { 4 } else { 2 }))
}

fn iso(word: &str) -> Option<Period> {
    let mut parts = word.split(['-', '/', 't']);
    let (year, month) =
        (year(parts.next()?)?, parts.next().filter(|month| month.len() == 2)?.parse().ok()?);
    let day = parts.next();
    let first = Date::new(year, month, day.map_or(Ok(1), str::parse).ok()?).ok()?;
    Some(Period::new(first, if day.is_some() { first } else { first.last_of_month() }))
}

fn month(word: &str, language: &DateWords) -> Option<i8> {
    let index = match is_among(word, language.month_abbreviations) {
        true => language.months.split(' ').position(|name| name.starts_with(word)),
        false => position(word, language.months),
    };
    index.map(|index| index as i8 + 1)
}

fn day(word: &str, language: &DateWords) -> Option<i8> {
    let mut endings = language.ordinal_endings.split_whitespace();
    let digits = endings.find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
    digits.parse().ok().filter(|day| (1..=31).contains(day))
}

fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1900..2100).contains(year))
}
