//! `restore`: replaces the store with a backup, all at once or not at all.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use lorekeep_engine::audit_local_command;
use lorekeep_store::files::{with_suffix, write_atomically};
use lorekeep_store::{BackupReason, CopyReport, Key, Location, Store, StoreError};
use serde_json::json;

use super::progress;
use crate::cli::Restore;
use crate::config::{Config, read_key};
use crate::daemon;
use crate::folder::open_private;
use crate::output::print;
use crate::storage::{Scratch, Storage, has_content};

pub(super) fn run(config: &Config, request: Restore) -> Result<()> {
    let Restore { backup, dry_run, key_file, format } = request;
    let storage = Storage::local(config)?;
    let location = storage.location()?;
    let in_folder = storage.backups.0.join(&backup);
    let file = if !backup.exists() && in_folder.exists() { in_folder } else { backup };
    let key = key_file.as_deref().map(read_key).transpose()?.or_else(|| storage.key.clone());
    let scratch = Scratch::new(&storage.folder)?;
    let (source, CopyReport { memories, rows, .. }) = check(&file, key.as_ref(), &scratch)
        .with_context(|| format!("cannot restore {}, and nothing was changed", file.display()))?;
    let mut kept = None;
    if !dry_run {
        let _alone = daemon::keep_stopped(&storage.folder)?;
        let name = file.file_name().map(|name| name.to_string_lossy());
        audit_local_command(&source, "restore", name.as_deref())?;
        kept = match &location {
            Location::Sqlite(database) => replace_file(&storage, database, &source),
            Location::Postgres(_) => replace_shared(&storage, &location, &source),
        }
        .with_context(|| format!("cannot restore to {location}"))?;
        storage.record(&Store::open(&location, storage.key.as_ref())?)?;
    }
    let data =
        json!({"dry_run": dry_run, "memories": memories, "rows": rows, "replaced_kept_in": kept});
    print(format, &data, |_| {
        if dry_run {
            return format!(
                "The backup is sound. Its {memories} memories would replace all that is in {location}."
            );
        }
        let kept = kept.map(|file| {
            let is_a_backup = file.starts_with(&storage.backups.0);
            let state = if is_a_backup { "" } else { "is damaged or under another key, and " };
            format!(" What was there before {state}is kept in {}.", file.display())
        });
        format!(
            "Restored {memories} memories.{}\nTokens and OAuth grants are as they were then: revoke again any that you have revoked since.\n\
             The server is stopped. `lorekeep start` starts it, and so does an agent that connects.",
            kept.unwrap_or_default()
        )
    })
}

/// Works on a copy, so that the backup itself is never written to.
fn check(file: &Path, key: Option<&Key>, scratch: &Scratch) -> Result<(Store, CopyReport)> {
    let copy =
        |from: &Path, to: &Path| std::io::copy(&mut File::open(from)?, &mut open_private(to)?);
    ensure!(copy(file, &scratch.path)? > 0, "the file is empty");
    // A plain copy of a data folder's database has its last writes there.
    if has_content(&with_suffix(file, "-wal")) {
        copy(&with_suffix(file, "-wal"), &with_suffix(&scratch.path, "-wal"))?;
    }
    let open = |key| Store::open_backup(&scratch.path, key, &mut progress::of_a_copy());
    match open(key) {
        Err(StoreError::NotEncrypted) => Ok(open(None)?),
        Err(StoreError::KeyMissing | StoreError::KeyWrong) => bail!(
            "it is under another key, damaged, or no backup. Give its key with --key-file; an export is read by `lorekeep import`"
        ),
        opened => Ok(opened?),
    }
}

fn back_up(storage: &Storage, store: &Store) -> Result<PathBuf, StoreError> {
    let (occasion, now) = (BackupReason::BeforeRestore, Timestamp::now());
    Ok(storage.backups.make(store, occasion, now, &mut progress::of_a_copy())?.0.path)
}

/// Returns where the replaced store is kept.
fn replace_file(storage: &Storage, database: &Path, source: &Store) -> Result<Option<PathBuf>> {
    let (location, key) = (Location::Sqlite(database.to_owned()), storage.key.as_ref());
    let keep = || {
        let store = storage.open_either(&location)?;
        store.scrub()?;
        back_up(storage, &store)
    };
    let kept = match has_content(database).then(keep).transpose() {
        Err(error @ (StoreError::Full | StoreError::Busy)) => return Err(error.into()),
        kept => kept,
    };
    write_atomically(database, |draft| {
        source.copy_to(&Location::Sqlite(draft.to_owned()), key, &mut progress::of_a_copy())?;
        // One that cannot be read, which is why people restore, is kept as it is.
        kept.or_else(|_| storage.folder.set_database_aside().map(Some))
    })
}

fn replace_shared(
    storage: &Storage,
    location: &Location,
    source: &Store,
) -> Result<Option<PathBuf>> {
    let store = storage.open_either(location)?;
    store.refuse_other_servers()?;
    let mut kept = None;
    if !store.is_empty()? {
        storage.check_is_ours(&store)?;
        kept = Some(back_up(storage, &store).context(
            "cannot back up what is there. If it is damaged, restore into an empty database",
        )?);
    }
    store.replace_with(source, storage.key.as_ref(), &mut progress::of_a_copy())?;
    Ok(kept)
}
