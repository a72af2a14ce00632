//! What has to be known of a model to fetch it and to run it.

use std::path::PathBuf;
use std::sync::LazyLock;

use super::centring::Centring;
use super::scripts::Scripts;
use crate::embedder::Prefixes;
use crate::error::{Result, cannot_load};
use crate::files::sha256;

pub(crate) const TOKENIZER: &str = "tokenizer.json";

#[derive(Clone)]
pub(crate) struct ModelSpec {
    pub(crate) source: Source,
    /// The path of the ONNX or safetensors file within the model's folder.
    pub(crate) network: &'static str,
    /// The most tokens that the model reads at once.
    pub(crate) window: usize,
    pub(crate) pooling: Pooling,
    pub(crate) prefixes: Prefixes,
    /// The writing systems that it can read. With `None`, they are judged from its vocabulary.
    pub(crate) scripts: Option<Scripts>,
    /// A ModernBERT has these layers, whose states match single words better than its last do.
    pub(crate) token_layers: Option<[usize; 2]>,
    pub(crate) centring: Option<&'static LazyLock<Centring>>,
}

#[derive(Clone)]
pub(crate) enum Source {
    Hub(Release),
    Folder(PathBuf),
}

/// A model on the hub, pinned by revision and checksums.
#[derive(Clone)]
pub(crate) struct Release {
    /// The name is also that of its folder under the model directory.
    pub(crate) name: &'static str,
    pub(crate) repository: &'static str,
    pub(crate) revision: &'static str,
    pub(crate) files: &'static [ReleaseFile],
}

pub(crate) struct ReleaseFile {
    pub(crate) path: &'static str,
    pub(crate) bytes: u64,
    pub(crate) sha256: &'static str,
}

/// The names of the variants are stored, as part of a folder's identity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pooling {
    Mean,
    First,
}

impl ModelSpec {
    /// A folder is known by its contents, so that it can move, and new weights in it are noticed.
    pub(crate) fn identity(&self) -> Result<String> {
        let folder = match &self.source {
            Source::Hub(release) => {
                return Ok(format!("{}@{}", release.repository, release.revision));
            }
            Source::Folder(folder) => folder,
        };
        let sum = |path: PathBuf| sha256(&path).map_err(|error| cannot_load(&path, error));
        let (network, tokenizer) = (sum(folder.join(self.network))?, sum(folder.join(TOKENIZER))?);
        let Self { window, pooling, prefixes, .. } = self;
        Ok(format!("folder:{network} {tokenizer} {window} {pooling:?} {:?}", prefixes.passage))
    }
}

impl Source {
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Hub(release) => release.name.to_owned(),
            Self::Folder(path) => {
                format!("folder:{}", path.file_name().unwrap_or_default().display())
            }
        }
    }
}
