//! Finds the times that a text names: "on 8 May 2023", "in March", "last week".

mod calendar;
mod cursor;
mod period;
mod reader;
mod relative;

use std::ops::Range;

use jiff::civil::Date;

use crate::language::is_among;
use cursor::{Cursor, phrase_ending};
pub use period::{Period, Reach};
use reader::Reader;

/// Each period comes with the bytes of the text that name it, in the language that reads the most.
/// A date that could be read two ways, like 03/04, is ignored.
pub fn periods(text: &str, today: Date) -> Vec<(Period, Range<usize>)> {
    let readings = Reader::all_for(text)
        .rev()
        .map(|(reader, is_evident)| read(text, reader, is_evident, today));
    let best =
        readings.max_by_key(|found| found.iter().map(|(_, bytes)| bytes.len()).sum::<usize>());
    best.unwrap_or_default()
}

/// Returns the text without the words that name periods.
pub fn without_periods(text: &str, today: Date) -> String {
    let mut rest = text.to_owned();
    for (_, span) in periods(text, today).into_iter().rev() {
        rest.replace_range(span.start..rest.floor_char_boundary(span.end), "");
    }
    rest
}

fn read(text: &str, reader: &Reader, is_evident: bool, today: Date) -> Vec<(Period, Range<usize>)> {
    let (language, (words, spans)) = (&reader.language.dates, reader.words(text));
    let mut periods = Vec::<(Period, Range<usize>)>::new();
    let (mut index, mut previous_end) = (0, None);
    while index < words.len() {
        let (before, rest) = words.split_at(index);
        let at = Cursor { language, before, rest };
        // Nobody writes the month first with dots.
        let day_first =
            || calendar::day_first(at).filter(|_| is_evident || at.word(0).contains('.'));
        let read = || {
            day_first().or_else(|| calendar::read(at, today)).or_else(|| relative::read(at, today))
        };
        let Some((period, length)) = reader.may_open_a_date(at.word(0)).then(read).flatten() else {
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
