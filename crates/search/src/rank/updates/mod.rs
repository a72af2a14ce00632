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
const CURRENT: &str = "current";
const AT_THAT_TIME: &str = "at_that_time";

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
    let side = |hit: &Ranked| Side::new(&chunks[hit.index], &measured[hit.index]);
    let sides: Vec<_> = leaders.iter().map(side).collect();
    // Each entry is a hit and the one that it must come above. They are in order of time, so that
    // chains work out.
    let (mut forwards, mut backwards) = (Vec::new(), Vec::new());
    let pairs = (0..leaders.len()).flat_map(|later| (0..later).map(move |early| (later, early)));
    for (later, earlier) in pairs {
        let pair = Pair { question, earlier: &sides[earlier], later: &sides[later] };
        if pair.is_replacement(chunks) {
            match asks_for_earlier(&pair) {
                true => backwards.push((earlier, later, AT_THAT_TIME)),
                false => forwards.push((later, earlier, CURRENT)),
            }
            leaders[earlier].outdated_by = Some(leaders[later].index);
        }
    }
    for (winner, loser, reason) in forwards.into_iter().chain(backwards.into_iter().rev()) {
        lift(leaders, winner, loser, reason);
    }
    leaders.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| in_time(b).cmp(&in_time(a))));
}

/// Moves each successor above what it supersedes. A pair is the old candidate and the new one. In a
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
        let sides = [old, new].map(|index| Side::new(&chunks[index], &measured[index]));
        match asks_for_earlier(&Pair { question, earlier: &sides[0], later: &sides[1] }) {
            true => lift(ranked, earlier, later, AT_THAT_TIME),
            false => lift(ranked, later, earlier, CURRENT),
        }
        ranked[later].outdated_by.take_if(|other| *other == old);
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
}

fn lift(hits: &mut [Ranked], winner: usize, loser: usize, reason: &'static str) {
    hits[winner].overtake(hits[loser].score, reason);
    // The winner answers whatever the other does.
    hits[winner].weak &= hits[loser].weak;
}

/// Whether the query is about a time at which the earlier held and the later did not yet.
fn asks_for_earlier(pair: &Pair<'_>) -> bool {
    let (question, earlier, later) = (pair.question, pair.earlier.chunk, pair.later.chunk);
    if question.periods.is_empty() {
        return wording::looks_back(&question.words, &pair.earlier.wording);
    }
    question.periods.iter().any(|period| {
        // "In March" is the March in which either was saved, if there is one.
        let saved_in = period.around(earlier.memory.at).or(period.around(later.asserted_at));
        let period = saved_in.unwrap_or(Period { is_yearly: false, ..*period });
        let (earlier, later) =
            (period.days_past(earlier.memory.at), period.days_past(later.asserted_at));
        match period.reach {
            Reach::After => false,
            Reach::Before => later >= 0 && earlier <= 0,
            Reach::Within => later > 0 && earlier <= 0,
        }
    })
}
