//! Times that count from today: "yesterday", "last Friday", "three weeks ago".

use jiff::ToSpan;
use jiff::civil::Date;

use super::cursor::{Cursor, is_a_form, phrase_ending, position};
use super::period::Period;
use crate::language::Relative;

/// What stood in the places of a phrase's `COUNT`, `UNIT` and `WEEKDAY`.
struct Placeholders {
    count: (i32, i32),
    unit_days: i32,
    weekday: i32,
    length: usize,
}

/// The period that starts at the cursor, and how many words it takes.
pub(super) fn read(at: Cursor<'_>, today: Date) -> Option<(Period, usize)> {
    let mut phrases = at.language.relative.iter();
    let (Placeholders { count: (least, most), unit_days, weekday, length }, meaning) =
        phrases.find_map(|(phrase, meaning)| Some((fill(phrase, at)?, *meaning)))?;
    let back = |days: i32| today.checked_sub(days.days()).ok();
    let between = |from: i32, to: i32| Some(Period::new(back(from)?, back(to)?));
    let day = |days_back| between(days_back, days_back);
    let since_monday = i32::from(today.weekday().to_monday_zero_offset());
    let period = match meaning {
        Relative::Day(ahead) => day(-ahead)?,
        Relative::Week(ahead) => between(since_monday - 7 * ahead, since_monday - 7 * ahead - 6)?,
        Relative::Month(ahead) => {
            let day = today.checked_add(ahead.months()).ok()?;
            Period::new(day.first_of_month(), day.last_of_month())
        }
        Relative::Year(ahead) => {
            let day = today.checked_add(ahead.years()).ok()?;
            Period::new(day.first_of_year(), day.last_of_year())
        }
        Relative::LastWeekend => between(since_monday + 2, since_monday + 1)?,
        Relative::WeekdayBeforeToday => day((since_monday - weekday - 1).rem_euclid(7) + 1)?,
        Relative::WeekdayUpToToday => day((since_monday - weekday).rem_euclid(7))?,
        Relative::WeekdayOfWeek(ahead) => day(since_monday - 7 * ahead - weekday)?,
        Relative::UnitsUpToToday => between(most * unit_days, 0)?,
        // "Two weeks ago" is not an exact day.
        Relative::UnitsAgo => {
            between(most * unit_days + unit_days / 2, least * unit_days - unit_days / 2)?
        }
        Relative::NotATime => return None,
    };
    Some((period, length))
}

fn fill(phrase: &str, at: Cursor<'_>) -> Option<Placeholders> {
    let (before, phrase) = phrase.split_once('|').map_or((None, phrase), |(a, b)| (Some(a), b));
    let mut filled = Placeholders { count: (1, 1), unit_days: 1, weekday: 0, length: 0 };
    for place in phrase.split(' ') {
        let (word, mut length) = (at.word(filled.length), 1);
        match place {
            "COUNT" => (filled.count, length) = count(at, filled.length)?,
            "UNIT" => (filled.unit_days, length) = at.phrase(filled.length, at.language.units)?,
            "WEEKDAY" => filled.weekday = position(word, at.language.weekdays)? as i32,
            forms if forms == "*" || is_a_form(word, forms) => {}
            _ => return None,
        }
        filled.length += length;
    }
    before.map_or(Some(()), |before| phrase_ending(at.earlier(""), &[(before, ())]))?;
    Some(filled)
}

/// The least and the most that a count can mean, and how many words it takes.
fn count(at: Cursor<'_>, ahead: usize) -> Option<((i32, i32), usize)> {
    at.phrase(ahead, at.language.counts).or_else(|| {
        let spelled = position(at.word(ahead), at.language.numbers).map(|index| index as i32 + 1);
        let exact = spelled.or_else(|| at.word(ahead).parse().ok())?;
        (1..1000).contains(&exact).then_some(((exact, exact), 1))
    })
}
