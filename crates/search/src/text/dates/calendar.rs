//! Dates, months, seasons, quarters and years, by name.

use jiff::ToSpan;
use jiff::civil::Date;

use super::period::Period;

pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// After one of these, "may", "fall" or "2048" is a time.
const LEAD_INS: [&str; 20] = [
    "in", "on", "of", "during", "from", "since", "before", "after", "until", "by", "to", "around",
    "between", "and", "early", "mid", "late", "last", "this", "through",
];

/// The period at the start of `words`, and how many of them it takes.
pub(super) fn read(before: &[String], words: &[String], today: Date) -> Option<(Period, usize)> {
    let word = |index: usize| words.get(index).map_or("", String::as_str);
    if let Some(period) = iso(word(0)) {
        return Some((period, 1));
    }
    let mut earlier = before.iter().rev().map(String::as_str).filter(|word| *word != "the");
    let lead_in = earlier.next().filter(|word| LEAD_INS.contains(word));
    let of = usize::from(word(1) == "of");
    let (month, months, day, length) = if let Some((day, month)) =
        day(word(0)).zip(month(word(1 + of)))
    {
        (month, 1, Some(day), 2 + of)
    } else if let Some(month) = month(word(0)) {
        (month, 1, day(word(1)), 1 + usize::from(day(word(1)).is_some()))
    } else if let Some(month) = season(word(0)) {
        (month, 3, None, 1)
    } else {
        let first = Date::new(
            year(word(0)).filter(|_| lead_in.is_some_and(|word| !matches!(word, "to" | "on")))?,
            1,
            1,
        )
        .ok()?;
        return Some((Period::new(first, first.last_of_year()), 1));
    };
    let in_year = |year| match day {
        Some(day) => Date::new(year, month, day).ok().map(|day| Period::new(day, day)),
        None => {
            let first = Date::new(year, month, 1).ok()?;
            Some(Period::new(first, first.checked_add(months.months()).ok()?.yesterday().ok()?))
        }
    };
    let of = usize::from(word(length) == "of");
    let named_year = match (year(word(length + of)), word(length + of), word(length + of + 1)) {
        (Some(year), ..) => Some((year, 1)),
        (None, "last", "year") => Some((today.year() - 1, 2)),
        (None, "this", "year") => Some((today.year(), 2)),
        _ => None,
    };
    if let Some((year, extra)) = named_year {
        return Some((in_year(year)?, length + of + extra));
    }
    let is_only_a_month = MONTHS.contains(&word(0)) && !matches!(word(0), "may" | "march");
    // "to fall", "this may" and "and spring" are verbs more often than times.
    let is_led_in = lead_in.is_some_and(|lead_in| {
        !matches!(
            (lead_in, word(0)),
            ("to" | "and", "fall" | "spring" | "march") | ("this" | "and", "may")
        )
    });
    if day.is_none() && !is_only_a_month && !is_led_in {
        return None;
    }
    let is_past = |period: &Period| {
        if lead_in == Some("last") { period.last < today } else { period.first <= today }
    };
    let latest = (0..8).filter_map(|back| in_year(today.year() - back)).find(is_past)?;
    Some((Period { is_yearly: !matches!(lead_in, Some("last" | "this")), ..latest }, length))
}

fn iso(word: &str) -> Option<Period> {
    let mut parts = word.split(['-', '/', 't']);
    let (year, month) =
        (year(parts.next()?)?, parts.next().filter(|month| month.len() == 2)?.parse().ok()?);
    let first = Date::new(year, month, 1).ok()?;
    match parts.next() {
        Some(day) => {
            Date::new(year, month, day.parse().ok()?).ok().map(|day| Period::new(day, day))
        }
        None => Some(Period::new(first, first.last_of_month())),
    }
}

fn month(word: &str) -> Option<i8> {
    let is_it = |name: &&str| {
        *name == word || (name.starts_with(word) && (word.len() == 3 || word == "sept"))
    };
    MONTHS.iter().position(is_it).map(|index| index as i8 + 1)
}

/// Its first month, in the northern hemisphere.
fn season(word: &str) -> Option<i8> {
    Some(match word {
        "q1" => 1,
        "spring" => 3,
        "q2" => 4,
        "summer" => 6,
        "q3" => 7,
        "autumn" | "fall" => 9,
        "q4" => 10,
        "winter" => 12,
        _ => return None,
    })
}

fn day(word: &str) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|suffix| word.strip_suffix(suffix))
        .unwrap_or(word);
    digits.parse().ok().filter(|day| (1..=31).contains(day))
}

fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1900..2100).contains(year))
}
