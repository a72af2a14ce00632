//! What the structured facts add to a recall: the memory that answers a question outright, and which
//! hits have been overtaken by which.

use lorekeep_search::{MemoryKey, Telling, topic, topics_asked};
use lorekeep_types::requests::BeliefState;
use lorekeep_types::{Origin, Result};

use crate::domain::beliefs::{Sight, Tenet};

/// With more answers than this, the ranker knows better which is meant.
const MOST_ANSWERS: usize = 2;

#[derive(Default)]
pub(super) struct Facts {
    pub(super) answers: Vec<MemoryKey>,
    /// Pairs of a memory and the one that ended what it says, in order of time.
    pub(super) overtaken: Vec<(MemoryKey, MemoryKey)>,
}

impl Facts {
    pub(super) fn of(sight: Sight<'_>, query: &str, leading: &[MemoryKey]) -> Result<Self> {
        let (words, asked) = (Telling::of_question(query).broadly(), topics_asked(query));
        let share = |part: &str| Telling::of(part).broadly().share_in(&words);
        let mut claims = sight.claims().of(leading)?;
        claims.retain(|stored| {
            let claim = &stored.claim;
            share(&claim.subject) == 1.0 && share(&claim.predicate).max(share(&claim.object)) > 0.0
        });
        let tenets = sight.tenets(&asked, &claims)?;
        let is_asked = |tenet: &Tenet| asked.contains(&topic(&tenet.latest().claim));
        let in_state = |state| tenets.iter().filter(move |tenet| tenet.state(sight.now) == state);
        let answers = in_state(BeliefState::Current).filter(|tenet| is_asked(tenet));
        let mut answers: Vec<_> = answers.map(|tenet| tenet.latest().memory).collect();
        if answers.len() > MOST_ANSWERS {
            answers.clear();
        }
        let mut overtaken = Vec::new();
        for tenet in in_state(BeliefState::Past) {
            let Some((_, Some(new))) = &tenet.ended_by else { continue };
            // A hit could not show that only the LLM thinks so.
            if new.claim.origin == Origin::Llm {
                continue;
            }
            // What was said again since holds again.
            let old = tenet
                .evidence
                .iter()
                .filter(|old| !in_state(BeliefState::Current).any(|other| other.rests_on(old)));
            let bears = |old: &&_| is_asked(tenet) || claims.contains(old);
            overtaken
                .extend(old.filter(bears).map(|old| (new.asserted_at, old.memory, new.memory)));
        }
        overtaken.sort_unstable();
        let recent = overtaken.len().saturating_sub(leading.len().max(1) * MOST_ANSWERS);
        Ok(Self {
            answers,
            overtaken: overtaken[recent..].iter().map(|(_, old, new)| (*old, *new)).collect(),
        })
    }
}
