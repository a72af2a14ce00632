//! Measures how a fitted model's token vectors of two texts match, and what does not.

use itertools::Itertools;
use multiversion::multiversion;

use super::wording::{mean, mean_of_the_start};
use crate::rank::vectors::TokenSigns;

/// Both fitted models' vectors have this many dimensions.
pub(super) const WIDTH: usize = 384;
pub(super) const SIDE_INPUTS: usize = 11;
pub(super) const QUERY_INPUTS: usize = 5;
/// A token whose best match is this good has nothing of its own to say.
const FULL_MATCH: f32 = 0.75;
/// The matches are counted around each of these values.
const LEVELS: [f32; 5] = [0.15, 0.3, 0.45, 0.6, 0.75];
const LEVEL_WIDTH: f32 = 0.12;

type Token = [u8; WIDTH / 8];

/// Each token of one text, with its best match among the tokens of another.
pub(super) struct Alignment<'a> {
    tokens: &'a [Token],
    matches: Vec<f32>,
}

impl<'a> Alignment<'a> {
    pub(super) fn new(own: &'a TokenSigns, other: &TokenSigns) -> Self {
        let (tokens, others): (&[Token], &[Token]) = (own.0.as_chunks().0, other.0.as_chunks().0);
        let best = |token: &Token| {
            least_distance(token, others).map_or(0.0, |bits| 1.0 - 2.0 * bits as f32 / WIDTH as f32)
        };
        Self { tokens, matches: tokens.iter().map(best).collect() }
    }

    pub(super) fn summary(&self) -> [f32; SIDE_INPUTS] {
        let matches = || self.matches.iter().copied();
        let near =
            |level: f32| mean(matches().map(|own| (-((own - level) / LEVEL_WIDTH).powi(2)).exp()));
        let [a, b, c, d, e] = LEVELS.map(near);
        let (least, most) = (matches().fold(1.0, f32::min), matches().fold(0.0, f32::max));
        let (start, end) = (mean(matches().take(3)), mean(matches().rev().take(3)));
        [mean(matches()), least, most, mean_of_the_start(&self.matches), start, end, a, b, c, d, e]
    }

    /// Averages the signs of the tokens that the other text lacks. This tells a new value from a new
    /// subject, whatever the words.
    pub(super) fn remainder(&self) -> [f32; WIDTH] {
        let (mut sums, mut total) = ([0.0; WIDTH], 0.5);
        for (token, found) in self.tokens.iter().zip(&self.matches) {
            let weight = (FULL_MATCH - found).max(0.0);
            total += weight;
            for (sums, byte) in sums.as_chunks_mut::<8>().0.iter_mut().zip(token) {
                for (bit, sum) in sums.iter_mut().enumerate() {
                    *sum += weight * (f32::from(byte >> bit & 1) * 2.0 - 1.0);
                }
            }
        }
        sums.map(|sum| sum / total)
    }

    /// Compares how well two notes match the same query.
    pub(super) fn against(&self, later: &Self) -> [f32; QUERY_INPUTS] {
        let losses =
            self.matches.iter().zip(&later.matches).map(|(old, new)| old - new).collect_vec();
        [
            mean(self.matches.iter().copied()),
            mean(later.matches.iter().copied()),
            losses.iter().copied().fold(0.0, f32::max),
            losses.iter().copied().fold(0.0, f32::min),
            mean(losses.iter().map(|loss| loss.max(0.0))),
        ]
    }
}

#[multiversion(targets("x86_64+popcnt"))]
fn least_distance(token: &Token, others: &[Token]) -> Option<u32> {
    let mut least = u32::MAX;
    for other in others {
        least = least.min(distance(token, other));
    }
    (!others.is_empty()).then_some(least)
}

#[inline(always)]
fn distance(one: &Token, other: &Token) -> u32 {
    let words = one.as_chunks().0.iter().zip(other.as_chunks().0);
    words.map(|(a, b)| (u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b)).count_ones()).sum()
}
