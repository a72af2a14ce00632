//! Finds the earlier memories that one just saved is much like, by wording or by meaning.

use lorekeep_search::{Candidate, best_by_keyword, weigh, window};
use lorekeep_store::{Filter, ProjectKey, Reader, Record};
use lorekeep_types::{Kind, Permission, Result, Similar};

use crate::Principal;
use crate::embedding::Space;
use crate::recall::{Pool, postings_of};

/// As a cosine, or as the share of terms in common.
const ALIKE: f32 = 0.7;
const COMPARED: usize = 8;
/// A text that shares most of its terms with another shares some of the rarest.
const RAREST_TERMS: usize = 8;
const SHOWN: usize = 3;
const EXCERPT_BYTES: usize = 200;

/// `space` is given if the memory has its vectors already. Long texts are compared by their start.
pub(crate) fn similar_to(
    reader: &Reader<'_>,
    who: &Principal,
    saved: &Record,
    space: Option<Space>,
) -> Result<Vec<Similar>> {
    if saved.memory.kind == Kind::Message || !who.may(Permission::Read) {
        return Ok(Vec::new());
    }
    let mut pool = Pool::new(space.map(|space| space.key));
    pool.add(reader, reader.chunks_of([saved.key])?.into_iter().take(1).collect())?;
    let Some(&new) = pool.candidates().first() else { return Ok(Vec::new()) };
    let projects: Vec<_> = [saved.project, ProjectKey::GLOBAL]
        .into_iter()
        .filter(|project| who.sees(*project))
        .collect();
    let (corpus, terms) = (reader.corpus(Some(&projects))?, new.terms.terms().collect::<Vec<_>>());
    let mut terms = weigh(&terms, &reader.frequencies(&terms, Some(&projects))?, &corpus);
    terms.retain(|term| term.chunks > 1);
    terms.truncate(RAREST_TERMS);

    let mut candidates =
        reader.candidates(&Filter { projects: Some(projects), ..Filter::default() })?;
    candidates.leave_out([saved.key]);
    let mut keys = best_by_keyword(&postings_of(&candidates, &terms)?, &corpus, COMPARED, |_| true);
    if let Some((space, vector)) = space.zip(new.vector) {
        keys.extend(
            candidates.nearest(space.key, vector, COMPARED)?.into_iter().map(|(chunk, _)| chunk),
        );
    }
    pool.add(reader, reader.chunks(keys)?)?;

    let chunks = pool.candidates();
    let likeness = |other: &Candidate<'_>| {
        let cosine =
            space.and_then(|space| space.calibration.cosine(chunks[0].vector?, other.vector?));
        chunks[0].terms.overlap(other.terms).max(cosine.unwrap_or(0.0)).min(1.0)
    };
    let mut alike: Vec<_> = chunks[1..]
        .iter()
        .map(|other| (likeness(other), other))
        .filter(|(likeness, _)| *likeness >= ALIKE)
        .collect();
    alike.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seen = std::collections::HashSet::new();
    alike.retain(|(_, other)| seen.insert(other.key));
    let present =
        |(similarity, Candidate { memory, passage, .. }): (f32, &Candidate<'_>)| Similar {
            id: memory.id.clone(),
            at: memory.at,
            excerpt: passage[window(passage, 0, EXCERPT_BYTES)].to_owned(),
            similarity,
        };
    Ok(alike.into_iter().take(SHOWN).map(present).collect())
}
