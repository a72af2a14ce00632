//! A PostgreSQL server of a test's own, to stop, restart and misconfigure.
//!
//! `scripts/test` sets `TEST_POSTGRES_BIN` to the folder of its programs.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

const NOBODY: u32 = 65534;
const STOP_AT_ONCE: &str = "stop -D data --mode=immediate --wait";

pub struct Cluster {
    dir: TempDir,
    port: u16,
    /// PostgreSQL will not run as root.
    user: Option<u32>,
}

impl Cluster {
    /// The superuser, `owner`, has this password.
    pub const PASSWORD: &str = "hunter2-zebrafinch";

    /// Stopped, so that it can be configured first.
    pub fn create() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let user = (dir.path().metadata().unwrap().uid() == 0).then_some(NOBODY);
        chown(dir.path(), user, user).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let cluster = Self { dir, port, user };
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

    /// Writes a file that only the server's user may read, and returns its path.
    pub fn write(&self, name: &str, contents: &str) -> PathBuf {
        let path = self.dir.path().join(name);
        fs::write(&path, contents).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        chown(&path, self.user, self.user).unwrap();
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
        let mut command = Command::new(Path::new(&folder).join(program));
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command.args(arguments.split(' ')).current_dir(self.dir.path()).output().unwrap()
    }

    fn succeed(&self, program: &str, arguments: &str) {
        let output = self.run(program, arguments);
        let log = fs::read_to_string(self.dir.path().join("log")).unwrap_or_default();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{program}: {complaint}\n{log}");
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.run("pg_ctl", STOP_AT_ONCE);
    }
}
