mod bridge;
mod folder;
mod http;
pub(crate) mod oauth;
mod trials;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub(crate) use bridge::Bridge;
pub(crate) use folder::{Folder, heading};
pub(crate) use http::Http;
use lorekeep_platform::IS_WINDOWS;
use lorekeep_testkit::{eventually, model_dir};
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_lorekeep");
pub(crate) const TOKEN: &str = "the-token-from-the-settings";

/// A user's machine: a home folder, and an environment with nothing else of ours in it.
pub(crate) struct Home {
    dir: TempDir,
    pub(crate) binary: PathBuf,
    variables: Vec<(String, OsString)>,
}

impl Home {
    /// With embeddings off, which most tests have no use for.
    pub(crate) fn new() -> Self {
        Self::with_model().with("LOREKEEP_EMBEDDER", "none")
    }

    pub(crate) fn with_model() -> Self {
        let home = Self {
            dir: tempfile::tempdir().unwrap(),
            binary: BINARY.into(),
            variables: Vec::new(),
        };
        home.with("LOREKEEP_ADDR", "127.0.0.1:0")
            .with("LOREKEEP_MODEL_DIR", model_dir())
            .with("LOREKEEP_RATE_LIMIT", "0")
    }

    pub(crate) fn with(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub(crate) fn path(&self) -> &Path {
        self.dir.path()
    }

    pub(crate) fn data(&self) -> PathBuf {
        self.path().join("data")
    }

    pub(crate) fn write_config(&self, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.data()).unwrap();
        std::fs::write(self.data().join("config.toml"), contents).unwrap();
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(arguments).env_clear().envs(self.variables.iter().cloned());
        command
            .env(if IS_WINDOWS { "USERPROFILE" } else { "HOME" }, self.path())
            .envs(system_variables())
            .env("LOREKEEP_DATA_DIR", self.data())
            .current_dir(self.path())
            .stdin(Stdio::null());
        command
    }

    #[track_caller]
    pub(crate) fn run(&self, arguments: &[&str]) -> String {
        succeed(&mut self.command(arguments))
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        let (words, rest) = arguments
            .split_at(arguments.iter().position(|word| *word == "--").unwrap_or(arguments.len()));
        serde_json::from_str(&succeed(&mut self.command(&[words, &["--json"], rest].concat())))
            .unwrap()
    }

    /// What the command says when it fails, as it must.
    #[track_caller]
    pub(crate) fn fail(&self, arguments: &[&str]) -> String {
        failure(&mut self.command(arguments))
    }

    pub(crate) fn start(&self) -> Http {
        Http::new(self.json(&["start", "--token", TOKEN])["url"].as_str().unwrap(), TOKEN)
    }

    pub(crate) fn pid(&self) -> u64 {
        self.json(&["status"])["pid"].as_u64().unwrap()
    }

    pub(crate) fn is_running(&self) -> bool {
        self.command(&["status"]).output().unwrap().status.success()
    }

    pub(crate) fn kill_server(&self) {
        signal(self.pid(), "KILL");
        eventually("the server is gone", || {
            std::fs::File::open(self.data().join("daemon.lock")).unwrap().try_lock_shared().ok()
        });
    }

    pub(crate) fn wait_until_embedded(&self) {
        eventually("all is embedded", || {
            Some(self.json(&["status"]))
                .filter(|status| status["pending"] == 0 && status["embedder"]["state"] == "ready")
        });
    }

    /// Whether any file in the data folder holds this text.
    pub(crate) fn has_on_disk(&self, text: &str) -> bool {
        fn holds(path: &Path, text: &str) -> bool {
            match std::fs::read_dir(path) {
                Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), text)),
                Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(text),
            }
        }
        holds(&self.data(), text)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        _ = std::fs::remove_file(self.data().join("config.toml"));
        _ = Command::new(BINARY)
            .arg("stop")
            .env_clear()
            .envs(system_variables())
            .env("LOREKEEP_DATA_DIR", self.data())
            .output();
    }
}

/// Without these, a program on Windows has no sockets and no temporary files.
fn system_variables() -> impl Iterator<Item = (&'static str, OsString)> {
    let names = ["SYSTEMROOT", "TEMP"].into_iter().filter(|_| IS_WINDOWS);
    names.filter_map(|name| Some((name, std::env::var_os(name)?)))
}

/// The name and the binary of the release that `scripts/record-release` is recording.
pub(crate) fn release_to_record() -> Option<(String, PathBuf)> {
    let binary = std::env::var_os("RECORD_BINARY")?;
    Some((std::env::var("RECORD_RELEASE").unwrap(), binary.into()))
}

#[track_caller]
pub(crate) fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
fn failure(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    assert_eq!(status.code(), Some(1), "{command:?}");
    String::from_utf8(stderr).unwrap()
}

/// On Windows, every signal kills.
pub(crate) fn signal(pid: u64, name: &str) {
    match IS_WINDOWS {
        true => succeed(Command::new("taskkill").args(["/F", "/PID", &pid.to_string()])),
        false => succeed(Command::new("sh").arg("-c").arg(format!("kill -{name} {pid}"))),
    };
}

pub(crate) fn rpc(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

pub(crate) fn tool_call(name: &str, arguments: Value) -> Value {
    rpc("tools/call", json!({"name": name, "arguments": arguments}))
}

pub(crate) fn initialize(revision: &str) -> Value {
    rpc(
        "initialize",
        json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    )
}

/// The text of a tool's reply, which must not be an error.
#[track_caller]
pub(crate) fn text_of(reply: &Value) -> String {
    assert_eq!(reply["result"]["isError"], false, "{reply}");
    reply["result"]["content"][0]["text"].as_str().unwrap().to_owned()
}

pub(crate) fn first_id(text: &str) -> &str {
    text.split(['[', ']']).nth(1).unwrap()
}
