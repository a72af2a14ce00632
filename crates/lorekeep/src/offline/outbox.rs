//! Saves that a remote server has yet to acknowledge, each in a file of its own.
//!
//! A save is written here before it is first sent, since a hook may be ended at any moment. It is sent
//! again exactly as it was, with its idempotency key, so the server takes it once however often it arrives.

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_engine::{SecretHash, random_bits};
use lorekeep_types::Labels;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::connection::{Connection, Reply, Unreachable, is_a_gateway_error};
use crate::folder::{DataFolder, create_private_folder, open_private, read_json, write_json};

const WAITING: &str = "json";
const REFUSED: &str = "refused";

/// It holds no token. The folder that it is in says which one it is delivered with.
#[derive(Serialize, Deserialize)]
struct Entry {
    url: String,
    saved_at: Timestamp,
    path: String,
    headers: Vec<(String, String)>,
    body: String,
    /// The server's reason, once it has refused the save.
    refusal: Option<String>,
}

/// Each server and token has its own, so that a save goes to no other server, and under no other name.
#[derive(Clone)]
pub(crate) struct Outbox {
    folder: PathBuf,
    url: String,
}

/// An entry that its own process is sending. Others pass over it until this is dropped.
pub(crate) struct Sending {
    file: PathBuf,
    _lock: File,
}

/// As an error's context, this says that a save is in the outbox.
#[derive(Debug)]
pub(crate) struct Kept;

/// The saves for one server that it has not taken.
pub(crate) struct Undelivered {
    pub(crate) url: String,
    pub(crate) waiting: usize,
    /// Each comes with the server's reason.
    pub(crate) refused: Vec<(PathBuf, String)>,
}

impl fmt::Display for Kept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the save is kept on this machine, and will be delivered")
    }
}

impl Sending {
    pub(crate) fn finish(self) -> Result<()> {
        Ok(fs::remove_file(self.file)?)
    }
}

impl Outbox {
    pub(crate) fn new(data: &DataFolder, url: &str, token_hash: &str) -> Self {
        let name = format!("{}.{token_hash}", SecretHash::of(url).file_name());
        Self { folder: data.outbox().join(name), url: url.to_owned() }
    }

    /// Moves in the saves that wait for this server under other tokens.
    pub(crate) fn take_over(&self) -> Result<()> {
        create_private_folder(&self.folder)?;
        let folders = fs::read_dir(self.folder.parent().unwrap_or(&self.folder))?
            .flatten()
            .map(|own| own.path());
        let of_this_server = folders.filter(|folder| folder.file_stem() == self.folder.file_stem());
        for file in of_this_server.flat_map(|folder| files(&folder, WAITING)) {
            fs::rename(&file, self.folder.join(file.file_name().unwrap_or_default()))?;
        }
        Ok(())
    }

    pub(crate) fn add(
        &self,
        path: &str,
        headers: &[(String, String)],
        body: &[u8],
    ) -> Result<Sending> {
        let (url, saved_at, body) =
            (self.url.clone(), Timestamp::now(), String::from_utf8_lossy(body).into_owned());
        let name = format!("{:020}-{:016x}.{WAITING}", saved_at.as_microsecond(), random_bits()?);
        let file = self.folder.join(name);
        create_private_folder(&self.folder)?;
        write_json(
            &file,
            &Entry {
                url,
                saved_at,
                path: path.to_owned(),
                headers: headers.to_vec(),
                body,
                refusal: None,
            },
        )?;
        lorekeep_platform::sync_folder(&self.folder)?;
        let lock = File::open(&file)?;
        lock.lock()?;
        Ok(Sending { file, _lock: lock })
    }

    pub(crate) fn waiting(&self) -> usize {
        files(&self.folder, WAITING).len()
    }

    /// Sends what waits, oldest first, giving each `timeout()`. It fails only if the server cannot be reached.
    pub(crate) fn deliver(
        &self,
        connection: &Connection,
        timeout: impl Fn() -> Duration,
    ) -> Result<()> {
        if self.waiting() == 0 {
            return Ok(());
        }
        // Two processes that delivered side by side could change the order.
        let only_one = open_private(&self.folder.join("delivery.lock"))?;
        if only_one.try_lock().is_err() {
            return Ok(());
        }
        for file in files(&self.folder, WAITING) {
            let is_free = File::open(&file).is_ok_and(|own| own.try_lock().is_ok());
            let Some(entry) = read_json::<Entry>(&file).ok().flatten().filter(|_| is_free) else {
                continue;
            };
            match send(connection, &entry, timeout())
                .with_context(|| Unreachable(self.url.clone()))?
            {
                Outcome::Taken => fs::remove_file(&file)?,
                Outcome::NotNow => break,
                Outcome::Refused(why) => {
                    tracing::warn!(
                        "the server refused a save that was kept; `lorekeep doctor` says why"
                    );
                    write_json(
                        &file.with_extension(REFUSED),
                        &Entry { refusal: Some(why), ..entry },
                    )?;
                    fs::remove_file(&file)?;
                }
            }
        }
        Ok(())
    }
}

enum Outcome {
    Taken,
    /// The token has expired or is past its rate, which says nothing about the save.
    NotNow,
    Refused(String),
}

fn send(connection: &Connection, entry: &Entry, timeout: Duration) -> Result<Outcome> {
    let saved_at = (Labels::SAVED_AT_HEADER.to_owned(), entry.saved_at.to_string());
    let headers = [&entry.headers[..], &[saved_at]].concat();
    let reply = Reply::read(connection.send(
        "POST",
        &entry.path,
        &headers,
        entry.body.as_bytes(),
        timeout,
    )?)?;
    let json: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
    let of_a_tool =
        json["result"]["content"][0]["text"].as_str().filter(|_| json["result"]["isError"] == true);
    let is_ready = || {
        connection.send("GET", "/ready", &[], &[], timeout).is_ok_and(|ready| ready.status() == 200)
    };
    Ok(match (reply.status, of_a_tool.or(json["error"]["message"].as_str())) {
        (status, _) if is_a_gateway_error(status) => return Err(anyhow!(reply.problem())),
        // A captive portal answers anything, but not with JSON.
        (200, None) if json.is_object() => Outcome::Taken,
        // A tool fails in the same way whether its call or the store is at fault.
        (200 | 400 | 403 | 404 | 409 | 413, Some(why)) if is_ready() => {
            Outcome::Refused(why.to_owned())
        }
        _ => Outcome::NotNow,
    })
}

/// Lists them for every server, since the `url` setting may have changed since.
pub(crate) fn undelivered(data: &DataFolder) -> Vec<Undelivered> {
    let of_server = |folder: fs::DirEntry| {
        let read = |ending| {
            files(&folder.path(), ending)
                .into_iter()
                .filter_map(|file| Some((read_json::<Entry>(&file).ok()??, file)))
        };
        let (waiting, refused) = (read(WAITING).collect_vec(), read(REFUSED).collect_vec());
        let url = waiting.first().or(refused.first())?.0.url.clone();
        let refused =
            refused.into_iter().map(|(entry, file)| (file, entry.refusal.unwrap_or_default()));
        Some(Undelivered { url, waiting: waiting.len(), refused: refused.collect() })
    };
    fs::read_dir(data.outbox()).into_iter().flatten().flatten().filter_map(of_server).collect()
}

/// Lists the oldest first.
fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    all.filter(|file| file.extension().is_some_and(|own| own == ending)).sorted().collect()
}
