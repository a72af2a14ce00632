//! The server's model, run in this process: the baseline for all that needs it.

use std::path::PathBuf;
use std::time::Instant;
use std::{env, thread};

use anyhow::{Context, Result};
use lorekeep_models::{Embedder, EmbedderChoice, Embedding, Hub, Purpose};

pub(super) struct Model(Box<dyn Embedder>);

impl Model {
    pub(super) fn load() -> Result<Self> {
        let usual = || Some(dirs::cache_dir()?.join("lorekeep/models"));
        let folder = env::var_os("LOREKEEP_MODEL_DIR").map(PathBuf::from).or_else(usual);
        Ok(Self(
            EmbedderChoice::Default
                .load(&Hub::new(folder.context("set LOREKEEP_MODEL_DIR")?), &|_| {})?,
        ))
    }

    pub(super) fn embed(&self, text: &str) -> Result<Embedding> {
        self.0.embed(&[text], Purpose::Query)?.pop().context("the model gave no vector")
    }

    /// Texts a second, on all cores.
    pub(super) fn rate(&self, texts: &[&String]) -> Result<f64> {
        let (cores, started) = (thread::available_parallelism()?.get(), Instant::now());
        thread::scope(|scope| {
            let share = |first| {
                texts
                    .iter()
                    .skip(first)
                    .step_by(cores)
                    .try_for_each(|text| self.embed(text).map(drop))
            };
            let threads: Vec<_> =
                (0..cores).map(|first| scope.spawn(move || share(first))).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().ok().context("the model panicked")?)
        })?;
        Ok(texts.len() as f64 / started.elapsed().as_secs_f64())
    }
}
