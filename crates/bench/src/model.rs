//! The server's model, run in this process: the baseline for all that needs it.

use std::env;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use lorekeep_models::{Embedder, EmbedderChoice, Embedding, Hub, Purpose};
use lorekeep_search::rank::Calibration;

use crate::parallel;

pub(crate) struct Model(Box<dyn Embedder>);

impl Model {
    /// Loads the model that a server started from here would begin with.
    pub(crate) fn load() -> Result<Self> {
        let is_multilingual =
            env::var("LOREKEEP_EMBEDDER").is_ok_and(|name| name == "multilingual");
        let choice =
            if is_multilingual { EmbedderChoice::Multilingual } else { EmbedderChoice::English };
        Ok(Self(choice.load(&hub()?, &|_| {})?))
    }

    pub(crate) fn embed(&self, text: &str) -> Result<Embedding> {
        self.0.embed(&[text], Purpose::Query)?.pop().context("the model gave no vector")
    }

    pub(crate) fn calibration(&self) -> Result<Calibration> {
        let unrelated = self.0.embed(&Calibration::UNRELATED, Purpose::Passage)?;
        let vectors = unrelated.iter().map(|text| {
            (&text.vector[..], Vec::from_iter(text.tokens.iter().map(|token| &token.vector[..])))
        });
        Ok(Calibration::measure(self.0.identity(), &Vec::from_iter(vectors)))
    }

    /// Returns how many texts all cores embed in a second.
    pub(crate) fn rate(&self, texts: &[&String]) -> Result<f64> {
        let started = Instant::now();
        parallel::map(texts, |text| self.embed(text).map(drop))?;
        Ok(texts.len() as f64 / started.elapsed().as_secs_f64())
    }
}

pub(crate) fn hub() -> Result<Hub> {
    let usual = || Some(dirs::cache_dir()?.join("lorekeep/models"));
    let folder = env::var_os("LOREKEEP_MODEL_DIR").map(PathBuf::from).or_else(usual);
    Ok(Hub::new(folder.context("set LOREKEEP_MODEL_DIR")?))
}
