//! German.

use whatlang::Lang;

use super::definition::{Cues, DateWords, Language, Part, Relative};

pub(super) static GERMAN: Language = Language {
    lang: Lang::Deu,
    clitics: "",
    cues: Cues { time_openers: "wann", ..Cues::NONE },
    dates: DATES,
};

const DATES: DateWords = DateWords {
    months: "januar/janner februar marz/maerz april mai juni juli august september oktober \
        november dezember",
    weekdays: "montag dienstag mittwoch donnerstag freitag samstag/sonnabend sonntag",
    timestamp_joints: "um uhr",
    seasons: &[("fruhling/fruhjahr", 3), ("sommer", 6), ("herbst", 9), ("winter", 12)],
    articles: "dem den der des",
    lead_ins: "im vom seit ab bis vor nach jahr jahre anfang mitte ende zwischen und letzten \
        diesen",
    ambiguous_months: "mai august",
    last: "letzten",
    this: "diesen",
    years: &[("letzten/letztes jahres/jahr", -1), ("dieses/diesen jahres/jahr", 0)],
    numbers: "ein/eine/einem/einer zwei drei vier funf sechs sieben acht neun zehn elf zwolf",
    counts: &[("ein paar", (2, 5)), ("einigen/wenigen/paar", (2, 5))],
    units: &[
        ("tag/tage/tagen", 1),
        ("woche/wochen", 7),
        ("monat/monate/monaten", 30),
        ("jahr/jahre/jahren", 365),
    ],
    parts: &[("anfang", Part::Start), ("mitte", Part::Middle), ("ende", Part::End)],
    before: &[("vor/bis", ())],
    after: &[("seit/nach/ab", ())],
    range_joints: "bis",
    between: "zwischen",
    and: "und",
    day_first_joints: &['.'],
    relative: &[
        ("heute morgen", Relative::Day(0)),
        ("heute/heutige/heutigen/heutiges/heutiger", Relative::Day(0)),
        ("gestern morgen", Relative::Day(-1)),
        ("gestern/gestrige/gestrigen/gestriges/gestriger", Relative::Day(-1)),
        ("vorgestern", Relative::Day(-2)),
        // "Morgen" is also the morning.
        ("am/jeden/guten/den/der/zum/fruhen/einen|morgen", Relative::NotATime),
        ("morgen/morgige/morgigen", Relative::Day(1)),
        ("ubermorgen", Relative::Day(2)),
        (
            "letzte/letzten/letzter/letztes/vorige/vorigen/voriges/vergangene/vergangenen/vergangenes nacht",
            Relative::Day(-1),
        ),
        (
            "letzte/letzten/letzter/letztes/vorige/vorigen/voriges/vergangene/vergangenen/vergangenes wochenende",
            Relative::LastWeekend,
        ),
        (
            "letzte/letzten/letzter/letztes/vorige/vorigen/voriges/vergangene/vergangenen/vergangenes woche",
            Relative::Week(-1),
        ),
        ("diese/dieser/diesen/diesem/dieses woche", Relative::Week(0)),
        ("nachste/nachsten/nachstes/kommende/kommenden/kommendes woche", Relative::Week(1)),
        (
            "letzte/letzten/letzter/letztes/vorige/vorigen/voriges/vergangene/vergangenen/vergangenes monat/monats",
            Relative::Month(-1),
        ),
        ("diese/dieser/diesen/diesem/dieses monat/monats", Relative::Month(0)),
        ("nachste/nachsten/nachstes/kommende/kommenden/kommendes monat/monats", Relative::Month(1)),
        (
            "letzte/letzten/letzter/letztes/vorige/vorigen/voriges/vergangene/vergangenen/vergangenes jahr/jahres",
            Relative::Year(-1),
        ),
        ("diese/dieser/diesen/diesem/dieses jahr/jahres", Relative::Year(0)),
        ("nachste/nachsten/nachstes/kommende/kommenden/kommendes jahr/jahres", Relative::Year(1)),
        ("vorwoche", Relative::Week(-1)),
        ("vormonat", Relative::Month(-1)),
        ("vorjahr", Relative::Year(-1)),
        (
            "letzte/letzten/letzter/letztes/vorige/vorigen/voriges/vergangene/vergangenen/vergangenes WEEKDAY",
            Relative::WeekdayBeforeToday,
        ),
        ("am/diesen WEEKDAY", Relative::WeekdayUpToToday),
        (
            "letzte/letzten/letzter/letztes/vorige/vorigen/voriges/vergangene/vergangenen/vergangenes COUNT UNIT",
            Relative::UnitsUpToToday,
        ),
        ("vor COUNT UNIT", Relative::UnitsAgo),
    ],
    ..DateWords::NONE
};
