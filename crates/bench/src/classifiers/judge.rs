//! Fits the judge, and reports on the examples that were held out.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use lorekeep_search::network::Network;
use lorekeep_search::rank::judge::inputs::{
    COSINE, QUERY_COSINES, QUERY_REMAINDER, QUERY_TOKENS, QUERY_WORDS, REMAINDERS, TOKENS,
};
use lorekeep_search::rank::judge::{Judgement, SHAPE};
use lorekeep_types::Relation;

use super::cases::{Case, Source, cases};
use super::training::{Example, Training};
use crate::metrics::percent;
use crate::model::Model;
use crate::pairs::Label;

const TRAINING: Training =
    Training { shape: SHAPE, epochs: 14, step_size: 0.003, weight_decay: 0.0005, dropout: 0.2 };
/// The dimensions of the remainders are many, so they are scaled down and partly left out, or the
/// network would learn the examples by heart.
const REMAINDER_SCALE: f32 = 0.3;
const REMAINDER_DROPOUT: f32 = 0.3;

const OF_THE_QUERY: &[Range<usize>] = &[QUERY_WORDS, QUERY_COSINES, QUERY_TOKENS, QUERY_REMAINDER];
const OF_THE_FITTED_MODEL: &[Range<usize>] = &[TOKENS, QUERY_TOKENS, REMAINDERS, QUERY_REMAINDER];
const OF_ANY_MODEL: &[Range<usize>] = &[COSINE, QUERY_COSINES];

/// The held-out cases give the figures, and are then fitted on too.
pub(super) fn fit(data: &Path, model: &Model) -> Result<Network> {
    let cases = cases(data, model)?;
    let (held_out, fitted): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.is_held_out);
    report(&train(&fitted), &held_out);
    Ok(train(&Vec::from_iter(&cases)))
}

fn train(cases: &[&Case]) -> Network {
    let examples = Vec::from_iter(
        cases
            .iter()
            .map(|case| Example { inputs: case.inputs.clone(), class: case.label as usize }),
    );
    // Each input is trained at a standard scale, which is folded into the weights afterwards.
    let scales = Vec::from_iter((0..SHAPE[0]).map(|index| {
        let values = || cases.iter().map(|case| case.inputs[index]);
        let mean = values().sum::<f32>() / cases.len() as f32;
        let spread =
            (values().map(|x| (x - mean).powi(2)).sum::<f32>() / cases.len() as f32).sqrt();
        if index < REMAINDERS.start {
            (mean, (spread + 0.02).recip())
        } else {
            (0.0, REMAINDER_SCALE)
        }
    }));
    let mut network = TRAINING.run(&examples, |inputs, rng| {
        leave_some_out(inputs, rng);
        inputs.iter_mut().zip(&scales).for_each(|(x, (mean, scale))| *x = (*x - mean) * scale);
    });
    let (rows, biases) = network.hidden.split_at_mut(SHAPE[0] * SHAPE[1]);
    for (row, (mean, scale)) in rows.chunks_mut(SHAPE[1]).zip(scales) {
        for (weight, bias) in row.iter_mut().zip(&mut *biases) {
            *weight *= scale;
            *bias -= *weight * mean;
        }
    }
    network
}

/// One network must serve with and without a query, and with any model or none.
fn leave_some_out(inputs: &mut [f32], rng: &mut Rng) {
    let model = rng.f32();
    for (groups, is_missing) in [
        (OF_THE_QUERY, rng.bool()),
        (OF_THE_FITTED_MODEL, model < 0.25),
        (OF_ANY_MODEL, model < 0.15),
    ] {
        groups.iter().filter(|_| is_missing).for_each(|group| inputs[group.clone()].fill(0.0));
    }
    for input in &mut inputs[REMAINDERS.start..] {
        *input *=
            if rng.f32() < REMAINDER_DROPOUT { 0.0 } else { (1.0 - REMAINDER_DROPOUT).recip() };
    }
}

fn report(network: &Network, cases: &[&Case]) {
    println!(
        "\n| Held out | Embedder | Replaced: asked | marked | moved | Both hold: asked | marked | moved |"
    );
    println!("|{}", "---|".repeat(8));
    let models = [
        ("this", &[][..]),
        ("another", &[OF_THE_FITTED_MODEL]),
        ("none", &[OF_THE_FITTED_MODEL, OF_ANY_MODEL]),
    ];
    for source in [Source::Pairs, Source::PairsWithCues, Source::Projects] {
        for (model, missing) in models {
            let judge = |case: &Case, also_missing: &[Range<usize>]| {
                let mut inputs = case.inputs.clone();
                missing
                    .iter()
                    .copied()
                    .flatten()
                    .chain(also_missing)
                    .for_each(|group| inputs[group.clone()].fill(0.0));
                Judgement::of(network, &inputs)
            };
            let cells = [Label::Replaces, Label::BothHold].map(|label| {
                let cases =
                    || cases.iter().filter(|case| (case.source, case.label) == (source, label));
                let relations = || cases().map(|case| judge(case, OF_THE_QUERY).relation());
                let queried = cases().filter(|case| case.inputs[QUERY_WORDS.start] != 0.0);
                [
                    percent(relations().map(|relation| relation.is_some())),
                    percent(relations().map(|relation| relation == Some(Relation::Contradiction))),
                    percent(queried.map(|case| judge(case, &[]).is_likely_replacement())),
                ]
            });
            println!("| {source:?} | {model} | {} |", cells.as_flattened().join(" | "));
        }
    }
}
