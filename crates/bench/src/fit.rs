//! Fits the ranker's weights to the fit splits, from the signals that `explain` reports.
//!
//! The scores are treated as logits over a question's hits, and the weights maximise the likelihood
//! of the relevant ones. No question of a test split is asked.

use std::fmt::Write;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use lorekeep_search::rank::{CROSS_ENCODER, FittedModel, SIGNALS, english_weights};
use lorekeep_types::SignalShare;
use serde_json::json;

use crate::labels::Question;
use crate::metrics::Found;
use crate::model::Model;
use crate::options::Options;
use crate::sets::Name;
use crate::trial::Trial;

const HITS: usize = 120;
const STEPS: i32 = 400;
const STEP_SIZE: f32 = 0.05;
/// Pulls each weight towards zero, which matters for signals that few questions show.
const SHRINKAGE: f32 = 0.002;
/// Some signals hardly show in these sets, so the fit is held more firmly.
const PULL_TO_ENGLISH: f32 = 0.02;

/// The cross-encoder is slow, and has only one weight to fit.
const DEEP_QUESTIONS: usize = 200;

struct Example<const N: usize> {
    /// The example's weight in the loss.
    share: f32,
    /// Each hit's signals, and whether it is relevant.
    hits: Vec<([f32; N], bool)>,
}

/// The bounds hold what is known without data. A few thousand questions from three sets have quirks
/// that a free fit would learn, such as that shared words count against a note.
fn bounds(signal: &str) -> RangeInclusive<f32> {
    match signal {
        // At -1, every memory is as likely to be wanted as any other, however long it is.
        "long_memory" => -1.0..=0.0,
        "is_question" => f32::MIN..=0.0,
        "keywords" => 0.1..=f32::MAX,
        // These are rare in the sets, but users expect what they name exactly to come first.
        "verbatim" | "identifier" | "in_reach" => 1.0..=f32::MAX,
        _ => 0.0..=f32::MAX,
    }
}

pub(crate) fn run(options: &Options, out: &Path) -> Result<()> {
    let (mut standard, mut quick, mut deep) = (Vec::new(), Vec::new(), Vec::new());
    for name in [Name::Locomo, Name::Longmemeval, Name::Coding] {
        let trial = Trial::prepare(options, name)?;
        let questions: Vec<_> =
            trial.set.questions.iter().filter(|question| question.is_for_fitting).collect();
        standard.extend(examples(&trial, &questions, "standard", all_signals)?);
        quick.extend(examples(&trial, &questions, "quick", all_signals)?);
        let step = questions.len().div_ceil(DEEP_QUESTIONS).max(1);
        let some: Vec<_> = questions.iter().copied().step_by(step).collect();
        trial.server.wait_for_reranker()?;
        deep.extend(examples(&trial, &some, "deep", score_and_logit)?);
    }
    ensure!(!deep.is_empty(), "set LOREKEEP_RERANKER=true, since its weight is fitted too");
    let [with_model, by_keyword] = [standard, quick]
        .map(|examples| fit(&examples, [0.0; _], SHRINKAGE, |i| bounds(SIGNALS[i])));
    let [of_score, of_logit] = fit(&deep, [0.0; _], SHRINKAGE, |_| 0.01..=f32::MAX);
    let mut table = format!(
        "# Written by `lorekeep-bench fit`.\n{:18}{:>10}{:>12}\n",
        "# signal", "with model", "by keyword"
    );
    for (index, name) in SIGNALS.iter().enumerate() {
        writeln!(table, "{name:18}{:10.2}{:12.2}", with_model[index], by_keyword[index])?;
    }
    writeln!(table, "{CROSS_ENCODER:18}{:10.2}", of_logit / of_score)?;
    print!("{table}");
    std::fs::write(out, table).with_context(|| format!("cannot write {}", out.display()))
}

/// LongMemEval would take hours to embed, so what only it shows keeps the English model's weight.
pub(crate) fn run_multilingual(options: &Options, out: &Path) -> Result<()> {
    ensure!(
        Model::load()?.calibration()?.fitted == Some(FittedModel::Multilingual),
        "set LOREKEEP_EMBEDDER=multilingual"
    );
    let mut all = Vec::new();
    for name in [Name::Locomo, Name::Coding, Name::Mixed] {
        let trial = Trial::prepare(options, name)?;
        let questions =
            Vec::from_iter(trial.set.questions.iter().filter(|question| question.is_for_fitting));
        all.extend(examples(&trial, &questions, "standard", all_signals)?);
    }
    let weights = fit(&all, english_weights(), PULL_TO_ENGLISH, |i| bounds(SIGNALS[i]));
    let mut table = "# Written by `lorekeep-bench fit-multilingual`.\n".to_owned();
    for (name, weight) in SIGNALS.iter().zip(weights) {
        writeln!(table, "{name:18}{weight:10.2}")?;
    }
    print!("{table}");
    std::fs::write(out, table).with_context(|| format!("cannot write {}", out.display()))
}

