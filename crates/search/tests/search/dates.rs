use lorekeep_search::text::{Reach, periods};
use lorekeep_types::Zone;
use proptest::prelude::*;

/// A Wednesday.
const NOW: &str = "2026-06-17";

fn read(text: &str) -> String {
    let periods = periods(text, NOW.parse().unwrap()).into_iter().map(|(period, _)| {
        let reach = if period.reach == Reach::Within {
            String::new()
        } else {
            format!(" {:?}", period.reach)
        };
        format!(
            "{}..{}{}{reach}",
            period.first,
            period.last,
            if period.is_yearly { " yearly" } else { "" }
        )
    });
    periods.collect::<Vec<_>>().join(", ")
}

#[test]
fn named_dates_are_read() {
    let cases = [
        ("on 8 May, 2023", "2023-05-08..2023-05-08"),
        ("May 8th 2023", "2023-05-08..2023-05-08"),
        ("the 3rd of Sept", "2025-09-03..2025-09-03 yearly"),
        ("since 2026-03-14T10:00", "2026-03-14..2026-03-14 After"),
        ("in March", "2026-03-01..2026-03-31 yearly"),
        ("last June", "2025-06-01..2025-06-30"),
        ("March last year", "2025-03-01..2025-03-31"),
        ("February 2024", "2024-02-01..2024-02-29"),
        ("before 2024", "2024-01-01..2024-12-31 Before"),
        ("the end of August 2025", "2025-08-20..2025-08-31"),
        ("mid-April 2025", "2025-04-10..2025-04-21"),
        ("the last week of May 2025", "2025-05-24..2025-05-31"),
        ("winter 2024", "2024-12-01..2025-02-28"),
        ("from March to May 2025", "2025-03-01..2025-05-31"),
        ("between 1 and 2 things in Q1", "2026-01-01..2026-03-31 yearly"),
    ];
    for (text, expected) in cases {
        assert_eq!(read(text), expected, "{text}");
    }
}

#[test]
fn relative_times_count_from_now() {
    let cases = [
        ("yesterday", "2026-06-16..2026-06-16"),
        ("last week", "2026-06-08..2026-06-14"),
        ("in the last week", "2026-06-10..2026-06-17"),
        ("last weekend", "2026-06-13..2026-06-14"),
        ("last Wednesday", "2026-06-10..2026-06-10"),
        ("on Monday", "2026-06-15..2026-06-15"),
        ("last month", "2026-05-01..2026-05-31"),
        ("the past three days", "2026-06-14..2026-06-17"),
        ("10 days ago", "2026-06-07..2026-06-07"),
        ("two weeks ago", "2026-05-31..2026-06-06"),
    ];
    for (text, expected) in cases {
        assert_eq!(read(text), expected, "{text}");
    }
}

#[test]
fn what_only_looks_like_a_date_is_not_one() {
    for text in [
        "we may need it",
        "how to fall back",
        "a 2048 bit key",
        "on 03/04/2026",
        "the last one",
        "spring boot",
        "this may fail",
    ] {
        assert_eq!(read(text), "", "{text}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_at_any_time_gives_ordered_periods(
        text in "((last|past|next|the|of|to|early|between|and|ago|999|31|2024|years|week|may|winter|friday|few|couple|2024-02|é|letzte|woche|l'an|dernier|上周|年|3月|前|지난) ){0,8}",
        now in prop_oneof![Just(Zone::UTC.day(jiff::Timestamp::MIN)), Just(Zone::UTC.day(jiff::Timestamp::MAX)), Just(NOW.parse().unwrap())],
    ) {
        for (period, span) in periods(&text, now) {
            prop_assert!(period.first <= period.last && text.get(span).is_some());
            prop_assert!(period.days_past(now) != i32::MIN && period.instants(&Zone::UTC).0 <= period.instants(&Zone::UTC).1);
        }
    }
}

#[test]
fn the_usual_date_words_are_read_in_each_language() {
    let cases = [
        (
            "2026-06-16..2026-06-16",
            "Was war gestern Morgen los|qué pasó ayer|hier soir|la panne d'hier|o erro de ontem|что было вчера|昨天的会议|昨日の会議|어제는 뭐 했지",
        ),
        ("2026-06-15..2026-06-15", "the day before yesterday|vorgestern|avant-hier|前天"),
        ("2026-05-01..2026-05-31", "mês passado|先月"),
        (
            "2026-06-08..2026-06-14",
            "in der letzten Woche|la semana pasada|la semaine dernière|na semana passada|на прошлой неделе|上周的发布|先週のリリース|지난주에 배포",
        ),
        (
            "2026-06-14..2026-06-14",
            "vor drei Tagen|hace 3 días|il y a trois jours|há três dias|три дня назад|三天前|3日前|3일 전에",
        ),
        (
            "2026-06-12..2026-06-12",
            "letzten Freitag|el viernes pasado|vendredi dernier|na sexta-feira passada|в прошлую пятницу|上周五|先週の金曜日|지난 금요일",
        ),
        (
            "2025-03-05..2025-03-05",
            "am 5. März 2025|am 05.03.2025|el 5 de marzo de 2025|le 5 mars 2025|em 5 de março de 2025|5 марта 2025|2025年3月5日|去年の3月5日|2025년 3월 5일",
        ),
        (
            "2025-01-01..2025-12-31",
            "letztes Jahr|el año pasado|l’année dernière|no ano passado|в прошлом году|去年|昨年の売上|작년에",
        ),
        (
            "",
            "Was steht hier in der Datei|jeden Morgen|por la mañana|the Mars rover|目前天气|국내일정|due 05/03/2025",
        ),
    ];
    for (period, texts) in cases {
        for text in texts.split('|') {
            assert_eq!(read(text), period, "{text}");
        }
    }
}
