//! `lorekeep serve` on a store of its own, which can be killed and started again. On PostgreSQL it is
//! three replicas, which take calls in turn.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lorekeep_testkit::{TestDatabase, eventually, model_dir};
use rustix::process::Pid;
use serde_json::Value;
use tempfile::TempDir;

use crate::plain::Principal;

const LOG_LINES: usize = 15;
const REPLICAS: usize = 3;

/// A process and its address.
type Running = Option<(Child, String)>;

pub(crate) struct Server {
    binary: PathBuf,
    replicas: Vec<Mutex<Running>>,
    calls: AtomicUsize,
    starts: AtomicU64,
    log: Arc<Mutex<VecDeque<String>>>,
    pub(crate) folder: TempDir,
    pub(crate) database: TestDatabase,
}

impl Server {
    pub(crate) fn start(binary: &Path, database: TestDatabase) -> Self {
        let count = if matches!(database, TestDatabase::Postgres(_)) { REPLICAS } else { 1 };
        let server = Self {
            binary: binary.to_owned(),
            replicas: (0..count).map(|_| Mutex::default()).collect(),
            calls: AtomicUsize::default(),
            starts: AtomicU64::default(),
            log: Arc::default(),
            folder: tempfile::tempdir().unwrap(),
            database,
        };
        (0..count).for_each(|replica| server.restart(replica));
        server
    }

    /// Sends `SIGKILL` to the replica, if it runs, and returns when the next one listens. Any number names one.
    pub(crate) fn restart(&self, replica: usize) {
        let (mut running, data) = (self.running(replica), self.data_dir(replica));
        kill(&mut running);
        let record = data.join("daemon.json");
        _ = std::fs::remove_file(&record);
        let (child, url) = running.insert((self.spawn(&data), String::new()));
        *url = eventually("the server listens", || {
            assert_alive(child);
            let record: Value = serde_json::from_slice(&std::fs::read(&record).ok()?).ok()?;
            record["url"].as_str().map(str::to_owned)
        });
        self.starts.fetch_add(1, Ordering::SeqCst);
    }

    /// Returns the next replica's. It waits for a restart that is under way.
    pub(crate) fn url(&self) -> String {
        let mut running = self.running(self.calls.fetch_add(1, Ordering::Relaxed));
        let (child, url) = running.as_mut().unwrap();
        assert_alive(child);
        url.clone()
    }

    pub(crate) fn pid(&self, replica: usize) -> Pid {
        Pid::from_child(&self.running(replica).as_ref().unwrap().0)
    }

    pub(crate) fn data_dir(&self, replica: usize) -> PathBuf {
        self.folder.path().join((replica % self.replicas.len()).to_string())
    }

    pub(crate) fn starts(&self) -> u64 {
        self.starts.load(Ordering::SeqCst)
    }

    pub(crate) fn last_log_lines(&self) -> String {
        self.log.lock().unwrap().make_contiguous().join("\n")
    }

    fn running(&self, replica: usize) -> MutexGuard<'_, Running> {
        self.replicas[replica % self.replicas.len()].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn spawn(&self, data_dir: &Path) -> Child {
        let mut command = Command::new(&self.binary);
        command
            .arg("serve")
            .env_clear()
            .env("HOME", self.folder.path())
            .env("LOREKEEP_DATA_DIR", data_dir)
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
        (0..self.replicas.len()).for_each(|replica| kill(&mut self.running(replica)));
    }
}

/// The unique end of a schema's name, as PostgreSQL cuts a connection's name at 63 bytes.
pub(crate) fn short_name(schema: &str) -> &str {
    &schema[schema.len() - 16..]
}

fn kill(running: &mut Running) {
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
