//! Counts requests for each caller or address.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use axum::http::header;
use axum::response::{IntoResponse, Response};
use lorekeep_types::{Error, ErrorCode};
use parking_lot::Mutex;

use crate::failure::Failure;

/// Past this many callers, those who owe the least are forgotten.
const MAX_KEYS: usize = 50_000;

/// Whoever has one IPv6 address has the 64 bits after it too.
pub(crate) fn network_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

/// Seconds until the next request would be let through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wait(pub(crate) u64);

impl Wait {
    pub(crate) fn error(self) -> Error {
        let message = format!("Too many requests. Try again in {} s.", self.0);
        Error::new(ErrorCode::RateLimited, message)
    }
}

impl IntoResponse for Wait {
    fn into_response(self) -> Response {
        ([(header::RETRY_AFTER, self.0)], Failure(self.error())).into_response()
    }
}

/// A token bucket for each key, kept as the time at which it is full again.
pub(crate) struct Buckets<K> {
    /// One request adds this much to the time at which its bucket is full again.
    cost: Duration,
    period: Duration,
    full_at: Mutex<HashMap<K, Instant>>,
}

impl<K: Hash + Eq> Buckets<K> {
    /// `count` in each `period`, which may come all at once. 0 is no limit.
    pub(crate) fn new(count: u32, period: Duration) -> Self {
        let cost = period.checked_div(count).unwrap_or_default();
        Self { cost, period, full_at: Mutex::default() }
    }

    pub(crate) fn take(&self, key: K) -> Result<(), Wait> {
        self.take_at(key, Instant::now())
    }

    /// Answers as [`Self::take`] would, without counting a request.
    pub(crate) fn check(&self, key: &K) -> Result<(), Wait> {
        self.after_one_more(self.full_at.lock().get(key), Instant::now()).map(drop)
    }

    pub(crate) fn give_back(&self, key: &K) {
        if let Some(time) = self.full_at.lock().get_mut(key) {
            *time = time.checked_sub(self.cost).unwrap_or(*time);
        }
    }

    fn take_at(&self, key: K, now: Instant) -> Result<(), Wait> {
        let mut full_at = self.full_at.lock();
        let next = self.after_one_more(full_at.get(&key), now)?;
        if full_at.len() >= MAX_KEYS {
            let mut times: Vec<_> = full_at.values().copied().collect();
            let median = *times.select_nth_unstable(MAX_KEYS / 2).1;
            full_at.retain(|_, time| *time > median.max(now));
        }
        full_at.insert(key, next);
        Ok(())
    }

    fn after_one_more(&self, full_at: Option<&Instant>, now: Instant) -> Result<Instant, Wait> {
        let next = full_at.map_or(now, |time| now.max(*time)) + self.cost;
        match (next - now).saturating_sub(self.period) {
            Duration::ZERO => Ok(next),
            wait => Err(Wait(wait.as_secs_f64().ceil() as u64)),
        }
    }
}

#[test]
fn a_bucket_empties_refills_and_outlasts_a_flood_of_other_keys() {
    let (buckets, start) = (Buckets::new(3, Duration::from_mins(1)), Instant::now());
    let take = |key, second| buckets.take_at(key, start + Duration::from_secs(second));
    assert_eq!([0; 4].map(|at| take(0, at)), [Ok(()), Ok(()), Ok(()), Err(Wait(20))]);
    assert_eq!([19, 20, 20].map(|at| take(0, at)), [Err(Wait(1)), Ok(()), Err(Wait(20))]);
    assert!((1..3 * MAX_KEYS).all(|key| take(key, 20).is_ok()));
    assert!(buckets.full_at.lock().len() <= MAX_KEYS && take(0, 20).is_err());
    buckets.give_back(&0);
    assert_eq!(take(0, 20), Ok(()));
}
