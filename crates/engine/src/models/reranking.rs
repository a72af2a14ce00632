//! Runs the cross-encoder of deep recall, if it is switched on. It is fetched when first needed.

use std::sync::{Arc, OnceLock};

use lorekeep_models::{Hub, Reranker};
use lorekeep_types::{Health, ModelStatus, Result};

use super::loader::Loader;
use crate::base::Signal;

pub(crate) struct Reranking {
    /// It is `None` if the cross-encoder is switched off.
    hub: Option<Hub>,
    signal: Arc<Signal>,
    loader: OnceLock<Result<Arc<Loader<Reranker>>>>,
}

impl Reranking {
    pub(crate) fn new(hub: Option<Hub>) -> Self {
        Self { hub, signal: Arc::default(), loader: OnceLock::new() }
    }

    pub(crate) fn status(&self) -> ModelStatus {
        let health = match self.loader.get() {
            None => Health::Off,
            Some(Ok(loader)) => loader.health(),
            Some(Err(error)) => failing(error),
        };
        ModelStatus { name: Reranker::name(), health }
    }

    /// Returns one logit for each passage, or none if the model is off or cannot read the query.
    pub(crate) fn score(&self, query: &str, passages: &[String]) -> Result<Vec<f32>, Health> {
        let Some(hub) = &self.hub else { return Ok(Vec::new()) };
        let loader = self.loader.get_or_init(|| {
            let hub = hub.clone();
            Loader::spawn(Reranker::name(), Arc::clone(&self.signal), move |report| {
                Reranker::load(&hub, report).map_err(|error| error.to_string())
            })
        });
        let reranker = loader.as_ref().map_err(failing)?.wait()?;
        if !reranker.can_read(query) {
            return Ok(Vec::new());
        }
        passages
            .iter()
            .map(|passage| reranker.score(query, passage).map_err(|error| failing(&error)))
            .collect()
    }
}

impl Drop for Reranking {
    fn drop(&mut self) {
        self.signal.stop();
    }
}

fn failing(error: &impl ToString) -> Health {
    Health::Failing { error: error.to_string() }
}
