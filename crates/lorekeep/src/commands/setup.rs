//! `setup`: shows what it would change in each agent's settings, and then changes it.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use lorekeep_server::printable;
use similar::TextDiff;

use crate::cli::Setup;
use crate::config::Config;
use crate::output::{is_confirmed, say};
use crate::setup::{CLIENTS, Change, Client, Wanted, names};

pub(super) fn run(config: &Config, request: &Setup) -> Result<ExitCode> {
    let home = std::env::home_dir().context("there is no home folder")?;
    let is_meant = |client: &&Client| match &request.clients[..] {
        [] => client.is_installed(&home),
        named => named.iter().any(|name| name == client.name),
    };
    let clients = Vec::from_iter(CLIENTS.iter().filter(is_meant));
    ensure!(
        !clients.is_empty(),
        "no agent was found. Name one of {}; or have any other run `lorekeep mcp`",
        names().join(", ")
    );
    let hooks = (!request.no_hooks).then_some(request.extras);
    let wanted = (!request.undo).then(|| Wanted::new(config, hooks)).transpose()?;
    let (mut plans, mut has_failed) = (Vec::new(), false);
    let mut refuse = |client: &Client, error: anyhow::Error| {
        eprintln!("{}: {}", client.title, printable(&format!("{error:#}")));
        has_failed = true;
    };
    for client in clients {
        if wanted.is_some() && request.clients.is_empty() && client.has_plugin(&home) {
            say(&format!("{}: it has the plugin.", client.title))?;
            continue;
        }
        let changes = client.parts(&home).into_iter().map(|part| {
            let path = part.path.display();
            part.change(wanted.as_ref()).with_context(|| {
                format!("cannot edit {path}, and nothing of this agent's was changed")
            })
        });
        match changes.filter_map(Result::transpose).collect::<Result<Vec<_>>>() {
            Ok(changes) if changes.is_empty() => {
                say(&format!("{}: nothing to change.", client.title))?
            }
            Ok(changes) => {
                let differences = String::from_iter(changes.iter().map(difference));
                say(&format!("{}:\n{}", client.title, printable(&differences)))?;
                plans.push((client, changes));
            }
            Err(error) => refuse(client, error),
        }
    }
    if !plans.is_empty()
        && (request.dry_run || !(request.yes || is_confirmed("Make these changes?")?))
    {
        plans.clear();
        say("Nothing was changed.")?;
    }
    let mut advice = Vec::new();
    for (client, changes) in &plans {
        let backups = changes.iter().filter_map(|change| change.make().transpose());
        let kept = backups.map_ok(|backup| format!("\n  Kept a copy as {}", backup.display()));
        match kept.collect::<Result<String>>() {
            Ok(kept) => {
                let state = if request.undo { "disconnected" } else { "set up" };
                say(&format!("{} is {state}.{kept}", client.title))?;
                advice.extend(client.advice.filter(|_| !request.no_hooks).map(str::to_owned));
            }
            Err(error) => refuse(client, error),
        }
    }
    if !plans.is_empty() {
        advice.extend(unseen_settings(config));
        advice.push("Restart any agent that is running. `lorekeep doctor` checks it all, and `lorekeep setup --undo` undoes it.".to_owned());
        say(&if request.undo {
            "Your memories are as they were.".to_owned()
        } else {
            format!("\n{}", advice.join("\n"))
        })?;
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn difference(change: &Change) -> String {
    let (before, path) = (change.file.text(), change.file.path.display().to_string());
    let lines = TextDiff::from_lines(before.as_str(), change.text.as_deref().unwrap_or_default());
    let mut unified = lines.unified_diff();
    unified.context_radius(1).missing_newline_hint(false).header(&path, &path).to_string()
}

fn unseen_settings(config: &Config) -> Option<String> {
    let names = config.overrides.keys().map(String::as_str).filter(|name| *name != "profile");
    let is_remote_by_flag = config.url.is_some() && config.overrides.contains_key("token");
    let names = is_remote_by_flag.then_some("url").into_iter().chain(names).join(", ");
    (!names.is_empty()).then(|| {
        format!(
            "Agents will not see this shell's settings ({names}). Put them in {}.",
            config.folder.config().display()
        )
    })
}
