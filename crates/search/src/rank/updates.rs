//! Puts the current note above the one that it replaces, unless the query asks about the past.

use std::cell::OnceCell;

use itertools::Itertools;

use super::candidate::Candidate;
use super::judge::{Comparison, Note, can_replace};
use super::question::Question;
use super::ranked::Ranked;
use crate::language::{LANGUAGES, cues};
use crate::text::{Period, Reach, Term, analyse, lower_words};

/// The judge is asked whether one of the very best hits is replaced by one of the best.
const EARLIER_HITS: usize = 3;
const LATER_HITS: usize = 10;
/// A note that replaces another is nearly always among its nearest neighbours.
const NEIGHBOURS: usize = 3;
const CURRENT: &str = "current";
const AT_THAT_TIME: &str = "at_that_time";

/// Asks the judge about the best hits, with the query. That moves a hit, but never marks one.
/// `is_settled` is given two candidates, and says whether someone has ruled on them.
pub fn put_current_first(
    question: &Question<'_>,
    ranked: &mut [Ranked],
    chunks: &[Candidate<'_>],
    is_settled: impl Fn(usize, usize) -> bool,
) {
    // The judge was fitted on queries that have words.
    if question.sequence.is_empty() || question.is_only_a_period {
        return;
    }
    let leaders = Vec::from_iter(ranked.iter().take(LATER_HITS).map(|hit| hit.index));
    let (notes, query) = (vec![OnceCell::new(); leaders.len()], OnceCell::new());
    let note = |rank: usize| notes[rank].get_or_init(|| Note::of(&chunks[leaders[rank]]));
    let calibration = question.trusted_meaning().map(|meaning| meaning.calibration);
    let mut pairs = Vec::new();
    for (earlier, &old) in leaders.iter().enumerate().take(EARLIER_HITS) {
        let cosine = |chunk: &Candidate<'_>| chunks[old].vector?.cosine(chunk.vector?);
        let others = chunks.iter().filter(|chunk| chunk.key != chunks[old].key).filter_map(cosine);
        let least = others.k_largest_by(NEIGHBOURS, f32::total_cmp).last();
        let is_near = |new: usize| cosine(&chunks[new]).is_none_or(|own| Some(own) >= least);
        for (later, &new) in leaders.iter().enumerate().filter(|(_, new)| is_near(**new)) {
            let replaces = || {
                let query = Some(query.get_or_init(|| Note::of_query(question)));
                let (earlier, later) = (note(earlier), note(later));
                Comparison { earlier, later, query, calibration }.judge().is_likely_replacement()
            };
            if can_replace(&chunks[old], &chunks[new])
                && !is_settled(old, new)
                && !is_named_exactly(question, &chunks[old], &chunks[new])
                && replaces()
            {
                pairs.push((old, new));
            }
        }
    }
    pairs.sort_by_key(|(_, new)| chunks[*new].time());
    put_successors_first(question, ranked, chunks, &pairs);
}

/// The judge reads an identifier by its parts, so it cannot tell that only one note has the whole.
fn is_named_exactly(question: &Question<'_>, old: &Candidate<'_>, new: &Candidate<'_>) -> bool {
    let has = |chunk: &Candidate<'_>, term: &Term| {
        analyse(chunk.passage).iter().any(|token| token.term == *term)
    };
    question.identifiers.iter().any(|term| has(old, term) && !has(new, term))
}

/// Moves each successor above what it replaces. A pair is the old candidate and the new one. In a
/// chain, each pair must come before those that continue it.
pub fn put_successors_first(
    question: &Question<'_>,
    ranked: &mut [Ranked],
    chunks: &[Candidate<'_>],
    pairs: &[(usize, usize)],
) {
    let (backwards, forwards): (Vec<_>, Vec<_>) = pairs
        .iter()
        .partition(|(old, new)| asks_for_earlier(question, &chunks[*old], &chunks[*new]));
    let forwards = forwards.into_iter().map(|&(old, new)| (new, old, CURRENT));
    let backwards = backwards.into_iter().rev().map(|&(old, new)| (old, new, AT_THAT_TIME));
    for (winner, loser, reason) in forwards.chain(backwards) {
        let position = |index| ranked.iter().position(|hit| hit.index == index);
        if let Some((winner, loser)) = position(winner).zip(position(loser)) {
            let Ranked { score, confidence, .. } = ranked[loser];
            ranked[winner].overtake(score, reason);
            // The winner answers whatever the other does.
            ranked[winner].confidence.raise_to(confidence);
        }
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// Whether the query is about a time at which the earlier held and the later did not yet.
fn asks_for_earlier(
    question: &Question<'_>,
    earlier: &Candidate<'_>,
    later: &Candidate<'_>,
) -> bool {
    if question.periods.is_empty() {
        return looks_back(question, earlier.passage);
    }
    question.periods.iter().any(|period| {
        // "In March" is the March in which either was saved, if there is one.
        let (earlier, later) =
            (question.zone.day(earlier.memory.at), question.zone.day(later.asserted_at));
        let saved_in = period.around(earlier).or(period.around(later));
        let period = saved_in.unwrap_or(Period { is_yearly: false, ..*period });
        let (earlier, later) = (period.days_past(earlier), period.days_past(later));
        match period.reach {
            Reach::After => false,
            Reach::Before => later >= 0 && earlier <= 0,
            Reach::Within => later > 0 && earlier <= 0,
        }
    })
}

/// A word that the passage has too, as in "the original images", is part of the subject.
fn looks_back(question: &Question<'_>, passage: &str) -> bool {
    let is_a_cue = |word: &String| {
        cues(|cues| cues.past_words).any(|cue| cue == word)
            && lower_words(passage).all(|own| own != *word)
    };
    let mut phrases = LANGUAGES.iter().flat_map(|language| language.cues.past_phrases);
    question.words.iter().any(is_a_cue)
        || phrases.any(|phrase| question.text.contains(phrase) && !passage.contains(phrase))
}
