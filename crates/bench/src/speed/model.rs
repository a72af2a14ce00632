//! The server's model, run in this process: the baseline for all that needs it.

use std::env;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use lorekeep_models::{Embedder, EmbedderChoice, Embedding, Hub, Purpose};

use crate::parallel;

pub(super) struct Model(Box<dyn Embedder>);

impl Model {
    pub(super) fn load() -> Result<Self> {
        let usual = || Some(dirs::cache_dir()?.join("lorekeep/models"));
        let folder = env::var_os("LOREKEEP_MODEL_DIR").map(PathBuf::from).or_else(usual);
        let hub = Hub::new(folder.context("set LOREKEEP_MODEL_DIR")?);
        Ok(Self(EmbedderChoice::Default.load(&hub, &|_| {})?))
    }

    pub(super) fn embed(&self, text: &str) -> Result<Embedding> {
        self.0.embed(&[text], Purpose::Query)?.pop().context("the model gave no vector")
    }

    /// Returns how many texts all cores embed in a second.
    pub(super) fn rate(&self, texts: &[&String]) -> Result<f64> {
        let started = Instant::now();
        parallel::map(texts, |text| self.embed(text).map(drop))?;
        Ok(texts.len() as f64 / started.elapsed().as_secs_f64())
    }
}
