//! Answers a request for insights: with an overview, or with the reasons for one belief.

use lorekeep_store::Filter;
use lorekeep_types::requests::{AskInsights, BeliefState, ConflictState, Paging};
use lorekeep_types::{Belief, Insights, Kind, Permission, Reflection, Result};

use super::service::InsightService;
use crate::base::Principal;
use crate::domain::beliefs::InferredBelief;
use crate::domain::view::View;
use crate::services::conflicts::conflict_page;

/// The persona is drawn from this many of the latest claims of traits.
const TRAITS_READ: usize = 500;

impl InsightService<'_> {
    pub fn ask(&self, who: &Principal, request: AskInsights) -> Result<Insights> {
        who.require(Permission::Read)?;
        let mut insights = match &request.query {
            Some(query) => self.why(who, query, &request)?,
            None => self.overview(who, &request)?,
        };
        let Insights { persona, beliefs, reflections, related, omitted, .. } = &mut insights;
        let lengths = [persona.len(), beliefs.len(), reflections.len(), related.len()];
        *omitted +=
            lengths.iter().map(|length| length.saturating_sub(request.limit)).sum::<usize>();
        persona.truncate(request.limit);
        beliefs.truncate(request.limit);
        reflections.truncate(request.limit);
        related.truncate(request.limit);
        Ok(insights)
    }

    fn overview(&self, who: &Principal, request: &AskInsights) -> Result<Insights> {
        let paging = Paging::first(request.limit);
        View::read(self.db, who, request.project.as_deref(), |view| {
            let conflicts = conflict_page(view, who, ConflictState::Open, paging)?.conflicts;
            let (persona, more_traits) = persona(view, request.limit)?;
            let open = view.reader.count_open_conflicts(view.projects, view.now)? as usize;
            Ok(Insights {
                persona,
                reflections: latest_reflections(view, paging.fetched())?,
                omitted: more_traits + open.saturating_sub(conflicts.len()),
                conflicts,
                ..Insights::default()
            })
        })
    }
}

/// Returns the strongest traits, and how many more there are.
fn persona(view: View<'_>, limit: usize) -> Result<(Vec<Belief>, usize)> {
    let all = view.infer_beliefs(&[], &view.claims().page(true, i64::MAX, TRAITS_READ)?)?;
    let holds = |belief: &&InferredBelief| {
        belief.state(view.now) == BeliefState::Current
            && belief.evidence.iter().any(|stored| stored.claim.is_trait)
    };
    let mut traits: Vec<_> =
        all.iter().filter(holds).map(|belief| (belief.confidence(), belief)).collect();
    let time = |belief: &InferredBelief| (belief.latest().asserted_at, belief.latest().id);
    traits.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| time(b.1).cmp(&time(a.1))));
    let shown = traits.iter().take(limit).map(|(_, belief)| view.present_belief(belief, &all));
    Ok((shown.collect::<Result<_>>()?, traits.len().saturating_sub(limit)))
}

/// Reflections that someone saved come before those that maintenance made.
fn latest_reflections(view: View<'_>, limit: usize) -> Result<Vec<Reflection>> {
    let View { reader, projects, now } = view;
    let filter = Filter { kinds: vec![Kind::Reflection], ..view.filter() };
    let mut saved = reader.candidates(&filter)?.latest(limit)?;
    let superseded = reader.supersessions(Some(&saved), projects, now)?;
    saved.retain(|key| superseded.iter().all(|(old, _)| old != key));
    let derived = reader.reflections(projects, false, (i64::MAX, limit - saved.len()), now)?;
    let saved = reader.memories(saved)?.into_iter().map(|record| view.saved_reflection(record));
    saved.chain(derived.into_iter().map(|stored| view.reflection(stored))).collect()
}
