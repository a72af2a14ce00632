//! `doctor`: checks each thing that can be wrong, and says how to put it right.

mod agents;
mod report;

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use lorekeep_models::{Llm, Prompt, Provider};
use lorekeep_types::{AuditVerified, BackupList, Bulk, Health, Recalled, Stats, StoreChecked};
use serde_json::json;

use crate::client::Client;
use crate::config::{Config, unknown_variables};
use crate::daemon;
use crate::folder::DataFolder;
use crate::link::{Choices, Link, sync};
use crate::offline::undelivered;
use crate::output::{Format, print};
use report::Report;

const LOAD_TIMEOUT: Duration = Duration::from_secs(15);
const STALE_BACKUP: SignedDuration = SignedDuration::from_hours(72);

pub(super) fn run(config: Config, format: Format) -> Result<ExitCode> {
    let mut report = Report::default();
    for name in unknown_variables() {
        let fix = "Correct it; `lorekeep settings` lists them.";
        report.warn("Settings", format!("{name} names no setting"), fix);
    }
    let (folder, is_local) = (config.folder.clone(), config.url.is_none());
    let was_running = daemon::running(&folder).is_some();
    let llm = config.llm.as_ref().map(|llm| llm.provider.clone());
    let (makes_backups, mut client) = (config.backups.daily > 0, Client::for_transfer(config));
    match settled_stats(&mut client) {
        Ok(stats) => {
            let state =
                if was_running || !is_local { "runs" } else { "was not running, and has started" };
            report.ok("Server", format!("{} {state} at {}", stats.version, client.connect()?.url));
            store(&mut report, &mut client, &stats, makes_backups);
            supersessions(&mut report, &mut client);
            links(&mut report, &mut client);
            embedder(&mut report, &mut client, &stats);
            language_model(&mut report, &stats, llm.filter(|_| is_local));
        }
        Err(error) if is_local => {
            let fix = format!("Do as that says; {} has more.", folder.log().display());
            report.fault("Server", format!("{error:#}"), &fix);
        }
        Err(error) => {
            let fix = "Check the settings url and token, and that the server runs.";
            report.fault("Server", format!("{error:#}"), fix);
        }
    }
    if is_local {
        privacy(&mut report, folder.path());
    }
    outbox(&mut report, &folder);
    agents::check(&mut report, folder.path());
    print(format, &json!({"ok": report.is_well(), "findings": report}), |_| report.text())?;
    Ok(if report.is_well() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn links(report: &mut Report, client: &mut Client) {
    let all = Link::own(client).inspect_err(|error| {
        report.fault("Links", format!("{error:#}"), "Delete it, and link its folder again.")
    });
    for link in all.unwrap_or_default() {
        let synced = sync(client, &link, Choices::default());
        match synced.warnings().first() {
            Some(first) => report.warn(
                "Links",
                format!("{}: {first}", link.folder.display()),
                "`lorekeep sync` says more.",
            ),
            None => report.ok("Links", synced.summary()),
        }
    }
}

fn outbox(report: &mut Report, folder: &DataFolder) {
    for own in undelivered(folder) {
        if own.waiting > 0 {
            let fix = "They are sent with the next call that reaches that server with their token. If you have a new one, run `lorekeep sync --take-over`.";
            report.warn("Outbox", format!("saves that wait for {}: {}", own.url, own.waiting), fix);
        }
        for (file, why) in own.refused {
            let fix =
                format!("Its text is in {}. Save it again, and delete that file.", file.display());
            report.fault("Outbox", format!("the server refused a save that was kept: {why}"), &fix);
        }
    }
}

/// Waits for the model to load first.
fn settled_stats(client: &mut Client) -> Result<Stats> {
    let deadline = Instant::now() + LOAD_TIMEOUT;
    loop {
        let stats: Stats = client.get("/stats")?;
        if stats.embedder.health != Health::Loading || Instant::now() > deadline {
            return Ok(stats);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn store(report: &mut Report, client: &mut Client, stats: &Stats, makes_backups: bool) {
    let encrypted = if stats.encrypted { ", encrypted" } else { "" };
    let about = format!("{} memories on {}{encrypted}", stats.memories, stats.database);
    let backups = match client.get::<BackupList>("/backups") {
        Ok(list) => list.backups,
        Err(error) => {
            let fix = "Run this on the server's machine.";
            return report.warn("Store", format!("{about}; not checked: {error}"), fix);
        }
    };
    let fix = "Pick a backup from `lorekeep backup list`, and run `lorekeep restore NAME`.";
    match client.get::<StoreChecked>("/check") {
        Ok(_) => report.ok("Store", format!("{about}, all readable")),
        Err(error) => report.fault("Store", error, fix),
    }
    let fix = "Find out who can write to the database, and rotate the tokens.";
    match client.get::<AuditVerified>("/audit/verify") {
        Ok(verified) => report.ok("Audit log", format!("{} entries, unbroken", verified.entries)),
        Err(error) => report.fault("Audit log", error, fix),
    }
    if let Some(latest) = backups.first() {
        let detail = format!("the latest is of {:.0}", latest.made_at);
        if Timestamp::now().duration_since(latest.made_at) < STALE_BACKUP {
            report.ok("Backups", detail);
        } else {
            report.warn("Backups", detail, "Run `lorekeep backup`, which says why if it fails.");
        }
    } else if makes_backups {
        report.ok("Backups", "none yet; one is made each day");
    } else {
        let fix = "Set backups to 7, or run `lorekeep backup` yourself.";
        report.warn("Backups", "there are none, and none is made", fix);
    }
}

/// Says nothing if the token may not ask.
fn supersessions(report: &mut Report, client: &mut Client) {
    let preview = json!({"all": true, "dry_run": true});
    if let Ok(Bulk { changed: 1.., .. }) = client.post("/maintenance/supersessions/undo", &preview)
    {
        let detail = "an earlier release superseded memories that differ from their successors";
        let fix = "Review them with `lorekeep maintenance superseded`, and run `lorekeep maintenance release --all`.";
        report.warn("Maintenance", detail, fix);
    }
}

fn embedder(report: &mut Report, client: &mut Client, stats: &Stats) {
    const CHECK: &str = "Embedder";
    let (name, health) = (&stats.embedder.name, &stats.embedder.health);
    let fix = "Check embedder, embedder_url and embedder_key. A model that cannot be downloaded can be put in model_dir by hand.";
    // A provider may have gone since it was last asked.
    let tried = client.post("/search", &json!({"query": "is this embedded", "limit": 1}));
    match (health, tried) {
        (Health::Off, _) => {
            let fix = "Unset embedder to find memories by meaning too.";
            report.warn(CHECK, "it is off, so recall is by keyword only", fix);
        }
        (Health::Downloading { .. } | Health::Loading, _) => {
            let fix = "Wait; `lorekeep status` shows how far it is.";
            report.warn(CHECK, format!("{name} is {health}"), fix);
        }
        (Health::Failing { .. }, _) => report.fault(CHECK, format!("{name} is {health}"), fix),
        (Health::Ready, Ok(Recalled { keyword_only: true, notes, .. })) => {
            report.fault(CHECK, notes.join(" "), fix);
        }
        (Health::Ready, _) if stats.failed > 0 => {
            let fix = "Run `lorekeep embeddings backfill`, which says why.";
            report.fault(CHECK, format!("{name} failed on {} memories", stats.failed), fix);
        }
        (Health::Ready, _) => {
            report.ok(CHECK, format!("{name} is ready, with {} memories waiting", stats.pending));
        }
    }
}

/// `provider` is asked one question, which holds no memory.
fn language_model(report: &mut Report, stats: &Stats, provider: Option<Provider>) {
    const CHECK: &str = "LLM";
    let prompt = Prompt {
        instructions: "Answer with an empty JSON object.",
        input: "{}".to_owned(),
        schema: json!({"type": "object", "properties": {}, "required": [], "additionalProperties": false}),
    };
    let fix = "Check llm, llm_url and llm_key, and that the provider runs and has the model. Then run `lorekeep llm backfill`.";
    let answer = provider.map(|provider| Llm::new(provider).ask(&prompt).answer);
    match (&stats.llm, answer) {
        (_, Some(Err(error))) => report.fault(CHECK, error, fix),
        (None, Some(_)) => {
            let fix = "Run `lorekeep stop`, and `lorekeep start`.";
            report.warn(CHECK, "the server was started without it", fix);
        }
        (Some(llm), _) if llm.failed > 0 || matches!(llm.model.health, Health::Failing { .. }) => {
            let (name, health, failed) = (&llm.model.name, &llm.model.health, llm.failed);
            report.fault(CHECK, format!("{name} is {health}, and {failed} jobs have failed"), fix);
        }
        (Some(llm), _) => {
            let (name, requests, cap) = (&llm.model.name, llm.requests_today, llm.daily_cap);
            report.ok(CHECK, format!("{name}, at {requests} of {cap} requests today"));
        }
        (None, None) => {}
    }
}

fn privacy(report: &mut Report, folder: &Path) {
    if folder.metadata().is_ok_and(|own| lorekeep_platform::is_writable_by_others(&own)) {
        let path = folder.to_string_lossy();
        let fix = format!("Run: chmod 700 {}", shlex::try_quote(&path).unwrap_or_default());
        return report.warn("Data folder", "other users can write to it", &fix);
    }
    report.ok("Data folder", folder.display());
}
