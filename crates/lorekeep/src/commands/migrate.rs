//! `migrate`: moves the data folder's store to another database.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use lorekeep_engine::audit_local_command;
use lorekeep_store::files::write_atomically;
use lorekeep_store::{CopyReport, Key, Location, Store};
use serde_json::json;

use super::progress;
use crate::config::Config;
use crate::daemon;
use crate::folder::{DataFolder, create_private_folder};
use crate::output::{Format, print};
use crate::storage::{Backend, Marker, Storage, has_content};

pub(super) fn run(config: &Config, to: &str, format: Format) -> Result<()> {
    let storage = Storage::local(config)?;
    let (folder, key) = (&storage.folder, storage.key.as_ref());
    let (target, own_file) = (target(folder, to)?, Location::Sqlite(folder.database()));
    let source = source(config)?;
    ensure!(source != target, "this folder's store is already in {target}");
    let _alone = daemon::keep_stopped(folder)?;
    let store = storage.open_either(&source).with_context(|| format!("cannot open {source}"))?;
    storage.check_is_ours(&store)?;
    let encrypted = store.is_encrypted();
    let mut notes = Vec::new();
    let copied = match &target {
        Location::Sqlite(file) => {
            copy_to_file(&storage, &store, file, target == own_file, &mut notes)
        }
        Location::Postgres(_) => copy(&store, &target, key),
    };
    let (CopyReport { memories, rows, replaced_tokens }, store_id) =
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
            Marker { backend: Backend::Postgres, encrypted, store_id: Some(store_id) }
                .write(folder)?;
            let file = folder.config().display().to_string();
            format!("Now set database_url to that URL, as in {file}, and start the server.")
        }
        Location::Sqlite(_) if target == own_file => {
            Marker { backend: Backend::Sqlite, encrypted, store_id: None }.write(folder)?;
            "Now unset database_url, and start the server.".to_owned()
        }
        Location::Sqlite(_) => "To use it, make it the lorekeep.db of a data folder.".to_owned(),
    });
    let (from, to) = (source.to_string(), target.to_string());
    let data = json!({"from": from, "to": to, "memories": memories, "rows": rows, "verified": true, "notes": notes});
    print(format, &data, |_| {
        format!(
            "Copied {memories} memories ({rows} rows) to {to}, and verified them. {from} is unchanged.\n{}",
            notes.join("\n")
        )
    })
}

fn target(folder: &DataFolder, to: &str) -> Result<Location> {
    let rest = to.strip_prefix("sqlite").filter(|rest| rest.is_empty() || rest.starts_with(':'));
    let Some(rest) = rest else {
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
    let (file, folder) = (config.folder.database(), config.folder.path().display());
    match (Marker::read(&config.folder)?.map(|marker| marker.backend), &config.database_url) {
        (Some(Backend::Postgres), None) => {
            bail!("this folder's store is in PostgreSQL. Set database_url to say where")
        }
        (Some(Backend::Postgres) | None, Some(url)) => Ok(Location::Postgres(url.clone())),
        _ if has_content(&file) => Ok(Location::Sqlite(file)),
        _ => bail!("{folder} holds no store. Pass --data-dir or --database-url"),
    }
}

/// The file appears only once it is whole.
fn copy_to_file(
    storage: &Storage,
    store: &Store,
    file: &Path,
    may_set_aside: bool,
    notes: &mut Vec<String>,
) -> Result<(CopyReport, String)> {
    let is_taken = has_content(file);
    ensure!(!is_taken || may_set_aside, "the file exists, and was left as it is. Name another");
    file.parent().map(create_private_folder).transpose()?;
    write_atomically(file, |draft| {
        let copied = copy(store, &Location::Sqlite(draft.to_owned()), storage.key.as_ref())?;
        if is_taken {
            let aside = storage.folder.set_database_aside()?;
            notes.push(format!("The database that was there is now {}.", aside.display()));
        }
        Ok(copied)
    })
}

fn copy(store: &Store, target: &Location, key: Option<&Key>) -> Result<(CopyReport, String)> {
    let copied = store.copy_to(target, key, &mut progress::of_a_copy())?;
    audit_local_command(&Store::open(target, key)?, "migrate", None)?;
    Ok(copied)
}
