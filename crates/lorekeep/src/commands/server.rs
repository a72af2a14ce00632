//! `start`, `stop` and `status`.

use super::here::enter;
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use lorekeep_server::{Recipient, Render};
use lorekeep_types::{Health, IssuedToken, Stats};
use serde::Serialize;
use serde_json::json;

use crate::client::Client;
use crate::config::{Config, SECRETS};
use crate::daemon::{self, Reason};
use crate::output::{Format, print, say};
use crate::storage::{Backend, Marker};

/// A system service's `status` uses this exit code too.
const NOT_RUNNING: u8 = 3;

pub(super) fn start(mut config: Config, format: Format) -> Result<()> {
    let (record, started) = daemon::ensure(&config, Reason::Asked)?;
    let unapplied = config.overrides.iter().filter(|(name, value)| {
        !started && record.overrides.get(*name) != Some(value) && !SECRETS.contains(&name.as_str())
    });
    let unapplied = unapplied.map(|(name, _)| name).join(", ");
    let data_dir = config.folder.path().display().to_string();
    let folder = config.folder.clone();
    config.url = None;
    let mut client = Client::new(config);
    let stats: Stats = client.get("/stats")?;
    let first: Option<IssuedToken> = client.call("POST", "/daemon/first-token", &[])?;
    let token = first.map(|issued| issued.token);

    let state = if started { "started" } else { "is already running" };
    let mut lines = vec![format!("Lorekeep {state} at {}", record.url)];
    let place = match Marker::read(&folder)?.map(|marker| marker.backend) {
        Some(Backend::Postgres) => "PostgreSQL",
        _ => &data_dir,
    };
    let encrypted = if stats.encrypted { ", encrypted," } else { "" };
    lines.push(format!("Memories are kept{encrypted} in {place}"));
    if !unapplied.is_empty() {
        lines.push(format!(
            "It runs with another {unapplied}. To change that, run `lorekeep stop` first."
        ));
    }
    if let health @ (Health::Downloading { .. } | Health::Failing { .. }) = stats.embedder.health {
        lines.push(format!("The embedding model is {health}. Recall is by keyword until `lorekeep status` shows it ready."));
    }
    if let Some(token) = &token {
        lines.push(format!("\nYour token for HTTP clients, with every scope. It is shown only this once:\n  {token}"));
        lines.push(
            "\nAgents on this machine need no token. To connect them:\n  lorekeep setup\nTo see what they remember:\n  lorekeep ui".to_owned(),
        );
    }
    let data = json!({"started": started, "url": record.url, "pid": record.pid, "data_dir": data_dir, "token": token});
    print(format, &data, |_| lines.join("\n"))
}

pub(super) fn stop(config: &Config) -> Result<()> {
    let was_running = daemon::stop(&config.folder)?;
    say(if was_running { "Lorekeep stopped." } else { "Lorekeep was not running." })
}

#[derive(Serialize)]
struct Running {
    running: bool,
    url: String,
    /// This and the next are unknown for a remote server.
    pid: Option<u32>,
    data_dir: Option<String>,
    #[serde(flatten)]
    stats: Stats,
}

pub(super) fn status(config: Config, format: Format) -> Result<ExitCode> {
    let data_dir = config.url.is_none().then(|| config.folder.path().display().to_string());
    let folder = config.folder.clone();
    if data_dir.is_some() && daemon::running(&folder).is_none() {
        let advice = "Lorekeep is not running. `lorekeep start` starts it, and so does an agent that connects.";
        print(format, &json!({"running": false, "data_dir": data_dir}), |_| advice.to_owned())?;
        return Ok(ExitCode::from(NOT_RUNNING));
    }
    let mut client = Client::new(config);
    enter(&mut client)?;
    let pid = data_dir.as_ref().and_then(|_| daemon::running(&folder)).map(|record| record.pid);
    let stats = client.get("/stats").map_err(|error| match pid {
        Some(pid) => error.context(format!(
            "the server runs (process {pid}, log {}), but answers",
            folder.log().display()
        )),
        None => error,
    })?;
    let running =
        Running { running: true, url: client.connect()?.url.clone(), pid, data_dir, stats };
    print(format, &running, |Running { url, pid, data_dir, stats, .. }| {
        let process = pid.map(|pid| format!(" (process {pid})")).unwrap_or_default();
        let place =
            data_dir.as_ref().map(|dir| format!("Data folder: {dir}\n")).unwrap_or_default();
        format!(
            "Lorekeep {} is running at {url}{process}, on {}{}\n{place}{}",
            stats.version,
            stats.database,
            if stats.encrypted { ", encrypted" } else { "" },
            stats.render(Recipient::Person)
        )
    })?;
    Ok(ExitCode::SUCCESS)
}
