//! Presents beliefs and reflections, each with the memories behind it.

use std::collections::HashSet;
use std::ops::Range;

use lorekeep_search::{MemoryKey, admission, sentence_with};
use lorekeep_store::{Record, StoredClaim, StoredReflection};
use lorekeep_types::requests::Sort;
use lorekeep_types::{Belief, Evidence, Origin, Reflection, Result, Revision, details};

use super::infer::{Sight, Tenet};
use crate::domain::hits;

/// Of each list in a belief.
pub(crate) const SHOWN: usize = 5;
const QUOTE_BYTES: usize = 300;
const SAVED_BYTES: usize = 1200;

/// A memory, and the part of it that matters if that is known.
type Witness = (MemoryKey, Option<(Range<usize>, Origin)>);

fn witness(stored: &StoredClaim) -> Witness {
    (stored.memory, Some((stored.claim.quote.clone(), stored.claim.origin)))
}

impl Sight<'_> {
    /// Those that it is evidence of, and that nobody has dismissed.
    pub(crate) fn beliefs_from(&self, memory: MemoryKey) -> Result<Vec<Belief>> {
        let claims = self.claims().of(&[memory])?;
        let all = self.tenets(&[], &claims)?;
        let mut own: Vec<_> = (claims.iter().rev().filter(|stored| !stored.is_dismissed))
            .filter_map(|stored| all.iter().rfind(|tenet| tenet.rests_on(stored)))
            .collect();
        let mut seen = HashSet::new();
        own.retain(|tenet| seen.insert(tenet.evidence[0].id));
        own.into_iter().map(|tenet| self.belief(tenet, &all)).collect()
    }

    /// `all` has the others on its topic.
    pub(crate) fn belief(&self, tenet: &Tenet, all: &[Tenet]) -> Result<Belief> {
        let (StoredClaim { claim, project, .. }, first) = (tenet.latest(), &tenet.evidence[0]);
        let lineage = lineage_of(tenet, all);
        let ending = tenet
            .ended_by
            .iter()
            .map(|(memory, claim)| claim.as_ref().map_or((*memory, None), witness));
        let rivals = lineage.iter().rev().flat_map(|other| other.evidence.iter().rev());
        let rivals =
            rivals.filter(|other| other.key != first.key && !tenet.rests_on(other)).map(witness);
        let revision = |tenet: &&Tenet| Revision {
            statement: tenet.latest().claim.statement(),
            valid_from: tenet.from,
            valid_until: tenet.until,
            memory: tenet.evidence[0].memory_id.clone(),
        };
        Ok(Belief {
            id: Some(first.id),
            sort: if tenet.evidence.iter().any(|stored| stored.claim.is_trait) {
                Sort::Trait
            } else {
                Sort::Fact
            },
            statement: claim.statement(),
            subject: Some(claim.subject.clone()),
            predicate: Some(claim.predicate.clone()),
            object: Some(claim.object.clone()),
            project: self.reader.project(*project)?.map(|project| project.name),
            user: tenet.user.clone(),
            state: tenet.state(self.now),
            confidence: tenet.confidence(),
            valid_from: tenet.from,
            valid_until: tenet.until,
            evidence_count: tenet
                .evidence
                .iter()
                .map(|stored| stored.memory)
                .collect::<HashSet<_>>()
                .len(),
            supporting: self.testimony(tenet.evidence.iter().rev().map(witness))?,
            contrary: self.testimony(ending.chain(rivals))?,
            history: if lineage.len() > 1 {
                lineage.iter().map(revision).collect()
            } else {
                Vec::new()
            },
        })
    }

    /// Of the first few memories.
    pub(crate) fn testimony(
        &self,
        witnesses: impl Iterator<Item = Witness>,
    ) -> Result<Vec<Evidence>> {
        let (mut seen, mut evidence) = (HashSet::new(), Vec::new());
        for (memory, part) in witnesses.filter(|(memory, _)| seen.insert(*memory)).take(SHOWN) {
            let (quote, origin) =
                part.map_or((None, Origin::Stated), |(quote, origin)| (Some(quote), origin));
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
        let (memory, standing) = (&record.memory, self.reader.standing(record.key)?);
        let content = &memory.text.content;
        let quote = quote.and_then(|quote| content.get(quote)).unwrap_or(content);
        Ok(Evidence {
            id: memory.id.clone(),
            at: memory.at,
            kind: memory.kind,
            quote: quote[hits::opening(quote, QUOTE_BYTES)].to_owned(),
            origin,
            strength: standing.usage.strength(self.now),
            admission: admission(&memory.text, memory.kind, standing.novelty).score,
            score: None,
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
            let quote = (content.len() > QUOTE_BYTES)
                .then(|| sentence_with(content, &stored.topic))
                .flatten();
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

    /// A memory of the kind `reflection`. It is someone's own word, so it outlasts its evidence.
    pub(crate) fn saved_reflection(&self, Record { memory, .. }: Record) -> Result<Reflection> {
        let mut cited = Vec::new();
        for id in details::evidence(&memory.text.details) {
            let stands = |record: &Record| {
                record.memory.deleted_at.is_none()
                    && !record.memory.has_expired(self.now)
                    && self.projects.is_none_or(|projects| projects.contains(&record.project))
            };
            cited.extend(self.reader.memory(&id)?.filter(stands).map(|record| (record.key, None)));
        }
        let content = &memory.text.content;
        Ok(Reflection {
            id: None,
            text: Some(content[hits::opening(content, SAVED_BYTES)].to_owned()),
            memory: Some(memory.id),
            topic: memory.text.title,
            origin: Origin::Stated,
            project: memory.project,
            created_at: memory.at,
            dismissed: false,
            evidence: self.testimony(cited.into_iter())?,
        })
    }
}

/// It, and the nearest that it followed and that followed it; oldest first.
pub(crate) fn lineage_of<'a>(tenet: &'a Tenet, all: &'a [Tenet]) -> Vec<&'a Tenet> {
    let (mut found, mut next) = (vec![tenet], 0);
    while let Some(&known) = found.get(next) {
        for other in all.iter().filter(|other| known.follows(other) || other.follows(known)) {
            if found.len() < 2 * SHOWN && !found.iter().any(|own| std::ptr::eq(*own, other)) {
                found.push(other);
            }
        }
        next += 1;
    }
    found.sort_by_key(|tenet| (tenet.from, tenet.until.is_none(), tenet.until));
    found
}
