//! A PostgreSQL server of a test's own, to stop, restart and misconfigure.
//!
//! `scripts/test` sets `TEST_POSTGRES_BIN` to the folder of its programs.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Output, Stdio};

use tempfile::TempDir;

use crate::{account, eventually};

const STOP_AT_ONCE: &str = "stop -D data --mode=immediate --wait";

pub struct Cluster {
    dir: TempDir,
    port: u16,
}

/// PgBouncer in transaction mode, until this is dropped.
pub struct Pooler {
    pub url: String,
    process: Child,
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Cluster {
    /// The superuser, `owner`, has this password.
    pub const PASSWORD: &str = "hunter2-zebrafinch";

    /// Stopped, so that it can be configured first.
    pub fn create() -> Self {
        let dir = tempfile::tempdir().unwrap();
        account::hand_over(dir.path());
        let port = free_port();
        let cluster = Self { dir, port };
        cluster.write("password", Self::PASSWORD);
        let options =
            "-D data -U owner -A scram-sha-256 --pwfile=password --no-sync --no-locale -E UTF8";
        cluster.succeed("initdb", options);
        cluster.configure(&format!(
            "port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''"
        ));
        cluster
    }

    pub fn started() -> Self {
        let cluster = Self::create();
        cluster.start();
        cluster
    }

    pub fn url(&self) -> String {
        format!("postgres://owner:{}@127.0.0.1:{}/postgres", Self::PASSWORD, self.port)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.dir.path().join("log")).unwrap_or_default()
    }

    /// `scripts/test` sets `TEST_PGBOUNCER` to the program.
    pub fn pooler(&self) -> Pooler {
        let (program, port) = (std::env::var_os("TEST_PGBOUNCER").unwrap(), free_port());
        self.write("users.txt", &format!("\"owner\" \"{}\"\n", Self::PASSWORD));
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\npool_mode = transaction\nauth_type = scram-sha-256\nauth_file = users.txt\n",
            self.port
        );
        let mut command = account::command(program.as_ref(), self.dir.path());
        let process = command
            .arg(self.write("pgbouncer.ini", &settings))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let pooler = Pooler {
            url: self.url().replace(&format!(":{}/", self.port), &format!(":{port}/")),
            process,
        };
        eventually("PgBouncer listens", || TcpStream::connect(("127.0.0.1", port)).ok());
        pooler
    }

    /// Writes a file that only the server's user may read, and returns its path.
    pub fn write(&self, name: &str, contents: &str) -> PathBuf {
        let path = self.dir.path().join(name);
        fs::write(&path, contents).unwrap();
        account::hand_over(&path);
        path
    }

    /// Adds lines to `postgresql.conf`.
    pub fn configure(&self, lines: &str) {
        let before = fs::read_to_string(self.dir.path().join("data/postgresql.conf")).unwrap();
        self.write("data/postgresql.conf", &format!("{before}\n{lines}\n"));
    }

    pub fn start(&self) {
        self.succeed("pg_ctl", "start -D data -l log --wait --timeout=180");
    }

    /// With no checkpoint and no goodbye, so that the next start has to recover.
    pub fn crash(&self) {
        self.succeed("pg_ctl", STOP_AT_ONCE);
    }

    fn run(&self, program: &str, arguments: &str) -> Output {
        let folder = std::env::var_os("TEST_POSTGRES_BIN")
            .expect("TEST_POSTGRES_BIN is not set; scripts/test sets it");
        let mut command = account::command(&Path::new(&folder).join(program), self.dir.path());
        command.args(arguments.split(' ')).output().unwrap()
    }

    fn succeed(&self, program: &str, arguments: &str) {
        let output = self.run(program, arguments);
        let log = self.log();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{program}: {complaint}\n{log}");
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.run("pg_ctl", STOP_AT_ONCE);
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
