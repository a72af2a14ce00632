//! Finds what the structured facts add to a recall: the memory that answers a question outright,
//! and which hits are outdated by which.

use lorekeep_search::facts::{ContentStems, topic, topics_asked};
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::requests::BeliefState;
use lorekeep_types::{Origin, Result};

use crate::domain::beliefs::InferredBelief;
use crate::domain::view::View;

/// With more answers than this, the ranker knows better which is meant.
const MAX_ANSWERS: usize = 2;

#[derive(Default)]
pub(super) struct Facts {
    pub(super) answers: Vec<MemoryKey>,
    /// Each pair is a memory and the one that ended what it says, in order of time.
    pub(super) outdated: Vec<(MemoryKey, MemoryKey)>,
}

impl Facts {
    pub(super) fn of(view: View<'_>, query: &str, leading: &[MemoryKey]) -> Result<Self> {
        let (words, asked) =
            (ContentStems::of_question(query).merge_synonyms(), topics_asked(query));
        let share = |part: &str| ContentStems::of(part).merge_synonyms().share_in(&words);
        let mut claims = view.claims().of(leading)?;
        claims.retain(|stored| {
            let claim = &stored.claim;
            share(&claim.subject) == 1.0 && share(&claim.predicate).max(share(&claim.object)) > 0.0
        });
        let beliefs = view.infer_beliefs(&asked, &claims)?;
        let is_asked = |belief: &InferredBelief| asked.contains(&topic(&belief.latest().claim));
        let in_state = |state| beliefs.iter().filter(move |belief| belief.state(view.now) == state);
        let answers = in_state(BeliefState::Current).filter(|belief| is_asked(belief));
        let mut answers: Vec<_> = answers.map(|belief| belief.latest().memory).collect();
        if answers.len() > MAX_ANSWERS {
            answers.clear();
        }
        let mut outdated = Vec::new();
        for belief in in_state(BeliefState::Past) {
            let Some((_, Some(new))) = &belief.ended_by else { continue };
            // A hit could not show that only the LLM thinks so.
            if new.claim.origin == Origin::Llm {
                continue;
            }
            // A claim that has been repeated since holds again.
            let holds = |old| in_state(BeliefState::Current).any(|other| other.rests_on(old));
            let old = belief.evidence.iter().filter(|old| !holds(*old));
            let bears = |old: &&_| is_asked(belief) || claims.contains(old);
            outdated.extend(old.filter(bears).map(|old| (new.asserted_at, old.memory, new.memory)));
        }
        outdated.sort_unstable();
        let recent = outdated.len().saturating_sub(leading.len().max(1) * MAX_ANSWERS);
        let outdated = outdated[recent..].iter().map(|(_, old, new)| (*old, *new)).collect();
        Ok(Self { answers, outdated })
    }
}
