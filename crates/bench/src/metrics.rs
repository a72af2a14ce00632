//! Scores one question's ranking against its labels.

use itertools::Itertools;
use lorekeep_types::SignalShare;

use crate::labels::{Item, Question};

/// One hit, as the index of the item that it is.
#[derive(Debug, Clone, Default)]
pub(crate) struct Found {
    pub(crate) item: usize,
    pub(crate) weak: bool,
    pub(crate) signals: Vec<SignalShare>,
}

pub(crate) struct Answer<'a> {
    pub(crate) items: &'a [Item],
    pub(crate) question: &'a Question,
    pub(crate) hits: &'a [Found],
}

/// `score` is from 0 to 1, or `None` for a question that the measure does not apply to.
pub(crate) struct Measure {
    pub(crate) name: &'static str,
    pub(crate) score: fn(&Answer<'_>) -> Option<f64>,
}

impl Answer<'_> {
    /// The share of the relevant items in the top `k`.
    pub(crate) fn recall(&self, k: usize) -> Option<f64> {
        let top: Vec<_> = self.hits.iter().take(k).map(|hit| hit.item).collect();
        share(&self.question.relevant, &top)
    }

    pub(crate) fn hit(&self, k: usize) -> Option<f64> {
        self.recall(k).map(f64::ceil)
    }

    pub(crate) fn reciprocal_rank(&self) -> Option<f64> {
        let rank = self.rank_among(&self.question.relevant);
        self.hit(1).map(|_| rank.map_or(0.0, |rank| 1.0 / (rank + 1) as f64))
    }

    /// The share of the relevant sessions in the top `k`, each ranked by its best item.
    pub(crate) fn session_recall(&self, k: usize) -> Option<f64> {
        let sessions = self.hits.iter().map(|hit| self.items[hit.item].session);
        share(&self.question.sessions, &sessions.unique().take(k).collect_vec())
    }

    /// This applies only to a question that nothing answers.
    pub(crate) fn marks_unanswerable_weak(&self) -> Option<f64> {
        self.question.relevant.is_empty().then(|| self.hits.iter().all(|hit| hit.weak).into())
    }

    /// This applies only to a question whose first hit is right.
    pub(crate) fn marks_right_hit_weak(&self) -> Option<f64> {
        let first = self.hits.first()?;
        self.question.relevant.contains(&first.item).then(|| first.weak.into())
    }

    /// This applies only to a question whose answer has changed.
    pub(crate) fn current_above_outdated(&self) -> Option<f64> {
        let rank = |items| self.rank_among(items).unwrap_or(usize::MAX);
        let Question { relevant, outdated, .. } = self.question;
        (!outdated.is_empty()).then(|| (rank(relevant) < rank(outdated)).into())
    }

    fn rank_among(&self, items: &[usize]) -> Option<usize> {
        self.hits.iter().position(|hit| items.contains(&hit.item))
    }
}

fn share(wanted: &[usize], found: &[usize]) -> Option<f64> {
    let count = wanted.iter().filter(|item| found.contains(item)).count();
    (!wanted.is_empty()).then(|| count as f64 / wanted.len() as f64)
}

pub(crate) fn percent(outcomes: impl Iterator<Item = bool>) -> String {
    let outcomes = outcomes.collect_vec();
    let count = outcomes.iter().filter(|outcome| **outcome).count();
    format!(
        "{:.0} ({count} of {})",
        100.0 * count as f64 / outcomes.len().max(1) as f64,
        outcomes.len()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_follow_their_definitions() {
        let items = [0, 0, 1, 2].map(|session| Item { session, ..Item::default() });
        let question =
            Question { relevant: vec![2, 3], sessions: vec![1, 2], ..Question::default() };
        let hits = [0, 1, 2].map(|item| Found { item, ..Found::default() });
        let answer = Answer { items: &items, question: &question, hits: &hits };
        assert_eq!((answer.recall(2), answer.recall(3)), (Some(0.0), Some(0.5)));
        assert_eq!((answer.hit(2), answer.hit(3)), (Some(0.0), Some(1.0)));
        assert_eq!(answer.reciprocal_rank(), Some(1.0 / 3.0));
        assert_eq!((answer.session_recall(1), answer.session_recall(2)), (Some(0.0), Some(0.5)));
        assert_eq!(answer.marks_unanswerable_weak(), None);
    }
}
