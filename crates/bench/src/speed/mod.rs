//! Time, memory and disk. The machine may be noisy, so each time is set against a baseline that is
//! measured beside it.

mod fill;
mod load;
mod million;
mod model;
mod nearest;
mod probes;
mod stdio;
mod texts;
mod times;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use lorekeep_store::{Location, Store};

use crate::Options;
use crate::server::Server;
use model::Model;
use texts::Texts;

const PROJECT: &str = "bench";
const STORE_FILE: &str = "lorekeep.db";
/// How many memories the first stage leaves for the others.
const FILLED: usize = 100_000;

#[derive(Args)]
pub(crate) struct Plan {
    /// Only these stages; without `fill`, the store must have been filled before
    #[arg(long, value_delimiter = ',')]
    stages: Vec<Stage>,
    /// An empty PostgreSQL database, for the `postgres` stage
    #[arg(long, value_name = "URL")]
    postgres: Option<String>,
    /// The `memory` program of mcp-memory-service, for the `rival` stage
    #[arg(long, value_name = "PROGRAM")]
    rival: Option<PathBuf>,
    /// How long the `load` stage lasts
    #[arg(long, default_value_t = 20)]
    minutes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Stage {
    Fill,
    Rival,
    Filled,
    Postgres,
    Million,
    Load,
}

struct Bench {
    binary: PathBuf,
    folder: PathBuf,
    texts: Texts,
    model: Model,
}

pub(crate) fn run(options: &Options, plan: &Plan) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let bench = Bench {
        binary: options.binary()?,
        folder: std::path::absolute(options.store.as_deref().unwrap_or(scratch.path()))?,
        texts: Texts::load(&options.data)?,
        model: Model::load()?,
    };
    fs::create_dir_all(&bench.folder)?;
    println!("| Measure | Result | Target |\n|---|---|---|");
    for stage in Stage::value_variants()
        .iter()
        .filter(|stage| plan.stages.is_empty() || plan.stages.contains(stage))
    {
        match (stage, &plan.rival, &plan.postgres) {
            (Stage::Fill, ..) => bench.fill()?,
            (Stage::Rival, Some(program), _) => bench.against_rival(program)?,
            (Stage::Rival, ..) => eprintln!("Skipped mcp-memory-service, for want of --rival."),
            (Stage::Filled, ..) => bench.when_filled()?,
            (Stage::Postgres, _, Some(url)) => bench.on_postgres(url)?,
            (Stage::Postgres, ..) => eprintln!("Skipped PostgreSQL, for want of --postgres."),
            (Stage::Million, ..) => bench.at_a_million()?,
            (Stage::Load, ..) => bench.under_load(plan.minutes)?,
        }
    }
    Ok(())
}

fn report(measure: &str, result: impl std::fmt::Display, target: &str) {
    println!("| {measure} | {result} | {target} |");
}

fn open_store(folder: &Path) -> Result<Store> {
    Ok(Store::open(&Location::Sqlite(folder.join(STORE_FILE)), None)?)
}

impl Bench {
    fn filled(&self) -> PathBuf {
        self.folder.join("speed")
    }

    /// For a stage that changes the store.
    fn copy_of_filled(&self) -> Result<tempfile::TempDir> {
        let (source, copy) = (self.filled().join(STORE_FILE), tempfile::tempdir_in(&self.folder)?);
        ensure!(source.is_file(), "{} is missing; run the fill stage first", source.display());
        fs::copy(source, copy.path().join(STORE_FILE))?;
        // Or the first save would wait for all of it to be written.
        fs::File::options().write(true).open(copy.path().join(STORE_FILE))?.sync_all()?;
        Ok(copy)
    }

    fn start(&self, folder: &Path) -> Result<Server> {
        let server = Server::start(&self.binary, folder)?;
        server.wait_until_embedded()?;
        Ok(server)
    }

    fn when_filled(&self) -> Result<()> {
        let copy = self.copy_of_filled()?;
        let bytes = fs::metadata(copy.path().join(STORE_FILE))?.len() as f64;
        report("Disk for each memory", format!("{:.1} KB", bytes / FILLED as f64 / 1e3), "4 KB");
        self.against_exact_search(copy.path())?;
        let server = self.start(copy.path())?;
        self.recalls(&server, "100k", 5)?;
        report(
            "Resident memory at 100k",
            format!("{:.0} MB", server.resident_megabytes()?),
            "200 MB",
        );
        self.saves(&server, "100k")?;
        probes::pages(&server)?;
        self.starts(&server)
    }

    fn on_postgres(&self, url: &str) -> Result<()> {
        let folders = [self.copy_of_filled()?, self.copy_of_filled()?];
        self.start(folders[1].path())?.run(&["migrate", "--to", url])?;
        fs::write(folders[1].path().join("config.toml"), format!("database_url = {url:?}\n"))?;
        let servers = [self.start(folders[0].path())?, self.start(folders[1].path())?];
        let [sqlite, postgres] = self.in_turn(
            |query| probes::recall(&servers[0], query),
            |query| probes::recall(&servers[1], query),
        )?;
        let (ours, theirs) = (sqlite.median(), postgres.median());
        report(
            "Recall p50 on PostgreSQL at 100k",
            format!("{theirs:.1} ms, {:.1} × SQLite's {ours:.1} ms", theirs / ours),
            "4 ×",
        );
        Ok(())
    }
}
