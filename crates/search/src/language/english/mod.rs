//! English.
//!
//! The rules that read `statements` follow English word order, so no other language
//! could use them by swapping their words. Their lists are here, but are no part of a [`Language`].

pub(crate) mod statements;

use whatlang::Lang;

use super::definition::{Cues, DateWords, Language, Part, Relative, Words};

pub(super) static ENGLISH: Language =
    Language { lang: Lang::Eng, clitics: "s m d re ve ll", cues: CUES, dates: DATES };

pub(super) const STOP_WORDS: Words = "a about after again all also am an and any are arent as at be because \
    been before being both but by can cant could couldnt did didnt do does doesnt doing dont \
    during each for from had hadnt has hasnt have havent having he her here hers herself him \
    himself his how i if in into is isnt it its itself just me might more most much must my myself \
    no nor not of on or other our ours ourselves shall she should shouldnt so some such than that \
    the their theirs them themselves then there these they this those through to too until us very \
    was wasnt we were werent what when where whether which while who whom whose why will with wont \
    would wouldnt you your yours yourself";

const CUES: Cues = Cues {
    first_person: "i my me we our",
    second_person: "you your",
    user: "user",
    assistant: "assistant",
    time_openers: "when",
    time_words: "date ago",
    time_phrases: &["how long"],
    past_words: "originally original previously formerly initially earlier former",
    past_phrases: &[
        "we used to",
        "i used to",
        "we use to",
        "i use to",
        "before that",
        "before the move",
        "before the switch",
        "before the change",
        "before the migration",
        "before the upgrade",
        "before we moved",
        "before we switched",
    ],
    filler: "ok okay yes yeah sure thanks thank please hello hi hey bye good great fine nice cool \
        done got noted note test testing todo thing stuff something anything everything work works \
        sounds looks let know now today will just really maybe",
};

const DATES: DateWords = DateWords {
    months: "january february march april may june july august september october november december",
    weekdays: "monday tuesday wednesday thursday friday saturday sunday",
    ordinal_endings: "st nd rd th",
    timestamp_joints: "at of",
    month_abbreviations: "jan feb mar apr jun jul aug sep sept oct nov dec",
    // The seasons are those of the northern hemisphere.
    seasons: &[
        ("q1", 1),
        ("spring", 3),
        ("q2", 4),
        ("summer", 6),
        ("q3", 7),
        ("autumn/fall", 9),
        ("q4", 10),
        ("winter", 12),
    ],
    articles: "the",
    joints: "of",
    lead_ins: "in on of during from since before after until by to around between and early mid \
        late last this through",
    ambiguous_months: "may march",
    weak_lead_ins: "to on",
    false_lead_ins: &[("to/and fall/spring/march", ()), ("this/and may", ())],
    last: "last",
    this: "this",
    years: &[("last year", -1), ("this year", 0)],
    relative: &[
        ("today/tonight", Relative::Day(0)),
        ("this morning/afternoon/evening", Relative::Day(0)),
        ("day before yesterday", Relative::Day(-2)),
        ("day after tomorrow", Relative::Day(2)),
        ("yesterday", Relative::Day(-1)),
        ("tomorrow", Relative::Day(1)),
        // "The last week of May" is read with its month.
        ("last * of/before", Relative::NotATime),
        ("last night", Relative::Day(-1)),
        ("last/past weekend", Relative::LastWeekend),
        ("past UNIT", Relative::UnitsUpToToday),
        ("the|last UNIT", Relative::UnitsUpToToday),
        ("last week", Relative::Week(-1)),
        ("this week", Relative::Week(0)),
        ("next week", Relative::Week(1)),
        ("last month", Relative::Month(-1)),
        ("this month", Relative::Month(0)),
        ("next month", Relative::Month(1)),
        ("last year", Relative::Year(-1)),
        ("this year", Relative::Year(0)),
        ("next year", Relative::Year(1)),
        ("last/past WEEKDAY", Relative::WeekdayBeforeToday),
        ("on/this WEEKDAY", Relative::WeekdayUpToToday),
        ("last/past COUNT UNIT", Relative::UnitsUpToToday),
        ("COUNT UNIT ago", Relative::UnitsAgo),
    ],
    numbers: "one two three four five six seven eight nine ten eleven twelve",
    counts: &[("a/an", (1, 1)), ("few/several", (2, 5)), ("couple of", (2, 3)), ("couple", (2, 3))],
    units: &[("day/days", 1), ("week/weeks", 7), ("month/months", 30), ("year/years", 365)],
    parts: &[
        ("early/beginning/start", Part::Start),
        ("mid/middle", Part::Middle),
        ("late/end", Part::End),
        ("first half", Part::FirstHalf),
        ("second half", Part::SecondHalf),
        ("first week/weekend", Part::Days(0, 8)),
        ("second week/weekend", Part::Days(6, 15)),
        ("third week/weekend", Part::Days(13, 22)),
        ("last/final week/weekend", Part::LastWeek),
    ],
    part_joints: "of in",
    part_prefixes: "early mid late",
    before: &[("before/by/until", ()), ("as of", ()), ("prior to", ())],
    after: &[("after/since", ())],
    range_joints: "to through until",
    between: "between",
    and: "and",
    ..DateWords::NONE
};
