//! Presents beliefs and reflections, each with the memories behind it.

use std::ops::Range;

use itertools::Itertools;
use lorekeep_search::facts::{is_coherent, rate_usefulness, sentence_with};
use lorekeep_search::keys::MemoryKey;
use lorekeep_store::{Record, StoredClaim, StoredReflection};
use lorekeep_types::requests::{BeliefState, Sort};
use lorekeep_types::{Belief, Evidence, Hit, Origin, Reflection, Result, Revision, details};

use super::infer::InferredBelief;
use crate::domain::hits;
use crate::domain::view::View;

/// Each list in a belief has at most this many entries.
pub(crate) const MAX_SHOWN: usize = 5;
/// A memory is right with this probability when nothing else is known.
pub(crate) const PRIOR_CONFIDENCE: f64 = 0.7;
const QUOTE_BYTES: usize = 300;
const SAVED_BYTES: usize = 1200;

/// A memory, with the quoted span and its origin if they are known.
type Citation = (MemoryKey, Option<(Range<usize>, Origin)>);

fn citation(stored: &StoredClaim) -> Citation {
    (stored.memory, Some((stored.claim.quote.clone(), stored.claim.origin)))
}

impl View<'_> {
    /// Returns the undismissed beliefs that this memory is evidence of.
    pub(crate) fn beliefs_from(&self, memory: MemoryKey) -> Result<Vec<Belief>> {
        let claims = self.claims().of(&[memory])?;
        let all = self.infer_beliefs(&[], &claims)?;
        let undismissed = claims.iter().rev().filter(|stored| !stored.is_dismissed);
        let own =
            undismissed.filter_map(|stored| all.iter().rfind(|belief| belief.rests_on(stored)));
        own.unique_by(|belief| belief.evidence[0].id)
            .map(|belief| self.present_belief(belief, &all))
            .collect()
    }

    /// `all` must hold the other beliefs on its topic.
    pub(crate) fn present_belief(
        &self,
        belief: &InferredBelief,
        all: &[InferredBelief],
    ) -> Result<Belief> {
        let (StoredClaim { claim, project, .. }, first) = (belief.latest(), &belief.evidence[0]);
        let lineage = lineage_of(belief, all);
        let ending = belief.ended_by.iter();
        let ending = ending.map(|(memory, claim)| claim.as_ref().map_or((*memory, None), citation));
        let rivals = lineage.iter().rev().flat_map(|other| other.evidence.iter().rev());
        let rivals =
            rivals.filter(|other| other.key != first.key && !belief.rests_on(other)).map(citation);
        let revision = |belief: &&InferredBelief| Revision {
            statement: belief.latest().claim.statement(),
            valid_from: belief.from,
            valid_until: belief.until,
            memory: belief.evidence[0].memory_id.clone(),
        };
        let doubter =
            belief.ended_by.as_ref().filter(|_| belief.is_only_doubted).map(|(memory, _)| *memory);
        let is_trait = belief.evidence.iter().any(|stored| stored.claim.is_trait);
        Ok(Belief {
            id: Some(first.id),
            sort: if is_trait { Sort::Trait } else { Sort::Fact },
            statement: claim.statement(),
            subject: Some(claim.subject.clone()),
            predicate: Some(claim.predicate.clone()),
            object: Some(claim.object.clone()),
            project: self.reader.project(*project)?.map(|project| project.name),
            user: belief.user.clone(),
            state: belief.state(self.now),
            possibly_outdated_by: self
                .reader
                .memories(doubter)?
                .pop()
                .map(|record| record.memory.id),
            confidence: belief.confidence(),
            valid_from: belief.from,
            valid_until: belief.until,
            evidence_count: belief.evidence.iter().unique_by(|stored| stored.memory).count(),
            supporting: self.cite(belief.evidence.iter().rev().map(citation))?,
            contrary: self.cite(ending.chain(rivals))?,
            history: lineage.iter().filter(|_| lineage.len() > 1).map(revision).collect(),
        })
    }

    /// Quotes the first few distinct memories.
    pub(crate) fn cite(&self, citations: impl Iterator<Item = Citation>) -> Result<Vec<Evidence>> {
        let mut evidence = Vec::new();
        for (memory, part) in citations.unique_by(|(memory, _)| *memory).take(MAX_SHOWN) {
            let (quote, origin) = part.unzip();
            let origin = origin.unwrap_or(Origin::Stated);
            for record in self.reader.memories([memory])? {
                evidence.push(self.evidence(&record, quote.clone(), origin)?);
            }
        }
        Ok(evidence)
    }

    fn evidence(
        &self,
        record: &Record,
        quote: Option<Range<usize>>,
        origin: Origin,
    ) -> Result<Evidence> {
        let (memory, lifecycle) = (&record.memory, self.reader.lifecycle(record.key)?);
        let content = &memory.text.content;
        let quote = quote.and_then(|quote| content.get(quote)).unwrap_or(content);
        Ok(Evidence {
            id: memory.id.clone(),
            at: memory.at,
            kind: memory.kind,
            quote: hits::opening_text(quote, QUOTE_BYTES),
            origin,
            strength: lifecycle.usage.strength(self.now),
            admission: rate_usefulness(&memory.text, memory.kind, lifecycle.novelty).score,
            score: None,
        })
    }

    /// Presents those that someone has put into words, and the digests whose notes belong together.
    pub(crate) fn reflections_worth_reading(
        &self,
        stored: Vec<StoredReflection>,
    ) -> Result<Vec<Reflection>> {
        let mut reflections: Vec<_> =
            stored.into_iter().map(|stored| self.reflection(stored)).try_collect()?;
        reflections.retain(|reflection| {
            reflection.text.is_some()
                || is_coherent(reflection.evidence.iter().map(|note| note.quote.as_str()))
        });
        Ok(reflections)
    }

    /// Presents a whole memory as a belief that rests on it alone.
    pub(crate) fn in_its_own_words(&self, record: &Record, hit: &Hit) -> Result<Belief> {
        let memory = &record.memory;
        Ok(Belief {
            id: None,
            sort: Sort::Memory,
            statement: hits::opening_text(&hit.excerpt, QUOTE_BYTES),
            subject: None,
            predicate: None,
            object: None,
            project: memory.project.clone(),
            user: hit.user.clone(),
            state: BeliefState::Current,
            possibly_outdated_by: hit.outdated_by.clone().filter(|_| !hit.superseded),
            confidence: PRIOR_CONFIDENCE,
            valid_from: memory.at,
            valid_until: memory.expires,
            evidence_count: 1,
            supporting: vec![self.evidence(record, None, Origin::Stated)?],
            contrary: Vec::new(),
            history: Vec::new(),
        })
    }

    pub(crate) fn reflection(&self, stored: StoredReflection) -> Result<Reflection> {
        let mut records = self.reader.memories(stored.cited)?;
        let written = stored.written.filter(|written| !written.text.is_empty());
        records.retain(|record| {
            written.as_ref().is_none_or(|written| written.evidence.contains(&record.memory.id))
        });
        records.sort_by_key(|record| record.memory.at);
        let origin = if written.is_some() { Origin::Llm } else { Origin::Rules };
        let evidence = records.iter().map(|record| {
            let content = &record.memory.text.content;
            // A short note is clearer whole than by one sentence of it.
            let is_long = content.len() > QUOTE_BYTES;
            let quote = if is_long { sentence_with(content, &stored.topic) } else { None };
            self.evidence(record, quote, origin)
        });
        Ok(Reflection {
            id: Some(stored.id),
            memory: None,
            evidence: evidence.collect::<Result<_>>()?,
            topic: Some(stored.topic),
            text: written.map(|written| written.text),
            origin,
            project: self.reader.project(stored.project)?.map(|project| project.name),
            created_at: stored.created_at,
            dismissed: stored.is_dismissed,
        })
    }

    /// Presents a memory of the kind `reflection`. Someone wrote it, so it outlasts its evidence.
    pub(crate) fn saved_reflection(&self, Record { memory, .. }: Record) -> Result<Reflection> {
        let mut cited = Vec::new();
        for id in details::evidence(&memory.text.details) {
            let stands = |record: &Record| {
                record.memory.deleted_at.is_none()
                    && !record.memory.has_expired(self.now)
                    && self.covers(record.project)
            };
            cited.extend(self.reader.memory(&id)?.filter(stands).map(|record| (record.key, None)));
        }
        Ok(Reflection {
            id: None,
            text: Some(hits::opening_text(&memory.text.content, SAVED_BYTES)),
            memory: Some(memory.id),
            topic: memory.text.title,
            origin: Origin::Stated,
            project: memory.project,
            created_at: memory.at,
            dismissed: false,
            evidence: self.cite(cited.into_iter())?,
        })
    }
}

/// Returns the belief with its nearest predecessors and successors, oldest first.
pub(crate) fn lineage_of<'a>(
    belief: &'a InferredBelief,
    all: &'a [InferredBelief],
) -> Vec<&'a InferredBelief> {
    let (mut found, mut next) = (vec![belief], 0);
    while let Some(&known) = found.get(next) {
        for other in all.iter().filter(|other| known.follows(other) || other.follows(known)) {
            if found.len() < 2 * MAX_SHOWN && !found.iter().any(|own| std::ptr::eq(*own, other)) {
                found.push(other);
            }
        }
        next += 1;
    }
    found.sort_by_key(|belief| (belief.from, belief.until.is_none(), belief.until));
    found
}
