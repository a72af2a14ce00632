//! Finds the memories that one may replace or repeat: the nearest, as far as the judge thinks so.

use std::cell::LazyCell;
use std::collections::HashSet;

use jiff::Timestamp;
use lorekeep_search::facts::is_duplicate;
use lorekeep_search::keys::MemoryKey;
use lorekeep_search::rank::judge::{Comparison, Note, can_be_compared, can_replace, is_long};
use lorekeep_search::rank::{Candidate, best_by_keyword, weigh_terms};
use lorekeep_store::{ProjectKey, ProjectSet, Reader, Record, Writer};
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

pub(crate) struct Match {
    /// The earlier memory comes first.
    pub(crate) pair: (MemoryKey, MemoryKey),
    /// These are the versions that were compared.
    versions: [u32; 2],
    pub(super) project: ProjectKey,
    pub(super) other: Similar,
    likelihood: f32,
    /// The two are of a sort of which the later could replace the earlier.
    is_replaceable: bool,
}

impl Match {
    pub(crate) fn is_replaceable_by(&self, later: MemoryKey) -> bool {
        self.is_replaceable && self.pair.1 == later
    }

    /// Most matches are only shown to the caller.
    pub(super) fn is_worth_recording(&self) -> bool {
        self.other.relation != Relation::Related || self.other.similarity > NOVELTY_THRESHOLD
    }

    /// Reads both sides, unless either has been revised since. It is then compared again.
    fn sides(&self, reader: &Reader<'_>) -> Result<Option<[Record; 2]>> {
        let sides = <[Record; 2]>::try_from(reader.memories([self.pair.0, self.pair.1])?).ok();
        Ok(sides.filter(|sides| sides.each_ref().map(|side| side.memory.version) == self.versions))
    }
}

/// What happened or was said stays true, however much it is like something else.
pub(crate) fn can_conflict(kind: Kind) -> bool {
    !matches!(kind, Kind::Message | Kind::Event | Kind::Checkpoint | Kind::Reflection)
}

/// Copies say the same of the same thing, and for the same person.
pub(crate) fn are_copies(one: &Record, other: &Record) -> bool {
    let (a, b) = (&one.memory, &other.memory);
    let context = |text: &Text| Text {
        content: String::new(),
        tags: Vec::new(),
        cues: Vec::new(),
        ..text.clone()
    };
    // Notes that were given different times may be of different occasions.
    let stated_at = |memory: &Memory| (memory.at != memory.created_at).then_some(memory.at);
    (one.project, a.kind, a.expires, &a.created_by.user, stated_at(a))
        == (other.project, b.kind, b.expires, &b.created_by.user, stated_at(b))
        && context(&a.text) == context(&b.text)
        && is_duplicate(&a.text.content, &b.text.content)
}

pub(super) fn record_conflicts(writer: &Writer<'_>, found: &[Match], now: Timestamp) -> Result<()> {
    for found @ Match { pair, other, .. } in found.iter().filter(|found| found.is_worth_recording())
    {
        let Some(current) = found.sides(writer)? else { continue };
        if other.relation != Relation::Related {
            let is_clear = are_copies(&current[0], &current[1]);
            writer.add_conflict(*pair, other.relation, other.similarity, is_clear, now)?;
        }
        // A contradiction is new information, however alike the wording.
        // A private memory has no effect on a shared one that others could see.
        let [earlier, later] = current.map(|side| side.project.user());
        if other.relation != Relation::Contradiction && (earlier.is_none() || later.is_some()) {
            let novelty = f64::from((1.0 - other.similarity) / (1.0 - NOVELTY_THRESHOLD));
            writer.set_novelty(pair.1, novelty.min(writer.lifecycle(pair.1)?.novelty))?;
        }
    }
    Ok(())
}

