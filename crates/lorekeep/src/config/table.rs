//! Every setting, declared once for its flag, its variable and its line in `config.toml`.

use std::collections::BTreeMap;

/// These settings are never written to the data folder or shown in a message.
pub(crate) const SECRETS: [&str; 5] =
    ["embedder_key", "llm_key", "database_url", "encryption_key", "password"];

/// Settings by name, as text.
pub(crate) type Overrides = BTreeMap<String, String>;

pub(crate) struct Setting {
    pub(crate) name: &'static str,
    pub(crate) value_name: &'static str,
    pub(crate) help: &'static str,
}

impl Setting {
    pub(crate) fn flag(&self) -> String {
        self.name.replace('_', "-")
    }
}

pub(crate) fn variable(name: &str) -> String {
    format!("LOREKEEP_{}", name.to_uppercase())
}

/// Lists the variables that look like ours but name no setting.
pub(crate) fn unknown_variables() -> impl Iterator<Item = String> {
    let names = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
    let is_known = |name: &str| SETTINGS.iter().any(|setting| variable(setting.name) == name);
    names.filter(move |name| name.starts_with("LOREKEEP_") && !is_known(name))
}

const fn setting(name: &'static str, value_name: &'static str, help: &'static str) -> Setting {
    Setting { name, value_name, help }
}

pub(crate) const SETTINGS: &[Setting] = &[
    setting("addr", "HOST:PORT", "Where the server listens [default: 127.0.0.1:7411]"),
    setting("data_dir", "FOLDER", "Where memories are kept [default: the platform's data folder]"),
    setting(
        "database_url",
        "URL",
        "Keep memories in this PostgreSQL database instead of the data folder",
    ),
    setting("model_dir", "FOLDER", "Where models are kept [default: the platform's cache folder]"),
    setting(
        "token",
        "TOKEN",
        "For a server, one more token that it accepts; with --url, the token to send",
    ),
    setting("token_scopes", "SCOPES", "The scopes of that token [default: all]"),
    setting("url", "URL", "Use the server at this address instead of the local one"),
    setting(
        "profile",
        "NAME",
        "Offer another product's tools: pamie, epimneme, persistent-memory, braimory, pervault, server-memory or chatgpt",
    ),
    setting(
        "allowed_hosts",
        "HOSTS",
        "Host names to answer to besides loopback, with commas between",
    ),
    setting("public_url", "URL", "The address at which a proxy publishes the server"),
    setting("password", "PASSWORD", "The owner's password; it turns on OAuth"),
    setting("login_user", "NAME", "The user name that goes with it [default: admin]"),
    setting(
        "oauth_redirects",
        "URLS",
        "Where OAuth may send a browser: default, loopback or URLs, with commas between",
    ),
    setting(
        "trusted_proxies",
        "ADDRESSES",
        "Addresses or networks whose X-Forwarded-For is believed",
    ),
    setting(
        "auth_proxies",
        "ADDRESSES",
        "Addresses or networks whose X-Forwarded-User signs a caller in",
    ),
    setting("proxy_scopes", "SCOPES", "The scopes of such a caller [default: all but admin]"),
    setting(
        "rate_limit",
        "NUMBER",
        "Requests a minute for each token; 0 for no limit [default: 1200]",
    ),
    setting(
        "encryption_key",
        "KEY",
        "64 hex digits with which the store and its backups are encrypted",
    ),
    setting("encryption_key_file", "FILE", "A file that holds that key"),
    setting(
        "mask_credentials",
        "BOOL",
        "Mask known kinds of token and key in what is saved [default: true]",
    ),
    setting("backups", "NUMBER", "How many daily backups are kept; 0 makes none [default: 7]"),
    setting("backup_dir", "FOLDER", "Where backups are kept [default: backups in the data folder]"),
    setting("user", "NAME", "Who is recorded as having written a memory [default: the login name]"),
    setting("device", "NAME", "The machine that is recorded with it [default: the host name]"),
    setting(
        "timezone",
        "ZONE",
        "The IANA name of the zone that dates are in [default: this machine's; for a call that names none, UTC]",
    ),
    setting(
        "embedder",
        "NAME",
        "default, english, multilingual, folder:PATH, ollama:MODEL, openai:MODEL or none",
    ),
    setting("embedder_url", "URL", "The address of Ollama or of an OpenAI-compatible endpoint"),
    setting("embedder_key", "KEY", "The API key for that endpoint"),
    setting(
        "embedder_sends",
        "WHAT",
        "text, or titles to send a provider only titles and keywords [default: text]",
    ),
    setting(
        "embedder_autostart",
        "BOOL",
        "Run `ollama serve` when Ollama is not running [default: false]",
    ),
    setting("embedder_query_prefix", "TEXT", "Put before each query, for a model that expects it"),
    setting(
        "embedder_passage_prefix",
        "TEXT",
        "Put before each passage, for a model that expects it",
    ),
    setting(
        "reranker",
        "BOOL",
        "Have deep recalls use a cross-encoder, a download of 91 MB [default: false]",
    ),
    setting(
        "llm",
        "NAME",
        "ollama:MODEL, openai:MODEL or none; it is sent the text of memories [default: none]",
    ),
    setting("llm_url", "URL", "The address of Ollama or of an OpenAI-compatible endpoint"),
    setting("llm_key", "KEY", "The API key for that endpoint"),
    setting("llm_daily_cap", "NUMBER", "The most requests to the LLM in a day [default: 200]"),
    setting(
        "maintenance",
        "JOBS",
        "What runs each day: some of retention, consolidation, reflections, tiers; or off [default: all]",
    ),
    setting("log", "LEVEL", "error, warn, info, debug or trace [default: info]"),
    setting("log_format", "FORMAT", "text or json [default: text on a terminal, else json]"),
];
