//! Portuguese.

use whatlang::Lang;

use super::definition::{Cues, DateWords, Language, Part, Relative};

pub(super) static PORTUGUESE: Language = Language {
    lang: Lang::Por,
    clitics: "",
    cues: Cues { time_openers: "quando", ..Cues::NONE },
    dates: DATES,
};

const DATES: DateWords = DateWords {
    months: "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro \
        dezembro",
    weekdays: "segunda-feira/segunda terca-feira/terca quarta-feira/quarta quinta-feira/quinta \
        sexta-feira/sexta sabado domingo",
    ordinal_endings: "o",
    timestamp_joints: "de as",

    joints: "de do",
    lead_ins: "em de desde ate durante entre e a",
    ambiguous_months: "marco janeiro",
    weak_lead_ins: "a e",
    false_lead_ins: &[("de/e/a janeiro", ())],
    years: &[("ano passado", -1), ("este ano", 0)],
    numbers: "um/uma dois/duas tres quatro cinco seis sete oito nove dez onze doze",
    counts: &[("uns/umas/alguns/algumas", (2, 5))],
    units: &[("dia/dias", 1), ("semana/semanas", 7), ("mes/meses", 30), ("ano/anos", 365)],
    parts: &[("inicio/comeco", Part::Start), ("meados", Part::Middle), ("fim/final", Part::End)],
    part_joints: "de do",
    before: &[("antes de", ()), ("ate", ())],
    after: &[("depois de", ()), ("desde/apos", ())],
    range_joints: "a ate",
    between: "entre",
    and: "e",
    day_first_joints: &['/', '.', '-'],
    relative: &[
        ("hoje", Relative::Day(0)),
        ("esta/nesta/desta manha/tarde/noite", Relative::Day(0)),
        ("anteontem", Relative::Day(-2)),
        ("antes de ontem", Relative::Day(-2)),
        ("ontem", Relative::Day(-1)),
        ("noite passada", Relative::Day(-1)),
        ("depois de amanha", Relative::Day(2)),
        ("amanha", Relative::Day(1)),
        ("fim/final de semana passado", Relative::LastWeekend),
        ("ultimo fim/final de semana", Relative::LastWeekend),
        ("semana passada/passado/anterior", Relative::Week(-1)),
        (
            "esta/este/nesta/neste/desta/deste/essa/esse/nessa/nesse/dessa/desse semana",
            Relative::Week(0),
        ),
        ("proxima/proximo semana", Relative::Week(1)),
        ("mes passada/passado/anterior", Relative::Month(-1)),
        (
            "esta/este/nesta/neste/desta/deste/essa/esse/nessa/nesse/dessa/desse mes",
            Relative::Month(0),
        ),
        ("proxima/proximo mes", Relative::Month(1)),
        ("ano passada/passado/anterior", Relative::Year(-1)),
        (
            "esta/este/nesta/neste/desta/deste/essa/esse/nessa/nesse/dessa/desse ano",
            Relative::Year(0),
        ),
        ("proxima/proximo ano", Relative::Year(1)),
        ("semana que vem", Relative::Week(1)),
        ("mes que vem", Relative::Month(1)),
        ("ano que vem", Relative::Year(1)),
        ("WEEKDAY passada/passado", Relative::WeekdayBeforeToday),
        ("ultima/ultimo WEEKDAY", Relative::WeekdayBeforeToday),
        ("ultimos/ultimas COUNT UNIT", Relative::UnitsUpToToday),
        ("ultimo/ultima UNIT", Relative::UnitsUpToToday),
        ("ha/faz COUNT UNIT", Relative::UnitsAgo),
        ("COUNT UNIT atras", Relative::UnitsAgo),
    ],
    ..DateWords::NONE
};
