//! Japanese.

use whatlang::Lang;

use super::definition::{Cues, DateWords, Language, Relative};

pub(super) static JAPANESE: Language = Language {
    lang: Lang::Jpn,
    clitics: "",
    cues: Cues { time_phrases: &["いつ"], ..Cues::NONE },
    dates: DATES,
};

const DATES: DateWords = DateWords {
    weekdays: "月曜日/月曜 火曜日/火曜 水曜日/水曜 木曜日/木曜 金曜日/金曜 土曜日/土曜 \
        日曜日/日曜",
    joints: "の",
    years: &[("一昨年", -2), ("去年/昨年", -1), ("今年", 0), ("来年", 1)],
    numbers: "一 二 三 四 五 六 七 八 九 十 十一 十二 十三 十四 十五 十六 十七 十八 \
        十九 二十 二十一 二十二 二十三 二十四 二十五 二十六 二十七 二十八 二十九 三十 \
        三十一",
    counts: &[("数", (2, 5))],
    units: &[("日/日間", 1), ("週/週間", 7), ("か月/ヶ月/ヵ月/カ月/ケ月", 30), ("年/年間", 365)],
    counters: ["年", "月", "日"],
    other_words: "日本 日志 日誌 日記 日付 日程 説明 说明 說明 声明 将来 未来 きょうだい",
    relative: &[
        ("今日/本日/今朝/今夜/今晩/きょう/けさ", Relative::Day(0)),
        ("一昨日/おととい", Relative::Day(-2)),
        ("昨日/昨夜/昨晩/きのう/ゆうべ", Relative::Day(-1)),
        ("明後日/あさって", Relative::Day(2)),
        ("明日/あした", Relative::Day(1)),
        ("先週 末", Relative::LastWeekend),
        ("先週 の 週末", Relative::LastWeekend),
        ("先週 の WEEKDAY", Relative::WeekdayOfWeek(-1)),
        ("先週 WEEKDAY", Relative::WeekdayOfWeek(-1)),
        ("今週 の WEEKDAY", Relative::WeekdayOfWeek(0)),
        ("今週 WEEKDAY", Relative::WeekdayOfWeek(0)),
        ("先々週", Relative::Week(-2)),
        ("先週", Relative::Week(-1)),
        ("今週", Relative::Week(0)),
        ("来週", Relative::Week(1)),
        ("先々月", Relative::Month(-2)),
        ("先月", Relative::Month(-1)),
        ("今月", Relative::Month(0)),
        ("来月", Relative::Month(1)),
        ("一昨年", Relative::Year(-2)),
        ("去年/昨年", Relative::Year(-1)),
        ("今年", Relative::Year(0)),
        ("来年", Relative::Year(1)),
        ("過去/直近/ここ/この/最近 COUNT UNIT", Relative::UnitsUpToToday),
        ("COUNT UNIT 前", Relative::UnitsAgo),
    ],
    ..DateWords::NONE
};
