//! Gathers the persona: every live preference, and the traits that hold.

use std::collections::HashSet;

use lorekeep_store::Filter;
use lorekeep_types::requests::{BeliefState, Sort};
use lorekeep_types::{Belief, Kind, Result};

use crate::domain::beliefs::InferredBelief;
use crate::domain::hits;
use crate::domain::view::View;

/// The persona is drawn from this many of the latest claims of traits, and as many preferences.
const MAX_READ: usize = 500;

/// Returns the strongest traits, with those in doubt last, and how many more there are.
pub(super) fn persona(view: View<'_>, limit: usize) -> Result<(Vec<Belief>, usize)> {
    let all = view.infer_beliefs(&[], &view.claims().page(true, i64::MAX, MAX_READ)?)?;
    let (current, others): (Vec<_>, Vec<_>) =
        all.iter().partition(|belief| belief.state(view.now) == BeliefState::Current);
    let is_a_trait =
        |belief: &&InferredBelief| belief.evidence.iter().any(|own| own.claim.is_trait);
    let traits = Vec::from_iter(current.into_iter().filter(is_a_trait));
    let mut persona = Vec::new();
    for belief in &traits {
        persona.push((belief.latest().asserted_at, view.present_belief(belief, &all)?));
    }

    // A preference comes in its own words, unless a trait stands for it or someone has ruled it out.
    let ruled_out = others.into_iter().filter(|belief| !belief.is_only_doubted);
    let covered = traits.into_iter().chain(ruled_out).flat_map(|belief| &belief.evidence);
    let covered: HashSet<_> = covered.map(|stored| stored.memory).collect();
    let filter = Filter { kinds: vec![Kind::Preference], ..view.filter() };
    let mut preferences = view.reader.candidates(&filter)?;
    preferences.leave_out(covered);
    let records = view.reader.memories(preferences.last_asserted(MAX_READ)?)?;
    for (record, hit) in records.iter().zip(hits::openings(view, &records)?) {
        if !hit.superseded {
            let belief = Belief { sort: Sort::Trait, ..view.in_its_own_words(record, &hit)? };
            persona.push((record.asserted_at, belief));
        }
    }

    persona.sort_by(|(a_time, a), (b_time, b)| {
        let doubt = a.possibly_outdated_by.is_some().cmp(&b.possibly_outdated_by.is_some());
        doubt.then(b.confidence.total_cmp(&a.confidence)).then(b_time.cmp(a_time))
    });
    let more = persona.len().saturating_sub(limit);
    Ok((persona.into_iter().take(limit).map(|(_, belief)| belief).collect(), more))
}
