//! What the stages share: their stores, their servers and the table of results.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use lorekeep_store::{Location, Store};
use serde_json::json;

use super::texts::Texts;
use crate::model::Model;
use crate::server::{ENGLISH, Server};

pub(super) const PROJECT: &str = "bench";
pub(super) const STORE_FILE: &str = "lorekeep.db";

pub(super) struct Bench {
    pub(super) binary: PathBuf,
    pub(super) folder: PathBuf,
    pub(super) texts: Texts,
    pub(super) model: Model,
}

pub(super) fn report(measure: &str, result: impl std::fmt::Display, target: &str) {
    println!("| {measure} | {result} | {target} |");
}

pub(super) fn report_memory(server: &Server, size: &str, target: &str) -> Result<()> {
    let resident = format!("{:.0} MB", server.resident_megabytes()?);
    report(&format!("Resident memory at {size}"), resident, target);
    Ok(())
}

pub(super) fn open_store(folder: &Path) -> Result<Store> {
    Ok(Store::open(&Location::Sqlite(folder.join(STORE_FILE)), None)?)
}

impl Bench {
    pub(super) fn filled(&self) -> PathBuf {
        self.folder.join("speed")
    }

    /// A stage that changes the store works on a copy.
    pub(super) fn copy_of_filled(&self) -> Result<tempfile::TempDir> {
        self.copy_of(&self.filled())
    }

    pub(super) fn copy_of(&self, folder: &Path) -> Result<tempfile::TempDir> {
        let (source, copy) = (folder.join(STORE_FILE), tempfile::tempdir_in(&self.folder)?);
        ensure!(source.is_file(), "{} is missing; run the fill stage first", source.display());
        fs::copy(source, copy.path().join(STORE_FILE))?;
        // Otherwise the first save would wait for the whole copy to be written.
        fs::File::options().write(true).open(copy.path().join(STORE_FILE))?.sync_all()?;
        Ok(copy)
    }

    pub(super) fn start(&self, folder: &Path) -> Result<Server> {
        let server = Server::start_in_english(&self.binary, folder)?;
        server.wait_until_embedded()?;
        Ok(server)
    }

    /// `lorekeep migrate` refuses a database that is not empty.
    pub(super) fn move_to_postgres(&self, folder: &Path, url: &str) -> Result<()> {
        self.start(folder)?.run(&["migrate", "--to", url])?;
        Ok(fs::write(folder.join("config.toml"), format!("{ENGLISH}database_url = {url:?}\n"))?)
    }

    /// Returns the seconds that `lorekeep import` took.
    pub(super) fn import(&self, server: &Server, texts: &[String]) -> Result<f64> {
        let file = tempfile::Builder::new().suffix(".jsonl").tempfile()?;
        let lines = texts.iter().map(|text| format!("{}\n", json!({"content": text})));
        fs::write(&file, String::from_iter(lines))?;
        let started = Instant::now();
        server.run(&["import", &file.path().to_string_lossy(), "--project", PROJECT])?;
        Ok(started.elapsed().as_secs_f64())
    }
}
