//! The settings that together choose an LLM.

use anyhow::Result;
use lorekeep_engine::LlmOptions;
use lorekeep_models::{Api, Prefixes, Provider};

use super::sources::Sources;
use super::values::{http_url, kind_and_model, token};

const DAILY_CAP: u32 = 200;

/// There is no LLM unless one is named. The other settings are checked even then.
pub(super) fn choice(sources: &Sources) -> Result<Option<LlmOptions>> {
    let (url, key) = (sources.get("llm_url", http_url)?, sources.get("llm_key", token)?);
    let daily_cap = sources.get("llm_daily_cap", |text| {
        let rule = "must be a number of requests, from 1 up; to make none, set llm to none";
        text.parse().ok().filter(|cap| *cap > 0).ok_or_else(|| rule.to_owned())
    })?;
    let chosen = sources.get("llm", |text| {
        let (kind, model) = kind_and_model(text);
        match (kind.as_str(), model.is_empty()) {
            ("none" | "off", true) => Ok(None),
            ("ollama", false) => Ok(Some((Api::Ollama, model.to_owned()))),
            ("openai", false) => Ok(Some((Api::OpenAi, model.to_owned()))),
            _ => Err("must be ollama:MODEL, openai:MODEL or none".to_owned()),
        }
    })?;
    let Some((api, model)) = chosen.flatten() else { return Ok(None) };
    let prefixes = Prefixes::default();
    let provider =
        Provider { api, model, url, key, autostart: false, titles_only: false, prefixes };
    Ok(Some(LlmOptions { provider, daily_cap: daily_cap.unwrap_or(DAILY_CAP) }))
}
