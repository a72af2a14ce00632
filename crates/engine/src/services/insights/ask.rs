//! Answers a request for insights: with an overview, or with the reasons for one belief.

use lorekeep_store::Filter;
use lorekeep_types::requests::{AskInsights, ConflictState, Paging};
use lorekeep_types::{Insights, Kind, Permission, Reflection, Result, limits};

use super::persona::persona;
use super::service::InsightService;
use crate::base::Principal;
use crate::domain::view::View;
use crate::services::conflicts::conflict_page;

const DEFAULT_LIMIT: usize = 20;

impl InsightService<'_> {
    pub fn ask(&self, who: &Principal, request: AskInsights) -> Result<Insights> {
        who.require(Permission::Read)?;
        let mut insights = match &request.query {
            Some(query) => self.why(who, query, &request)?,
            None => self.overview(who, &request)?,
        };
        let Insights { beliefs, reflections, related, omitted, .. } = &mut insights;
        let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
        let lengths = [beliefs.len(), reflections.len(), related.len()];
        *omitted += lengths.iter().map(|length| length.saturating_sub(limit)).sum::<usize>();
        beliefs.truncate(limit);
        reflections.truncate(limit);
        related.truncate(limit);
        Ok(insights)
    }

    fn overview(&self, who: &Principal, request: &AskInsights) -> Result<Insights> {
        let paging = Paging::first(request.limit.unwrap_or(DEFAULT_LIMIT));
        View::read(self.db, who, request.project.as_deref(), |view| {
            let conflicts = conflict_page(view, who, ConflictState::Open, paging)?.conflicts;
            let (persona, more_traits) = persona(view, request.limit.unwrap_or(limits::HITS))?;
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

/// Reflections that someone saved come before those that maintenance made.
fn latest_reflections(view: View<'_>, limit: usize) -> Result<Vec<Reflection>> {
    let View { reader, projects, now, .. } = view;
    let filter = Filter { kinds: vec![Kind::Reflection], ..view.filter() };
    let mut saved = reader.candidates(&filter)?.latest(limit)?;
    let superseded = reader.supersessions(Some(&saved), projects, now)?;
    saved.retain(|key| superseded.iter().all(|(old, _)| old != key));
    let derived = reader.reflections(projects, false, (i64::MAX, limit - saved.len()), now)?;
    let saved = reader.memories(saved)?.into_iter().map(|record| view.saved_reflection(record));
    saved.chain(view.reflections_worth_reading(derived)?.into_iter().map(Ok)).collect()
}
