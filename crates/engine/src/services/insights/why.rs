//! Answers "why do we believe this?".

use std::ops::ControlFlow;

use itertools::Itertools;
use lorekeep_search::facts::{ContentStems, topics_asked};
use lorekeep_search::keys::MemoryKey;
use lorekeep_store::Record;
use lorekeep_types::requests::{AskInsights, BeliefState, Recall};
use lorekeep_types::{Belief, Hit, Insights, Relation, Result, Revision};

use super::service::InsightService;
use crate::base::Principal;
use crate::domain::beliefs::{InferredBelief, MAX_SHOWN, PRIOR_CONFIDENCE, confidence, lineage_of};
use crate::domain::hits::{opening_of, opening_text};
use crate::domain::view::View;
use crate::services::recall::SearchScope;

const MAX_HITS: usize = 10;
/// A statement must have this share of a query's words to be what was asked about.
const MIN_CLOSENESS: f32 = 0.6;
const STATEMENT_BYTES: usize = 300;
const VERSIONS_READ: u32 = 200;
const PREAMBLES: [&str; 6] = [
    "why do we believe",
    "why do you believe",
    "why do we think",
    "why do you think",
    "how do we know",
    "how do you know",
];

impl InsightService<'_> {
    pub(super) fn why(
        &self,
        who: &Principal,
        query: &str,
        request: &AskInsights,
    ) -> Result<Insights> {
        let query = without_preamble(query);
        let recall = Recall {
            query: Some(query.to_owned()),
            project: request.project.clone(),
            limit: MAX_HITS,
            ..Recall::default()
        };
        let scope = self.db.read(|reader| SearchScope::of(reader, who, &recall, self.db.now()))?;
        let recalled = self.recall.search_in(&recall, |_| Ok(scope.clone()))?;
        let mut hits = recalled.hits;
        hits.retain(|hit| !hit.weak);
        self.db.read(|reader| {
            let view = scope.view(reader);
            // The hits are of an earlier snapshot, and may have been moved or trashed since.
            let mut records = Vec::new();
            for hit in &hits {
                records.extend(reader.memory(&hit.id)?);
            }
            let passing =
                reader.candidates(&scope.filter)?.among(records.iter().map(|record| record.key))?;
            records.retain(|record| passing.contains(&record.key));
            let keys: Vec<_> = records.iter().map(|record| record.key).collect();
            let mut beliefs = closest_beliefs(view, query, &keys)?;
            if let Some(best) = records.first().filter(|_| beliefs.is_empty()) {
                beliefs.push(memory_as_belief(view, best, &records, &hits)?);
            }
            for belief in &mut beliefs {
                for evidence in belief.supporting.iter_mut().chain(&mut belief.contrary) {
                    evidence.score =
                        hits.iter().find(|hit| hit.id == evidence.id).map(|hit| hit.score);
                }
            }
            let cited =
                beliefs.iter().flat_map(|belief| belief.supporting.iter().chain(&belief.contrary));
            hits.retain(|hit| !cited.clone().any(|evidence| evidence.id == hit.id));
            let words = ContentStems::of(query);
            let reflections = reader.reflections_citing(&keys, scope.now)?.into_iter();
            let reflections = reflections
                .filter(|stored| ContentStems::of(&stored.topic).share_in(&words) == 1.0);
            let reflections = view.reflections_worth_reading(reflections.collect())?;
            let notes = recalled.notes;
            Ok(Insights { beliefs, reflections, related: hits, notes, ..Insights::default() })
        })
    }
}

fn without_preamble(query: &str) -> &str {
    let query = query.trim();
    let rest = |preamble: &&str| {
        let (start, rest) = query.split_at_checked(preamble.len())?;
        (start.eq_ignore_ascii_case(preamble) && rest.starts_with(' ')).then_some(rest.trim_start())
    };
    PREAMBLES.iter().find_map(rest).unwrap_or(query)
}

/// Returns the beliefs that the query is about. Where one replaced another, the last stands for both.
fn closest_beliefs(view: View<'_>, query: &str, hits: &[MemoryKey]) -> Result<Vec<Belief>> {
    let (words, asked) = (ContentStems::of_question(query).merge_synonyms(), topics_asked(query));
    let all = view.infer_beliefs(&asked, &view.claims().of(hits)?)?;
    let closeness = |belief: &InferredBelief| {
        let claim = &belief.latest().claim;
        let own = ContentStems::of(&claim.statement()).merge_synonyms();
        let is_named = ContentStems::of(&claim.subject).merge_synonyms().share_in(&words) == 1.0;
        let is_the_best_hit =
            belief.evidence.iter().any(|stored| hits.first() == Some(&stored.memory));
        words.share_in(&own) + if is_named && is_the_best_hit { MIN_CLOSENESS / 2.0 } else { 0.0 }
    };
    let undismissed = all.iter().filter(|belief| belief.state(view.now) != BeliefState::Dismissed);
    let mut close = undismissed.map(|belief| (closeness(belief), belief)).collect_vec();
    close.retain(|(closeness, _)| *closeness >= MIN_CLOSENESS);
    close.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.from.cmp(&a.1.from)));
    // "Mira likes tea" does not ask about everything else that she likes.
    let best = close.first().map_or(0.0, |(closeness, _)| closeness.min(1.0));
    let mut chosen = Vec::<&InferredBelief>::new();
    for (_, belief) in close.into_iter().filter(|(closeness, _)| *closeness >= best) {
        let lineage = lineage_of(belief, &all);
        let current = lineage.iter().rfind(|other| other.state(view.now) == BeliefState::Current);
        let is_current = belief.state(view.now) == BeliefState::Current;
        let shown = if is_current { belief } else { current.or(lineage.last()).unwrap_or(&belief) };
        if chosen.len() < MAX_HITS && !chosen.iter().any(|known| std::ptr::eq(*known, shown)) {
            chosen.push(shown);
        }
    }
    chosen.into_iter().map(|belief| view.present_belief(belief, &all)).collect()
}

