//! Works out what is believed from what memories claim.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_search::facts::{Assertion, HeldClaim, Verdict, is_precise, timeline, topic};
use lorekeep_search::keys::MemoryKey;
use lorekeep_search::text::Term;
use lorekeep_store::{Claims, StoredClaim, StoredConflict};
use lorekeep_types::requests::{BeliefState, Keep};
use lorekeep_types::{Origin, Relation, Result};

use crate::domain::replacements::Replacement;
use crate::domain::view::View;

/// Older claims on one topic count only when they are asked for.
const MAX_CLAIMS_PER_TOPIC: usize = 500;

/// A belief as it is worked out, before anything is looked up to present it as a `Belief`.
#[derive(Debug, Clone)]
pub(crate) struct InferredBelief {
    /// The evidence is never empty, and the oldest comes first.
    pub(crate) evidence: Vec<StoredClaim>,
    pub(crate) from: Timestamp,
    pub(crate) until: Option<Timestamp>,
    /// This is the memory that ended it, with its claim unless it ended it by superseding.
    pub(crate) ended_by: Option<(MemoryKey, Option<StoredClaim>)>,
    /// It ended only because the judge doubts its evidence.
    pub(crate) is_only_doubted: bool,
    /// If there are several users, this is the one whom "user" stands for.
    pub(crate) user: Option<String>,
}

impl InferredBelief {
    pub(crate) fn latest(&self) -> &StoredClaim {
        &self.evidence[self.evidence.len() - 1]
    }

    pub(crate) fn rests_on(&self, claim: &StoredClaim) -> bool {
        self.evidence.iter().any(|own| own.id == claim.id)
    }

    pub(crate) fn state(&self, now: Timestamp) -> BeliefState {
        match self {
            _ if self.latest().is_dismissed => BeliefState::Dismissed,
            Self { until: Some(until), .. } if *until <= now => BeliefState::Past,
            Self { from, .. } if *from > now => BeliefState::Future,
            _ => BeliefState::Current,
        }
    }

    /// Returns whether this belief took the place of the other.
    pub(crate) fn follows(&self, other: &Self) -> bool {
        let is_ours = |own: &StoredClaim| match &other.ended_by {
            Some((_, Some(claim))) => claim.id == own.id,
            Some((memory, None)) => {
                *memory == own.memory && topic(&own.claim) == topic(&other.latest().claim)
            }
            None => false,
        };
        other.from <= self.from.max(self.latest().asserted_at)
            && other.until <= self.until.or(other.until)
            && self.evidence.iter().any(is_ours)
    }

    /// Each memory counts as an independent source that is right with some probability.
    pub(crate) fn confidence(&self) -> f64 {
        let mut chances = HashMap::<MemoryKey, f64>::new();
        for stored in &self.evidence {
            let chance = match stored.claim.origin {
                Origin::Stated => 1.0,
                Origin::Rules if !stored.is_message => 0.7,
                Origin::Rules => 0.6,
                Origin::Llm => 0.5,
            };
            let best = chances.entry(stored.memory).or_default();
            *best = best.max(chance);
        }
        confidence(chances.into_values())
    }
}

/// Rounds to hundredths, and reaches 1 only if some source is certain.
pub(crate) fn confidence(chances: impl Iterator<Item = f64>) -> f64 {
    let doubt: f64 = chances.map(|chance| 1.0 - chance).product();
    if doubt == 0.0 { 1.0 } else { (100.0 * (1.0 - doubt)).round().min(99.0) / 100.0 }
}

