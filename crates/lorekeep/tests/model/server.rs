//! A `lorekeep serve` process on a store of its own, which can be killed and started again.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lorekeep_testkit::{TestDatabase, eventually, model_dir};
use rustix::process::Pid;
use serde_json::Value;
use tempfile::TempDir;

use crate::plain::Principal;

const LOG_LINES: usize = 15;

pub(crate) struct Server {
    binary: PathBuf,
    /// The process and its address.
    running: Mutex<Option<(Child, String)>>,
    starts: AtomicU64,
    log: Arc<Mutex<VecDeque<String>>>,
    pub(crate) folder: TempDir,
    pub(crate) database: TestDatabase,
}

impl Server {
    pub(crate) fn start(binary: &Path, database: TestDatabase) -> Self {
        let server = Self {
            binary: binary.to_owned(),
            running: Mutex::default(),
            starts: AtomicU64::default(),
            log: Arc::default(),
            folder: tempfile::tempdir().unwrap(),
            database,
        };
        server.restart();
        server
    }

    /// Sends `SIGKILL` to the process, if there is one, and returns when the next one listens.
    pub(crate) fn restart(&self) {
        let mut running = self.running();
        kill(&mut running);
        let record = self.folder.path().join("daemon.json");
        _ = std::fs::remove_file(&record);
        let (child, url) = running.insert((self.spawn(), String::new()));
        *url = eventually("the server listens", || {
            assert_alive(child);
            let record: Value = serde_json::from_slice(&std::fs::read(&record).ok()?).ok()?;
            record["url"].as_str().map(str::to_owned)
        });
        self.starts.fetch_add(1, Ordering::SeqCst);
    }

    /// Waits for a restart that is under way.
    pub(crate) fn url(&self) -> String {
        let mut running = self.running();
        let (child, url) = running.as_mut().unwrap();
        assert_alive(child);
        url.clone()
    }

    pub(crate) fn pid(&self) -> Pid {
        Pid::from_child(&self.running().as_ref().unwrap().0)
    }

    pub(crate) fn starts(&self) -> u64 {
        self.starts.load(Ordering::SeqCst)
    }

    pub(crate) fn last_log_lines(&self) -> String {
        self.log.lock().unwrap().make_contiguous().join("\n")
    }

    fn running(&self) -> MutexGuard<'_, Option<(Child, String)>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn spawn(&self) -> Child {
        let mut command = Command::new(&self.binary);
        command
            .arg("serve")
            .env_clear()
            .env("HOME", self.folder.path())
            .env("LOREKEEP_DATA_DIR", self.folder.path())
            .env("LOREKEEP_MODEL_DIR", model_dir())
            .env("LOREKEEP_ADDR", "127.0.0.1:0")
            .env("LOREKEEP_TOKEN", Principal::owner().token)
            .env("LOREKEEP_RATE_LIMIT", "0")
            .env("LOREKEEP_LOG", "warn")
            .env("LOREKEEP_LOG_FORMAT", "text");
        if let TestDatabase::Postgres(schema) = &self.database {
            // The name tells its connections from those of other tests.
            let url = format!("{}&application_name={}", self.database.url(), short_name(schema));
            command.env("LOREKEEP_DATABASE_URL", url);
        }
        // The log goes through a pipe, where a limit on the size of files cannot cut it.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (output, log) = (BufReader::new(child.stderr.take().unwrap()), self.log.clone());
        std::thread::spawn(move || {
            for line in output.lines().map_while(Result::ok) {
                let mut log = log.lock().unwrap();
                log.push_back(line);
                if log.len() > LOG_LINES {
                    log.pop_front();
                }
            }
        });
        child
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        kill(&mut self.running());
    }
}

/// The unique end of a schema's name, as PostgreSQL cuts a connection's name at 63 bytes.
pub(crate) fn short_name(schema: &str) -> &str {
    &schema[schema.len() - 16..]
}

fn kill(running: &mut Option<(Child, String)>) {
    if let Some((mut child, _)) = running.take() {
        _ = child.kill();
        _ = child.wait();
    }
}

fn assert_alive(child: &mut Child) {
    if let Some(status) = child.try_wait().unwrap() {
        panic!("the server ended by itself: {status}");
    }
}
