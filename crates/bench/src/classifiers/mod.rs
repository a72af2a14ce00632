//! Fits the small networks of the `search` crate to the invented, model-labelled data in `data/`.

mod cases;
mod instructions;
mod judge;
mod training;

use std::path::Path;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use lorekeep_models::measure_centring;
use lorekeep_search::rank::FittedModel;

use crate::model::{Model, hub};
use crate::pairs::{Pair, read_lines};

/// This many pairs are taken in English, and as many in all other languages together.
const CENTRING_PAIRS: usize = 400;

pub(crate) fn run(crates: &Path) -> Result<()> {
    let (data, model) = (crates.join("bench/data"), Model::load()?);
    let judge = match model.calibration()?.fitted {
        Some(FittedModel::English) => {
            write(
                &crates.join("search/src/facts/instructions.bin"),
                &instructions::fit(&data)?.to_bytes(),
            )?;
            "weights.bin"
        }
        Some(FittedModel::Multilingual) => "multilingual-weights.bin",
        None => bail!("the model has changed; name the new one in calibration.rs"),
    };
    write(&crates.join("search/src/rank/judge").join(judge), &judge::fit(&data, &model)?.to_bytes())
}

pub(crate) fn centre(crates: &Path) -> Result<()> {
    let pairs: Vec<Pair> = read_lines(&crates.join("bench/data/pairs.jsonl"))?;
    let (english, others): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| pair.lang == "en");
    let chosen = [&english, &others]
        .into_iter()
        .flat_map(|all| all.iter().step_by(all.len().div_ceil(CENTRING_PAIRS)));
    let texts = chosen.flat_map(|pair| [pair.earlier.as_str(), &pair.query]).collect_vec();
    write(
        &crates.join("models/src/spec/granite-centring.bin"),
        &measure_centring(&hub()?, &texts)?.to_bytes(),
    )
}

fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(file, bytes).with_context(|| format!("cannot write {}", file.display()))
}