/// Presents the best hit as a belief. Its near-duplicates support it, and what it replaces or
/// conflicts with is contrary.
fn memory_as_belief(
    view: View<'_>,
    best: &Record,
    records: &[Record],
    hits: &[Hit],
) -> Result<Belief> {
    let (reader, memory) = (view.reader, &best.memory);
    let outdated = hits.iter().filter(|hit| hit.outdated_by.as_ref() == Some(&memory.id));
    let outdated =
        outdated.filter_map(|hit| records.iter().find(|record| record.memory.id == hit.id));
    let mut keys: Vec<_> =
        outdated.map(|record| record.key).chain(reader.predecessors(best.key)?).collect();
    let successors = reader.supersessions(Some(&[best.key]), view.projects, view.now)?;
    keys.extend(successors.iter().map(|(_, new)| *new));
    let open = reader.open_conflicts_of(&[best.key], view.projects, view.now)?;
    keys.extend(open.iter().map(|conflict| {
        if conflict.earlier == best.key { conflict.later } else { conflict.earlier }
    }));
    let mut others = reader.memories(keys.into_iter().take(4 * MAX_SHOWN))?;
    others.retain(|other| other.memory.deleted_at.is_none() && view.covers(other.project));
    let mut restating = vec![best.key];
    for other in &others {
        let bonds = reader.conflicts_among(&[best.key, other.key])?;
        let is_duplicate = bonds.iter().any(|bond| bond.relation == Relation::Duplicate);
        restating.extend(is_duplicate.then_some(other.key));
    }
    others.retain(|other| !restating.contains(&other.key));
    let replacing = others.iter().filter(|other| successors.contains(&(best.key, other.key)));
    let replaced_at = replacing.map(|other| other.asserted_at).min();
    let is_disputed = others.iter().any(|other| other.asserted_at > best.asserted_at);
    let chance = if is_disputed { PRIOR_CONFIDENCE / 2.0 } else { PRIOR_CONFIDENCE };
    let hit = hits.iter().find(|hit| hit.id == memory.id).cloned();
    let hit = hit.unwrap_or_else(|| opening_of(best, STATEMENT_BYTES, view.now));
    Ok(Belief {
        state: if replaced_at.is_some() { BeliefState::Past } else { BeliefState::Current },
        confidence: confidence(restating.iter().map(|_| chance)),
        valid_until: replaced_at.or(memory.expires),
        evidence_count: restating.len(),
        supporting: view.cite(restating.iter().map(|key| (*key, None)))?,
        contrary: view.cite(others.iter().map(|other| (other.key, None)))?,
        history: wordings(view, best, &others)?,
        ..view.in_its_own_words(best, &hit)?
    })
}

/// Lists what these memories have said and since when, unless that is only one thing.
fn wordings(view: View<'_>, best: &Record, others: &[Record]) -> Result<Vec<Revision>> {
    let revision = |Record { memory, asserted_at, .. }: &Record| Revision {
        statement: opening_text(&memory.text.content, STATEMENT_BYTES),
        valid_from: *asserted_at,
        valid_until: None,
        memory: memory.id.clone(),
    };
    let mut history: Vec<_> = others.iter().map(revision).collect();
    let recent = best.memory.version.saturating_sub(VERSIONS_READ)..best.memory.version;
    view.reader.each_past_version(best.key, recent, |past| -> Result<_> {
        history.extend(view.covers(past.project).then(|| revision(&past)));
        Ok(ControlFlow::Continue(()))
    })?;
    history.push(revision(best));
    history.sort_by_key(|revision| revision.valid_from);
    history.dedup_by(|later, earlier| later.statement == earlier.statement);
    for index in 1..history.len() {
        history[index - 1].valid_until = Some(history[index].valid_from);
    }
    let kept = if history.len() > 1 { history.len().min(2 * MAX_SHOWN) } else { 0 };
    Ok(history.split_off(history.len() - kept))
}
