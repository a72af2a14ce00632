//! An embedder at Ollama, or at any endpoint that speaks OpenAI's API.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::client::{Client, RequestError, Role};
use super::provider::{Api, Provider};
use crate::embedder::{Embedder, Embedding, Purpose, unit};
use crate::error::{Result, unavailable};

/// Texts have at most 4 KB, so a batch stays under OpenAI's 300,000 tokens even at a token a byte.
const BATCH_SIZE: usize = 64;
/// Someone is waiting, and keyword search can answer.
const QUERY_TIMEOUT: Duration = Duration::from_secs(5);
/// Ollama may first have to load the model, and may run it on a slow processor.
const PASSAGE_TIMEOUT: Duration = Duration::from_secs(180);
/// A text this short that is refused as too long is refused for some other reason.
const MIN_SPLIT_BYTES: usize = 32;
const PROBE: &str = "The quick brown fox jumps over the lazy dog.";

pub(crate) struct RemoteEmbedder {
    client: Arc<Client>,
    identity: String,
    /// Its length is the model's width.
    fingerprint: Vec<f32>,
}

impl RemoteEmbedder {
    pub(crate) fn connect(provider: Provider) -> Result<Self> {
        let client = Arc::new(Client::new(provider, Role::Embedder));
        let fingerprint = client.embed(&[PROBE.to_owned()], PASSAGE_TIMEOUT)?.concat();
        let Provider { titles_only, prefixes, .. } = &client.provider;
        let sent = if *titles_only { "titles" } else { "text" };
        let (name, width) = (client.provider.name(), fingerprint.len());
        let identity = format!("{name} {width} {sent} {:?}", prefixes.passage);
        Ok(Self { client, identity, fingerprint: unit(fingerprint) })
    }

    fn request(
        &self,
        inputs: Vec<String>,
        purpose: Purpose,
    ) -> Result<Vec<Vec<f32>>, RequestError> {
        match (purpose, self.client.provider.api) {
            (Purpose::Passage, _) => self.client.embed(&inputs, PASSAGE_TIMEOUT),
            (Purpose::Query, Api::OpenAi) => self.client.embed(&inputs, QUERY_TIMEOUT),
            // Ollama stops loading a model when its caller hangs up, so the request outlives our wait.
            (Purpose::Query, Api::Ollama) => {
                let (client, (sender, reply)) = (Arc::clone(&self.client), mpsc::channel());
                std::thread::spawn(move || _ = sender.send(client.embed(&inputs, PASSAGE_TIMEOUT)));
                reply.recv_timeout(QUERY_TIMEOUT).unwrap_or_else(|_| {
                    let cause = "it has not answered yet, and may be loading the model";
                    Err(RequestError::Other(unavailable(self.client.provider.name(), cause)))
                })
            }
        }
    }

    /// One text that is too long fails its whole request, so the request is halved until that text
    /// is alone, and then the text is.
    fn vectors(&self, texts: &[&str], purpose: Purpose) -> Result<Vec<Vec<f32>>> {
        let prefix = self.client.provider.prefixes.of(purpose);
        let inputs = texts.iter().map(|text| format!("{prefix}{text}")).collect();
        let width = self.fingerprint.len();
        match (self.request(inputs, purpose), texts) {
            (Ok(vectors), _) if vectors.iter().all(|vector| vector.len() == width) => {
                Ok(vectors.into_iter().map(unit).collect())
            }
            (Ok(_), _) => Err(unavailable(
                self.client.provider.name(),
                "its vectors have changed width; restart Lorekeep to adopt the new model",
            )),
            (Err(RequestError::TooLong), [text]) if text.len() > MIN_SPLIT_BYTES => {
                let halves = self.vectors(&halves(text), purpose)?;
                let sum = (0..width).map(|i| halves.iter().map(|half| half[i]).sum());
                Ok(vec![unit(sum.collect())])
            }
            (Err(RequestError::TooLong), [_, _, ..]) => {
                let (first, second) = texts.split_at(texts.len() / 2);
                Ok([self.vectors(first, purpose)?, self.vectors(second, purpose)?].concat())
            }
            (Err(error), _) => Err(error.into()),
        }
    }
}

/// Cuts the text at a space near its middle, if there is one.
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
        for batch in texts.chunks(BATCH_SIZE) {
            let vectors = self.vectors(batch, purpose)?.into_iter();
            let embedding = |vector| Embedding { vector, tokens: Vec::new(), legibility: 1.0 };
            embeddings.extend(vectors.map(embedding));
        }
        Ok(embeddings)
    }
}
