//! What a language has to supply. All words are in lower case, and any list may be empty.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rust_stemmers::Algorithm;

/// Words with a space between them.
pub(crate) type Words = &'static str;
/// Phrases with their meanings, of which the first that matches counts. In a phrase, `/` separates
/// the words that may stand in one place, as in "last/past weekend".
type Phrases<T> = &'static [(&'static str, T)];

pub(crate) fn is_among(word: &str, list: &str) -> bool {
    !word.is_empty()
        && list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed == word.as_bytes())
}

/// Stored terms depend on the first four fields, so changing them needs a migration.
pub struct Language {
    pub(crate) letters: RangeInclusive<char>,
    pub(crate) stemmer: Option<Algorithm>,
    /// Stop words are indexed like any other, but a query uses them only if it has nothing else.
    pub(crate) stop_words: LazyLock<HashSet<&'static str>>,
    /// These endings are dropped after an apostrophe, since "Mira's" is about Mira.
    pub(crate) clitics: Words,
    pub(crate) cues: Cues,
    pub dates: DateWords,
}

/// Words that hint at what a query wants, or at how much a memory says.
pub(crate) struct Cues {
    pub(crate) first_person: Words,
    pub(crate) second_person: Words,
    pub(crate) user: Words,
    pub(crate) assistant: Words,
    /// A query asks for a time if it starts with one of these, or has a time word or phrase.
    pub(crate) time_openers: Words,
    pub(crate) time_words: Words,
    pub(crate) time_phrases: &'static [&'static str],
    /// A query with one of these asks how things were before they changed.
    pub(crate) past_words: Words,
    pub(crate) past_phrases: &'static [&'static str],
    /// Filler makes a note longer without making it say more.
    pub(crate) filler: Words,
}

pub struct DateWords {
    /// Months run from January, and weekdays from Monday.
    pub months: Words,
    pub weekdays: Words,
    pub ordinal_endings: Words,
    /// An importer skips these in a written timestamp, such as "3rd of May 2025 at 10:00".
    pub timestamp_joints: Words,
    /// Each abbreviation is the start of a month's name.
    pub(crate) month_abbreviations: Words,
    /// A season or a quarter is given by its first month.
    pub(crate) seasons: Phrases<i8>,
    pub(crate) articles: Words,
    /// These join a day to its month, or a month to its year.
    pub(crate) joints: Words,
    /// A season, a bare year or an ambiguous month is a time only after a lead-in.
    pub(crate) lead_ins: Words,
    pub(crate) ambiguous_months: Words,
    /// These lead-ins are too weak for a bare year, as in "to 2048".
    pub(crate) weak_lead_ins: Words,
    /// These pairs of a lead-in and a name are seldom a time.
    pub(crate) false_lead_ins: Phrases<()>,
    /// These lead-ins pick one year, as in "last June" and "this June".
    pub(crate) last: Words,
    pub(crate) this: Words,
    /// A year that follows a month is given by its distance from this year.
    pub(crate) years: Phrases<i16>,
    /// A phrase here may have `COUNT`, `UNIT` and `WEEKDAY`, and after its first word `*` for any
    /// word. What stands before a `|` must precede the time, but is no part of it.
    pub(crate) relative: Phrases<Relative>,
    /// Numbers run from one. Other counts are given by the least and the most that they can mean.
    pub(crate) numbers: Words,
    pub(crate) counts: Phrases<(i32, i32)>,
    /// A unit is given by its length in days.
    pub(crate) units: Phrases<i32>,
    /// A part precedes its period, with any part joints between them.
    pub(crate) parts: Phrases<Part>,
    pub(crate) part_joints: Words,
    /// These parts may be joined to their period by a hyphen.
    pub(crate) part_prefixes: Words,
    /// These precede a period to mean the time before it, or after it, too.
    pub(crate) before: Phrases<()>,
    pub(crate) after: Phrases<()>,
    /// A range joint makes one period of two. `and` does so only after `between`.
    pub(crate) range_joints: Words,
    pub(crate) between: Words,
    pub(crate) and: Words,
}

impl DateWords {
    /// Lists every word with which a date can start, other than a number in digits.
    pub(crate) fn openers(&self) -> impl Iterator<Item = &'static str> {
        fn first_words<T>(phrases: Phrases<T>) -> impl Iterator<Item = &'static str> {
            phrases.iter().filter_map(|(phrase, _)| phrase.rsplit('|').next()?.split(' ').next())
        }
        let lists =
            [self.months, self.month_abbreviations, self.weekdays, self.numbers].into_iter();
        let lists = lists.chain(first_words(self.seasons)).chain(first_words(self.relative));
        let lists = lists.chain(first_words(self.counts)).chain(first_words(self.units));
        lists.flat_map(|list| list.split([' ', '/']))
    }
}

/// A time that counts from today. A number is how many calendar days, weeks, months or years ahead.
#[derive(Clone, Copy)]
pub(crate) enum Relative {
    Day(i32),
    Week(i32),
    Month(i32),
    Year(i32),
    LastWeekend,
    WeekdayBeforeToday,
    WeekdayUpToToday,
    UnitsUpToToday,
    UnitsAgo,
    /// The phrase only looks like one of those listed after it.
    NotATime,
}

/// A part of a month or of a longer period.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Start,
    Middle,
    End,
    FirstHalf,
    SecondHalf,
    /// The days from the first number up to the second, counted from zero.
    Days(i32, i32),
    LastWeek,
}
