//! The settings that together choose an embedder.

use std::path::PathBuf;

use anyhow::Result;
use lorekeep_models::{Api, EmbedderChoice, Prefixes, Provider};

use super::sources::Sources;
use super::values::{http_url, kind_and_model, switch, token};

const RULE: &str =
    "must be default, english, multilingual, folder:PATH, ollama:MODEL, openai:MODEL or none";

pub(super) fn folder(sources: &Sources) -> Result<Option<PathBuf>> {
    sources.path_after("embedder", "folder:")
}

/// `None` turns embeddings off. The other settings are checked even when they do not apply.
pub(super) fn choice(sources: &Sources, sends_titles: bool) -> Result<Option<EmbedderChoice>> {
    let prefix =
        |name| sources.get(name, |text| Ok(format!("{text} "))).map(Option::unwrap_or_default);
    let prefixes = Prefixes {
        query: prefix("embedder_query_prefix")?,
        passage: prefix("embedder_passage_prefix")?,
    };
    let provider = Provider {
        api: Api::Ollama,
        model: String::new(),
        url: sources.get("embedder_url", http_url)?,
        key: sources.get("embedder_key", token)?,
        autostart: sources.get("embedder_autostart", switch)?.unwrap_or(false),
        titles_only: sends_titles,
        prefixes: prefixes.clone(),
    };
    let folder = folder(sources)?;
    let chosen = sources.get("embedder", |text| {
        let (kind, model) = kind_and_model(text);
        let remote =
            |api| EmbedderChoice::Remote(Provider { api, model: model.to_owned(), ..provider });
        Ok(Some(match (kind.as_str(), model.is_empty(), folder) {
            ("none", true, _) => return Ok(None),
            ("default", true, _) => EmbedderChoice::Automatic,
            ("english", true, _) => EmbedderChoice::English,
            ("multilingual", true, _) => EmbedderChoice::Multilingual,
            ("ollama", false, _) => remote(Api::Ollama),
            ("openai", false, _) => remote(Api::OpenAi),
            (.., Some(path)) => EmbedderChoice::Folder { path, prefixes },
            _ => return Err(RULE.to_owned()),
        }))
    });
    Ok(chosen?.unwrap_or(Some(EmbedderChoice::Automatic)))
}