fn signal<'a>(hit: &'a Found, name: &str) -> Option<&'a SignalShare> {
    hit.signals.iter().find(|signal| signal.name == name)
}

fn all_signals(hit: &Found) -> Option<[f32; SIGNALS.len()]> {
    Some(std::array::from_fn(|i| signal(hit, SIGNALS[i]).map_or(0.0, |signal| signal.value)))
}

/// Returns the score without the cross-encoder, and its logit, if it read the hit.
fn score_and_logit(hit: &Found) -> Option<[f32; 2]> {
    let score =
        SIGNALS.iter().filter_map(|name| signal(hit, name)).map(|signal| signal.points).sum();
    Some([score, signal(hit, CROSS_ENCODER)?.value])
}

fn examples<const N: usize>(
    trial: &Trial,
    questions: &[&Question],
    depth: &str,
    signals: fn(&Found) -> Option<[f32; N]>,
) -> Result<Vec<Example<N>>> {
    // A large set counts for more than a small one, but not in proportion.
    let (set, share) = (&trial.set, (questions.len() as f32).sqrt().recip());
    let example = |(question, hits): (&&Question, Vec<Found>)| {
        // Outdated hits are a later step's to deal with. Where sessions are judged, another turn of
        // the right session is no mistake.
        let is_relevant = |hit: &Found| question.relevant.contains(&hit.item);
        let is_fair = |hit: &&Found| {
            let in_right_session = set.is_judged_by_session
                && question.sessions.contains(&set.items[hit.item].session);
            is_relevant(hit) || !(in_right_session || question.outdated.contains(&hit.item))
        };
        let fair = hits.iter().take(HITS).filter(is_fair);
        let hits: Vec<_> = fair.filter_map(|hit| Some((signals(hit)?, is_relevant(hit)))).collect();
        hits.iter().any(|(_, is_relevant)| *is_relevant).then_some(Example { share, hits })
    };
    let answers = trial.ask(questions, &json!({"depth": depth, "explain": true}))?;
    Ok(questions.iter().zip(answers).filter_map(example).collect())
}

/// Runs Adam, with each step kept within the bounds, and each weight drawn back to its start.
fn fit<const N: usize>(
    examples: &[Example<N>],
    start: [f32; N],
    shrinkage: f32,
    bounds: impl Fn(usize) -> RangeInclusive<f32>,
) -> [f32; N] {
    let (mut weights, mut mean, mut square) = (start, [0.0; N], [0.0f32; N]);
    for step in 1..=STEPS {
        let gradient = gradient(examples, &weights);
        let size = STEP_SIZE * (2.0 * (1.0 - step as f32 / STEPS as f32)).min(1.0);
        for (i, weight) in weights.iter_mut().enumerate() {
            let (slope, bounds) = (gradient[i] + shrinkage * (*weight - start[i]), bounds(i));
            mean[i] = 0.9 * mean[i] + 0.1 * slope;
            square[i] = 0.99 * square[i] + 0.01 * slope * slope;
            let direction = mean[i]
                / (1.0 - 0.9f32.powi(step))
                / ((square[i] / (1.0 - 0.99f32.powi(step))).sqrt() + 1e-8);
            *weight = (*weight - size * direction).clamp(*bounds.start(), *bounds.end());
        }
    }
    weights
}

/// Returns the gradient of the mean cross-entropy.
fn gradient<const N: usize>(examples: &[Example<N>], weights: &[f32; N]) -> [f32; N] {
    let (mut gradient, total) =
        ([0.0; N], examples.iter().map(|example| example.share).sum::<f32>());
    for Example { share, hits } in examples {
        let score = |signals: &[f32; N]| signals.iter().zip(weights).map(|(x, w)| x * w).sum();
        let scores: Vec<f32> = hits.iter().map(|(signals, _)| score(signals)).collect();
        let highest = scores.iter().copied().fold(f32::MIN, f32::max);
        let sum: f32 = scores.iter().map(|score| (score - highest).exp()).sum();
        let relevant = hits.iter().filter(|(_, is_relevant)| *is_relevant).count() as f32;
        for ((signals, is_relevant), score) in hits.iter().zip(scores) {
            let error = (score - highest).exp() / sum - f32::from(*is_relevant) / relevant;
            for (slope, x) in gradient.iter_mut().zip(signals) {
                *slope += share / total * error * x;
            }
        }
    }
    gradient
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_useful_signal_gains_weight_and_a_misleading_one_stops_at_its_bound() {
        let example = Example { share: 1.0, hits: vec![([1.0, 0.0], true), ([0.0, 1.0], false)] };
        let weights = fit(&[example], [0.0; _], SHRINKAGE, |_| 0.0..=f32::MAX);
        assert!(weights[0] > 2.0 && weights[1] == 0.0, "{weights:?}");
    }
}
