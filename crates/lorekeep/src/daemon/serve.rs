//! Runs the server in this process.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use lorekeep_engine::{Engine, Keys, Secret, SecretHash};
use lorekeep_models::Hub;
use lorekeep_platform::{allow_open_files, leave_terminal, stop_signal};
use lorekeep_server::{AllowedHosts, Extensions};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::record::{self, Build, Record};
use crate::config::{Config, DEFAULT_ADDR, SECRETS, unknown_variables};
use crate::storage::Storage;

const SHORT_PASSWORD_CHARS: usize = 12;
/// The usual 1,024 are fewer than the connections that the server allows.
const OPEN_FILES: u64 = 8192;

#[derive(clap::Args, Clone, Copy)]
pub(crate) struct Launch {
    /// Run as the daemon that `start` and the clients manage
    #[arg(long, hide = true)]
    pub(crate) daemon: bool,
    /// Take any free port if the address is in use
    #[arg(long, hide = true)]
    or_any_port: bool,
}

pub(crate) fn serve(config: Config, launch: Launch) -> Result<()> {
    if launch.daemon
        && let Err(error) = leave_terminal()
    {
        tracing::warn!(%error, "could not leave the terminal's session");
    }
    for variable in unknown_variables() {
        tracing::warn!(variable, "this variable names no setting, and is ignored");
    }
    let is_short = |password: &str| password.chars().count() < SHORT_PASSWORD_CHARS;
    if config.login.as_ref().is_some_and(|(_, password)| is_short(password)) {
        tracing::warn!("the password is short enough to be guessed");
    }
    allow_open_files(OPEN_FILES);
    let storage = Storage::new(&config)?;
    config.folder.create()?;
    let _lock = record::lock(&config.folder)?;
    Record::remove(&config.folder);
    config.folder.set_sends_titles(config.sends_titles)?;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let outcome = runtime.block_on(run(config, storage, launch));
    // Before the lock is let go, the last call must end and the store close.
    drop(runtime);
    outcome.inspect(|()| tracing::info!("stopped"))
}

async fn run(config: Config, storage: Storage, launch: Launch) -> Result<()> {
    let listener = listen(config.addr, launch.or_any_port).await?;
    let address = listener.local_addr()?;
    let pairing_token = Secret::generate()?;
    // Through a proxy, callers from elsewhere reach even a loopback address.
    let is_published = config.server.allowed_hosts != AllowedHosts::default();
    let (default_user, default_device) =
        config.identity(address.ip().is_loopback() && !is_published);
    let token = config.token.as_deref().map(SecretHash::from_setting);
    let options = lorekeep_engine::Options {
        default_user,
        default_device,
        maintenance: config.maintenance,
        embedder: config.embedder,
        has_reranker: config.has_reranker,
        llm: config.llm,
        backups: Some(config.backups),
        masks_credentials: config.masks_credentials,
        keys: Keys {
            pairing_token: Some(pairing_token.hash()),
            configured_token: token.map(|token| (token, config.token_scopes)),
            login: config.login.map(|(user, password)| (user, SecretHash::of(&password))),
        },
        ..lorekeep_engine::Options::new(Hub::new(config.model_dir))
    };
    let start = || anyhow::Ok(Engine::start(storage.open()?, options)?);
    let engine = Arc::new(tokio::task::block_in_place(start)?);
    // Signals are handled only from here on. While the start waits on a database, one should simply
    // end the process.
    let stop_requested = stop_signal().context("cannot listen for signals")?;
    let local = reachable(address);
    let mut options =
        lorekeep_server::Options { local_url: format!("http://{local}"), ..config.server };
    let is_allowed = options.allowed_hosts.add(&local.ip().to_string());
    ensure!(is_allowed, "cannot answer to the address {local}");
    let mut overrides = config.overrides;
    let secrets = SECRETS.iter().filter_map(|name| overrides.remove(*name)).count();
    let record = Record {
        pid: std::process::id(),
        url: options.local_url.clone(),
        pairing_token: pairing_token.reveal(),
        build: Build::current()?,
        is_replaceable: launch.daemon && secrets == 0,
        overrides,
    };
    record.write(&config.folder)?;
    tracing::info!(%address, version = %record.build.version, data_dir = %config.folder.path().display(), "listening");

    let shutdown = CancellationToken::new();

    let serving = async {
        let _however_it_ends = shutdown.drop_guard_ref();
        let extensions = Extensions {
            profiles: lorekeep_profiles::PROFILES,
            pages: lorekeep_ui::routes(),
            open_pages: lorekeep_ui::open_routes(),
        };
        let (engine, shutdown) = (Arc::clone(&engine), shutdown.clone());
        lorekeep_server::serve(listener, engine, options, extensions, shutdown).await
    };
    let stopping = async {
        shutdown.run_until_cancelled(stop_requested).await;
        tracing::info!("stopping");
        // The record goes first, so that new clients wait for a successor rather than call us.
        Record::remove(&config.folder);
        shutdown.cancel();
    };
    tokio::join!(serving, stopping);
    engine.interrupt();
    Ok(())
}

async fn listen(chosen: Option<SocketAddr>, or_any_port: bool) -> Result<TcpListener> {
    let address = chosen.unwrap_or(DEFAULT_ADDR);
    match TcpListener::bind(address).await {
        Err(error) if error.kind() == ErrorKind::AddrInUse && or_any_port && chosen.is_none() => {
            tracing::warn!(%address, "the default address is in use; taking a free port");
            Ok(TcpListener::bind((address.ip(), 0)).await?)
        }
        Err(error) => {
            bail!("cannot listen on {address}: {error}. Choose another address with --addr")
        }
        Ok(listener) => Ok(listener),
    }
}

/// Where a client on this machine finds a server that listens on `address`.
fn reachable(address: SocketAddr) -> SocketAddr {
    let ip = match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(ip) if ip.is_unspecified() => Ipv6Addr::LOCALHOST.into(),
        ip => ip,
    };
    SocketAddr::new(ip, address.port())
}
