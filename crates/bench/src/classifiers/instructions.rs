//! Fits the finder of lasting instructions.

use std::path::Path;

use anyhow::Result;
use lorekeep_search::facts::instructions::{LIKELY, SHAPE, features};
use lorekeep_search::network::Network;
use serde::Deserialize;

use super::training::{Example, Training};
use crate::metrics::percent;
use crate::pairs::read_lines;

const TRAINING: Training =
    Training { shape: SHAPE, epochs: 12, step_size: 0.02, weight_decay: 0.001, dropout: 0.0 };

#[derive(Deserialize)]
struct Prompt {
    text: String,
    lasting: bool,
}

/// The last fifth is held out for the figures, and then fitted on too.
pub(super) fn fit(data: &Path) -> Result<Network> {
    let mut prompts: Vec<Prompt> = read_lines(&data.join("prompts.jsonl"))?;
    fastrand::Rng::with_seed(0).shuffle(&mut prompts);
    let example =
        |prompt: &Prompt| Example { inputs: features(&prompt.text), class: prompt.lasting.into() };
    let examples = Vec::from_iter(prompts.iter().map(example));
    let (fitted, held_out) = examples.split_at(examples.len() * 4 / 5);
    let network = TRAINING.run(fitted, |_, _| {});
    let [passing, lasting] = [0, 1].map(|class| {
        let examples = held_out.iter().filter(|example| example.class == class);
        percent(examples.map(|example| network.classify(&example.inputs)[1] >= LIKELY))
    });
    println!("Lasting instructions found: {lasting}. Other sentences taken for one: {passing}.");
    Ok(TRAINING.run(&examples, |_, _| {}))
}