impl<'a> View<'a> {
    pub(crate) fn claims(&self) -> Claims<'a> {
        self.reader.claims(self.projects, self.now)
    }

    /// Returns all that is or was believed on these topics, and on the topics of these claims.
    pub(crate) fn infer_beliefs(
        &self,
        topics: &[Term],
        claims: &[StoredClaim],
    ) -> Result<Vec<InferredBelief>> {
        let mut by_topic = BTreeMap::<Term, Vec<StoredClaim>>::new();
        let asked = if topics.is_empty() {
            Vec::new()
        } else {
            self.claims().on(topics, MAX_CLAIMS_PER_TOPIC)?
        };
        for stored in claims.iter().cloned().chain(asked) {
            by_topic.entry(topic(&stored.claim)).or_default().push(stored);
        }
        let mut beliefs = Vec::new();
        for (topic, mut claims) in by_topic {
            claims.extend(self.claims().on(&[topic], MAX_CLAIMS_PER_TOPIC)?);
            claims.retain(|stored| stored.is_dismissed || is_precise(&stored.claim));
            claims.sort_by_key(|stored| stored.id);
            claims.dedup_by_key(|stored| stored.id);
            beliefs.extend(self.on_one_topic(&claims)?);
        }
        Ok(beliefs)
    }

    /// What is said in one project, of one file, or of one user has no bearing on another.
    fn on_one_topic(&self, claims: &[StoredClaim]) -> Result<Vec<InferredBelief>> {
        let memories: Vec<_> = claims.iter().map(|stored| stored.memory).collect();
        let conflicts =
            if claims.len() > 1 { self.reader.conflicts_among(&memories)? } else { Vec::new() };
        let replacements = self.replacements(&memories)?;
        let keys = self.projects.keys();
        let is_in_one_project = keys.is_some_and(|keys| {
            keys.iter().filter(|key| !key.is_global()).map(|key| key.shared()).all_equal()
        });
        let user =
            |stored: &StoredClaim| stored.user.clone().filter(|_| stored.claim.is_of_the_user());
        let has_several_users = !claims.iter().filter_map(user).all_equal();
        let mut groups = BTreeMap::<_, Vec<&StoredClaim>>::new();
        for stored in claims {
            let project = (!is_in_one_project).then_some(stored.project.shared());
            let user = user(stored).filter(|_| has_several_users);
            let key = (user, project, &stored.path, stored.is_dismissed);
            groups.entry(key).or_default().push(stored);
        }
        let mut beliefs = Vec::new();
        for ((user, ..), group) in groups {
            for mut belief in replay_claims(&group, &conflicts, &replacements) {
                self.end_if_replaced(&mut belief, &replacements)?;
                let verdict =
                    replacements.iter().rfind(|found| found.old == belief.latest().memory);
                belief.is_only_doubted = verdict.is_some_and(|verdict| !verdict.is_certain)
                    && belief
                        .ended_by
                        .as_ref()
                        .is_some_and(|(_, claim)| !claim.as_ref().is_some_and(is_a_correction));
                // A teammate's trait must not read as the caller's, even if the caller has stated none.
                let speaker =
                    belief.latest().user.clone().filter(|_| belief.latest().claim.is_of_the_user());
                let another = speaker.filter(|name| {
                    belief.latest().project.user().is_none()
                        && self.user.is_some_and(|own| own != name)
                });
                beliefs.push(InferredBelief { user: user.clone().or(another), ..belief });
            }
        }
        Ok(beliefs)
    }

    fn end_if_replaced(
        &self,
        belief: &mut InferredBelief,
        replacements: &[Replacement],
    ) -> Result<()> {
        let successor = |stored: &StoredClaim| {
            Some(replacements.iter().rfind(|found| found.old == stored.memory)?.new)
        };
        let all: Option<Vec<_>> = belief.evidence.iter().map(successor).collect();
        let (Some([.., successor]), None) = (all.as_deref(), &belief.ended_by) else {
            return Ok(());
        };
        // A near-duplicate that supersedes it says the same, even if no rule can read its words.
        let bonds = self.reader.conflicts_among(&[belief.latest().memory, *successor])?;
        if !bonds.iter().any(|bond| bond.relation == Relation::Duplicate)
            && let Some(record) = self.reader.memories([*successor])?.pop()
        {
            let end = record.asserted_at.clamp(belief.from, self.now.max(belief.from));
            (belief.until, belief.ended_by) =
                (Some(belief.until.map_or(end, |until| until.min(end))), Some((*successor, None)));
        }
        Ok(())
    }
}

fn replay_claims(
    claims: &[&StoredClaim],
    conflicts: &[StoredConflict],
    replacements: &[Replacement],
) -> Vec<InferredBelief> {
    // A claim that was repeated counts at both times.
    let mut occasions = Vec::new();
    for &stored in claims {
        match stored.claim.from.filter(|_| stored.claim.origin == Origin::Stated) {
            Some(from) => occasions.push((from, stored)),
            None if stored.asserted_at > stored.at => {
                occasions.extend([(stored.at, stored), (stored.asserted_at, stored)])
            }
            None => occasions.push((stored.at, stored)),
        }
    }
    occasions.sort_by_key(|(at, stored)| (*at, stored.memory));
    let said: Vec<_> = occasions
        .iter()
        .map(|&(at, stored)| Assertion {
            claim: &stored.claim,
            memory: stored.memory,
            at,
            is_message: stored.is_message,
        })
        .collect();
    let mut verdicts = HashMap::new();
    for Replacement { old, new, is_certain } in replacements.iter().copied() {
        // A memory that is said again has replaced the other in its turn.
        let reverse = if is_certain { Verdict::EarlierHolds } else { Verdict::Replaced };
        verdicts.insert((new, old), reverse);
        verdicts.extend((!is_certain).then_some(((old, new), Verdict::Replaced)));
    }
    for conflict in conflicts.iter().filter(|conflict| conflict.kept == Some(Keep::Both)) {
        verdicts.insert((conflict.earlier, conflict.later), Verdict::EarlierHolds);
        verdicts.insert((conflict.later, conflict.earlier), Verdict::EarlierHolds);
    }
    let start = |position: usize| said[position].claim.from.unwrap_or(said[position].at);
    let belief = |HeldClaim { evidence, ended_by }| {
        let from = evidence.iter().map(|position| start(*position)).min()?;
        let stated_end = said[*evidence.last()?].claim.until;
        let end = ended_by.map(|position| start(position).max(from));
        let latest_first = evidence.iter().rev().map(|position| occasions[*position].1);
        let mut evidence = latest_first.unique_by(|stored| stored.id).cloned().collect_vec();
        evidence.reverse();
        Some(InferredBelief {
            evidence,
            from,
            until: stated_end.into_iter().chain(end).min(),
            ended_by: ended_by
                .map(|position| (said[position].memory, Some(occasions[position].1.clone()))),
            is_only_doubted: false,
            user: None,
        })
    };
    let verdict = |earlier, later| verdicts.get(&(earlier, later)).copied();
    timeline(&said, verdict).into_iter().filter_map(belief).collect()
}

fn is_a_correction(stored: &StoredClaim) -> bool {
    stored.claim.origin == Origin::Stated && stored.claim.instead_of.is_some()
}
