//! Finds the memories that closely match one, by wording or by meaning.

use std::collections::HashSet;

use jiff::Timestamp;
use lorekeep_search::facts::is_duplicate;
use lorekeep_search::keys::MemoryKey;
use lorekeep_search::rank::{Candidate, best_by_keyword, relation, weigh_terms};
use lorekeep_store::{ProjectKey, Reader, Record, Writer};
use lorekeep_types::{Kind, Memory, Relation, Result, Similar, Text};

use crate::domain::hits;
use crate::domain::pool::{Pool, postings_of};
use crate::domain::view::View;
use crate::models::embedding::VectorSpace;

const CANDIDATES_PER_INDEX: usize = 8;
/// A text that shares most of its terms with another shares some of the rarest.
const RAREST_TERMS: usize = 8;
/// Notes cut from one template share all their terms, and each would be compared with all the others.
const MAX_POSTINGS: usize = 1000;
/// Up to this similarity to an earlier memory, a memory counts as wholly new.
const NOVELTY_THRESHOLD: f32 = 0.7;
const MAX_MATCHES: usize = 3;
const EXCERPT_BYTES: usize = 200;

pub(super) struct Match {
    /// The earlier memory comes first.
    pair: (MemoryKey, MemoryKey),
    /// These are the versions that were compared.
    versions: [u32; 2],
    pub(super) project: ProjectKey,
    pub(super) other: Similar,
}

/// What happened or was said stays true, however much it is like something else.
pub(crate) fn can_conflict(kind: Kind) -> bool {
    !matches!(kind, Kind::Message | Kind::Event | Kind::Checkpoint | Kind::Reflection)
}

/// Copies say the same of the same thing, and for the same person.
pub(crate) fn are_copies(one: &Record, other: &Record) -> bool {
    let (a, b) = (&one.memory, &other.memory);
    let context = |text: &Text| Text { content: String::new(), tags: Vec::new(), ..text.clone() };
    // Notes that were given different times may be of different occasions.
    let stated_at = |memory: &Memory| (memory.at != memory.created_at).then_some(memory.at);
    (one.project, a.kind, a.expires, &a.created_by.user, stated_at(a))
        == (other.project, b.kind, b.expires, &b.created_by.user, stated_at(b))
        && context(&a.text) == context(&b.text)
        && is_duplicate(&a.text.content, &b.text.content)
}

pub(super) fn record_conflicts(writer: &Writer<'_>, found: &[Match], now: Timestamp) -> Result<()> {
    for Match { pair, versions, other, .. } in found {
        // Either may have been revised since, and is then compared again.
        let current = writer.memories([pair.0, pair.1])?;
        if !current.iter().map(|record| record.memory.version).eq(*versions) {
            continue;
        }
        if other.relation != Relation::Related {
            let is_clear = are_copies(&current[0], &current[1]);
            writer.add_conflict(*pair, other.relation, other.similarity, is_clear, now)?;
        }
        // A contradiction is new information, however alike the wording.
        if other.relation != Relation::Contradiction {
            let novelty = f64::from((1.0 - other.similarity) / (1.0 - NOVELTY_THRESHOLD));
            writer.set_novelty(pair.1, novelty.min(writer.lifecycle(pair.1)?.novelty))?;
        }
    }
    Ok(())
}

/// Searches the memory's project and the global scope, and lists conflicts first. Long texts are
/// compared by their start. A memory that is gone has no matches.
pub(super) fn matches(
    reader: &Reader<'_>,
    record: Option<Record>,
    space: Option<VectorSpace>,
    now: Timestamp,
) -> Result<Vec<Match>> {
    let Some(record) = &record else { return Ok(Vec::new()) };
    if matches!(record.memory.kind, Kind::Message | Kind::Checkpoint) {
        return Ok(Vec::new());
    }
    let projects = Some(&[record.project, ProjectKey::GLOBAL][..]);
    let pool = nearest(View { reader, projects, now }, record, space)?;
    let chunks = pool.candidates();
    let Some((own, others)) = chunks.split_first() else { return Ok(Vec::new()) };
    let keys: Vec<_> = chunks.iter().map(|chunk| chunk.key).collect();
    let mut skipped: HashSet<_> =
        reader.supersessions(Some(&keys), projects, now)?.into_iter().map(|(old, _)| old).collect();
    let compare = |(index, other): (usize, &Candidate<'_>)| {
        let is_later = (own.asserted_at, own.key) > (other.asserted_at, other.key);
        let (earlier, later) = if is_later { (other, own) } else { (own, other) };
        let cosine = space.and_then(|space| space.calibration.cosine(own.vector?, other.vector?));
        let (relation, similarity) = relation(earlier, later, cosine)?;
        let found = Match {
            pair: (earlier.key, later.key),
            versions: [earlier.memory.version, later.memory.version],
            project: pool.record(index + 1).project,
            other: present_similar(other.memory, other.passage, relation, similarity),
        };
        Some((other.key, found))
    };
    let mut found: Vec<_> = others.iter().enumerate().filter_map(compare).collect();
    let is_harmless = |found: &Match| found.other.relation == Relation::Related;
    found.sort_by(|(_, a), (_, b)| {
        is_harmless(a).cmp(&is_harmless(b)).then(b.other.similarity.total_cmp(&a.other.similarity))
    });
    found.retain(|(key, _)| skipped.insert(*key));
    Ok(found.into_iter().take(MAX_MATCHES).map(|(_, found)| found).collect())
}

/// The pool holds the memory's first chunk, and then the chunks of others that are most like it.
fn nearest(view: View<'_>, record: &Record, space: Option<VectorSpace>) -> Result<Pool> {
    let View { reader, projects, .. } = view;
    let mut pool = Pool::new(space.map(|space| space.key));
    pool.add(reader, reader.chunks_of([record.key])?.into_iter().take(1).collect())?;
    let Some(&own) = pool.candidates().first() else { return Ok(pool) };
    let (corpus, terms) = (reader.corpus(projects)?, own.terms.terms().collect::<Vec<_>>());
    let mut terms = weigh_terms(&terms, &reader.frequencies(&terms, projects)?, &corpus);
    terms.retain(|term| term.chunks > 1);
    terms.truncate(RAREST_TERMS);
    let mut candidates = reader.candidates(&view.filter())?;
    candidates.leave_out([record.key]);
    let postings = postings_of(&candidates, &terms, MAX_POSTINGS)?;
    let mut keys = best_by_keyword(&postings, &corpus, CANDIDATES_PER_INDEX, |_| true);
    if let Some((space, vector)) = space.zip(own.vector) {
        let nearest = candidates.nearest(space.key, vector, CANDIDATES_PER_INDEX)?;
        keys.extend(nearest.into_iter().map(|(chunk, _)| chunk));
    }
    pool.add(reader, candidates.chunks(keys)?)?;
    Ok(pool)
}

pub(crate) fn present_similar(
    memory: &Memory,
    passage: &str,
    relation: Relation,
    similarity: f32,
) -> Similar {
    let excerpt = hits::opening_text(passage, EXCERPT_BYTES);
    Similar { id: memory.id.clone(), at: memory.at, excerpt, similarity, relation }
}
