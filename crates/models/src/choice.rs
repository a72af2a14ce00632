//! The embedders that can be chosen.

use std::path::PathBuf;

use crate::download::{Hub, Progress};
use crate::embedder::{Embedder, Prefixes, Purpose};
use crate::error::Result;
use crate::local::LocalEmbedder;
use crate::remote::{Provider, RemoteEmbedder};
use crate::spec::catalog::{GRANITE, MINILM, PARAPHRASE};
use crate::spec::{Centring, ModelSpec, Source, folder};

#[derive(Clone, PartialEq, Eq)]
pub enum EmbedderChoice {
    /// It is the English model until text in another language turns up, and then the multilingual one.
    Automatic,
    English,
    Multilingual,
    /// The first release called this model multilingual. A store that has it uses it until it has moved on.
    FormerMultilingual,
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
            Self::Automatic | Self::English => MINILM.source.name(),
            Self::Multilingual => GRANITE.source.name(),
            Self::FormerMultilingual => PARAPHRASE.source.name(),
            Self::Folder { path, .. } => Source::Folder(path.clone()).name(),
            Self::Remote(provider) => provider.name(),
        }
    }

    /// Returns the published model of this name, if its files are here.
    pub fn downloaded(name: &str, hub: &Hub) -> Option<Self> {
        let all = [
            (Self::English, &MINILM),
            (Self::Multilingual, &GRANITE),
            (Self::FormerMultilingual, &PARAPHRASE),
        ];
        let is_here = |spec: &ModelSpec| hub.model_dir.join(name).join(spec.network).is_file();
        all.into_iter().find(|(own, spec)| own.name() == name && is_here(spec)).map(|(own, _)| own)
    }

    /// Downloads what is missing, so it can take minutes.
    pub fn load(&self, hub: &Hub, report: &dyn Fn(Progress)) -> Result<Box<dyn Embedder>> {
        let spec = match self {
            Self::Automatic | Self::English => &MINILM,
            Self::Multilingual => &GRANITE,
            Self::FormerMultilingual => &PARAPHRASE,
            Self::Folder { path, prefixes } => &folder::read(path, prefixes)?,
            Self::Remote(provider) => {
                return Ok(Box::new(RemoteEmbedder::connect(provider.clone())?));
            }
        };
        Ok(Box::new(LocalEmbedder::load(spec, &hub.fetch(&spec.source, report)?)?))
    }
}

/// Measures how the multilingual model's own vectors of these texts lie.
pub fn measure_centring(hub: &Hub, texts: &[&str]) -> Result<Centring> {
    let spec = ModelSpec { centring: None, ..GRANITE.clone() };
    let embedder = LocalEmbedder::load(&spec, &hub.fetch(&spec.source, &|_| {})?)?;
    Ok(Centring::measure(&embedder.embed(texts, Purpose::Passage)?))
}
