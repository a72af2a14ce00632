//! Finds the times that a text names: "on 8 May 2023", "in March", "last week".

mod calendar;
mod period;
mod relative;

use std::ops::Range;

use jiff::Timestamp;

use super::words::{Class, words};
pub use calendar::MONTHS;
use period::day_of;
pub use period::{Period, Reach};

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
