//! French.

use whatlang::Lang;

use super::definition::{Cues, DateWords, Language, Part, Relative};

pub(super) static FRENCH: Language = Language {
    lang: Lang::Fra,
    clitics: "",
    cues: Cues { time_openers: "quand", ..Cues::NONE },
    dates: DATES,
};

const DATES: DateWords = DateWords {
    months: "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre \
        decembre",
    weekdays: "lundi mardi mercredi jeudi vendredi samedi dimanche",
    ordinal_endings: "er",
    timestamp_joints: "le a",
    seasons: &[("printemps", 3), ("ete", 6), ("automne", 9), ("hiver", 12)],
    articles: "le la l",
    lead_ins: "en de d du au depuis avant apres pendant entre et debut mi fin cet annee",
    ambiguous_months: "mars mai avril",
    weak_lead_ins: "et",
    this: "cet",

    numbers: "un/une deux trois quatre cinq six sept huit neuf dix onze douze",
    counts: &[("quelques/plusieurs", (2, 5)), ("quinze", (14, 15))],
    units: &[
        ("jour/jours", 1),
        ("semaine/semaines", 7),
        ("mois", 30),
        ("an/ans/annee/annees", 365),
    ],
    parts: &[("debut", Part::Start), ("mi", Part::Middle), ("fin", Part::End)],
    part_joints: "de d",
    part_prefixes: "mi",
    before: &[("avant", ()), ("jusqu en/au/a", ())],
    after: &[("apres/depuis", ())],
    range_joints: "a au",
    between: "entre",
    and: "et",
    elisions: "l d qu jusqu",
    day_first_joints: &['/', '.', '-'],
    relative: &[
        ("aujourd'hui", Relative::Day(0)),
        ("ce/cet/cette matin/soir/apres-midi/nuit", Relative::Day(0)),
        ("avant-hier", Relative::Day(-2)),
        ("avant hier", Relative::Day(-2)),
        ("hier", Relative::Day(-1)),
        ("nuit derniere", Relative::Day(-1)),
        ("apres-demain", Relative::Day(2)),
        ("demain", Relative::Day(1)),
        ("week-end/weekend dernier/passe", Relative::LastWeekend),
        ("semaine/semaine-ci dernier/derniere/passe/passee", Relative::Week(-1)),
        ("ce/cette semaine/semaine-ci", Relative::Week(0)),
        ("semaine/semaine-ci prochain/prochaine", Relative::Week(1)),
        ("mois/mois-ci dernier/derniere/passe/passee", Relative::Month(-1)),
        ("ce/cette mois/mois-ci", Relative::Month(0)),
        ("mois/mois-ci prochain/prochaine", Relative::Month(1)),
        ("annee/an/annee-ci dernier/derniere/passe/passee", Relative::Year(-1)),
        ("ce/cette annee/an/annee-ci", Relative::Year(0)),
        ("annee/an/annee-ci prochain/prochaine", Relative::Year(1)),
        ("WEEKDAY dernier/passe", Relative::WeekdayBeforeToday),
        ("ce WEEKDAY", Relative::WeekdayUpToToday),
        ("COUNT derniers/dernieres UNIT", Relative::UnitsUpToToday),
        ("il y a COUNT UNIT", Relative::UnitsAgo),
    ],
    ..DateWords::NONE
};
