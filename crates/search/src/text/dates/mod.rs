//! Finds the times that a text names: "on 8 May 2023", "in March", "last week".

mod calendar;
mod cursor;
mod period;
mod relative;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::Date;

use super::words::{Class, words};
use crate::language::{DateWords, LANGUAGES, is_among};
use cursor::{Cursor, phrase_ending};
use period::day_of;
pub use period::{Period, Reach};

/// Each period comes with the bytes of the text that name it, in the language that reads the most.
/// Relative times count from `now`. A date that could be read two ways, like 03/04, is ignored.
pub fn periods(text: &str, now: Timestamp) -> Vec<(Period, Range<usize>)> {
    let readings = LANGUAGES.iter().rev().map(|language| read(text, &language.dates, day_of(now)));
    let best =
        readings.max_by_key(|found| found.iter().map(|(_, bytes)| bytes.len()).sum::<usize>());
    best.unwrap_or_default()
}

fn read(text: &str, language: &'static DateWords, today: Date) -> Vec<(Period, Range<usize>)> {
    let found = words(text).filter(|word| word.class == Class::Word);
    let (words, spans): (Vec<_>, Vec<_>) = found
        .flat_map(|word| {
            pieces(word.text, language).into_iter().map(move |piece| (piece, word.span()))
        })
        .unzip();
    let mut periods = Vec::<(Period, Range<usize>)>::new();
    let (mut index, mut previous_end) = (0, None);
    while index < words.len() {
        let (before, rest) = words.split_at(index);
        let at = Cursor { language, before, rest };
        let read = || calendar::read(at, today).or_else(|| relative::read(at, today));
        let Some((period, length)) = may_open_a_date(at.word(0)).then(read).flatten() else {
            index += 1;
            continue;
        };
        let part = phrase_ending(at.earlier(language.part_joints), language.parts);
        let period =
            Period { reach: reach(at), ..part.map_or(period, |part| period.narrowed(part)) };
        let joint =
            previous_end.filter(|end| end + 1 == index).map_or("", |end: usize| &words[end]);
        let is_range = is_among(joint, language.range_joints)
            || (is_among(joint, language.and)
                && before.iter().any(|word| is_among(word, language.between)));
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

/// Trying every phrase at every word of a passage would take most of the time of a dated recall.
fn may_open_a_date(word: &str) -> bool {
    static OPENERS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| LANGUAGES.iter().flat_map(|language| language.dates.openers()).collect());
    word.starts_with(|c: char| c.is_ascii_digit()) || OPENERS.contains(word)
}

/// "mid-March" is two words, but "2026-03-14" is one.
fn pieces(word: &str, language: &DateWords) -> Vec<String> {
    let word = word.to_lowercase();
    match word.split_once('-') {
        Some((part, rest)) if is_among(part, language.part_prefixes) => {
            vec![part.to_owned(), rest.to_owned()]
        }
        _ => vec![word],
    }
}

fn reach(at: Cursor<'_>) -> Reach {
    let follows = |phrases| phrase_ending(at.earlier(at.language.articles), phrases);
    let before = follows(at.language.before).map(|()| Reach::Before);
    before.or(follows(at.language.after).map(|()| Reach::After)).unwrap_or(Reach::Within)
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
