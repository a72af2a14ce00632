//! Measures which words two texts share, and where they differ. None of it needs a model.

use std::collections::HashSet;

use itertools::Itertools;

use super::note::{Note, Word};

pub(super) const SIDE_INPUTS: usize = 23;
pub(super) const QUERY_INPUTS: usize = 4;

pub(super) fn mean(values: impl IntoIterator<Item: Into<f32>>) -> f32 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0f32), |(sum, count), x| (sum + x.into(), count + 1.0));
    sum / count.max(1.0)
}

/// A sentence mostly names its subject first, and gives the value last.
pub(super) fn mean_of_the_start(values: &[f32]) -> f32 {
    let weights = (0..values.len()).rev().map(|from_end| from_end as f32 + 0.5);
    let total: f32 = weights.clone().sum();
    weights.zip(values).map(|(weight, value)| weight * value).sum::<f32>() / total.max(0.5)
}

/// Describes `own` by what `other` has of it.
pub(super) fn side(own: &Note<'_>, other: &Note<'_>) -> [f32; SIDE_INPUTS] {
    let (content, is_shared) = (own.content(), |word: &Word| other.has(word));
    let shared = content.iter().map(|word| f32::from(is_shared(word))).collect_vec();
    let count = |words: &[Word], test: &dyn Fn(&Word) -> bool| {
        words.iter().filter(|word| test(word)).count() as f32
    };
    let any = |words: &[Word], test: &dyn Fn(&Word) -> bool| count(words, test).min(1.0);
    let inner = own.words.get(1..).unwrap_or_default();
    let up_to_last_shared = &content[..content.iter().rposition(is_shared).unwrap_or(0)];
    let pairs = |note: &Note<'_>| {
        note.words.iter().map(|word| word.term).tuple_windows().collect::<Vec<(_, _)>>()
    };
    let other_pairs: HashSet<_> = pairs(other).into_iter().collect();
    let has_own_qualifier = content
        .iter()
        .tuple_windows()
        .any(|(word, next)| !is_shared(word) && !word.has_digit && is_shared(next));
    [
        mean(shared.iter().copied()),
        mean(shared.first().copied()),
        mean(shared.iter().take(2).copied()),
        mean(shared.last().copied()),
        mean_of_the_start(&shared),
        count(&content, &is_shared).ln_1p(),
        count(&content, &|word| !is_shared(word)).ln_1p(),
        (content.len() as f32).ln_1p(),
        content.iter().all(is_shared).into(),
        any(&content, &|word| word.has_digit && !is_shared(word)),
        any(&content, &|word| word.has_digit && is_shared(word)),
        any(inner, &|word| word.is_capitalised && !is_shared(word)),
        any(inner, &|word| word.is_capitalised && is_shared(word)),
        count(&own.words, &|word| !word.is_content && !is_shared(word)).ln_1p(),
        count(up_to_last_shared, &|word| !is_shared(word)).ln_1p(),
        has_own_qualifier.into(),
        any(up_to_last_shared, &|word| word.has_digit && !is_shared(word)),
        (count(&content, &|word| word.has_digit && !is_shared(word)) > 1.0).into(),
        (count(&own.words, &|word| !is_shared(word)) == 1.0).into(),
        mean(pairs(own).iter().map(|pair| other_pairs.contains(pair))),
        content.iter().all(|word| word.has_digit || is_shared(word)).into(),
        (!own.cue_terms.is_empty()).into(),
        mean(own.cue_terms.iter().map(|term| other.mentions(term))),
    ]
}

pub(super) fn query(query: &Note<'_>, earlier: &Note<'_>, later: &Note<'_>) -> [f32; QUERY_INPUTS] {
    let found = query
        .content()
        .iter()
        .map(|word| (earlier.mentions(&word.term), later.mentions(&word.term)))
        .collect_vec();
    let share = |test: fn(&(bool, bool)) -> bool| mean(found.iter().map(test));
    [1.0, share(|(old, _)| *old), share(|(_, new)| *new), share(|(old, new)| *old && !new)]
}

/// The share of their content words that the two have in common, from 0 to 1.
pub(super) fn overlap(one: &Note<'_>, other: &Note<'_>) -> f32 {
    let shared = |own: &Note<'_>, other: &Note<'_>| {
        own.content().iter().map(|word| other.has(word)).collect_vec()
    };
    mean([shared(one, other), shared(other, one)].concat())
}
