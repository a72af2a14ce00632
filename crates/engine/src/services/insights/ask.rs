//! Answers a request for insights: with an overview, or with the reasons for one belief.

use lorekeep_store::Filter;
use lorekeep_types::requests::{AskInsights, BeliefState, ConflictState, ListConflicts, Paging};
use lorekeep_types::{Belief, Insights, Kind, Permission, Reflection, Result};

use super::service::InsightService;
use crate::base::Principal;
use crate::domain::beliefs::{Sight, Tenet};

/// The topics of this many of the latest claims of traits make up the persona.
const TRAITS_READ: usize = 500;

impl InsightService {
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
        let (project, paging) = (request.project.clone(), Paging::first(request.limit));
        let conflicts = self
            .conflicts
            .list(who, ListConflicts { project, state: ConflictState::Open, paging })?
            .conflicts;
        self.looking(who, request.project.as_deref(), |sight| {
            let (persona, more_traits) = persona(sight, request.limit)?;
            let open = sight.reader.count_open_conflicts(sight.projects, sight.now)? as usize;
            Ok(Insights {
                persona,
                reflections: latest_reflections(sight, paging.fetched())?,
                omitted: more_traits + open.saturating_sub(conflicts.len()),
                conflicts,
                ..Insights::default()
            })
        })
    }
}

/// Also returns how many more traits there are.
fn persona(sight: Sight<'_>, limit: usize) -> Result<(Vec<Belief>, usize)> {
    let all = sight.tenets(&[], &sight.claims().page(true, i64::MAX, TRAITS_READ)?)?;
    let holds = |tenet: &&Tenet| {
        tenet.state(sight.now) == BeliefState::Current
            && tenet.evidence.iter().any(|stored| stored.claim.is_trait)
    };
    let mut traits: Vec<_> =
        all.iter().filter(holds).map(|tenet| (tenet.confidence(), tenet)).collect();
    let time = |tenet: &Tenet| (tenet.latest().asserted_at, tenet.latest().id);
    traits.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| time(b.1).cmp(&time(a.1))));
    let shown = traits.iter().take(limit).map(|(_, tenet)| sight.belief(tenet, &all));
    Ok((shown.collect::<Result<_>>()?, traits.len().saturating_sub(limit)))
}

/// First those that someone saved.
fn latest_reflections(sight: Sight<'_>, limit: usize) -> Result<Vec<Reflection>> {
    let Sight { reader, projects, now } = sight;
    let filter = Filter {
        projects: projects.map(<[_]>::to_vec),
        kinds: vec![Kind::Reflection],
        now: Some(now),
        ..Filter::default()
    };
    let mut saved = reader.candidates(&filter)?.latest(limit)?;
    let superseded = reader.supersessions(Some(&saved), projects, now)?;
    saved.retain(|key| superseded.iter().all(|(old, _)| old != key));
    let derived = reader.reflections(projects, false, (i64::MAX, limit - saved.len()), now)?;
    let saved = reader.memories(saved)?.into_iter().map(|record| sight.saved_reflection(record));
    saved.chain(derived.into_iter().map(|stored| sight.reflection(stored))).collect()
}
