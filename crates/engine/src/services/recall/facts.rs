//! Finds the memories whose structured facts answer a question outright.

use lorekeep_search::facts::{topic, topics_asked};
use lorekeep_search::keys::MemoryKey;
use lorekeep_types::Result;
use lorekeep_types::requests::BeliefState;

use crate::domain::view::View;

/// With more answers than this, the ranker knows better which is meant.
const MAX_ANSWERS: usize = 2;

pub(super) fn answers(view: View<'_>, query: &str) -> Result<Vec<MemoryKey>> {
    let asked = topics_asked(query);
    let mut beliefs = view.infer_beliefs(&asked, &[])?;
    beliefs.retain(|belief| {
        belief.state(view.now) == BeliefState::Current
            && asked.contains(&topic(&belief.latest().claim))
    });
    let answers = beliefs.iter().map(|belief| belief.latest().memory);
    Ok(if beliefs.len() > MAX_ANSWERS { Vec::new() } else { answers.collect() })
}
