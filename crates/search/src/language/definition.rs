//! What a language has to supply. All words are folded, so in lower case and with no accents. Any list
//! may be empty.

use whatlang::Lang;

/// Words with a space between them.
pub(crate) type Words = &'static str;
/// Phrases with their meanings, of which the first that matches counts. In a phrase, `/` separates
/// the words that may stand in one place, as in "last/past weekend".
type Phrases<T> = &'static [(&'static str, T)];

pub(crate) fn is_among(word: &str, list: &str) -> bool {
    // The search for a substring is much quicker, and rules out most words.
    !word.is_empty()
        && list.contains(word)
        && list
            .as_bytes()
            .split(|byte| matches!(byte, b' ' | b'/'))
            .any(|listed| listed == word.as_bytes())
}

pub struct Language {
    pub(crate) lang: Lang,
    /// These endings are dropped after an apostrophe, since "Mira's" is about Mira. Stored terms depend on them.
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

impl Cues {
    pub(super) const NONE: Self = Self {
        first_person: "",
        second_person: "",
        user: "",
        assistant: "",
        time_openers: "",
        time_words: "",
        time_phrases: &[],
        past_words: "",
        past_phrases: &[],
        filler: "",
    };
}

pub struct DateWords {
    /// Months run from January, and weekdays from Monday. They and numbers may have several forms.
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
    /// These are split from the word that they are joined to by an apostrophe.
    pub(crate) elisions: Words,
    /// A date in numbers with one of these between them has the day first.
    pub(crate) day_first_joints: &'static [char],
    /// These are the forms that follow the numbers of a year, a month and a day, which come in that order.
    pub(crate) counters: [&'static str; 3],
    /// In a script with no spaces, these words hold part of a date word and are none.
    pub(crate) other_words: Words,
}

impl DateWords {
    pub(super) const NONE: Self = Self {
        months: "",
        weekdays: "",
        ordinal_endings: "",
        timestamp_joints: "",
        month_abbreviations: "",
        seasons: &[],
        articles: "",
        joints: "",
        lead_ins: "",
        ambiguous_months: "",
        weak_lead_ins: "",
        false_lead_ins: &[],
        last: "",
        this: "",
        years: &[],
        relative: &[],
        numbers: "",
        counts: &[],
        units: &[],
        parts: &[],
        part_joints: "",
        part_prefixes: "",
        before: &[],
        after: &[],
        range_joints: "",
        between: "",
        and: "",
        elisions: "",
        day_first_joints: &[],
        counters: [""; 3],
        other_words: "",
    };

    /// Lists the words into which text with no spaces is cut.
    pub(crate) fn vocabulary(&self) -> impl Iterator<Item = &'static str> {
        fn phrases<T>(phrases: Phrases<T>) -> impl Iterator<Item = &'static str> {
            phrases.iter().map(|(phrase, _)| *phrase)
        }
        let lists = [self.weekdays, self.numbers, self.joints, self.other_words]
            .into_iter()
            .chain(self.counters);
        let lists = lists
            .chain(phrases(self.relative))
            .chain(phrases(self.years))
            .chain(phrases(self.counts))
            .chain(phrases(self.units));
        lists.flat_map(|list| list.split([' ', '/', '|']))
    }

    /// Lists every word with which a date can start, other than a number in digits.
    pub(crate) fn openers(&self) -> impl Iterator<Item = &'static str> {
        fn first_words<T>(phrases: Phrases<T>) -> impl Iterator<Item = &'static str> {
            phrases.iter().filter_map(|(phrase, _)| phrase.rsplit('|').next()?.split(' ').next())
        }
        let lists =
            [self.months, self.month_abbreviations, self.weekdays, self.numbers].into_iter();
        let lists = lists.chain(first_words(self.seasons)).chain(first_words(self.relative));
        let lists = lists
            .chain(first_words(self.counts))
            .chain(first_words(self.units))
            .chain(first_words(self.years));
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
    WeekdayOfWeek(i32),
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
