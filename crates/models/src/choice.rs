//! The embedders that can be chosen.

use std::path::PathBuf;

use crate::download::{Hub, Progress};
use crate::embedder::{Embedder, Prefixes};
use crate::error::Result;
use crate::local::LocalEmbedder;
use crate::remote::{Provider, RemoteEmbedder};
use crate::spec::catalog::{MINILM, MULTILINGUAL};
use crate::spec::{Source, folder};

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

impl EmbedderChoice {
    pub fn name(&self) -> String {
        match self {
            Self::Default => MINILM.source.name(),
            Self::Multilingual => MULTILINGUAL.source.name(),
            Self::Folder { path, .. } => Source::Folder(path.clone()).name(),
            Self::Remote(provider) => provider.name(),
        }
    }

    /// Downloads what is missing, so it can take minutes.
    pub fn load(&self, hub: &Hub, report: &dyn Fn(Progress)) -> Result<Box<dyn Embedder>> {
        let spec = match self {
            Self::Default => &MINILM,
            Self::Multilingual => &MULTILINGUAL,
            Self::Folder { path, prefixes } => &folder::read(path, prefixes)?,
            Self::Remote(provider) => {
                return Ok(Box::new(RemoteEmbedder::connect(provider.clone())?));
            }
        };
        Ok(Box::new(LocalEmbedder::load(spec, &hub.fetch(&spec.source, report)?)?))
    }
}
