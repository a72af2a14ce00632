//! The embedders that can be chosen.

use std::path::PathBuf;

use crate::catalog::{MINILM, MULTILINGUAL, Published};
use crate::download::{Hub, Progress};
use crate::embedder::{Embedder, Purpose};
use crate::error::Result;
use crate::local::{Layout, LocalEmbedder};
use crate::remote::{Provider, RemoteEmbedder};

#[derive(Clone, PartialEq, Eq)]
pub enum EmbedderChoice {
    Default,
    Multilingual,
    /// A model of the user's, as sentence-transformers saves one.
    Folder {
        path: PathBuf,
        prefixes: Prefixes,
    },
    Remote(Provider),
}

/// What some models, such as E5 and Nomic's, expect before each text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Prefixes {
    pub query: String,
    pub passage: String,
}

impl Prefixes {
    pub(crate) fn of(&self, purpose: Purpose) -> &str {
        match purpose {
            Purpose::Query => &self.query,
            Purpose::Passage => &self.passage,
        }
    }
}

impl EmbedderChoice {
    pub fn name(&self) -> String {
        match self {
            Self::Default => MINILM.name.to_owned(),
            Self::Multilingual => MULTILINGUAL.name.to_owned(),
            Self::Folder { path, .. } => {
                format!("folder:{}", path.file_name().unwrap_or_default().display())
            }
            Self::Remote(provider) => provider.name(),
        }
    }

    /// Downloads what is missing, so it can take minutes.
    pub fn load(&self, hub: &Hub, report: &dyn Fn(Progress)) -> Result<Box<dyn Embedder>> {
        let published = |model: &Published, network: &str, window| {
            let folder = hub.fetch(model, report)?;
            let identity = format!("{}@{}", model.repository, model.revision);
            LocalEmbedder::load(identity, Layout::mean_pooled(&folder, network, window))
        };
        Ok(match self {
            Self::Default => Box::new(published(&MINILM, "onnx/model_quantized.onnx", 256)?),
            Self::Multilingual => Box::new(published(&MULTILINGUAL, "model.safetensors", 128)?),
            Self::Folder { path, prefixes } => {
                let layout = Layout::discover(path, prefixes)?;
                Box::new(LocalEmbedder::load(layout.identity()?, layout)?)
            }
            Self::Remote(provider) => Box::new(RemoteEmbedder::connect(provider.clone())?),
        })
    }
}
