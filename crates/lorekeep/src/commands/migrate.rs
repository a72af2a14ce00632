//! `migrate`: moves the data folder's store to another database.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use lorekeep_store::{Copied, Location, Stage, Store};
use serde_json::json;

use super::print;
use crate::cli::Format;
use crate::config::Config;
use crate::daemon;
use crate::folder::{Backend, DataFolder, open_private};

pub(super) fn run(config: &Config, to: &str, format: Format) -> Result<()> {
    if config.url.is_some() {
        bail!("url is set, but a store is migrated on its server's own machine. Run this there");
    }
    let folder = &config.folder;
    let (target, own_file) = (target(folder, to)?, Location::Sqlite(folder.database()));
    let source = source(config)?;
    if source == target {
        bail!("this folder's store is already in {target}");
    }
    let _alone = daemon::keep_stopped(folder)?;
    let store = Store::open(&source, None).with_context(|| format!("cannot open {source}"))?;
    folder.check_is_ours(&store)?;
    let mut notes = Vec::new();
    let copied = match &target {
        Location::Sqlite(file) => copy_to_file(&store, file, target == own_file, &mut notes),
        Location::Postgres(_) => copy(&store, &target),
    };
    let (Copied { memories, rows, replaced_tokens }, store_id) =
        copied.with_context(|| format!("cannot copy the store to {target}"))?;

    if replaced_tokens > 0 {
        notes.push(format!(
            "The target's own tokens ({replaced_tokens}) are gone; it now has the source's."
        ));
    }
    if store.other_servers()? > 0 {
        notes.push("Other servers are running on the source. What they saved meanwhile is not in the copy.".to_owned());
    }
    notes.push(match &target {
        Location::Postgres(_) => {
            folder.record_backend(Backend::Postgres, Some(store_id))?;
            format!(
                "Now set database_url to that URL, as in {}, and start the server.",
                folder.config().display()
            )
        }
        Location::Sqlite(_) if target == own_file => {
            folder.record_backend(Backend::Sqlite, None)?;
            "Now unset database_url, and start the server.".to_owned()
        }
        Location::Sqlite(_) => "To use it, make it the lorekeep.db of a data folder.".to_owned(),
    });
    let (from, to) = (source.to_string(), target.to_string());
    let data = json!({"from": from, "to": to, "memories": memories, "rows": rows, "verified": true, "notes": notes});
    print(format, &data, |_| {
        let done = format!(
            "Copied {memories} memories ({rows} rows) to {to}, and verified them. {from} is unchanged."
        );
        [done].iter().chain(&notes).map(String::as_str).collect::<Vec<_>>().join("\n")
    })
}

fn target(folder: &DataFolder, to: &str) -> Result<Location> {
    let Some(rest) =
        to.strip_prefix("sqlite").filter(|rest| rest.is_empty() || rest.starts_with(':'))
    else {
        let url =
            to.parse().map_err(|rule| anyhow!("--to {rule}; or else be sqlite, or sqlite:PATH"))?;
        return Ok(Location::Postgres(url));
    };
    let path = rest.strip_prefix("://").or(rest.strip_prefix(':')).unwrap_or_default();
    let path = if path.is_empty() { folder.database() } else { std::path::absolute(path)? };
    let is_a_folder = path.is_dir() || path.extension().is_none();
    Ok(Location::Sqlite(if is_a_folder { DataFolder::new(path).database() } else { path }))
}

/// The folder's own store, even if `database_url` is set already for the move that is being made.
fn source(config: &Config) -> Result<Location> {
    let file = config.folder.database();
    match (config.folder.backend()?, &config.database_url) {
        (Some(Backend::Postgres), None) => {
            bail!("this folder's store is in PostgreSQL. Set database_url to say where")
        }
        (Some(Backend::Postgres) | None, Some(url)) => Ok(Location::Postgres(url.clone())),
        _ if fs::metadata(&file).is_ok_and(|file| file.len() > 0) => Ok(Location::Sqlite(file)),
        _ => bail!(
            "{} holds no store. Pass --data-dir or --database-url",
            config.folder.path().display()
        ),
    }
}

/// The file appears only once it is whole.
fn copy_to_file(
    store: &Store,
    file: &Path,
    may_set_aside: bool,
    notes: &mut Vec<String>,
) -> Result<(Copied, String)> {
    let is_taken = fs::metadata(file).is_ok_and(|file| file.len() > 0);
    if is_taken && !may_set_aside {
        bail!("the file exists, and was left as it is. Name another");
    }
    file.parent().map(|parent| DataFolder::new(parent.to_owned()).create()).transpose()?;
    let draft = file.with_added_extension("new");
    with_logs(&draft).iter().filter(|left| left.exists()).try_for_each(fs::remove_file)?;
    open_private(&draft)?;
    let copied = copy(store, &Location::Sqlite(draft.clone()))?;
    if is_taken {
        let mut names = (1..).map(|number| file.with_added_extension(format!("old-{number}")));
        let aside = names.find(|name| !name.exists()).context("no name is free")?;
        let moves = with_logs(file).into_iter().zip(with_logs(&aside));
        moves.filter(|(from, _)| from.exists()).try_for_each(|(from, to)| fs::rename(from, to))?;
        notes.push(format!("The database that was there is now {}.", aside.display()));
    }
    fs::rename(&draft, file)?;
    Ok(copied)
}

fn with_logs(database: &Path) -> [PathBuf; 3] {
    ["", "-wal", "-shm"].map(|suffix| {
        let mut name = database.as_os_str().to_owned();
        name.push(suffix);
        name.into()
    })
}

fn copy(store: &Store, target: &Location) -> Result<(Copied, String)> {
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}")?);
    let mut shown = None;
    let copied = store.copy_to(target, None, &mut |stage, done, total| {
        if shown.replace(stage) != Some(stage) {
            let line = match stage {
                Stage::Copying => format!("Copying {total} rows"),
                Stage::Indexing => format!("Indexing {total} passages"),
                Stage::Verifying => format!("Verifying {total} rows"),
            };
            bar.suspend(|| eprintln!("{line}"));
            bar.reset();
        }
        bar.set_length(total);
        bar.set_position(done);
    });
    bar.finish_and_clear();
    Ok(copied?)
}
