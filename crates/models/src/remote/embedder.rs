//! An embedder at Ollama, or at any endpoint that speaks OpenAI's API.

mod autostart;
mod llm;
mod wire;

use std::time::Duration;

use crate::choice::Prefixes;
use crate::embedder::{Embedder, Embedding, Purpose, unit};
use crate::error::{ModelError, Result, unavailable};
pub use llm::{Exchange, Llm, Prompt};
use wire::{Refusal, Role, Wire};

/// With texts of at most 4 KB, under OpenAI's 300,000 tokens a request even at a token a byte.
const TEXTS_A_REQUEST: usize = 64;
/// Someone is waiting, and keyword search can answer.
const QUERY_PATIENCE: Duration = Duration::from_secs(5);
/// Ollama may first have to load the model, and may run it on a slow processor.
const PASSAGE_PATIENCE: Duration = Duration::from_secs(180);
/// A text this short that is refused as too long is refused for some other reason.
const SHORTEST_SPLIT: usize = 32;
const PROBE: &str = "The quick brown fox jumps over the lazy dog.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Ollama,
    OpenAi,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Provider {
    pub api: Api,
    pub model: String,
    /// The provider's usual address if `None`.
    pub url: Option<String>,
    pub key: Option<String>,
    /// Run `ollama serve` when nothing answers at a loopback address.
    pub autostart: bool,
    /// Of a memory, send only the title and keywords.
    pub titles_only: bool,
    pub prefixes: Prefixes,
}

impl Provider {
    pub(crate) fn name(&self) -> String {
        format!("{}:{}", if self.api == Api::Ollama { "ollama" } else { "openai" }, self.model)
    }
}

pub(crate) struct RemoteEmbedder {
    wire: Wire,
    identity: String,
    /// Its length is the model's width.
    fingerprint: Vec<f32>,
}

impl RemoteEmbedder {
    pub(crate) fn connect(provider: Provider) -> Result<Self> {
        let wire = Wire::new(provider, Role::Embedder);
        let fingerprint =
            wire.embed(&[PROBE], PASSAGE_PATIENCE).map_err(ModelError::from)?.concat();
        let Provider { titles_only, prefixes, .. } = &wire.provider;
        let sent = if *titles_only { "titles" } else { "text" };
        let identity =
            format!("{} {} {sent} {:?}", wire.provider.name(), fingerprint.len(), prefixes.passage);
        Ok(Self { wire, identity, fingerprint: unit(fingerprint) })
    }

    /// One text that is too long fails its whole request, so the request is halved until that text
    /// is alone, and then the text is.
    fn vectors(&self, texts: &[&str], purpose: Purpose) -> Result<Vec<Vec<f32>>> {
        let prefix = self.wire.provider.prefixes.of(purpose);
        let inputs: Vec<_> = texts.iter().map(|text| format!("{prefix}{text}")).collect();
        let patience = if purpose == Purpose::Query { QUERY_PATIENCE } else { PASSAGE_PATIENCE };
        match (self.wire.embed(&inputs, patience), texts) {
            (Ok(vectors), _)
                if vectors.iter().all(|vector| vector.len() == self.fingerprint.len()) =>
            {
                Ok(vectors.into_iter().map(unit).collect())
            }
            (Ok(_), _) => Err(unavailable(
                self.wire.provider.name(),
                "its vectors have changed width; restart Lorekeep to adopt the new model",
            )),
            (Err(Refusal::TooLong), [text]) if text.len() > SHORTEST_SPLIT => {
                let halves = self.vectors(&halves(text), purpose)?;
                let sum =
                    (0..self.fingerprint.len()).map(|i| halves.iter().map(|half| half[i]).sum());
                Ok(vec![unit(sum.collect())])
            }
            (Err(Refusal::TooLong), [_, _, ..]) => {
                let (first, second) = texts.split_at(texts.len() / 2);
                Ok([self.vectors(first, purpose)?, self.vectors(second, purpose)?].concat())
            }
            (Err(refusal), _) => Err(refusal.into()),
        }
    }
}

/// Cut at a space near the middle, if there is one.
fn halves(text: &str) -> [&str; 2] {
    let middle = text.floor_char_boundary(text.len() / 2);
    let cut = text[..middle].rfind(' ').filter(|space| *space > middle / 2).unwrap_or(middle);
    text.split_at(cut).into()
}

impl Embedder for RemoteEmbedder {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn fingerprint(&self) -> Option<&[f32]> {
        Some(&self.fingerprint)
    }

    fn embed(&self, texts: &[&str], purpose: Purpose) -> Result<Vec<Embedding>> {
        let mut embeddings = Vec::new();
        for batch in texts.chunks(TEXTS_A_REQUEST) {
            let vectors = self.vectors(batch, purpose)?.into_iter();
            embeddings.extend(vectors.map(|vector| Embedding {
                vector,
                tokens: Vec::new(),
                legibility: 1.0,
            }));
        }
        Ok(embeddings)
    }
}
