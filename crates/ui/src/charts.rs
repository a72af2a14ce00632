//! The shapes of the overview's charts. Each is drawn in a box of 100 by 100.

use itertools::Itertools;
use jiff::civil::Date;
use lorekeep_types::Count;

const STEPS: i64 = 120;
/// The chart spans at least this long, so that a store's first days are a step in a line, and not a
/// block.
const MIN_DAYS: i64 = 14;

/// How many memories there were on each day, by when they happened.
pub(crate) struct Growth {
    pub(crate) points: String,
    pub(crate) first: Date,
    pub(crate) last: Date,
    pub(crate) at_first: u64,
    pub(crate) total: u64,
}

impl Growth {
    /// `days` may lack the earliest, which `total` includes.
    pub(crate) fn new(days: &[Count], total: u64, today: Date) -> Option<Self> {
        let days: Vec<(Date, u64)> =
            days.iter().filter_map(|day| Some((day.name.parse().ok()?, day.memories))).collect();
        let age = |day: &Date| (today.duration_since(*day).as_hours() / 24).max(0);
        let span = (days.iter().map(|(day, _)| age(day)).max()? + 1).max(MIN_DAYS);
        let count_before = |days_ago: i64| {
            let later = days.iter().filter(|(day, _)| age(day) < days_ago);
            total.saturating_sub(later.map(|(_, count)| count).sum())
        };
        let steps = span.min(STEPS);
        let point = |step: i64| {
            let height =
                100.0 * count_before(span - span * step / steps) as f64 / total.max(1) as f64;
            format!("{:.2},{:.2}", 100.0 * step as f64 / steps as f64, 100.0 - height)
        };
        Some(Self {
            points: (0..=steps).map(point).join(" "),
            first: today.saturating_sub(jiff::SignedDuration::from_hours(24 * span)),
            last: today,
            at_first: count_before(span),
            total,
        })
    }
}

pub(crate) struct Bar {
    pub(crate) name: String,
    pub(crate) count: u64,
    pub(crate) width: f64,
}

pub(crate) fn bars(counts: &[Count]) -> Vec<Bar> {
    let most = counts.iter().map(|count| count.memories).max().unwrap_or(0).max(1);
    let bar = |Count { name, memories }: &Count| Bar {
        name: name.clone(),
        count: *memories,
        width: 100.0 * *memories as f64 / most as f64,
    };
    counts.iter().map(bar).collect()
}

#[test]
fn growth_starts_from_what_came_before_and_ends_at_the_total() {
    let days = [("2026-03-20", 5), ("2026-01-01", 3)]
        .map(|(name, memories)| Count { name: name.into(), memories });
    let growth = Growth::new(&days, 10, jiff::civil::date(2026, 3, 20)).unwrap();
    assert!(growth.points.starts_with("0.00,80.00 1.27,50.00"), "{}", growth.points);
    assert!(growth.points.ends_with("50.00 100.00,0.00"), "{}", growth.points);
    assert_eq!((growth.at_first, growth.first), (2, jiff::civil::date(2025, 12, 31)));
}
