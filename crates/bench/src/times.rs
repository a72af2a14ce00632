//! Measured durations.

use std::time::{Duration, Instant};

use anyhow::Result;

/// Durations are kept in milliseconds.
#[derive(Default)]
pub(crate) struct Times(Vec<f64>);

impl Times {
    pub(crate) fn time<T>(&mut self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let started = Instant::now();
        let outcome = work()?;
        self.add(started.elapsed());
        Ok(outcome)
    }

    pub(crate) fn add(&mut self, time: Duration) {
        self.0.push(time.as_secs_f64() * 1e3);
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn of<T>(count: usize, mut work: impl FnMut() -> Result<T>) -> Result<Self> {
        let mut times = Self::default();
        (0..count).try_for_each(|_| times.time(&mut work).map(drop))?;
        Ok(times)
    }

    pub(crate) fn median(&self) -> f64 {
        self.percentile(50)
    }

    /// Percentiles go by nearest rank.
    pub(crate) fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        let rank = (sorted.len() * percent).div_ceil(100);
        sorted.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
    }
}

#[test]
fn percentiles_go_by_nearest_rank() {
    let times = Times((1..=200).rev().map(f64::from).collect());
    assert_eq!([times.median(), times.percentile(99)], [100.0, 198.0]);
}
