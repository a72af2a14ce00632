//! Puts the current fact first: finds, among the best hits, a later one that replaces an earlier.

mod evidence;
mod pair;
mod relation;
mod subject;
mod wording;

use super::candidate::{Candidate, Measured};
use super::question::Question;
use super::ranked::Ranked;
use crate::text::{Period, Reach};
use pair::{Pair, Side};
pub use relation::relation;

/// How many of the best hits are compared with each other.
const COMPARED: usize = 10;

pub fn put_current_first(
    question: &Question<'_>,
    ranked: &mut [Ranked],
    chunks: &[Candidate<'_>],
    measured: &[Measured],
) {
    let leaders = ranked.len().min(COMPARED);
    let leaders = &mut ranked[..leaders];
    let in_time = |hit: &Ranked| (chunks[hit.index].asserted_at, chunks[hit.index].key);
    leaders.sort_by_key(in_time);
    let wordings: Vec<_> =
        leaders.iter().map(|hit| wording::Wording::of(&chunks[hit.index])).collect();
    // Each is a hit and the one that it must come above. In order of time, so that chains work out.
    let (mut forwards, mut backwards) = (Vec::new(), Vec::new());
    for (later, earlier) in
        (0..leaders.len()).flat_map(|later| (0..later).map(move |earlier| (later, earlier)))
    {
        let side = |position: usize| {
            let index = leaders[position].index;
            Side { chunk: &chunks[index], measured: &measured[index], wording: &wordings[position] }
        };
        let pair = Pair { question, earlier: side(earlier), later: side(later) };
        if pair.is_replacement(chunks) {
            let wants_earlier = asks_for_earlier(&pair);
            if wants_earlier {
                backwards.push((earlier, later))
            } else {
                forwards.push((later, earlier))
            }
            leaders[earlier].outdated_by = Some(leaders[later].index);
        }
    }
    let forwards = forwards.into_iter().map(|pair| ("current", pair));
    for (reason, (winner, loser)) in
        forwards.chain(backwards.into_iter().rev().map(|pair| ("at_that_time", pair)))
    {
        leaders[winner].overtake(leaders[loser].score, reason);
        // It answers whatever the other does.
        leaders[winner].weak &= leaders[loser].weak;
    }
    leaders.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| in_time(b).cmp(&in_time(a))));
}

/// Does the same for pairs of candidates of which the second was said to supersede the first. In a
/// chain, each pair must come before those that continue it.
pub fn put_successors_first(
    question: &Question<'_>,
    ranked: &mut [Ranked],
    chunks: &[Candidate<'_>],
    measured: &[Measured],
    pairs: &[(usize, usize)],
) {
    for &(old, new) in pairs {
        let position = |index| ranked.iter().position(|hit| hit.index == index);
        let Some((earlier, later)) = position(old).zip(position(new)) else { continue };
        let wordings = [old, new].map(|index| wording::Wording::of(&chunks[index]));
        let side = |index: usize, wording| Side {
            chunk: &chunks[index],
            measured: &measured[index],
            wording,
        };
        let pair =
            Pair { question, earlier: side(old, &wordings[0]), later: side(new, &wordings[1]) };
        let (winner, loser, reason) = if asks_for_earlier(&pair) {
            (earlier, later, "at_that_time")
        } else {
            (later, earlier, "current")
        };
        ranked[winner].overtake(ranked[loser].score, reason);
        ranked[winner].weak &= ranked[loser].weak;
        ranked[later].outdated_by.take_if(|other| *other == old);
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// Whether the query is about a time at which the earlier held and the later did not yet.
fn asks_for_earlier(pair: &Pair<'_>) -> bool {
    let (question, earlier, later) = (pair.question, pair.earlier.chunk, pair.later.chunk);
    if question.periods.is_empty() {
        return wording::looks_back(&question.words, pair.earlier.wording);
    }
    question.periods.iter().any(|period| {
        // "In March" is the March in which either was saved, if there is one.
        let period = period
            .around(earlier.memory.at)
            .or(period.around(later.asserted_at))
            .unwrap_or(Period { is_yearly: false, ..*period });
        let (earlier, later) =
            (period.days_past(earlier.memory.at), period.days_past(later.asserted_at));
        match period.reach {
            Reach::After => false,
            Reach::Before => later >= 0 && earlier <= 0,
            Reach::Within => later > 0 && earlier <= 0,
        }
    })
}
