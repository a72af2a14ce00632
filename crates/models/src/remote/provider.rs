//! The settings of a model at a provider.

use crate::embedder::Prefixes;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Ollama,
    OpenAi,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Provider {
    pub api: Api,
    pub model: String,
    /// Without a URL, the provider's usual address is used.
    pub url: Option<String>,
    pub key: Option<String>,
    /// Whether to run `ollama serve` when nothing answers at a loopback address.
    pub autostart: bool,
    /// Whether to send only a memory's title and keywords.
    pub titles_only: bool,
    pub prefixes: Prefixes,
}

impl Provider {
    pub(crate) fn name(&self) -> String {
        format!("{}:{}", if self.api == Api::Ollama { "ollama" } else { "openai" }, self.model)
    }
}
