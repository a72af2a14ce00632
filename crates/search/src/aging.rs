//! How a memory fades without use, and grows with spaced use, on the forgetting curve of FSRS.
//!
//! All of it is a function of the last use and the time, so it does not matter how often, or
//! whether, anything looks in between.

use jiff::Timestamp;
use lorekeep_types::Tier;

const FIRST_STABILITY: f64 = 7.0;
const MAX_STABILITY: f64 = 3650.0;
/// This factor makes the strength 0.9 after as many days as the stability.
const FACTOR: f64 = 19.0 / 81.0;
/// These make a use at strength 0.9 about double a new memory's stability.
const GROWTH: f64 = 15.0;
const SATURATION: f64 = -0.15;
/// Uses in quick succession count for little, and only so far.
const CRAMMING: f64 = 1.1;
const MAX_CRAMMED_STABILITY: f64 = 4.0 * FIRST_STABILITY;
/// A memory is in the first tier whose strength it reaches.
const TIERS: [(f64, Tier); 3] = [(0.9, Tier::Hot), (0.7, Tier::Warm), (0.4, Tier::Cold)];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Usage {
    /// When it was last used or written.
    pub used_at: Timestamp,
    pub uses: u32,
    /// The days that its strength takes to fall to 0.9.
    pub stability: f64,
}

impl Usage {
    pub fn new(now: Timestamp) -> Self {
        Self { used_at: now, uses: 0, stability: FIRST_STABILITY }
    }

    pub fn idle_days(&self, now: Timestamp) -> f64 {
        (now.duration_since(self.used_at).as_secs_f64() / 86_400.0).max(0.0)
    }

    /// Strength falls from 1 towards 0.
    pub fn strength(&self, now: Timestamp) -> f64 {
        (1.0 + FACTOR * self.idle_days(now) / self.stability).powf(-0.5)
    }

    pub fn tier(&self, now: Timestamp) -> Tier {
        if self.idle_days(now) < 1.0 {
            return Tier::Working;
        }
        let reached = TIERS.iter().find(|(least, _)| self.strength(now) >= *least);
        reached.map_or(Tier::Archive, |(_, tier)| *tier)
    }

    /// The more it had faded, the more a use adds.
    pub fn used(self, now: Timestamp) -> Self {
        let gain = GROWTH * self.stability.powf(SATURATION) * (1.0 - self.strength(now)).exp_m1();
        let spaced = self.stability * (1.0 + gain);
        let crammed = (self.stability * CRAMMING).min(MAX_CRAMMED_STABILITY);
        Self {
            used_at: self.used_at.max(now),
            uses: self.uses.saturating_add(1),
            stability: spaced.max(crammed).min(MAX_STABILITY),
        }
    }
}
