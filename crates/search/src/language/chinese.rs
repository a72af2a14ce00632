//! Chinese.

use whatlang::Lang;

use super::definition::{Cues, DateWords, Language, Relative};

pub(super) static CHINESE: Language = Language {
    lang: Lang::Cmn,
    clitics: "",
    cues: Cues { time_phrases: &["什么时候", "什麼時候"], ..Cues::NONE },
    dates: DATES,
};

const DATES: DateWords = DateWords {
    weekdays: "一 二 三 四 五 六 日/天",
    joints: "的",
    years: &[("前年", -2), ("去年", -1), ("今年", 0), ("明年", 1)],
    numbers: "一 二/两/兩 三 四 五 六 七 八 九 十 十一 十二 十三 十四 十五 十六 十七 \
        十八 十九 二十 二十一 二十二 二十三 二十四 二十五 二十六 二十七 二十八 二十九 \
        三十 三十一",
    counts: &[("几/幾", (2, 5))],
    units: &[("天/日", 1), ("周/週/星期/个星期/個星期/个礼拜", 7), ("个月/個月", 30), ("年", 365)],
    counters: ["年", "月", "日/号/號"],
    other_words: "目前 当前 當前 提前 如今 然后 以后 之后 最后 说明 說明 声明 证明 过去 以上 \
        线上 马上 以下 一下 成本 版本 脚本 文本 周期 周边 日志 日誌 日记 日期 日程 \
        天气 一起 一共 一直 一些",
    relative: &[
        ("今天/今日/今早/今晨/今晚", Relative::Day(0)),
        ("昨天/昨日/昨晚/昨夜", Relative::Day(-1)),
        ("前天", Relative::Day(-2)),
        ("大前天", Relative::Day(-3)),
        ("明天/明早/明晚", Relative::Day(1)),
        ("后天/後天", Relative::Day(2)),
        (
            "上周/上週/上星期/上个星期/上個星期/上礼拜/上禮拜/上个礼拜/上個禮拜 末",
            Relative::LastWeekend,
        ),
        ("上个周末/上個週末", Relative::LastWeekend),
        (
            "上周/上週/上星期/上个星期/上個星期/上礼拜/上禮拜/上个礼拜/上個禮拜 WEEKDAY",
            Relative::WeekdayOfWeek(-1),
        ),
        (
            "本周/本週/这周/這週/这星期/這星期/这个星期/這個星期/这礼拜/这个礼拜/這個禮拜 WEEKDAY",
            Relative::WeekdayOfWeek(0),
        ),
        ("上上周/上上週", Relative::Week(-2)),
        ("上周/上週/上星期/上个星期/上個星期/上礼拜/上禮拜/上个礼拜/上個禮拜", Relative::Week(-1)),
        (
            "本周/本週/这周/這週/这星期/這星期/这个星期/這個星期/这礼拜/这个礼拜/這個禮拜",
            Relative::Week(0),
        ),
        ("下周/下週/下星期/下个星期/下個星期/下礼拜/下禮拜", Relative::Week(1)),
        ("上个月/上個月/上月", Relative::Month(-1)),
        ("这个月/這個月/本月", Relative::Month(0)),
        ("下个月/下個月/下月", Relative::Month(1)),
        ("前年", Relative::Year(-2)),
        ("去年", Relative::Year(-1)),
        ("今年", Relative::Year(0)),
        ("明年", Relative::Year(1)),
        ("最近/过去/過去/近 COUNT UNIT", Relative::UnitsUpToToday),
        ("COUNT UNIT 前/以前/之前", Relative::UnitsAgo),
    ],
    ..DateWords::NONE
};
