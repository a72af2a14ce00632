//! Times that count from today: "yesterday", "last Friday", "three weeks ago".

use jiff::ToSpan;
use jiff::civil::Date;

use super::period::Period;

const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const NUMBERS: [&str; 12] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];

/// The period at the start of `words`, and how many of them it takes.
pub(super) fn read(before: &[String], words: &[String], today: Date) -> Option<(Period, usize)> {
    let word = |index: usize| words.get(index).map_or("", String::as_str);
    let back = |days: i32| today.checked_sub(days.days()).ok();
    let between = |from: i32, to: i32| Some(Period::new(back(from)?, back(to)?));
    let since_monday = i32::from(today.weekday().to_monday_zero_offset());
    // "The last week" runs up to today; "last week" is the calendar's.
    let is_rolling =
        word(0) == "past" || (word(0) == "last" && before.last().is_some_and(|word| word == "the"));
    let period = match (word(0), word(1)) {
        ("today" | "tonight", _) => return Some((between(0, 0)?, 1)),
        ("yesterday", _) => return Some((between(1, 1)?, 1)),
        ("tomorrow", _) => return Some((between(-1, -1)?, 1)),
        // As in "the last week of May", which is read with the month.
        ("last", _) if matches!(word(2), "of" | "before") => return None,
        ("this", "morning" | "afternoon" | "evening") => between(0, 0)?,
        ("last", "night") => between(1, 1)?,
        ("last" | "past", "weekend") => between(since_monday + 2, since_monday + 1)?,
        (_, unit) if is_rolling && days_in(unit).is_some() => between(days_in(unit)?, 0)?,
        (which @ ("last" | "this" | "next"), unit @ ("week" | "month" | "year")) => {
            let step = i32::from(which == "next") - i32::from(which == "last");
            if unit == "week" {
                between(since_monday - 7 * step, since_monday - 7 * step - 6)?
            } else if unit == "month" {
                let day = today.checked_add(step.months()).ok()?;
                Period::new(day.first_of_month(), day.last_of_month())
            } else {
                let day = today.checked_add(step.years()).ok()?;
                Period::new(day.first_of_year(), day.last_of_year())
            }
        }
        (which @ ("last" | "past" | "on" | "this"), name) if WEEKDAYS.contains(&name) => {
            let days =
                (since_monday - WEEKDAYS.iter().position(|day| *day == name)? as i32).rem_euclid(7);
            let days = if days == 0 && matches!(which, "last" | "past") { 7 } else { days };
            between(days, days)?
        }
        ("last" | "past", _) => {
            let (_, most, length) = count(&words[1..])?;
            return Some((between(most * days_in(word(1 + length))?, 0)?, 2 + length));
        }
        _ => {
            let (least, most, length) = count(words)?;
            let unit = days_in(word(length)).filter(|_| word(length + 1) == "ago")?;
            // "Two weeks ago" is not an exact day.
            return Some((between(most * unit + unit / 2, least * unit - unit / 2)?, length + 2));
        }
    };
    Some((period, 2))
}

fn days_in(unit: &str) -> Option<i32> {
    match unit.strip_suffix('s').unwrap_or(unit) {
        "day" => Some(1),
        "week" => Some(7),
        "month" => Some(30),
        "year" => Some(365),
        _ => None,
    }
}

/// The least and most that it can mean, and how many words it takes.
fn count(words: &[String]) -> Option<(i32, i32, usize)> {
    let exact = match words.first()?.as_str() {
        "few" | "several" => return Some((2, 5, 1)),
        "couple" => return Some((2, 3, 1 + usize::from(words.get(1)? == "of"))),
        "a" | "an" => 1,
        word => NUMBERS
            .iter()
            .position(|name| *name == word)
            .map(|index| index as i32 + 1)
            .or_else(|| word.parse().ok())?,
    };
    (1..1000).contains(&exact).then_some((exact, exact, 1))
}
