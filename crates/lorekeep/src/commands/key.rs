//! `key generate`, `rotate` and `remove`.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use lorekeep_store::{Key, Location, StoreError};

use super::progress;
use crate::cli::KeyCommand;
use crate::config::{Config, read_key};
use crate::daemon;
use crate::folder::{create_private, create_private_folder};
use crate::output::say;
use crate::storage::{Marker, Storage, has_content};

pub(super) fn run(config: &Config, command: KeyCommand) -> Result<()> {
    let new_file = match command {
        KeyCommand::Generate { out: None } => return say(&Key::generate()?.reveal()),
        KeyCommand::Generate { out: Some(file) } => return generate(&file).map(drop),
        KeyCommand::Rotate { new_key_file } => Some(std::path::absolute(new_key_file)?),
        KeyCommand::Remove => None,
    };
    let storage = Storage::local(config)?;
    ensure!(
        storage.key.is_some(),
        "no key is set. Give the store's present key as encryption_key or encryption_key_file"
    );
    let location = storage.location()?;
    let is_empty = matches!(&location, Location::Sqlite(file) if !has_content(file));
    ensure!(!is_empty, "{} holds no store", storage.folder.path().display());
    let read = |file: &Path| if file.exists() { read_key(file) } else { generate(file) };
    let new = new_file.as_deref().map(read).transpose()?;
    ensure!(new != storage.key, "the new key is the one that is set already");
    change(&storage, &location, new.as_ref())?;
    say(&match new_file {
        Some(file) => format!(
            "The store and its backups are under the new key. Now set encryption_key_file to {}, and start the server.\n\
             Keep the old key for as long as you keep backups elsewhere: those are still under it.",
            file.display()
        ),
        None => "The store and its backups are no longer encrypted. Now unset the key, or the next start encrypts them again.".to_owned(),
    })
}

/// The key is on disk before anything is encrypted with it.
fn generate(file: &Path) -> Result<Key> {
    let key = Key::generate()?;
    file.parent().map(create_private_folder).transpose()?;
    let write = || {
        let mut output = create_private(file)?;
        writeln!(output, "{}", key.reveal())?;
        output.sync_all()
    };
    let file = file.display();
    write().with_context(|| format!("cannot create {file}"))?;
    eprintln!("Wrote a new key to {file}. Keep a copy elsewhere: without it, nothing can be read.");
    Ok(key)
}

/// Picks up where an earlier run was cut short.
fn change(storage: &Storage, location: &Location, new: Option<&Key>) -> Result<()> {
    let _alone = daemon::keep_stopped(&storage.folder)?;
    let old = storage.key.as_ref();
    match storage.open_either(location) {
        Err(StoreError::KeyWrong) if storage.open_under(location, new).is_ok() => {}
        opened => {
            let store = opened.with_context(|| format!("cannot open {location}"))?;
            storage.check_is_ours(&store)?;
            storage
                .change_key(store, location, new, &mut progress::of_a_copy())
                .context("cannot change the key; the store is as it was")?;
        }
    }
    let unopened = storage.backups.change_key(old, new).context(
        "the store has the new key, but not yet every backup. Run this again, with the same keys",
    )?;
    for name in unopened {
        eprintln!("Neither key opens the backup {name}; it is as it was.");
    }
    match Marker::read(&storage.folder)?.filter(|_| new.is_none()) {
        Some(marker) => Marker { encrypted: false, ..marker }.write(&storage.folder),
        None => Ok(()),
    }
}
