//! Korean.

use whatlang::Lang;

use super::definition::{Cues, DateWords, Language, Relative};

pub(super) static KOREAN: Language = Language {
    lang: Lang::Kor,
    clitics: "",
    cues: Cues { time_phrases: &["언제"], ..Cues::NONE },
    dates: DATES,
};

const DATES: DateWords = DateWords {
    weekdays: "월요일 화요일 수요일 목요일 금요일 토요일 일요일",
    years: &[("재작년", -2), ("작년/지난해", -1), ("올해/금년", 0), ("내년", 1)],
    numbers: "한/일 두 세 네 다섯 여섯 일곱 여덟 아홉 열",
    counts: &[("몇", (2, 5))],
    units: &[("일", 1), ("주/주일", 7), ("달/개월", 30), ("년", 365)],
    counters: ["년", "월", "일"],
    other_words: "주문 주소 주제 주석 달력 달러 전화 전체",
    relative: &[
        ("오늘/금일", Relative::Day(0)),
        ("어제/어젯밤/어저께/간밤", Relative::Day(-1)),
        ("그제/그저께", Relative::Day(-2)),
        ("내일", Relative::Day(1)),
        ("모레", Relative::Day(2)),
        ("지난/저번 주말", Relative::LastWeekend),
        ("지난/저번 주 WEEKDAY", Relative::WeekdayOfWeek(-1)),
        ("이번 주 WEEKDAY", Relative::WeekdayOfWeek(0)),
        ("지난/저번 WEEKDAY", Relative::WeekdayBeforeToday),
        ("지지난 주", Relative::Week(-2)),
        ("지난/저번 주", Relative::Week(-1)),
        ("이번 주", Relative::Week(0)),
        ("다음 주", Relative::Week(1)),
        ("지난/저번 달", Relative::Month(-1)),
        ("이번/이 달", Relative::Month(0)),
        ("다음 달", Relative::Month(1)),
        ("재작년", Relative::Year(-2)),
        ("작년/지난해", Relative::Year(-1)),
        ("올해/금년", Relative::Year(0)),
        ("내년", Relative::Year(1)),
        ("최근/지난 COUNT UNIT", Relative::UnitsUpToToday),
        ("COUNT UNIT 전", Relative::UnitsAgo),
        ("이틀 전", Relative::Day(-2)),
        ("사흘 전", Relative::Day(-3)),
    ],
    ..DateWords::NONE
};
