//! A folder that holds a store as a release wrote it, and what that release read from it.
//!
//! | File | Is |
//! |---|---|
//! | `lorekeep.db.gz` or `dump.sql.gz` | The store |
//! | `store.json` | The data folder's note of where the store is |
//! | `backup.db.gz` | A backup of it |
//! | `export.ndjson` | Its export |
//! | `replies.json` | The replies that show what an export leaves out |
//! | `secrets.json` | Its key and tokens |

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use lorekeep_store::Store;
use lorekeep_testkit::{Cluster, TestDatabase, run_sql};
use serde_json::{Value, json};

use super::contents;
use crate::support::oauth::PASSWORD;
use crate::support::{Home, succeed};

/// Without the grants, which leave their list as they expire.
const BEYOND_AN_EXPORT: [&str; 7] = [
    "/tokens",
    "/defaults",
    "/policies",
    "/projects",
    "/maintenance/runs",
    "/maintenance/runs/1",
    "/audit?limit=200",
];

pub(super) struct Fixture {
    pub(super) folder: PathBuf,
    pub(super) format: u32,
}

pub(super) fn formats_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats")
}

pub(super) fn unpacked(file: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzDecoder::new(File::open(file).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

fn pack(bytes: &[u8], file: &Path) {
    let mut packed = GzEncoder::new(File::create(file).unwrap(), Compression::best());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap();
}

/// A key of null is none. Nothing runs by the clock, since a fixture only gets older.
fn home_under(key: &Value) -> Home {
    let home = Home::with_model()
        .with("LOREKEEP_ENCRYPTION_KEY", key.as_str().unwrap_or_default())
        .with("LOREKEEP_MAINTENANCE", "off")
        .with("LOREKEEP_BACKUPS", "0")
        .with("LOREKEEP_PASSWORD", PASSWORD)
        .with("LOREKEEP_PUBLIC_URL", "https://memory.example.com")
        .with("LOREKEEP_USER", "mira")
        .with("LOREKEEP_DEVICE", "dock");
    home.write_config("");
    home
}

impl Fixture {
    /// Lists the fixtures of every format and release. `sort` is `sqlite` or `postgres`, with or without `-encrypted`.
    pub(super) fn all(sort: &str) -> Vec<Self> {
        let mut all = Vec::new();
        for format in fs::read_dir(formats_folder()).unwrap().map(Result::unwrap) {
            let number = format.file_name().to_str().unwrap().parse().unwrap();
            let folders = fs::read_dir(format.path()).unwrap().map(|entry| entry.unwrap().path());
            let folders = folders.filter(|folder| folder.to_str().unwrap().ends_with(sort));
            all.extend(folders.map(|folder| Self { folder, format: number }));
        }
        assert!(!all.is_empty(), "there is no store of the sort {sort}");
        all
    }

    /// Has `binary` write it.
    pub(super) fn write(&self, binary: &Path, sort: &str) {
        fs::create_dir_all(self.folder.parent().unwrap()).unwrap();
        fs::create_dir(&self.folder).expect("a fixture is never written again");
        let cluster = sort.starts_with("postgres").then(Cluster::started);
        let url = cluster.as_ref().map(Cluster::url).unwrap_or_default();
        let key = json!(sort.ends_with("encrypted").then(|| "0123456789abcdef".repeat(4)));
        let mut home = home_under(&key).with("LOREKEEP_DATABASE_URL", &url);
        home.binary = binary.to_owned();
        let mut secrets = contents::fill(&home);
        secrets["key"] = key;

        let http = home.start();
        let keep = |name: &str, text: String| fs::write(self.folder.join(name), text).unwrap();
        keep("secrets.json", format!("{secrets:#}\n"));
        keep("export.ndjson", home.run(&["export", "--out", "-"]));
        let replies = BEYOND_AN_EXPORT.map(|path| format!("{}: {}", json!(path), http.get(path)));
        keep("replies.json", format!("{{\n{}\n}}\n", replies.join(",\n")));
        home.run(&["backup", "--out", "backup.db"]);
        home.run(&["stop"]);
        // A backup is the same file from either database, and an encrypted one does not compress.
        if sort != "postgres-encrypted" {
            let backup = fs::read(home.path().join("backup.db")).unwrap();
            pack(&backup, &self.folder.join("backup.db.gz"));
        }
        keep("store.json", fs::read_to_string(home.data().join("store.json")).unwrap());
        if cluster.is_some() {
            let programs = PathBuf::from(std::env::var_os("TEST_POSTGRES_BIN").unwrap());
            let flags = ["--schema=lorekeep", "--inserts", "--no-owner", "--no-privileges", &url];
            let dump = succeed(Command::new(programs.join("pg_dump")).args(flags));
            pack(dump.as_bytes(), &self.folder.join("dump.sql.gz"));
        } else {
            let database = fs::read(home.data().join("lorekeep.db")).unwrap();
            pack(&database, &self.folder.join("lorekeep.db.gz"));
        }
    }

    pub(super) fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.folder.join(name)).unwrap()).unwrap()
    }

    /// With its key and no store yet.
    pub(super) fn empty_home(&self, database: Option<&TestDatabase>) -> Home {
        home_under(&self.json("secrets.json")["key"])
            .with("LOREKEEP_DATABASE_URL", database.map(TestDatabase::url).unwrap_or_default())
    }

    /// With the store in it, or in the empty `database` if it is of PostgreSQL.
    pub(super) fn home(&self, database: Option<&TestDatabase>) -> Home {
        let (home, file) = (self.empty_home(database), |name| self.folder.join(name));
        fs::copy(file("store.json"), home.data().join("store.json")).unwrap();
        match database {
            Some(database) => load(&unpacked(&file("dump.sql.gz")), database),
            None => fs::write(home.data().join("lorekeep.db"), unpacked(&file("lorekeep.db.gz")))
                .unwrap(),
        }
        home
    }
}

/// Into the test's own schema, and without what only `psql` or a newer server would understand.
fn load(dump: &[u8], database: &TestDatabase) {
    let TestDatabase::Postgres(schema) = database else { panic!("a dump needs PostgreSQL") };
    // A dump of one schema lacks pgvector, which opening any store installs.
    Store::open(&TestDatabase::postgres().location(), None).unwrap();
    let bits = "SELECT CAST(opcnamespace AS regnamespace) FROM pg_opclass WHERE opcname = 'bit_hamming_ops'";
    let pgvector = run_sql(&database.url(), bits);
    let is_understood = |line: &&str| {
        !["\\", "SET ", "CREATE SCHEMA "].iter().any(|start| line.starts_with(start))
            && (pgvector.is_some() || !line.contains("bit_hamming_ops"))
    };
    let sql = Vec::from_iter(str::from_utf8(dump).unwrap().lines().filter(is_understood))
        .join("\n")
        .replace("lorekeep.", &format!("{schema}."))
        .replace("public.", &format!("{}.", pgvector.unwrap_or_default()));
    run_sql(&database.url(), &sql);
}