/// Searches the memory's project and the global scope, and lists the likeliest first. A long text is
/// compared by its start. A memory that is gone has no matches.
pub(crate) fn matches(
    reader: &Reader<'_>,
    record: Option<Record>,
    space: Option<VectorSpace>,
    now: Timestamp,
) -> Result<Vec<Match>> {
    let Some(record) = &record else { return Ok(Vec::new()) };
    if matches!(record.memory.kind, Kind::Message | Kind::Checkpoint) {
        return Ok(Vec::new());
    }
    let projects = &ProjectSet::around(record.project);
    let pool = nearest(View::new(reader, projects, now), record, space)?;
    let chunks = pool.candidates();
    let Some((own, others)) = chunks.split_first() else { return Ok(Vec::new()) };
    let keys: Vec<_> = chunks.iter().map(|chunk| chunk.key).collect();
    let mut skipped: HashSet<_> =
        reader.supersessions(Some(&keys), projects, now)?.into_iter().map(|(old, _)| old).collect();
    let settled = reader.conflicts_among(&keys)?.into_iter().filter(|pair| pair.kept.is_some());
    let settled = settled.map(|pair| [pair.earlier, pair.later]);
    skipped.extend(settled.filter(|pair| pair.contains(&record.key)).flatten());
    let (own_note, calibration) = (Note::of(own), space.map(|space| space.calibration));
    let compare = |(index, other): (usize, &Candidate<'_>)| {
        let other_note = can_be_compared(own, other).then(|| Note::of(other))?;
        let mut sides = [(own, &own_note), (other, &other_note)];
        sides.sort_by_key(|(chunk, _)| chunk.time());
        let [(old, earlier), (new, later)] = sides;
        let comparison = Comparison { earlier, later, query: None, calibration };
        let (judgement, similarity) = (comparison.judge(), comparison.similarity());
        let is_replaceable = LazyCell::new(|| can_replace(old, new));
        let is_a_copy = is_duplicate(&old.memory.text.content, &new.memory.text.content);
        let may_conflict = [old, new].iter().all(|side| can_conflict(side.memory.kind))
            && old.memory.text.path == new.memory.text.path;
        let relation = match judgement.relation() {
            _ if is_a_copy && may_conflict => Relation::Duplicate,
            Some(Relation::Contradiction) if !*is_replaceable => Relation::Related,
            Some(Relation::Duplicate) if !may_conflict || is_long(old) || is_long(new) => {
                Relation::Related
            }
            relation => relation?,
        };
        let found = Match {
            pair: (old.key, new.key),
            versions: [old.memory.version, new.memory.version],
            project: pool.record(index + 1).project,
            other: present_similar(
                other.memory,
                other.passage,
                (relation, similarity),
                other.key == new.key,
            ),
            likelihood: if is_a_copy { 1.0 } else { judgement.replaces + judgement.repeats },
            is_replaceable: !is_a_copy && *is_replaceable,
        };
        Some((other.key, found))
    };
    let mut found: Vec<_> = others.iter().enumerate().filter_map(compare).collect();
    found.sort_by(|(_, a), (_, b)| b.likelihood.total_cmp(&a.likelihood));
    found.retain(|(key, _)| skipped.insert(*key));
    found.truncate(MAX_MATCHES);
    for (key, found) in found.iter_mut().filter(|(_, found)| found.is_replaceable) {
        if pool.get(*key).map_or(Ok(false), |other| have_no_order(reader, record, other))? {
            found.is_replaceable = false;
            if found.other.relation == Relation::Contradiction {
                found.other.relation = Relation::Related;
            }
        }
    }
    Ok(found.into_iter().map(|(_, found)| found).collect())
}

/// An import gives all its undated notes one time, and their places in a file do not say which is later.
fn have_no_order(reader: &Reader<'_>, one: &Record, other: &Record) -> Result<bool> {
    let is_imported = |own: &Record| reader.lifecycle(own.key).map(|own| own.imported_at.is_some());
    Ok(one.asserted_at == other.asserted_at && is_imported(one)? && is_imported(other)?)
}

/// The pool holds the memory's first chunk, and then the chunks of others that are most like it.
fn nearest(view: View<'_>, record: &Record, space: Option<VectorSpace>) -> Result<Pool> {
    let View { reader, projects, .. } = view;
    let first = Vec::from_iter(reader.chunks_of([record.key])?.into_iter().take(1));
    let mut pool =
        Pool::new(space.map(|space| space.key)).with_versions(vec![record.clone()], &first);
    pool.add(reader, first)?;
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
    (relation, similarity): (Relation, f32),
    later: bool,
) -> Similar {
    let excerpt = hits::opening_text(passage, EXCERPT_BYTES);
    Similar { id: memory.id.clone(), at: memory.at, excerpt, similarity, relation, later }
}
