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
use crate::output::{Format, print};
use report::{Finding, Report, Verdict};

const LOAD_TIMEOUT: Duration = Duration::from_secs(15);
const STALE_BACKUP: SignedDuration = SignedDuration::from_hours(72);

pub(super) fn run(config: Config, format: Format) -> Result<ExitCode> {
    let mut report = Report::default();
    for name in unknown_variables() {
        report.add(
            Verdict::Warning,
            "Settings",
            format!("{name} names no setting"),
            "Correct it; `lorekeep settings` lists them.",
        );
    }
    let (folder, is_local) = (config.folder.clone(), config.url.is_none());
    let (was_running, llm) =
        (daemon::running(&folder).is_some(), config.llm.as_ref().map(|llm| llm.provider.clone()));
    let (makes_backups, mut client) = (config.backups.daily > 0, Client::for_transfer(config));
    match settled_stats(&mut client) {
        Ok(stats) => {
            let state =
                if was_running || !is_local { "runs" } else { "was not running, and has started" };
            report.ok("Server", format!("{} {state} at {}", stats.version, client.connect()?.url));
            store(&mut report, &mut client, &stats, makes_backups);
            guesses(&mut report, &mut client);
            embedder(&mut report, &mut client, &stats);
            language_model(&mut report, &stats, llm.filter(|_| is_local));
        }
        Err(error) if is_local => {
            report.add(
                Verdict::Fault,
                "Server",
                format!("{error:#}"),
                format!("Do as that says; {} has more.", folder.log().display()),
            );
        }
        Err(error) => report.add(
            Verdict::Fault,
            "Server",
            format!("{error:#}"),
            "Check the settings url and token, and that the server runs.",
        ),
    }
    if is_local {
        privacy(&mut report, folder.path());
    }
    agents::check(&mut report, folder.path());
    let is_well = report.0.iter().all(|finding| finding.verdict != Verdict::Fault);
    print(format, &json!({"ok": is_well, "findings": report.0}), |_| {
        let line = |Finding { check, verdict, detail, fix }: &Finding| {
            let mark = match verdict {
                Verdict::Ok => "ok",
                Verdict::Warning => "warning",
                Verdict::Fault => "FAULT",
            };
            let fix = fix.as_ref().map(|fix| format!("\n         {fix}")).unwrap_or_default();
            format!("{mark:8} {check}: {}{fix}", detail.replace('\n', "\n         "))
        };
        Vec::from_iter(report.0.iter().map(line)).join("\n")
    })?;
    Ok(if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Waits for the model to load first.
fn settled_stats(client: &mut Client) -> Result<Stats> {
    let deadline = Instant::now() + LOAD_TIMEOUT;
    loop {
        let stats: Stats = client.call("GET", "/stats", None)?;
        if stats.embedder.health != Health::Loading || Instant::now() > deadline {
            return Ok(stats);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn store(report: &mut Report, client: &mut Client, stats: &Stats, makes_backups: bool) {
    let about = format!(
        "{} memories on {}{}",
        stats.memories,
        stats.database,
        if stats.encrypted { ", encrypted" } else { "" }
    );
    let backups = match client.call::<BackupList>("GET", "/backups", None) {
        Ok(list) => list.backups,
        Err(error) => {
            return report.add(
                Verdict::Warning,
                "Store",
                format!("{about}; not checked: {error}"),
                "Run this on the server's machine.",
            );
        }
    };
    match client.call::<StoreChecked>("GET", "/check", None) {
        Ok(_) => report.ok("Store", format!("{about}, all readable")),
        Err(error) => report.add(
            Verdict::Fault,
            "Store",
            error.to_string(),
            "Pick a backup from `lorekeep backup list`, and run `lorekeep restore NAME`.",
        ),
    }
    match client.call::<AuditVerified>("GET", "/audit/verify", None) {
        Ok(verified) => report.ok("Audit log", format!("{} entries, unbroken", verified.entries)),
        Err(error) => report.add(
            Verdict::Fault,
            "Audit log",
            error.to_string(),
            "Find out who can write to the database, and rotate the tokens.",
        ),
    }
    match backups.first() {
        Some(latest) if Timestamp::now().duration_since(latest.made_at) < STALE_BACKUP => {
            report.ok("Backups", format!("the latest is of {:.0}", latest.made_at))
        }
        Some(latest) => report.add(
            Verdict::Warning,
            "Backups",
            format!("the latest is of {:.0}", latest.made_at),
            "Run `lorekeep backup`, which says why if it fails.",
        ),
        None if makes_backups => report.ok("Backups", "none yet; one is made each day"),
        None => report.add(
            Verdict::Warning,
            "Backups",
            "there are none, and none is made",
            "Set backups to 7, or run `lorekeep backup` yourself.",
        ),
    }
}

/// Says nothing if the token may not ask.
fn guesses(report: &mut Report, client: &mut Client) {
    let preview = json!({"all": true, "dry_run": true});
    if let Ok(Bulk { changed: 1.., .. }) =
        client.call("POST", "/maintenance/supersessions/undo", Some(&preview))
    {
        report.add(
            Verdict::Warning,
            "Maintenance",
            "an earlier release superseded memories that differ from their successors",
            "Review them with `lorekeep maintenance superseded`, and run `lorekeep maintenance release --all`.",
        );
    }
}

fn embedder(report: &mut Report, client: &mut Client, stats: &Stats) {
    const CHECK: &str = "Embedder";
    let (name, health) = (&stats.embedder.name, &stats.embedder.health);
    let fix = "Check embedder, embedder_url and embedder_key. A model that cannot be downloaded can be put in model_dir by hand.";
    // A provider may have gone since it was last asked.
    let tried = client.call::<Recalled>(
        "POST",
        "/search",
        Some(&json!({"query": "is this embedded", "limit": 1})),
    );
    let failure = tried
        .ok()
        .filter(|recalled| recalled.keyword_only)
        .map(|recalled| recalled.notes.join(" "));
    match (health, failure) {
        (Health::Off, _) => report.add(
            Verdict::Warning,
            CHECK,
            "it is off, so recall is by keyword only",
            "Unset embedder to find memories by meaning too.",
        ),
        (Health::Downloading { .. } | Health::Loading, _) => report.add(
            Verdict::Warning,
            CHECK,
            format!("{name} is {health}"),
            "Wait; `lorekeep status` shows how far it is.",
        ),
        (Health::Failing { .. }, _) => {
            report.add(Verdict::Fault, CHECK, format!("{name} is {health}"), fix)
        }
        (Health::Ready, Some(failure)) => report.add(Verdict::Fault, CHECK, failure, fix),
        (Health::Ready, None) if stats.failed > 0 => {
            report.add(
                Verdict::Fault,
                CHECK,
                format!("{name} failed on {} memories", stats.failed),
                "Run `lorekeep embeddings backfill`, which says why.",
            );
        }
        (Health::Ready, None) => {
            report.ok(CHECK, format!("{name} is ready, with {} memories waiting", stats.pending))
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
        (_, Some(Err(error))) => report.add(Verdict::Fault, CHECK, error.to_string(), fix),
        (None, Some(_)) => report.add(
            Verdict::Warning,
            CHECK,
            "the server was started without it",
            "Run `lorekeep stop`, and `lorekeep start`.",
        ),
        (Some(llm), _) if llm.failed > 0 || matches!(llm.model.health, Health::Failing { .. }) => {
            report.add(
                Verdict::Fault,
                CHECK,
                format!(
                    "{} is {}, and {} jobs have failed",
                    llm.model.name, llm.model.health, llm.failed
                ),
                fix,
            );
        }
        (Some(llm), _) => report.ok(
            CHECK,
            format!(
                "{}, at {} of {} requests today",
                llm.model.name, llm.requests_today, llm.daily_cap
            ),
        ),
        (None, None) => {}
    }
}

fn privacy(report: &mut Report, folder: &Path) {
    #[cfg(unix)]
    if folder.metadata().is_ok_and(|own| std::os::unix::fs::MetadataExt::mode(&own) & 0o022 != 0) {
        let fix = format!(
            "Run: chmod 700 {}",
            shlex::try_quote(&folder.to_string_lossy()).unwrap_or_default()
        );
        return report.add(Verdict::Warning, "Data folder", "other users can write to it", fix);
    }
    report.ok("Data folder", folder.display().to_string());
}
