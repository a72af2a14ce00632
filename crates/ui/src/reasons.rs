//! Says in plain words why a hit ranks where it does.

use lorekeep_types::SignalShare;

/// Each reason is listed with the signals that count towards it.
const REASONS: &[(&str, &[&str])] = &[
    ("Similar meaning", &["tokens", "meaning", "lone_tokens", "lone_meaning"]),
    ("Shared words", &["keywords", "coverage", "window_keywords"]),
    ("Exact identifier or wording", &["identifier", "verbatim"]),
    ("Is of the kind asked for", &["kind_named"]),
    ("Length", &["long_memory"]),
    (
        "The conversation around it",
        &["exchange_tokens", "window_tokens", "thread_tokens", "thread_keywords", "thread_best"],
    ),
    (
        "Its part in the conversation",
        &["answers_question", "follows_question", "is_question", "opens_thread", "first_person"],
    ),
    ("Who said it", &["author_named", "author_implied"]),
    (
        "The time asked about",
        &[
            "in_period",
            "after_period",
            "before_period",
            "in_reach",
            "mentions_period",
            "tells_when",
        ],
    ),
    ("Pin and importance", &["standing"]),
    ("A closer reading", &["cross_encoder"]),
    ("Is about the file", &["path"]),
    ("Linked in the graph", &["graph"]),
    ("States a matching fact", &["fact"]),
    ("Replaces an older memory", &["current"]),
    ("Held at that time", &["at_that_time"]),
];
/// Less than this would be shown as 0.00.
const MIN_POINTS: f32 = 0.005;

pub(crate) struct Reason {
    pub(crate) words: &'static str,
    pub(crate) points: f32,
    /// This is in percent of the largest reason's points.
    pub(crate) share: f32,
}

/// The reason that adds the most points comes first.
pub(crate) fn reasons(signals: &[SignalShare]) -> Vec<Reason> {
    let points = |names: &[&str]| -> f32 {
        let counted = signals.iter().filter(|signal| names.contains(&signal.name.as_str()));
        counted.map(|signal| signal.points).sum()
    };
    let mut sums: Vec<_> = REASONS.iter().map(|(words, names)| (*words, points(names))).collect();
    sums.retain(|(_, points)| points.abs() >= MIN_POINTS);
    sums.sort_by(|a, b| b.1.total_cmp(&a.1));
    let largest = sums.iter().map(|(_, points)| points.abs()).fold(0.0, f32::max);
    let reason = |(words, points)| Reason { words, points, share: 100.0 * points.abs() / largest };
    sums.into_iter().map(reason).collect()
}

#[test]
fn every_signal_has_words() {
    for signal in lorekeep_search::rank::SIGNALS {
        assert!(REASONS.iter().any(|(_, names)| names.contains(signal)), "{signal}");
    }
}
