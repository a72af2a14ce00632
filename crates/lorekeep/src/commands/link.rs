//! `link`, `unlink` and `sync`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use lorekeep_transfer::is_a_note;
use lorekeep_types::{EVERY_PROJECT, GLOBAL, LinkMode, Stats};
use serde_json::json;

use super::here::enter_enabled;
use crate::client::Client;
use crate::link::{self, Choices, Link, Report};
use crate::output::{Format, print, say};
use crate::place::Place;

pub(super) fn link(
    mut client: Client,
    folder: &Path,
    project: Option<String>,
    mode: LinkMode,
    format: Format,
) -> Result<ExitCode> {
    let report = add(&mut client, folder, project, mode)
        .with_context(|| format!("cannot link {}", folder.display()))?;
    print(format, &report, |report| format!("Linked {}", report.text()))?;
    Ok(exit_code(&[report]))
}

fn add(
    client: &mut Client,
    folder: &Path,
    project: Option<String>,
    mode: LinkMode,
) -> Result<Report> {
    refuse_links_in_repository(client, folder)?;
    if mode != LinkMode::Follow {
        std::fs::create_dir_all(folder).context("a mirror must be a folder")?;
    }
    let folder = folder.canonicalize()?;
    ensure!(folder.to_str().is_some(), "its path is not UTF-8");
    ensure!(
        folder.is_dir() || folder.is_file() && is_a_note(&folder),
        "it is not a folder, or a file of Markdown or text"
    );
    let (project, working_folder) = match project {
        Some(name) if ["", EVERY_PROJECT].contains(&name.trim()) => {
            bail!("--project must name one project, or be global")
        }
        Some(name) => (name, None),
        None => {
            let working_folder = enter_enabled(client)?.folder;
            (
                client.get::<Stats>("/stats")?.current_project.unwrap_or(GLOBAL.to_owned()),
                working_folder,
            )
        }
    };
    let (url, token_hash) = (client.remote_url().map(str::to_owned), client.token_hash());
    let link = Link { folder, project, working_folder, mode, url, token_hash };
    // A local server that runs is what watches the folder.
    client.connect()?;
    let was_linked = Link::all(client)?.iter().any(|known| known.folder == link.folder);
    link.add(client)?;
    let report = link::sync(client, &link, Choices { sends_all: true, ..Choices::default() });
    if let Some(error) = report.error.as_ref().filter(|_| !was_linked) {
        link.remove(client.folder())?;
        bail!("{error}");
    }
    report.publish(client, &link);
    Ok(report)
}

/// A symbolic link in a clone could lead to any folder of the user's.
fn refuse_links_in_repository(client: &Client, folder: &Path) -> Result<()> {
    for link in std::path::absolute(folder)?.ancestors().filter(|own| own.is_symlink()) {
        let (holder, target) =
            (link.parent().map(Path::canonicalize).transpose()?, link.canonicalize()?);
        let repository = Place::of(holder, client.folder())?.repository;
        ensure!(
            repository.is_none_or(|git| target.starts_with(git.root)),
            "{} is a symbolic link out of its repository, to {}. Name that, if you mean it",
            link.display(),
            target.display()
        );
    }
    Ok(())
}

pub(super) fn unlink(mut client: Client, folder: &Path) -> Result<()> {
    // The folder may be gone by now, or lead somewhere else.
    let given = std::path::absolute(folder)?;
    let in_real_parent = given
        .parent()
        .and_then(|parent| Some(parent.canonicalize().ok()?.join(given.file_name()?)));
    let names = [given.canonicalize().ok(), in_real_parent, Some(given)];
    let links = Link::all(&client)?;
    let Some(link) = links.iter().find(|link| names.iter().flatten().contains(&link.folder)) else {
        bail!("{} is not linked. `lorekeep sync` lists the folders that are", folder.display());
    };
    link.remove(client.folder())?;
    link.publish(&mut client, json!({"unlinked": true}));
    print(Format { json: false }, &(), |()| {
        format!("Unlinked {}. Its memories stay as they are.", link.folder.display())
    })
}

/// Makes the links and the waiting saves of other tokens the client's own.
pub(super) fn take_over(client: &mut Client) -> Result<()> {
    for link in Link::all(client)? {
        Link { token_hash: client.token_hash(), ..link }.add(client)?;
    }
    let Some(outbox) = client.outbox() else { return Ok(()) };
    outbox.take_over()?;
    client.deliver()
}

pub(super) fn sync(
    mut client: Client,
    allows_mass_deletion: bool,
    format: Format,
) -> Result<ExitCode> {
    let links = Link::own(&client)?;
    let mut reports =
        links.iter().map(|own| link::sync(&mut client, own, Choices::default())).collect_vec();
    // Consent covers the deletions that wait now, and none that these cause in another folder.
    for (own, report) in links.iter().zip(&mut reports) {
        if allows_mass_deletion && report.needs_consent() {
            *report = link::sync(
                &mut client,
                own,
                Choices { allows_mass_deletion, ..Choices::default() },
            );
        }
        report.publish(&mut client, own);
    }
    let mut lines = reports.iter().map(Report::text).collect_vec();
    for other in Link::all(&client)?.iter().filter(|link| !links.contains(link)) {
        lines.push(format!(
            "{} was linked with another token. If that was yours, run `lorekeep sync --take-over`.",
            other.folder.display()
        ));
    }
    print(format, &json!({"links": reports}), |_| match lines.is_empty() {
        true => "No folder is linked. `lorekeep link DIR` follows one.".to_owned(),
        false => lines.join("\n"),
    })?;
    Ok(exit_code(&reports))
}

pub(super) fn watch(client: Client, format: Format) -> Result<()> {
    (!format.json).then(|| say("Watching the linked folders. Ctrl-C stops.")).transpose()?;
    link::watch(client, |report| _ = print(format, report, Report::text))
}

fn exit_code(reports: &[Report]) -> ExitCode {
    if reports.iter().all(Report::is_complete) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
