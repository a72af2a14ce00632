//! The settings, checked. An invalid one stops every command and says where it came from.

mod embedder;
mod encryption;
mod exposure;
mod file;
mod llm;
mod sources;
mod table;
mod values;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use lorekeep_engine::{BackupOptions, LlmOptions, SecretHash};
use lorekeep_models::EmbedderChoice;
use lorekeep_store::PostgresUrl;
use lorekeep_types::requests::Upkeep;
use lorekeep_types::{Choice, Permission, Zone};
use tracing::Level;

use crate::folder::DataFolder;
pub(crate) use encryption::{Encryption, read_key};
pub(crate) use file::{read_toml, set};
use sources::Sources;
pub(crate) use table::{Overrides, SECRETS, SETTINGS, unknown_variables, variable};
pub(crate) use values::switch;
use values::{address, either, http_url, jobs, level, name, number, scopes, token, zone};

pub(crate) const DEFAULT_ADDR: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 7411);

const DAILY_BACKUPS: u32 = 7;

#[derive(Clone)]
pub(crate) struct Config {
    pub(crate) addr: Option<SocketAddr>,
    pub(crate) folder: DataFolder,
    pub(crate) database_url: Option<PostgresUrl>,
    pub(crate) model_dir: PathBuf,
    pub(crate) token: Option<String>,
    pub(crate) token_scopes: Vec<Permission>,
    pub(crate) url: Option<String>,
    pub(crate) server: lorekeep_server::Options,
    /// The owner's user name and password.
    pub(crate) login: Option<(String, String)>,
    pub(crate) encryption: Encryption,
    pub(crate) backups: BackupOptions,
    pub(crate) masks_credentials: bool,
    user: Option<String>,
    device: Option<String>,
    /// The commands and the bridge call in this zone.
    pub(crate) timezone: Zone,
    pub(crate) embedder: Option<EmbedderChoice>,
    pub(crate) sends_titles: bool,
    pub(crate) has_reranker: bool,
    pub(crate) llm: Option<LlmOptions>,
    pub(crate) maintenance: Vec<Upkeep>,
    pub(crate) log: Level,
    pub(crate) logs_as_text: Option<bool>,
    /// What flags and variables say about a server, in a form that can be handed to a daemon.
    pub(crate) overrides: Overrides,
}

impl Config {
    pub(crate) fn load(flags: Overrides) -> Result<Self> {
        let mut sources = Sources::from_flags_and_variables(&flags)?;
        let overrides = portable(&sources)?;
        let data_dir = sources.path("data_dir")?.or_else(DataFolder::usual_path);
        let folder =
            DataFolder::new(data_dir.context("there is no home folder. Set LOREKEEP_DATA_DIR")?);
        sources.add_file(&folder.config())?;
        let cache =
            dirs::cache_dir().map_or_else(|| folder.path().to_owned(), |dir| dir.join("lorekeep"));
        let sends_titles = sources.get("embedder_sends", |what| either(what, "titles", "text"))?;
        let sends_titles = sends_titles.unwrap_or_else(|| folder.sends_titles());
        let config = Self {
            sends_titles,
            addr: sources.get("addr", address)?,
            database_url: sources.get("database_url", str::parse)?,
            model_dir: sources.path("model_dir")?.unwrap_or_else(|| cache.join("models")),
            token: sources.get("token", token)?,
            token_scopes: sources.get("token_scopes", scopes)?.unwrap_or(Permission::ALL.into()),
            url: sources.get("url", http_url)?,
            server: exposure::server_options(&sources)?,
            login: exposure::login(&sources)?,
            encryption: Encryption::choose(&sources)?,
            backups: BackupOptions {
                folder: sources.path("backup_dir")?.unwrap_or(folder.path().join("backups")),
                daily: sources.get("backups", number)?.unwrap_or(DAILY_BACKUPS) as usize,
            },
            masks_credentials: sources.get("mask_credentials", switch)?.unwrap_or(true),
            user: sources.get("user", name)?,
            device: sources.get("device", name)?,
            timezone: sources
                .get("timezone", zone)?
                .or_else(Zone::of_this_machine)
                .unwrap_or_default(),
            embedder: embedder::choice(&sources, sends_titles)?,
            has_reranker: sources.get("reranker", switch)?.unwrap_or(false),
            llm: llm::choice(&sources)?,
            maintenance: sources.get("maintenance", jobs)?.unwrap_or_else(|| Upkeep::ALL.to_vec()),
            log: sources.get("log", level)?.unwrap_or(Level::INFO),
            logs_as_text: sources.get("log_format", |format| either(format, "text", "json"))?,
            folder,
            overrides,
        };
        ensure!(
            config.url.is_none() || config.token.is_some(),
            "url is set, but token is not. Create one on that server with `lorekeep token create NAME`"
        );
        Ok(config)
    }

    /// The user and the device from the settings; for a caller on this machine, else its own.
    pub(crate) fn identity(&self, is_local: bool) -> (Option<String>, Option<String>) {
        let named = || ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        let login = || whoami::username().ok().or_else(named);
        let user = self.user.clone().or_else(|| is_local.then(login)?);
        (user, self.device.clone().or_else(|| is_local.then(whoami::hostname)?.ok()))
    }
}

fn portable(sources: &Sources) -> Result<Overrides> {
    let mut overrides = sources.texts();
    overrides.remove("data_dir");
    overrides.remove("url");
    if let Some(token) = overrides.get_mut("token") {
        *token = SecretHash::from_setting(token).to_string();
    }
    for name in ["model_dir", "backup_dir", "encryption_key_file"] {
        let path = sources.path(name)?;
        overrides.extend(path.map(|path| (name.to_owned(), path.to_string_lossy().into_owned())));
    }
    if let Some(path) = embedder::folder(sources)? {
        overrides.insert("embedder".to_owned(), format!("folder:{}", path.display()));
    }
    Ok(overrides)
}
