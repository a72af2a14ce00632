//! Spanish.

use whatlang::Lang;

use super::definition::{Cues, DateWords, Language, Part, Relative};

pub(super) static SPANISH: Language = Language {
    lang: Lang::Spa,
    clitics: "",
    cues: Cues { time_openers: "cuando", ..Cues::NONE },
    dates: DATES,
};

const DATES: DateWords = DateWords {
    months: "enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre \
        noviembre diciembre",
    weekdays: "lunes martes miercoles jueves viernes sabado domingo",
    timestamp_joints: "de del a las",
    seasons: &[("primavera", 3), ("verano", 6), ("otono", 9), ("invierno", 12)],
    articles: "el la",
    joints: "de del",
    lead_ins: "en de del desde hasta durante entre y a ano este pasado",
    ambiguous_months: "mayo julio abril",
    weak_lead_ins: "a y",
    last: "pasado",
    this: "este",
    years: &[("ano pasado", -1), ("este ano", 0)],
    numbers: "un/uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce",
    counts: &[("un par de", (2, 3)), ("unos/unas/varios/varias", (2, 5))],
    units: &[("dia/dias", 1), ("semana/semanas", 7), ("mes/meses", 30), ("ano/anos", 365)],
    parts: &[
        ("principios/inicios/comienzos", Part::Start),
        ("mediados", Part::Middle),
        ("finales/fines", Part::End),
    ],
    part_joints: "de del",
    before: &[("antes de/del", ()), ("hasta", ())],
    after: &[("despues de/del", ()), ("desde", ())],
    range_joints: "a al hasta",
    between: "entre",
    and: "y",
    day_first_joints: &['/', '.', '-'],
    relative: &[
        ("hoy", Relative::Day(0)),
        ("esta manana/tarde/noche", Relative::Day(0)),
        ("anteayer/antier", Relative::Day(-2)),
        ("antes de ayer", Relative::Day(-2)),
        ("ayer/anoche", Relative::Day(-1)),
        ("pasado manana", Relative::Day(2)),
        // "Mañana" is also the morning.
        ("la/cada/una|manana", Relative::NotATime),
        ("manana", Relative::Day(1)),
        ("fin de semana pasado", Relative::LastWeekend),
        ("pasado/ultimo fin de semana", Relative::LastWeekend),
        ("semana pasada/pasado/anterior", Relative::Week(-1)),
        ("esta/este semana", Relative::Week(0)),
        ("proxima/proximo semana", Relative::Week(1)),
        ("mes pasada/pasado/anterior", Relative::Month(-1)),
        ("esta/este mes", Relative::Month(0)),
        ("proxima/proximo mes", Relative::Month(1)),
        ("ano pasada/pasado/anterior", Relative::Year(-1)),
        ("esta/este ano", Relative::Year(0)),
        ("proxima/proximo ano", Relative::Year(1)),
        ("pasada semana", Relative::Week(-1)),
        ("pasado mes", Relative::Month(-1)),
        ("pasado ano", Relative::Year(-1)),
        ("semana que viene", Relative::Week(1)),
        ("mes que viene", Relative::Month(1)),
        ("ano que viene", Relative::Year(1)),
        ("semana proxima", Relative::Week(1)),
        ("mes proximo", Relative::Month(1)),
        ("ano proximo", Relative::Year(1)),
        ("WEEKDAY pasado", Relative::WeekdayBeforeToday),
        ("pasado/ultimo WEEKDAY", Relative::WeekdayBeforeToday),
        ("el/este WEEKDAY", Relative::WeekdayUpToToday),
        ("ultimos/ultimas COUNT UNIT", Relative::UnitsUpToToday),
        ("ultimo/ultima UNIT", Relative::UnitsUpToToday),
        ("hace COUNT UNIT", Relative::UnitsAgo),
    ],
    ..DateWords::NONE
};
